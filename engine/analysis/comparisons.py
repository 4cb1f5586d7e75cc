"""Two slices of the reviews, compared."""

from dataclasses import dataclass, replace

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.findings import AspectEffect, Measure, Verdict
from ..nlp.tokens import Mask
from .factors import FEWEST_MENTIONS, FEWEST_REVIEWS, find_factors
from .matrix import NEGATIVE, OPINIONS, AspectMatrix, Subject
from .segments import judge
from .significance import adjust_p_values, t_test
from .slopes import Slopes


@dataclass(frozen=True)
class Difference:
    """How often something occurs in each of two slices, and how much it moves opinion there."""

    aspect: str | None
    measure: Measure
    verdict: Verdict  # of the first slice
    first_share: float
    second_share: float
    difference: float
    adjusted: float  # the difference once groups are allowed for, which the interval is of
    ci_low: float
    ci_high: float
    p_adjusted: float
    higher: str  # first, second or neither
    first_odds: float | None = None
    second_odds: float | None = None
    odds_p: float | None = None  # corrected, of the two odds ratios being the same


def compare(matrix: AspectMatrix, first: Mask, second: Mask) -> list[Difference]:
    """The real differences come first, and among them the largest. The slices are disjoint."""
    for name, chosen in (("first", first), ("second", second)):
        if chosen.sum() < FEWEST_REVIEWS:
            raise AspectryError(
                f"The {name} slice has {chosen.sum()} reviews of its own, and a comparison needs"
                f' {FEWEST_REVIEWS}. Widen it, or use "peers" for one provider.'
            )
    ones, others = _effects(matrix.where(first)), _effects(matrix.where(second))
    odds_p = adjust_p_values({key: _p(ones[key], others[key]) for key in ones if key in others})
    matrix, first = matrix.where(first | second), first[first | second]
    group = matrix.controls.group
    if not np.ptp(group[first]) or not np.ptp(group[~first]):
        matrix = replace(matrix, groups=None)  # the question is about that one provider
    line = Slopes(matrix.controls, first.astype(float))
    columns = {subject: matrix.column(*subject) for subject in matrix.subjects(FEWEST_MENTIONS)}
    slopes = {subject: line.fit(columns[subject], subject != NEGATIVE) for subject in columns}
    rows = []
    for key, p in adjust_p_values({key: slopes[key].p for key in slopes}, matrix.family).items():
        one, other = float(columns[key][first].mean()), float(columns[key][~first].mean())
        slope = replace(slopes[key], p=p)
        sign = slope.sign if slope.sign * (one - other) > 0 else 0
        ours, theirs = (each[key].odds_ratio if key in each else None for each in (ones, others))
        odds = ours, theirs, odds_p.get(key)
        figures = one, other, one - other, slope.value, slope.low, slope.high, p
        higher = ("neither", "first", "second")[sign]
        rows.append(Difference(*key, judge(key[1], sign), *figures, higher, *odds))
    return sorted(rows, key=_prominence)


def _prominence(row: Difference) -> tuple[bool, bool, bool, float]:
    return row.verdict == "none", row.higher == "neither", bool(row.aspect), -abs(row.difference)


def _effects(matrix: AspectMatrix) -> dict[Subject, AspectEffect]:
    """The effects that have an estimate."""
    effects = dict(find_factors(matrix).effects)
    if matrix.complaints is not None:
        effects |= find_factors(matrix, measures=OPINIONS).effects
    return {key: each for key, each in effects.items() if each.se}


def _p(one: AspectEffect, other: AspectEffect) -> float:
    gap = (one.coef or 0) - (other.coef or 0)
    return t_test(gap, np.hypot(one.se or 0, other.se or 0), np.inf).p
