"""Fetches one of spaCy's own pipelines, which are not on the Python package index."""

import logging
import os
import shutil
import sys
import zipfile
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, run
from urllib.request import urlopen

from filelock import FileLock

from ...dsl.diagnostics import AspectryError

RELEASES = "https://github.com/explosion/spacy-models/releases/download"
VERSION = "3.8.0"  # of the pipelines that go with the spaCy this package requires
CONDA_CLIENTS = ("micromamba", "mamba", "conda")

log = logging.getLogger(__name__)


def fetch(name: str, cache: Path) -> Path:
    """Puts the pipeline in `cache / name`, whole or not at all, and returns that folder."""
    if name.endswith("_trf") and not find_spec("spacy_curated_transformers"):
        raise AspectryError(
            f"{name} needs the package spacy-curated-transformers, and PyTorch with it.\n"
            f'Install them together with "python -m spacy download {name}".'
        )
    folder, scratch = cache / name, cache / f".aspectry-{name}.partial"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f".aspectry-{name}.lock"):
            if not all((folder / file).is_file() for file in ("config.cfg", "meta.json")):
                if folder.exists():
                    raise AspectryError(f"{folder} is not a whole spaCy pipeline. Move it away.")
                log.warning("Fetching the spaCy pipeline %s, once, into %s", name, cache)
                shutil.rmtree(scratch, ignore_errors=True)
                (_from_conda(name, scratch) or _from_release(name, scratch)).rename(folder)
                shutil.rmtree(scratch, ignore_errors=True)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        raise AspectryError(
            f"Could not fetch the spaCy pipeline {name}: {error}\n"
            f'Check the name and your connection, or run "python -m spacy download {name}".'
        ) from error
    return folder


def _from_conda(name: str, scratch: Path) -> Path | None:
    if not (client := next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)):
        return None
    # Only unpacked: conda cannot install a noarch package where there is no Python.
    options = ["--yes", "--download-only", "--no-deps", "--override-channels", "-c", "conda-forge"]
    command = [client, "create", *options, "-p", scratch / "env", f"spacy-model-{name}={VERSION}"]
    variables = os.environ | {"CONDA_PKGS_DIRS": str(scratch / "packages")}
    shown = sys.stderr if sys.stderr.isatty() else DEVNULL  # its progress bars
    if run(command, env=variables, stdin=DEVNULL, stdout=shown, stderr=shown).returncode:
        log.warning("%s could not fetch it; trying spaCy's own releases", Path(client).name)
        return None
    return _pipeline(name, scratch)


def _from_release(name: str, scratch: Path) -> Path:
    scratch.mkdir(exist_ok=True)
    wheel = scratch / f"{name}-{VERSION}-py3-none-any.whl"
    url = f"{RELEASES}/{name}-{VERSION}/{wheel.name}"
    with urlopen(url, timeout=60) as response, wheel.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        while part := response.read(max(size // 10, 10**7)):
            file.write(part)
            log.warning("Fetched %.0f of %.0f MB", file.tell() / 1e6, max(size, file.tell()) / 1e6)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch)
    if not (folder := _pipeline(name, scratch)):
        raise FileNotFoundError(f"{url} holds no pipeline")
    return folder


def _pipeline(name: str, scratch: Path) -> Path | None:
    return next((path.parent for path in scratch.rglob(f"{name}-{VERSION}/config.cfg")), None)
