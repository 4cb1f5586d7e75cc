import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.nlp.word_tables import load_table

TABLE = {f"word {n}": str(n) for n in range(2_000)} | {"": "", "ç'\x00": "odd"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASPECTRY_CACHE", str(folder := tmp_path / "my cache #1 100%"))
    return folder


def test_a_table_is_built_once():
    load_table("words", "spacy", lambda: TABLE)
    stored = load_table("words", "spacy", lambda: pytest.fail("built again"))
    assert dict(stored) == TABLE and len(stored) == len(TABLE)
    assert "" in stored and "\ud83d" not in stored and stored.get("other", "none") == "none"


@pytest.mark.parametrize("kept", [0, 50, 9_000, -5_000])
def test_a_file_that_was_cut_short_is_made_again(cache, kept):
    load_table("words", "spacy", lambda: TABLE)
    (file,) = cache.rglob("*.sqlite")
    file.write_bytes((whole := file.read_bytes())[:kept])
    assert dict(load_table("words", "spacy", lambda: TABLE)) == TABLE
    assert file.read_bytes() == whole


def test_damage_within_a_file_names_it(cache):
    load_table("words", "spacy", lambda: TABLE)
    (file,) = cache.rglob("*.sqlite")
    file.write_bytes((whole := file.read_bytes())[:8_192].ljust(len(whole), b"\0"))
    with pytest.raises(AspectryError, match=r"sqlite is damaged\. Delete it"):
        load_table("words", "spacy", lambda: TABLE).get("word 7")


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file, not a folder")
    assert load_table("words", "spacy", lambda: TABLE) == TABLE
