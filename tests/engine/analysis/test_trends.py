from dataclasses import replace

import numpy as np
import pytest

from aspectry.engine.analysis.trends import find_trends


def dated(matrix, days):
    return replace(matrix, dates=np.datetime64("2020-01-06") + np.asarray(days, "timedelta64[D]"))


def moving(trends):
    return {(t.aspect, t.measure): t.direction for t in trends if t.direction != "none"}


def test_a_planted_rise_is_found_and_sized(world):
    matrix = dated(world(n=4000), np.linspace(0, 720, 4000).astype(int))
    matrix.present[:, 0] = np.random.default_rng(1).random(4000) < np.linspace(0.1, 0.34, 4000)
    unit, periods, trends = find_trends(matrix)
    assert (unit, len(periods), periods[0].name) == ("month", 24, "2020-01")
    assert moving(trends) == {("A", "mention"): "rising"}
    rise = trends[1]
    assert rise.ci_low < 0.01 < rise.ci_high
    assert (rise.start_share, rise.end_share) == pytest.approx((0.14, 0.30), abs=0.03)


def test_reviews_that_only_grow_longer_make_no_trend_in_aspects(world):
    matrix = world(n=6000, length=1)
    later = np.log(matrix.lengths) + np.random.default_rng(1).normal(size=6000)
    trends = find_trends(dated(matrix, later.argsort().argsort() // 3))[2]
    assert all(trend.ci_low > 0 for trend in trends)
    assert moving(trends) == {(None, "negative"): "rising"}


def test_providers_that_come_and_go_seldom_make_a_trend(world):
    matrices = (world(seed, groups=40) for seed in range(20))
    assert sum(bool(moving(find_trends(dated(m, m.groups * 30))[2])) for m in matrices) <= 2


@pytest.mark.parametrize(
    ("span", "unit", "first"),
    [(70, "week", "2020-01-06"), (1400, "quarter", "2020-Q1"), (4000, "year", "2020")],
)
def test_the_unit_fits_the_span_whatever_a_stray_date_says(world, span, unit, first):
    matrix = dated(world(), np.arange(2000) * span // 2000)
    matrix.dates[:2] = ["1900-01-01", "NaT"]
    found, periods, _ = find_trends(matrix)
    assert (found, periods[0].name) == (unit, first)
    assert sum(period.reviews for period in periods) <= 1998


@pytest.mark.parametrize("days", [["NaT"] * 2000, [0] * 2000])
def test_there_is_no_trend_without_a_spread_of_dates(world, days):
    assert find_trends(dated(world(), days)) == (None, (), ())
