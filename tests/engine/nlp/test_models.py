import shutil
import subprocess
import sys
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.nlp import download, models

NAME = "en_tiny_test_sm"


@pytest.fixture(autouse=True)
def releases(tmp_path, monkeypatch):
    """An empty cache, no conda client, and a local server in place of spaCy's releases."""
    folder = tmp_path / "releases" / f"{NAME}-{download.VERSION}"
    folder.mkdir(parents=True)
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent)
    )
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(download, "RELEASES", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("ASPECTRY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    yield folder / f"{folder.name}-py3-none-any.whl"
    server.shutdown()
    server.server_close()


def publish(wheel, model):
    with zipfile.ZipFile(wheel, "w") as archive:
        for path in model.rglob("*"):
            archive.write(path, f"{NAME}/{wheel.parent.name}/{path.relative_to(model)}")


def conda(folder, body):
    if sys.platform == "win32":
        pytest.skip("the stand-in for conda is a script with a #! line")
    (folder / "micromamba").write_text(f"#!{sys.executable}\nimport os, shutil, sys\n{body}")
    (folder / "micromamba").chmod(0o755)


def test_a_release_is_fetched_once_with_a_notice(releases, tiny_model, caplog):
    publish(releases, tiny_model)
    assert models.describe(NAME) is None
    folder = models.locate(NAME)
    releases.unlink()
    assert models.locate(NAME) == folder
    assert caplog.text.count("Fetching") == 1 and " MB" in caplog.text
    assert models.describe(NAME) == models.describe(tiny_model)


def test_a_conda_client_is_asked_first(tmp_path, tiny_model):
    place = f"os.environ['CONDA_PKGS_DIRS'] + '/site-packages/{NAME}/{NAME}-{download.VERSION}'"
    conda(tmp_path, f"shutil.copytree({str(tiny_model)!r}, {place})")
    assert models.require(NAME).language == "en"


def test_the_release_is_used_when_conda_fails(tmp_path, releases, tiny_model):
    conda(tmp_path, "sys.exit(1)")
    publish(releases, tiny_model)
    assert models.require(NAME).language == "en"


def test_a_broken_download_leaves_nothing_in_the_way(releases, tiny_model):
    with pytest.raises(AspectryError, match=r"Could not fetch.*404"):
        models.locate(NAME)
    releases.write_bytes(b"PK cut short")
    with pytest.raises(AspectryError, match="spacy download"):
        models.locate(NAME)
    publish(releases, tiny_model)
    assert "ROOT" in models.require(NAME).dependencies


def test_a_folder_in_the_way_of_a_download_is_left_alone(releases, tiny_model):
    publish(releases, tiny_model)
    notes = models.cache_folder() / "models" / NAME / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    with pytest.raises(AspectryError, match="Move it away"):
        models.locate(NAME)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("name", ["../elsewhere", "no such thing", "json"])
def test_what_is_no_pipeline_is_not_fetched(name):
    with pytest.raises(AspectryError, match="neither an installed"):
        models.locate(name)


def test_identity_follows_the_weights_and_not_the_place(tmp_path, tiny_model):
    copy = shutil.copytree(tiny_model, tmp_path / "copy")
    assert models.describe(copy) == models.describe(tiny_model)
    weights = copy / "parser" / "model"
    weights.write_bytes(weights.read_bytes()[:-40] + bytes(range(40)))
    assert models.describe(copy).identity != models.describe(tiny_model).identity


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(AspectryError, match="no dependency parser"):
        models.load(tmp_path / "blank")


def test_a_transformer_is_not_fetched_without_what_it_needs():
    with pytest.raises(AspectryError, match="needs the package spacy-curated-transformers"):
        models.locate("en_core_web_trf")


def test_an_installed_pipeline_brings_its_own_components(tmp_path, tiny_model, monkeypatch):
    package = tmp_path / "site" / "en_own"
    folder = shutil.copytree(tiny_model, package / "en_own-1.0")
    shutil.copy(folder / "meta.json", package)
    (package / "__init__.py").write_text(
        "from spacy import Language\nLanguage.component('own', func=lambda doc: doc)"
    )
    config = (folder / "config.cfg").read_text().replace('["parser"]', '["parser", "own"]')
    (folder / "config.cfg").write_text(f'{config}\n[components.own]\nfactory = "own"\n')
    monkeypatch.syspath_prepend(package.parent)
    assert models.load(models.locate("en_own")).pipe_names == ["parser", "own"]


def test_changed_vectors_are_never_read_from_the_cache(tmp_path, tiny_model):
    import spacy

    nlp = spacy.load(tiny_model)
    for words in (["bed", "pool"], ["pool", "bed"]):
        rows = np.eye(2, dtype=np.float32)
        nlp.vocab.vectors = spacy.vectors.Vectors(data=rows, keys=words)
        nlp.to_disk(tmp_path / "model")
        for _ in ("made", "read"):
            models.unload()
            vectors = models.load(tmp_path / "model").vocab.vectors
            assert vectors.find(keys=[*words, "lift"]).tolist() == [0, 1, -1]
        assert dict(vectors.key2row) == nlp.vocab.vectors.key2row
        assert not isinstance(vectors.key2row, dict)


def test_spacys_command_line_is_imported_only_when_it_is_used():
    script = """
import sys
from aspectry.engine.nlp.spacy_import import import_spacy
import_spacy()
import spacy
assert not any(name.startswith(("spacy.cli", "requests")) for name in sys.modules)
assert spacy.cli.download and spacy.info()["spacy_version"] and not hasattr(spacy, "other")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
