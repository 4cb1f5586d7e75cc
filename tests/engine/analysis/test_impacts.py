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


@pytest.mark.parametrize("method", ["default", "paper"])
def test_without_ratings_complaints_are_counted_and_never_tested(voiced, method):
    findings = analyze(replace(voiced()[0], rated=False), method)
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


def test_children_get_figures_and_only_topics_are_ranked(voiced):
    matrix = voiced()[0]
    for table in (matrix.present, matrix.complaints, matrix.praise):
        table[:, 2] |= table[:, 1]
    findings = analyze(replace(matrix, parents={"B": "C"}))
    assert {aspect for aspect, _ in ranked(findings)} == {"A", "C"}
    assert findings.impact("B", "complaint").tied_low > 0


def test_one_aspect_above_all_others_leaves_its_children_as_the_topics(voiced):
    matrix = voiced()[0]
    for table in (matrix.present, matrix.complaints, matrix.praise):
        table[:, 2] = table.any(axis=1)
    findings = analyze(replace(matrix, parents={"A": "C", "B": "C"}))
    assert [aspect for aspect, _ in ranked(findings)] == ["A", "B"]


def test_a_small_slice_borrows_the_effects_of_the_others(voiced):
    """A is the commonest complaint, and costs nothing."""
    others, first = voiced(99, costs=(0, 1.2, 0))[0], []
    for seed in range(8):
        small = voiced(seed, n=200, costs=(0, 1.2, 0))[0]
        first.append([analyze(small, others=each).ranking[0].aspect for each in (None, others)])
    alone, borrowing = np.mean(np.array(first) == "B", axis=0)
    assert alone <= 0.5 and borrowing >= 0.75


def test_a_slice_that_clearly_differs_keeps_its_own_effect(voiced):
    findings = analyze(voiced(1, n=2000, costs=(0, 2, 0))[0], others=voiced(costs=(2, 2, 0))[0])
    assert findings.impact("A", "complaint").odds_ratio == pytest.approx(1, abs=0.25)
    assert Note("borrowed", count=6000) in findings.messages


def test_without_ratings_only_a_separate_verdict_can_show_an_effect(voiced):
    """The tags just repeat the complaints about C. The verdicts answer to those about A."""
    matrix = voiced(costs=(2, 0, 0), gain=0)[0]
    echo = np.where(matrix.complaints[:, 2], 1, 3)
    findings = analyze(replace(matrix, tags=echo, verdicts=matrix.tags, rated=False))
    assert [each.aspect for each in findings.aspects if each.effect != "none"] == ["A"]
    assert {(each.change, each.tied_share) for each in findings.impacts} == {(None, None)}


def test_a_slice_needs_no_correction_for_what_the_others_have_shown(voiced):
    matrix = voiced()[0]
    inside = np.arange(len(matrix)) < 200
    others = find_factors(matrix.where(~inside), measures=OPINIONS)
    effects = find_factors(matrix.where(inside), measures=OPINIONS, others=others).effects
    uncorrected = {part for part, each in effects.items() if each.p_adjusted == each.p < 0.05}
    assert {("A", "complaint"), ("B", "complaint")} <= uncorrected


def test_a_complaint_that_just_misses_the_corrected_test_is_listed_after_the_sure_ones(voiced):
    matrix = voiced()[0]
    factors = find_factors(matrix, measures=OPINIONS)
    unsure = {("A", "complaint"): replace(factors.effects["A", "complaint"], effect="none")}
    impacts = find_impacts(matrix, [replace(factors, effects={**factors.effects, **unsure})])
    assert {each.aspect: each.rank for each in impacts if each.rank} == {"B": 1, "A": 2}
