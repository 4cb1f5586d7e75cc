"""Negative reviews, complaints, praise and mentions over time."""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Period, Trend, Unit
from .matrix import AspectMatrix
from .slopes import slopes

FEWEST_IN_PERIOD = 20
FEWEST_PERIODS = 3
MOST_PERIODS = 24


def find_trends(
    matrix: AspectMatrix,
) -> tuple[Unit | None, tuple[Period, ...], tuple[Trend, ...]]:
    """In the finest unit whose periods are few enough and hold nine tenths of the reviews."""
    if matrix.dates is None or not (dated := ~np.isnat(matrix.dates)).any():
        return None, (), ()
    for unit in get_args(Unit):
        step = _steps(matrix.dates, unit)
        steps, counts = np.unique(step[dated], return_counts=True)
        steps, counts = steps[counts >= FEWEST_IN_PERIOD], counts[counts >= FEWEST_IN_PERIOD]
        span = np.ptp(np.quantile(step[dated], [0.02, 0.98]))  # a stray date does not stretch it
        fitting = span < MOST_PERIODS and counts.sum() >= 0.9 * dated.sum()
        if len(steps) >= FEWEST_PERIODS and (fitting or unit == "year"):
            kept = dated & np.isin(step, steps)
            periods = tuple(
                Period(_name(each, unit), each - int(steps[0]), count)
                for each, count in zip(steps.tolist(), counts.tolist(), strict=True)
            )
            return unit, periods, _trends(matrix.where(kept), step[kept])
    return None, (), ()


def _trends(matrix: AspectMatrix, step: NDArray[np.int64]) -> tuple[Trend, ...]:
    columns = matrix.measures()
    _, period, counts = np.unique(step, return_inverse=True, return_counts=True)
    third = len(counts) // 3
    ends = period < third, period >= len(counts) - third
    trends = []
    for subject, slope in slopes(matrix, step.astype(float), columns).items():
        rates = (np.bincount(period, columns[subject]) / counts).round(4).tolist()
        start, end = (float(columns[subject][part].mean()) for part in ends)
        # A line through a hump can slope one way while its ends go the other.
        sign = slope.sign if slope.sign * (end - start) > 0 else 0
        figures = round(slope.change, 12) + 0.0, slope.low, slope.high, slope.p
        direction = ("none", "rising", "falling")[sign]
        trends.append(Trend(*subject, tuple(rates), start, end, *figures, direction))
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
