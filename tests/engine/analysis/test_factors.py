from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from aspectry.engine.analysis.factors import find_factors
from aspectry.engine.analysis.ordered_logit import WeightedOrderedLogit


def verdicts(factors):
    return {each.aspect: each.effect for each in factors.aspects if each.effect != "none"}


def test_the_paper_method_matches_polr(reference):
    factors = find_factors(reference.matrix, "paper")
    expected = reference.table("polr")[:-1]
    estimates = [-each.coef for each in factors.aspects] + [cut.coef for cut in factors.cut_points]
    assert estimates == pytest.approx(list(expected.estimate), abs=1e-6)
    errors = [each.se for each in (*factors.aspects, *factors.cut_points)]
    assert errors == pytest.approx(list(expected.se), abs=1e-6)


def test_concordance_counts_the_pairs_put_in_order(world):
    matrix = world(n=300, effects={"A": 1})
    factors = find_factors(matrix, "paper")
    leaning = (matrix.present @ [each.coef for each in factors.aspects]).round(9)
    worse = matrix.tags[:, None] < matrix.tags
    assert factors.concordance == pytest.approx((leaning[:, None] > leaning)[worse].mean())


def test_length_alone_makes_no_factor(length10):
    assert verdicts(find_factors(length10.matrix, "paper"))
    assert not verdicts(find_factors(length10.matrix))


def test_the_default_finds_the_strong_factors(paper10):
    strong = {"Diagnosis": "negative", "Helpfulness": "positive", "Knowledge": "positive"}
    assert strong.items() <= verdicts(find_factors(paper10.matrix)).items()


def test_clustered_errors_match_statsmodels_for_two_classes(world):
    matrix = world(groups=30, aspects="AB")
    matrix = replace(matrix, tags=np.where(matrix.tags == 1, 1, 3), lengths=np.full(2000, 9))
    peer = sm.Logit(matrix.tags == 1, sm.add_constant(matrix.present.astype(float))).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": matrix.groups}
    )
    factors = find_factors(matrix)
    assert [each.se for each in factors.aspects] == pytest.approx(peer.bse[1:], rel=1e-3)
    assert len(factors.cut_points) == 1
    assert "No review is objective" in str(factors.notes[0])


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_separated_aspect_is_a_factor_without_an_odds_ratio(world, method):
    matrix = world(effects={"B": -1})
    matrix.present[:, 0] = False
    matrix.present[np.flatnonzero(matrix.tags == 1)[:15], 0] = True
    separated, other, *_ = find_factors(matrix, method).aspects
    assert (separated.effect, separated.odds_ratio) == ("negative", None)
    assert "no finite estimate" in separated.note
    assert other.coef == pytest.approx(-1, abs=0.3)


def test_useless_columns_get_a_note_and_leave_the_rest_alone(world):
    matrix = world(effects={"A": 1})
    a, b = matrix.present[:, :2].T
    rare = np.arange(len(a)) < 2
    present = np.column_stack([a, a, ~a, b | ~b, b & ~b, rare])
    first, *rest = find_factors(replace(matrix, present=present)).aspects
    assert first.coef == pytest.approx(1, abs=0.3)
    causes = ["same reviews as A", "tell exactly", "Every review", "No review", "Too few"]
    for each, cause in zip(rest, causes, strict=True):
        assert each.p is None
        assert cause in each.note


def test_a_parent_and_its_children_each_get_their_whole_effect(world):
    matrix = world(n=20_000, aspects="ABC", effects={"A": 1})
    matrix.present[:, 2] = matrix.present[:, :2].any(axis=1)
    a, b, parent = find_factors(replace(matrix, parents={"A": "C", "B": "C"})).aspects
    assert (a.coef, b.coef) == pytest.approx((1, 0), abs=0.1)
    assert 0.3 < parent.coef < 0.9


@pytest.mark.filterwarnings("error")
def test_the_maximum_is_found_however_the_columns_separate_the_tags():
    for seed in range(40):
        random = np.random.default_rng(seed)
        design = random.random((60, 12)) < 0.4 * random.random((60, 1))
        anger = design @ random.choice([0, 1, -3, 6, 30], 12) + random.logistic(size=60)
        tags = 3 - np.digitize(anger, [-1, 0])
        model = WeightedOrderedLogit(tags, 1.0 * design, np.ones(60, int))
        assert model.score(model.maximize().params) == pytest.approx(0, abs=1e-6), seed
