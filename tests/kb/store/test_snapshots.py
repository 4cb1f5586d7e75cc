import shutil
from pathlib import Path

import pytest

from aspectry.kb.rdf.writing import to_turtle
from aspectry.kb.store import graph as graphs
from aspectry.kb.store.store import Store

FORMAT_1 = next((Path(__file__).parents[1] / "formats" / "1").rglob("kb.ttl")).parent


@pytest.fixture
def folder(tmp_path):
    """An analysed base, with a snapshot."""
    opened = Store(shutil.copytree(FORMAT_1, tmp_path / "base"))
    opened.update(lambda knowledge: knowledge)
    opened.save_snapshot()
    return opened.folder


def test_a_snapshot_holds_just_what_the_graph_does(folder, monkeypatch):
    graph = (folder / "kb.ttl").read_bytes()
    parsed = graphs.read_graph(graph, "kb.ttl")
    monkeypatch.delattr(graphs, "read_graph")
    opened = Store(folder).read()
    assert opened.analysis
    assert opened == parsed
    assert repr(opened.analysis.findings) == repr(parsed.analysis.findings)
    assert to_turtle(opened).encode() == graph


def test_a_changed_graph_is_read_anew_and_only_our_snapshot_goes(folder):
    (old,) = folder.glob(".aspectry/graph-*")
    (own := old.with_name("graph-mine.json")).write_text("{}")
    with (folder / "kb.ttl").open("a") as graph:
        graph.write('<urn:a> <urn:b> "new" .\n')
    opened = Store(folder)
    assert ("<urn:a>", "<urn:b>", '"new"') in opened.read().annotations
    opened.save_snapshot()
    assert (old.exists(), own.exists()) == (False, True)
    assert Store(folder).read() == opened.read()


@pytest.mark.parametrize("text", ["", "[1, 2, 3]", '[{"Path": ["x"]}, "", []]', '[{"Knowledge'])
def test_a_damaged_snapshot_is_ignored(folder, text):
    expected = Store(folder).read()
    next(folder.glob(".aspectry/graph-*")).write_text(text)
    assert Store(folder).read() == expected
