"""spaCy pipelines: where one is, what it is, and a loaded copy."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from .cache import cache_folder
from .spacy_import import import_spacy

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_MODELS = {"en": "en_core_web_md", "pt": "pt_core_news_md"}
PACKAGE_NAME = re.compile(r"[a-z]\w*", re.ASCII)
SAMPLE = 1 << 17  # bytes read from each end of a file, for a model's identity
# The version of normalization.py and of a language's spellings, on which a parse depends too.
NORMALIZERS = {"en": 1, "pt": 2}


@dataclass(frozen=True)
class ModelInfo:
    """What can be known of a pipeline without loading it."""

    identity: str  # such as "en_core_web_md-3.8.0-1f2e3d4c5b6a-n1", wherever it is kept
    language: str
    dependencies: tuple[str, ...]
    tags: tuple[str, ...]  # empty where the pipeline has no tagger
    features: tuple[str, ...]  # such as Number=Plur; empty where it has no morphologizer


def find(name: str | Path) -> Path | None:
    """The folder of a pipeline that is already here: installed, named, or fetched earlier."""
    places = [Path(name).expanduser()]
    if isinstance(name, str) and PACKAGE_NAME.fullmatch(name):
        places = [*_installed(name), *places, cache_folder() / "models" / name]
    for place in places:
        for pattern in ("config.cfg", "*/config.cfg"):  # a package keeps its data one level down
            for config in sorted(place.glob(pattern)):
                if (config.parent / "meta.json").is_file() and (place / "meta.json").is_file():
                    return config.parent.resolve()
    return None


def _installed(name: str) -> list[Path]:
    """The folder of the Python package of this name, if there is one."""
    package = PACKAGE_NAME.fullmatch(name) and find_spec(name)
    return [Path(p).resolve() for p in (package and package.submodule_search_locations) or ()]


def locate(name: str | Path) -> Path:
    """The folder of a pipeline, which is fetched first if it is not here yet."""
    if folder := find(name):
        return folder
    if not re.fullmatch(r"[a-z]{2,3}_[a-z]+_[a-z]+_[a-z]+", str(name)):
        raise AspectryError(
            f'"{name}" is neither an installed spaCy pipeline nor a folder that holds one.\n'
            f"Name one such as {DEFAULT_MODELS['en']}, or a folder with meta.json and config.cfg."
        )
    from .download import fetch

    return fetch(str(name), cache_folder() / "models").resolve()


def describe(name: str | Path) -> ModelInfo | None:
    """A pipeline's identity and labels, or None if it is not here. Does not import spaCy."""
    if not (folder := find(name)):
        return None
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        labels, normalizer = meta.get("labels", {}), NORMALIZERS.get(meta["lang"], 1)
        return ModelInfo(
            f"{meta['lang']}_{meta['name']}-{meta['version']}-{_fingerprint(folder)}-n{normalizer}",
            meta["lang"],
            tuple(labels.get("parser", ())),
            tuple(labels.get("tagger", ())),
            tuple(sorted(_features(labels.get("morphologizer", ())))),
        )
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise _damaged(folder, error) from error


def require(name: str | Path) -> ModelInfo:
    """As `describe`, but fetches a pipeline that is not here."""
    info = describe(locate(name))
    assert info
    return info


def load(name: str | Path) -> Language:
    """The pipeline without its entity recogniser, tuned for speed. Loaded once in a process."""
    folder = locate(name)
    return _load(folder, _fingerprint(folder))


def unload() -> None:
    """Lets go of the loaded pipelines, with every word that they have met."""
    _load.cache_clear()


@lru_cache(maxsize=4)
def _load(folder: Path, fingerprint: str) -> Language:
    import_spacy()
    from .loading import load_pipeline

    try:
        if _installed(package := folder.parent.name) == [folder.parent]:
            import_module(package)  # it registers the pipeline's own components
        nlp = load_pipeline(folder)
    except Exception as error:  # each component fails in its own way
        raise _damaged(folder, error) from error
    if not any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names):
        raise AspectryError(
            f"The spaCy pipeline in {folder} has no dependency parser, which rules need.\n"
            f"Choose one that has, such as {DEFAULT_MODELS['en']}."
        )
    return nlp


def _features(analyses: Iterable[str]) -> set[str]:
    pairs = (feature.partition("=") for analysis in analyses for feature in analysis.split("|"))
    return {f"{name}={one}" for name, _, all in pairs for one in all.split(",") if name != "POS"}


def _fingerprint(folder: Path) -> str:
    return _hashed(folder, tuple(sorted(_list_files(folder))))


def _list_files(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, int, int]]:
    """Each file's name, size and time of change. Every command and REPL line asks for them."""
    for entry in list(os.scandir(folder)):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _list_files(entry.path, f"{prefix}{entry.name}/")
        elif entry.is_file():
            yield prefix + entry.name, entry.stat().st_size, entry.stat().st_mtime_ns


@lru_cache(maxsize=8)
def _hashed(folder: Path, files: tuple[tuple[str, int, int], ...]) -> str:
    """Hashes small files whole and weights by their ends, which any training changes."""
    digest = hashlib.sha256()
    for name, size, _ in files:
        with (folder / name).open("rb") as file:
            digest.update(f"{name} {size}".encode() + file.read(SAMPLE))
            file.seek(max(SAMPLE, size - SAMPLE))
            digest.update(file.read())
    return digest.hexdigest()[:12]


def _damaged(folder: Path, error: Exception) -> AspectryError:
    return AspectryError(
        f"The spaCy pipeline in {folder} cannot be loaded: {error}\n"
        "Install it again. If it was fetched for you, delete that folder to have it fetched anew."
    )


def stored_name(model: str | Path, language: str) -> str:
    """The name to store for a pipeline, once it is known to exist and to fit the language."""
    if (found := require(model).language) != language:
        raise AspectryError(f'{model} is a pipeline for "{found}", not for "{language}".')
    return str(Path(model).resolve()) if Path(model).is_dir() else str(model)
