from dataclasses import replace

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.learning.paper import frequency, patterns, poria, word2vec
from aspectry.engine.learning.paper.candidates import TokenCoverage, list_candidates
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.matching.compiler import compile_rules
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs

THINGS = {"soup", "staff", "menu", "coffee", "music"}


@pytest.fixture
def parse(marked_file, cafe_task):
    return lambda *marked: ParsedGold.parse(read_gold(marked_file(*marked), "en"), cafe_task.model)


def test_frequency_finds_the_cutoff_that_parts_aspects_from_rarer_nouns(cafe_task):
    found = frequency.find_frequent_terms(cafe_task)
    assert found.terms == THINGS
    assert 3 / 42 < found.cutoff <= 4 / 42


def test_frequency_counts_noun_phrases(cafe_task, parse):
    task = replace(cafe_task, gold=parse("The [wine list] was short."))
    book = Rulebook().plus(frequency.learn(task))
    assert evaluate(book, "en", task.gold).exact.f1 == 1


def test_loaded_vectors_prune_the_terms_near_the_general_centroid(cafe_task, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("5 2\nthe 0 1\nwas 0 1\nsoup 1 0\nrice 1 0.1\nday 0.1 1\n")
    prune = word2vec.make_pruner(replace(cafe_task, vectors=vectors))
    assert prune(["soup"] * 10 + ["day", "rice", "unheard"]) == {"soup", "rice", "unheard"}
    vectors.write_text("not vectors")
    with pytest.raises(AspectryError, match="word2vec's text format"):
        word2vec.make_pruner(replace(cafe_task, vectors=vectors))


def test_the_poria_method_fills_the_clue_lexicon(cafe_task):
    pack = with_packs(Knowledge("en", cafe_task.model), ["poria"]).rulebook
    lexicon, *rules = poria.learn(replace(cafe_task, given=pack))
    assert {entry.word for entry in lexicon.entries} == {"dear"}
    scores = evaluate(pack.plus([lexicon, *rules]), "en", cafe_task.gold)
    assert {each.rule: each.alone for each in scores.rules}["poria_06_copula_clue_trained"] == 1


def test_bitsets_cover_what_the_engine_extracts(parse):
    gold = parse(
        "The big old [screen] of the laptop is dim.",
        "A small [fan] cools it, and the old case helps.",
        "Great [sound]!",
    )
    every, coverage = list_candidates(gold), TokenCoverage(gold)
    assert {len(each.others) for each in every} == {1, 2, 3, 4}
    rules = [each.rule(f"r{number:04}") for number, each in enumerate(every)]
    program = compile_rules(Rulebook().plus(rules), "en")
    for candidate, rule in zip(every, program.rules, strict=True):
        (claim,) = gold.annotator.claims(rule)
        assert coverage.of(candidate) == sum(1 << token for token in claim.first.tolist())


def test_patterns_reach_aspects_that_training_never_saw(cafe_task, parse):
    book = Rulebook().plus(patterns.learn(cafe_task))
    unseen = parse("The [terrace] was lovely.", "I lost my wallet.")
    assert evaluate(book, "en", unseen).exact.f1 == 1


def test_common_rules_hold_in_every_domain(cafe_task, parse):
    cafe = patterns.select(cafe_task.gold)
    alike = patterns.select(parse(*["The [lens] was sharp.", "I packed my bag."] * 5))
    unlike = patterns.select(parse(*["The day was long.", "It [works] well."] * 5))
    assert patterns.find_common([cafe, alike])
    assert not patterns.find_common([cafe, unlike])
