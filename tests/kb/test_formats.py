"""A knowledge base that a release stored opens, whole, in every later one.

Each folder in formats/ was written by the release of that format. Never edit or regenerate one.
"""

import json
import shutil
from pathlib import Path

import pytest
from rdflib import Graph

from aspectry import KnowledgeBase
from aspectry.kb.rdf.vocabulary import FORMAT_VERSION

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_knowledge_base_opens_whole(version, tmp_path):
    stored = FORMATS / str(version)
    base = KnowledgeBase(shutil.copytree(stored, tmp_path / "base"))
    shutil.rmtree(base.folder / "rules")
    for query, rows in json.loads((stored / "answers.json").read_bytes()).items():
        assert rows and [{k: row[k] for k in rows[0]} for row in base.query(query)] == rows
    for file in stored.glob("rules/*"):
        assert (base.folder / "rules" / file.name).read_bytes() == file.read_bytes()
    assert set(Graph().parse(stored / "kb.ttl")) <= set(Graph().parse(data=base.export()))
    assert (
        len(base.query("reviews where aspect=Staff and polarity in (negative, positive)"))
        == base.query("aspects where aspect=Staff")[0]["reviews"]
    )
