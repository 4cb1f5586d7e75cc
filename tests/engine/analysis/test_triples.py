from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from aspectry.dsl.model import Triple
from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.analysis.matrix import AspectMatrix

BAD = ("negative",) * 3


def voices(seed=0, n=6000, synergy=0.0):
    """Complaints about A, B and C form a chain. Praise of D goes with those about B, and atones."""
    random = np.random.default_rng(seed)
    a = random.random(n) < 0.25
    b = random.random(n) < expit(2 * a - 1.8)
    c, d = random.random((2, n)) < expit(2 * b - 1.8)
    none = np.zeros(n, bool)
    complaints, praise = np.column_stack([a, b, c, none]), np.column_stack([none, none, none, d])
    anger = 0.9 * complaints.sum(axis=1) - 1.5 * d + synergy * (a & b & c) - 2
    tags = np.where(random.random(n) < expit(anger), 1, 3)
    lengths = random.integers(10, 100, n)
    return AspectMatrix(
        tuple("ABCD"), complaints | praise, tags, lengths, None, {}, complaints, praise
    )


def test_triples_of_complaints_lead_and_hold_on_the_other_half():
    matrix = voices()
    first = analyze(matrix).triples[0]
    tags = matrix.tags[matrix.complaints[:, :3].all(axis=1)]
    assert (set(first.aspects), first.polarities, first.reviews) == (set("ABC"), BAD, len(tags))
    assert first.negative_share == pytest.approx(np.mean(tags == 1))
    assert first.held_out_reviews == pytest.approx(len(tags) / 2, rel=0.15)
    assert first.held_out_share == pytest.approx(first.negative_share, abs=0.06)


def test_praise_that_makes_up_for_complaints_is_found_once():
    (mixed,) = [each for each in analyze(voices()).triples if "positive" in each.polarities]
    assert mixed.third == "D"  # A-B-D and C-B-D are near-twins
    assert mixed.added == pytest.approx(mixed.negative_share - mixed.pair_share)
    assert mixed.added_low < mixed.added < mixed.added_high < -0.15


@pytest.mark.parametrize(("synergy", "verdict"), [(1.5, "worse"), (0, "none"), (-1.5, "better")])
def test_a_triple_is_set_against_what_its_parts_predict(synergy, verdict):
    matrix = voices(synergy=synergy)
    matrix.tags[matrix.praise[:, 3]] = 0
    matrix = matrix.where(matrix.tags > 0)
    written = Triple("h", *"ABC", "chain", False, *BAD)
    triple = analyze(matrix, hypotheses=[written]).triples[0]
    assert (triple.synergy, triple.mined, triple.supported) == (verdict, False, True)
    true = expit(0.7 + synergy) - expit(0.7)
    assert triple.interaction_low - 0.02 < true < triple.interaction_high + 0.02


def test_a_triple_that_is_always_negative_still_has_intervals():
    matrix = voices(n=1500)
    matrix.tags[matrix.complaints[:, :3].all(axis=1)] = 1
    triple = analyze(matrix).triples[0]
    assert triple.negative_share == 1
    assert 0 < triple.interaction_low < triple.interaction < triple.interaction_high


def test_without_ratings_a_triple_has_a_count_and_claims_no_polarity():
    triples = analyze(replace(voices(), rated=False)).triples
    assert triples and all(each.reviews >= 20 for each in triples)
    assert {(t.polarity, t.negative_share, t.added, t.interaction) for t in triples} == {
        (None,) * 4
    }


def test_the_paper_mines_mentions_alone():
    findings = analyze(voices(), "paper")
    assert findings.triples and not findings.opinion_edges
    assert {(*t.polarities, t.interaction) for t in findings.triples} == {(None,) * 4}


def test_a_hypothesis_about_children_or_of_mixed_kinds_is_judged_too():
    matrix = voices()
    for table in (matrix.present, matrix.complaints):
        table[:, 3] |= table[:, 2]
    written = [
        Triple("child", *"ABC", "chain"),
        Triple("mixed", *"ABC", "chain", False, "negative"),
        Triple("wrong", *"BAC", "chain"),
    ]
    triples = analyze(replace(matrix, parents={"C": "D"}), hypotheses=written).triples
    assert [each.supported for each in triples[:3]] == [True, True, False]


def test_three_complaints_that_are_all_linked_are_mined_once():
    matrix, random = voices(), np.random.default_rng(1)
    more = matrix.complaints[:, 0] & (random.random(len(matrix)) < 0.15)
    for table in (matrix.present, matrix.complaints):
        table[:, 2] |= more
    (triple,) = [each for each in analyze(matrix).triples if each.polarities == BAD]
    assert (triple.middle, triple.mined) == ("B", True) and "linked directly" in triple.note
    assert not [each for each in analyze(matrix, "paper").triples if "D" not in each.aspects]


def test_a_rare_triple_of_complaints_is_mined_where_there_is_no_other():
    matrix = voices()
    together = matrix.complaints[:, :3].all(axis=1)
    matrix.tags[together] = 1
    first = analyze(matrix.where(~together | (together.cumsum() <= 16))).triples[0]
    assert (first.polarities, first.reviews) == (BAD, 16)
