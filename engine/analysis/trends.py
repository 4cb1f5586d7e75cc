"""Negative reviews, complaints, praise and mentions over time."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Period, Trend, Unit
from .controls import Codes
from .matrix import NEGATIVE, AspectMatrix
from .significance import ALPHA, adjust_p_values
from .slopes import Slopes

FEWEST_IN_PERIOD = 20
FEWEST_PERIODS = 3
MOST_PERIODS = 24
# Systems write 1900, 1970, 1980 or 9999 where they have no date.
EARLIEST, LATEST = np.datetime64("1981-01-01"), np.datetime64("2099-01-01")


@dataclass(frozen=True, eq=False)
class Calendar:
    """The periods that have enough reviews, and each review's place among them, or -1."""

    unit: Unit
    periods: tuple[Period, ...]
    period: Codes


def find_periods(dates: NDArray[np.datetime64] | None) -> Calendar | None:
    """In the finest unit whose periods are few enough and hold nine tenths of the reviews."""
    if dates is None or not (dated := (dates >= EARLIEST) & (dates < LATEST)).any():
        return None
    for unit in get_args(Unit):
        step = _steps(dates, unit)
        steps, counts = np.unique(step[dated], return_counts=True)
        steps, counts = steps[counts >= FEWEST_IN_PERIOD], counts[counts >= FEWEST_IN_PERIOD]
        span = np.ptp(np.quantile(step[dated], [0.02, 0.98]))  # a stray date does not stretch it
        fitting = span < MOST_PERIODS and counts.sum() >= 0.9 * dated.sum()
        if len(steps) >= FEWEST_PERIODS and (fitting or unit == "year"):
            periods = tuple(
                Period(_name(each, unit), each - int(steps[0]), count)
                for each, count in zip(steps.tolist(), counts.tolist(), strict=True)
            )
            kept = dated & np.isin(step, steps)
            return Calendar(unit, periods, np.where(kept, steps.searchsorted(step), -1))
    return None


def name_periods(dates: NDArray[np.datetime64], unit: Unit) -> NDArray[np.object_]:
    """The name of each date's period, or "" where there is no date."""
    dated = (dates >= EARLIEST) & (dates < LATEST)
    steps, place = np.unique(_steps(np.where(dated, dates, EARLIEST), unit), return_inverse=True)
    return np.where(dated, np.array([_name(s, unit) for s in steps.tolist()], object)[place], "")


def find_trends(matrix: AspectMatrix, calendar: Calendar) -> tuple[Trend, ...]:
    """A line through all the periods, their later half or the last few, whichever is clearest:
    one line through ten years would miss a turn in the last three."""
    periods, count = calendar.periods, len(calendar.periods)
    # In order of time, so that each window is the end of a column.
    order = calendar.period.argsort(kind="stable")[np.count_nonzero(calendar.period < 0) :]
    matrix, period = matrix.take(order), calendar.period[order]
    step = np.array([each.step for each in periods], float)[period]
    sizes = np.array([each.reviews for each in periods])
    starts = sorted(
        {min(start, count - FEWEST_PERIODS) for start in (0, count // 2, count - count // 5)}
    )
    firsts = period.searchsorted(np.arange(count))
    windows = {start: slice(firsts[start], None) for start in starts}
    lines = {s: Slopes(matrix.take(rows).controls, step[rows]) for s, rows in windows.items()}
    found = {}
    for subject in matrix.subjects(FEWEST_IN_PERIOD):
        column = matrix.column(*subject)
        start = max(starts, key=lambda s: abs(lines[s].score(column[windows[s]])))
        found[subject] = start, lines[start].fit(column[windows[start]], subject != NEGATIVE)
    p_values = {subject: min(1, slope.p * len(starts)) for subject, (_, slope) in found.items()}
    trends = []
    for subject, p in adjust_p_values(p_values, matrix.family).items():
        (start, slope), column = found[subject], matrix.column(*subject)
        if start and p >= ALPHA:  # a window picked for its slope would exaggerate it
            start, slope = 0, lines[0].fit(column, by_length=False)
        hits, third = np.add.reduceat(column, firsts, dtype=int), (count - start) // 3
        ends = slice(start, start + third), slice(-third, None)
        first, last = (float(hits[end].sum() / sizes[end].sum()) for end in ends)
        # A line through a hump can slope one way while its ends go the other.
        sign = int(np.sign(slope.value)) if p < ALPHA and slope.value * (last - first) > 0 else 0
        figures = first, last, round(slope.value, 12) + 0.0, slope.low, slope.high, p
        rates = tuple((hits / sizes).round(4).tolist())
        direction = ("none", "rising", "falling")[sign]
        since = periods[start].name if start else None
        trends.append(Trend(subject[0], subject[1], rates, *figures, direction, since))
    return tuple(trends)


def _steps(dates: NDArray[np.datetime64], unit: Unit) -> NDArray[np.int64]:
    """Units since 1970, which began on a Thursday. Weeks start on Monday."""
    if unit == "week":
        return (dates.astype("datetime64[D]").astype(np.int64) + 3) // 7
    months = dates.astype("datetime64[M]").astype(np.int64)
    return months // {"month": 1, "quarter": 3, "year": 12}[unit]


def _name(step: int, unit: Unit) -> str:
    match unit:
        case "week":
            return str(np.datetime64(step * 7 - 3, "D"))
        case "month":
            return str(np.datetime64(step, "M"))
        case "quarter":
            return f"{1970 + step // 4}-Q{step % 4 + 1}"
        case "year":
            return str(1970 + step)
