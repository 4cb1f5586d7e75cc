"""An OWL 2 RL reasoner finds nothing wrong with an export, or surprising in it."""

import re
import sys
from pathlib import Path

import owlrl
import pandas as pd
import pytest
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace

from aspectry import KnowledgeBase
from aspectry.kb.rdf.ontology.schema import documents
from aspectry.kb.rdf.turtle import turtle
from aspectry.kb.rdf.vocabulary import PREFIXES

MARL, ASP, ONTOLEX, NIF = (Namespace(PREFIXES[n]) for n in ("marl", "asp", "ontolex", "nif"))
RULES = """lexicon mood { rude: -0.7 }
# Who serves.
aspect staff { keywords staff, nurse  clues rude, nurse }
aspect Manner { parent staff  keywords manner }
rule mood { match { a[word in @mood] <- _ } opinion a from @mood }
"""
# What Marl, OntoLex and NIF say of the terms in use. No package ships their files.
AXIOMS = """
marl:polarityValue rdfs:domain marl:Opinion . marl:hasPolarity rdfs:domain marl:Opinion .
marl:hasOpinion rdfs:range marl:Opinion . marl:AggregatedOpinion rdfs:subClassOf marl:Opinion .
marl:SentimentAnalysis rdfs:subClassOf prov:Activity .
lime:entry rdfs:domain lime:Lexicon ; rdfs:range ontolex:LexicalEntry .
ontolex:lexicalForm rdfs:domain ontolex:LexicalEntry ; rdfs:range ontolex:Form .
nif:referenceContext rdfs:range nif:Context .
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("reasoned"), packs=())
    base.define(RULES)
    texts = [f"{'The nurse was rude' if n % 2 else 'A fine manner'} on day {n}." for n in range(60)]
    base.add(pd.DataFrame({"text": texts, "rating": [5, 1, 4, 2, 1, 5] * 10, "date": "2024-03-31"}))
    base.analyze()
    return Graph().parse(data=base.export(query="reviews limit 2"))


@pytest.fixture(scope="module")
def inferred(exported):
    """With every vocabulary file that `make vocabularies`, or anybody, has put in the folder."""
    if not (files := sorted(Path(sys.prefix, "vocabularies").glob("*.nq"))):
        pytest.skip('needs the vocabularies\' files: run "make vocabularies"')
    graph = exported + Graph().parse(data=documents()["ontology.ttl"] + turtle([]) + AXIOMS)
    for file in files:
        stated = Graph().parse(data=re.sub(r"<\S+> \.$", ".", file.read_text("utf-8"), flags=re.M))
        graph += (each for each in stated if not isinstance(each[2], Literal))  # less documentation
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return graph


def test_an_export_is_consistent(inferred):
    errors = inferred.objects(None, owlrl.Namespaces.ERRNS.error)
    assert [e for e in errors if "'0.0'" not in e] == []  # owlrl takes zero for an underflow
    assert list(inferred.subjects(RDF.type, OWL.Nothing)) == []


def test_nothing_becomes_what_it_is_not(exported, inferred):
    entries = set(inferred.subjects(RDF.type, ONTOLEX.LexicalEntry))
    assert entries and not entries & set(inferred.subjects(RDF.type, MARL.Opinion))
    assert all(exported.value(entry, ONTOLEX.lexicalForm) for entry in entries)
    for kind in (each for each in inferred.subjects(RDF.type, OWL.Class) if each.startswith(ASP)):
        assert set(inferred.subjects(RDF.type, kind)) == set(exported.subjects(RDF.type, kind))


def test_a_mentions_opinion_names_its_words(exported):
    words = exported.objects(None, ASP.opinionWord)
    assert [str(exported.value(word, NIF.anchorOf)) for word in words] == ["rude"]


def test_labels_have_a_language_and_one_kind(exported):
    kinds = SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel, RDFS.label
    labels = [pair for kind in kinds for pair in exported.subject_objects(kind)]
    assert len(set(labels)) == len(labels) > 5
    assert {label.language for _, label in labels} == {"en"}
