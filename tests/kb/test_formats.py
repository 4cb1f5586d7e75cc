"""A knowledge base that a release stored opens, whole, in every later one.

Each folder in formats/ was written by the release of that format. Never edit or regenerate one.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from rdflib import Graph

from aspectry import KnowledgeBase
from aspectry.kb.rdf.ontology.schema import documents
from aspectry.kb.rdf.vocabulary import FORMAT_VERSION

FORMATS = Path(__file__).with_name("formats")


MIGRATED = {"polarityValue": "score"}


def values(graph):
    """Its triples, less what a migration changes: language tags, and a rule's name for its IRI."""
    named = ((s, p.fragment or p, str(o)) for s, p, o in graph if p.fragment != "formatVersion")
    return {
        (s, MIGRATED.get(p, p), o.rpartition("/")[2] if p == "rule" else o) for s, p, o in named
    }


@pytest.mark.parametrize("version", sorted(path.name for path in FORMATS.iterdir()))
def test_a_stored_knowledge_base_opens_whole(version, tmp_path):
    stored = FORMATS / version
    base = KnowledgeBase(shutil.copytree(stored, tmp_path / "base"))
    shutil.rmtree(base.folder / "rules")
    for query, rows in json.loads((stored / "answers.json").read_bytes()).items():
        answer = (row for row in base.query(query) if row.get("kind") != "words")  # new in 0.2
        assert rows and [{k: row[k] for k in rows[0]} for row in answer] == rows
    for file in stored.glob("rules/*"):
        assert (base.folder / "rules" / file.name).read_bytes() == file.read_bytes()
    assert values(Graph().parse(stored / "kb.ttl")) <= values(Graph().parse(data=base.export()))
    assert (
        len(base.query("reviews where aspect=Staff and polarity in (negative, neutral, positive)"))
        == base.query("aspects where aspect=Staff")[0]["reviews"]
    )


@pytest.mark.parametrize("version", sorted(path.name for path in FORMATS.iterdir()))
def test_released_rdf_names_stay_fixed(version):
    """terms.txt lists that release's ontology. To rename a field, pin its name in PROPERTIES."""
    released = set((FORMATS / version / "terms.txt").read_text("utf-8").split())
    current = set(re.findall(r"^asp:\w+", documents()["ontology.ttl"], re.M))
    assert released and released - current == set()


def test_format_1_is_stored_again_with_nothing_left_over(tmp_path):
    base = KnowledgeBase(shutil.copytree(FORMATS / "1", tmp_path / "base"))
    with (base.folder / "kb.ttl").open("a") as graph:
        graph.write('<urn:aspectry:kb/aspect/Staff> skos:altLabel "crew"@en, "équipe"@fr .')
    before = base.knowledge
    base.define("lexicon new { word }")
    after = KnowledgeBase(base.folder).knowledge
    assert f"formatVersion {FORMAT_VERSION}" in (base.folder / "kb.ttl").read_text("utf-8")
    assert (after.analysis, after.evaluation) == (before.analysis, before.evaluation)
    assert "crew" in after.rulebook.aspects["Staff"].keywords
    assert {value for *_, value in after.annotations} == {
        '"équipe"@fr',
        "<https://example.org/personnel>",
    }


def test_what_format_1_learned_is_still_unedited(tmp_path):
    knowledge = KnowledgeBase(shutil.copytree(FORMATS / "1", tmp_path / "base")).knowledge
    assert any(knowledge.is_unedited(each, "learn") for each in knowledge.rulebook)


def test_an_export_of_format_1_imports(tmp_path):
    base = KnowledgeBase(tmp_path)
    assert "aspect/Staff" in base.import_rdf(FORMATS / "1" / "kb.ttl").added
    assert base.knowledge.evaluation.scores.rules[0].rule == "Food.keywords"
