import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.analysis.matrix import NEGATIVE, AspectMatrix
from aspectry.engine.analysis.segments import find_standings


def standings(matrix, names, only=None):
    return find_standings(matrix, names, matrix.subjects(5) if only else [NEGATIVE], only)


def reviewed(names, negative):
    n = len(names)
    matrix = AspectMatrix(("A",), negative[:, None], np.where(negative, 1, 3), np.full(n, 20))
    return matrix, np.array(names, object)


@pytest.fixture
def town():
    random = np.random.default_rng(0)
    truth = random.beta(2, 10, 400)
    who = np.repeat(np.arange(400), random.integers(1, 25, 400))
    return truth, [str(each) for each in who], random.random(len(who)) < truth[who]


def test_shrunk_shares_are_nearer_the_truth_and_their_intervals_cover_it(town):
    truth, names, negative = town
    rows = standings(*reviewed(names, negative))
    true = truth[[int(row.segment) for row in rows]]
    raw, shrunk, low, high = np.array(
        [(row.raw_share, row.share, row.low_share, row.high_share) for row in rows]
    ).T
    assert np.mean((shrunk - true) ** 2) < 0.5 * np.mean((raw - true) ** 2)
    assert np.mean((low <= true) & (true <= high)) > 0.9


def test_one_bad_review_ranks_below_a_long_bad_record(town):
    _, names, negative = town
    extra = np.arange(61) < 31
    matrix, who = reviewed([*names, "Once", *["Often"] * 60], np.append(negative, extra))
    rows = {row.segment: row for row in standings(matrix, who)}
    assert rows["Often"].share > rows["Once"].share
    assert (rows["Often"].standing, rows["Once"].standing) == ("above", "typical")
    assert [row.measure for row in standings(matrix, who, "often")] == ["negative", "mention"]
    with pytest.raises(AspectryError, match='Did you mean "Often"'):
        standings(matrix, who, "Oftn")


def test_a_lone_provider_has_no_peers():
    with pytest.raises(AspectryError, match="two providers"):
        standings(*reviewed(["a", "a", ""], np.array([True, False, True])))


@pytest.mark.parametrize("negative", [False, True])
def test_where_all_reviews_are_alike_nobody_stands_out(negative):
    rows = standings(*reviewed(list("abcde") * 400, np.full(2000, negative)))
    assert {(row.standing, row.verdict) for row in rows} == {("typical", "none")}


def test_a_segment_of_long_reviews_does_not_stand_out_for_mentioning_more(world):
    matrix = world(n=4000, length=1)
    wordy = np.log(matrix.lengths) + np.random.default_rng(1).normal(size=4000) > 4.5
    rows = find_standings(matrix, np.where(wordy, "wordy", "terse"), matrix.subjects(5))
    assert {row.aspect for row in rows if row.standing != "typical"} == {None}


def test_a_short_list_keeps_what_stands_out_and_the_largest_with_the_same_figures(town):
    _, names, negative = town
    matrix, names = reviewed(names + ["bad"] * 15, np.append(negative, [True] * 15))
    whole = standings(matrix, names)
    short = find_standings(matrix, names, [NEGATIVE], largest=3)
    clear = [row for row in whole if row.standing != "typical"]
    assert "bad" in {row.segment for row in clear}
    assert set(short) == {*clear, *sorted(whole, key=lambda row: (-row.reviews, row.segment))[:3]}
