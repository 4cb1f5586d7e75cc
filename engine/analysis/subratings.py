"""Sub-ratings as outside evidence: do they bear out the text, and what do they say matters?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS

from ..nlp.tokens import Floats
from .factors import FEWEST_MENTIONS, FEWEST_REVIEWS
from .matrix import AspectMatrix
from .significance import WaldTest, t_test


@dataclass(frozen=True)
class Subrating:
    """A column of marks, beside what the text says of the aspect that it is paired with."""

    column: str
    aspect: str | None
    reviews: int  # that give a mark
    mark: float | None  # their mean
    gain: float | None  # in the overall rating, by `weight`, if all gave the highest mark
    weight: float | None  # points of overall rating for a point of it, the other marks held fixed
    weight_low: float | None
    weight_high: float | None
    complaints: int | None = None  # of those reviews
    complaint_mark: float | None = None  # the mean mark of those
    praise: int | None = None
    praise_mark: float | None = None
    other_mark: float | None = None
    agreement: float | None = None  # the chance that a complaint has a lower mark than praise has


def check_subratings(
    matrix: AspectMatrix,
    ratings: Floats,
    marks: Mapping[str, Floats],
    pairs: Sequence[tuple[str, str | None]],
) -> list[Subrating]:
    """A row for each pair of column and aspect, the most to gain first. NaN is no mark."""
    weights, rows = _weigh(matrix, ratings, marks), []
    for column, aspect in pairs:
        given, weight = marks[column][np.isfinite(marks[column])], weights.get(column)
        mean = float(given.mean()) if len(given) else None
        gain = weight and weight.value * float(given.max() - given.mean())
        figures = (weight.value, weight.low, weight.high) if weight else (None, None, None)
        row = Subrating(column, aspect, len(given), mean, gain, *figures)
        rows.append(_add_agreement(row, matrix, marks[column]) if aspect else row)
    return sorted(rows, key=lambda row: -(row.gain or 0))


def _add_agreement(row: Subrating, matrix: AspectMatrix, marks: Floats) -> Subrating:
    """A review that both complains of the aspect and praises it counts as neither."""
    bad, good = matrix.column(row.aspect, "complaint"), matrix.column(row.aspect, "praise")
    low, high, other = (
        marks[each & np.isfinite(marks)] for each in (bad & ~good, good & ~bad, bad == good)
    )
    means = [float(each.mean()) if len(each) else None for each in (low, high, other)]
    row = replace(row, complaints=len(low), complaint_mark=means[0], other_mark=means[2])
    row = replace(row, praise=len(high), praise_mark=means[1])
    if min(len(low), len(high)) < FEWEST_MENTIONS:
        return row
    above = stats.rankdata(np.concatenate([high, low]))[: len(high)].mean() - (len(high) + 1) / 2
    return replace(row, agreement=float(above / len(low)))  # Mann and Whitney's U, as a share


def _weigh(
    matrix: AspectMatrix, ratings: Floats, marks: Mapping[str, Floats]
) -> dict[str, WaldTest]:
    """Regresses the overall rating on all the marks. A missing mark gets a term of its own."""
    rated = np.isfinite(ratings)
    given = {name: each[rated][np.isfinite(each[rated])] for name, each in marks.items()}
    names = [name for name, each in given.items() if len(each) >= FEWEST_REVIEWS and np.ptp(each)]
    if not names:
        return {}
    table = np.column_stack([marks[name][rated] for name in names])
    missing = np.unique(np.column_stack([np.isnan(table), np.ones(len(table))]), axis=1)
    model = OLS(ratings[rated], np.hstack([np.nan_to_num(table), missing[:, missing.any(axis=0)]]))
    groups = matrix.where(rated).controls.grouping
    if groups.clusters is None:
        fit = model.fit(cov_type="HC1")
    else:
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups.clusters})
    return {n: t_test(fit.params[at], fit.bse[at], groups.freedom) for at, n in enumerate(names)}
