import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.analysis.comparisons import compare


def test_a_difference_in_frequency_is_told_from_one_in_effect(world):
    matrix, first = world(n=6000, effects={"B": 2}), np.arange(6000) < 3000
    random = np.random.default_rng(1)
    matrix.present[first, 0] = random.random(3000) < 0.5
    matrix.present[first, 1] = random.permutation(matrix.present[first, 1])
    rows = {row.aspect: row for row in compare(matrix, first, ~first)}
    assert {name for name, row in rows.items() if row.higher != "neither"} == {"A"}
    assert rows["A"].higher == "first"
    assert rows["A"].difference == pytest.approx(rows["A"].first_share - rows["A"].second_share)
    assert {name for name, row in rows.items() if row.odds_p and row.odds_p < 0.05} == {"B"}


def test_two_providers_are_compared_by_their_own_reviews(world):
    matrix = world(groups=5)
    one, other = matrix.groups == 0, matrix.groups == 1
    matrix.tags[one], matrix.tags[other] = np.resize([1, 3], one.sum()), 3
    lead = compare(matrix, one, other)[0]
    assert (lead.aspect, lead.verdict, lead.higher) == (None, "worse", "first")


def test_a_tiny_slice_is_refused(world):
    first = np.arange(2000) < 5
    with pytest.raises(AspectryError, match="first slice has 5 reviews"):
        compare(world(), first, ~first)
