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


def test_a_small_random_slice_seldom_differs(world):
    matrix, random = world(aspects="ABC"), np.random.default_rng(0)
    slices = (random.permutation(2000) < 40 for _ in range(40))
    alarms = [any(r.higher != "neither" for r in compare(matrix, s, ~s)) for s in slices]
    assert sum(alarms) <= 4


def test_a_tiny_slice_is_refused(world):
    first = np.arange(2000) < 5
    with pytest.raises(AspectryError, match="first slice has 5 reviews"):
        compare(world(), first, ~first)
