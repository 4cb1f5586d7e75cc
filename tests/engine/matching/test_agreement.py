"""Both matchers, and a brute-force reading of the language, on random rules and trees."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import spacy
from brute_force import Reader
from random_rules import WORDS, random_doc, random_file
from spacy.matcher import DependencyMatcher

from aspectry.dsl.model import Entry
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching import index, words
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules, dependency_patterns
from aspectry.engine.matching.matchers import DocMatcher
from aspectry.engine.matching.patterns import OPERATORS
from aspectry.engine.nlp.tokens import Tokens

VOCAB = spacy.blank("en").vocab


def results(source, program):
    annotation = Annotator(source).annotate(program)
    found, bounds = annotation.mentions, annotation.tokens.bounds
    documents = [([], round(score, 6)) for score in annotation.document_scores().tolist()]
    for n, rules in enumerate(annotation.rules_of(np.arange(len(found)))):
        document, aspect = annotation.documents[n], (*program.aspects, None)[found.aspect[n]]
        span = int(found.start[n] - bounds[document]), int(found.end[n] - bounds[document])
        score = round(float(annotation.mention_scores[n]), 6)
        documents[document][0].append((*span, aspect, bool(found.implicit[n]), rules, score))
    return documents


@pytest.mark.parametrize("seed", range(120))
def test_both_matchers_do_what_the_language_says(seed, monkeypatch):
    monkeypatch.setattr(index, "CHUNK", 7 if seed % 4 == 0 else index.CHUNK)
    rng = Random(seed)
    book = Rulebook.parse(random_file(rng))
    docs = [random_doc(rng, VOCAB) for _ in range(8)]
    program = compile_rules(book, "en")
    expected = [Reader(book, doc).read() for doc in docs]
    assert results(Tokens.from_docs(docs), program) == expected
    assert [results(DocMatcher(doc), program)[0] for doc in docs] == expected


@pytest.mark.parametrize("seed", range(8))
def test_a_short_text_finds_the_same_in_part_of_a_long_list(seed, monkeypatch):
    rng = Random(seed)
    phrases = [" ".join(rng.sample([*WORDS, "ran", "cats", "far"], 2)) for _ in range(40)]
    entries = [Entry(word, rng.random()) for word in ("dog", "run", *phrases)]
    indexes = [index.Index(Tokens.from_docs([random_doc(rng, VOCAB)])) for _ in range(10)]

    def find():
        lists = [words.WordList(way, entries, "en") for way in (("LOWER", "LEMMA"), ("LEMMA",))]
        found = [each.find(text) for each in lists for text in indexes]
        return [[column.tolist() for column in (f.start, f.end, f.score)] for f in found], lists

    expected, _ = find()
    monkeypatch.setattr(words, "LONG_LIST", 0)
    found, lists = find()
    assert found == expected and "_whole" not in vars(lists[0])


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_definitions_changes_nothing(seed):
    rng = Random(seed)
    (file,) = Rulebook.parse(random_file(rng, rules=8)).files
    tokens = Tokens.from_docs(random_doc(rng, VOCAB) for _ in range(30))
    shuffled = replace(file, definitions=tuple(rng.sample(file.definitions, len(file.definitions))))
    one, other = (compile_rules(Rulebook((each,)), "en") for each in (file, shuffled))
    assert results(tokens, one) == results(tokens, other)


def test_compiled_patterns_are_valid_and_reach_all_twenty_operators():
    matcher, operators = DependencyMatcher(VOCAB, validate=True), set()
    for seed in range(150):
        book = Rulebook.parse(random_file(Random(seed)))
        for name, patterns in dependency_patterns(book, compile_rules(book, "en")).items():
            matcher.add(f"{name}{seed}", patterns)
            operators |= {node["REL_OP"] for pattern in patterns for node in pattern[1:]}
    assert operators == set(OPERATORS.values()) == set(matcher._ops)
