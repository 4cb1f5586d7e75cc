from dataclasses import replace

import numpy as np
import pytest

from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.analysis.factors import find_factors
from aspectry.engine.analysis.impacts import find_impacts
from aspectry.engine.analysis.matrix import OPINIONS
from aspectry.kb.notes import Note


def ranked(findings):
    return [(each.aspect, each.measure) for each in findings.ranking]


def test_a_common_mild_complaint_outranks_a_rare_severe_one(voiced):
    findings = analyze(voiced()[0])
    assert ranked(findings) == [("A", "complaint"), ("B", "complaint")]
    assert findings.impact("B", "complaint").change > findings.impact("A", "complaint").change


def test_praise_and_complaint_are_found_where_mentions_cancel_out(voiced):
    findings = analyze(voiced(rates=(0.1, 0.05, 0.1), gain=1.2)[0])
    effects = [findings.impact("A", each).effect for each in ("mention", "complaint", "praise")]
    assert effects == ["none", "negative", "positive"]
    praise = findings.impact("A", "praise")
    assert 0 < praise.change_low < praise.change < praise.change_high


def test_intervals_cover_the_true_share_of_negative_reviews(voiced):
    covered = []
    for seed in range(40):
        matrix, truth = voiced(seed, n=1500)
        impacts = find_impacts(matrix, [find_factors(matrix, measures=OPINIONS)])
        complaints = [each for each in impacts if each.measure == "complaint"]
        covered += [e.tied_low <= t <= e.tied_high for e, t in zip(complaints, truth, strict=True)]
    assert 0.9 <= np.mean(covered) < 1


def test_a_complaint_that_is_always_negative_is_ranked_without_an_interval(voiced):
    matrix = voiced(n=600, rates=(0.02, 0.2, 0.1))[0]
    matrix.tags[matrix.complaints[:, 1]] = 1
    first = analyze(matrix).ranking[0]
    assert (first.aspect, first.odds_ratio, first.change_low) == ("B", None, None)
    assert first.change == pytest.approx(0.83, abs=0.08)


def test_without_opinion_rules_mentions_are_ranked(world):
    findings = analyze(world(effects={"B": 1.5, "D": 0.7, "E": -1}))
    assert ranked(findings) == [("B", "mention"), ("D", "mention")]
    assert {each.measure for each in findings.impacts} == {"mention"}


def test_without_ratings_complaints_are_counted_and_never_tested_against_their_own_words(voiced):
    findings = analyze(replace(voiced()[0], rated=False))
    assert [aspect for aspect, _ in ranked(findings)] == ["A", "C", "B"]
    assert all(each.odds_ratio is None and each.change is None for each in findings.ranking)
    assert Note("circular") in findings.messages


def test_with_no_clear_effect_the_commonest_complaints_come_first(voiced):
    findings = analyze(voiced(n=150, costs=(0, 0, 0))[0])
    assert findings.ranking[0].aspect == "A"
    assert {each.effect for each in findings.ranking} == {"none"}


def test_a_childs_complaints_count_for_its_parent(voiced):
    matrix = voiced()[0]
    for table in (matrix.present, matrix.complaints, matrix.praise):
        table[:, 2] |= table[:, 1]
    findings = analyze(replace(matrix, parents={"B": "C"}))
    assert findings.impact("C", "complaint").effect == "negative"
    assert findings.impact("B", "complaint").odds_ratio == pytest.approx(np.exp(2), rel=0.3)
