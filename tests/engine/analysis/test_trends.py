from dataclasses import replace

import numpy as np
import pytest

from aspectry.engine.analysis.trends import find_periods, find_trends


def trends_of(matrix):
    return find_trends(matrix, find_periods(matrix.dates))


def dated(matrix, days):
    return replace(matrix, dates=np.datetime64("2020-01-06") + np.asarray(days, "timedelta64[D]"))


def moving(trends):
    return {(t.aspect, t.measure): t.direction for t in trends if t.direction != "none"}


def test_a_planted_rise_is_found_and_sized(world):
    matrix = dated(world(n=4000), np.linspace(0, 720, 4000).astype(int))
    matrix.present[:, 0] = np.random.default_rng(1).random(4000) < np.linspace(0.1, 0.34, 4000)
    trends = trends_of(matrix)
    assert moving(trends) == {("A", "mention"): "rising"}
    rise = trends[1]
    assert rise.ci_low < 0.01 < rise.ci_high
    assert (rise.start_share, rise.end_share) == pytest.approx((0.14, 0.30), abs=0.03)


def test_reviews_that_only_grow_longer_make_no_trend_in_aspects(world):
    matrix = world(n=6000, length=1)
    later = np.log(matrix.lengths) + np.random.default_rng(1).normal(size=6000)
    trends = trends_of(dated(matrix, later.argsort().argsort() // 3))
    assert all(trend.ci_low > 0 for trend in trends)
    assert moving(trends) == {(None, "negative"): "rising"}


def test_a_turn_in_the_last_years_is_found_after_a_long_calm(world):
    matrix = dated(world(n=2700), np.arange(2700) * 3280 // 2700)
    rates = np.repeat([0.36, 0.35, 0.34, 0.3, 0.28, 0.24, 0.26, 0.37, 0.45], 300)
    matrix.tags[:] = np.where(np.random.default_rng(0).random(2700) < rates, 1, 3)
    trend = trends_of(matrix)[0]
    assert trend.direction == "rising" and trend.since > "2023"
    assert trend.end_share == pytest.approx(0.45, abs=0.06)


@pytest.mark.parametrize(
    ("span", "unit", "first"),
    [(70, "week", "2020-01-06"), (1400, "quarter", "2020-Q1"), (4000, "year", "2020")],
)
def test_the_unit_fits_the_span_whatever_a_stray_date_says(world, span, unit, first):
    matrix = dated(world(), np.arange(2000) * span // 2000)
    matrix.dates[::10] = ["1970-01-01", "1900-01-01", "9999-12-31", "NaT"] * 50
    matrix.dates[1] = "1999-01-01"
    calendar = find_periods(matrix.dates)
    assert (calendar.unit, calendar.periods[0].name) == (unit, first)
    assert 1750 < sum(period.reviews for period in calendar.periods) < 1800


@pytest.mark.parametrize("days", [["NaT"] * 2000, [0] * 2000])
def test_there_is_no_trend_without_a_spread_of_dates(world, days):
    assert find_periods(dated(world(), days).dates) is None
