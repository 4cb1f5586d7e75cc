"""Two slices of the reviews, compared."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ...dsl.diagnostics import AspectryError
from ...kb.findings import AspectEffect, Measure
from .controls import corrected
from .factors import FEWEST_REVIEWS, find_factors
from .impacts import apart
from .matrix import AspectMatrix, Subject
from .slopes import slopes


@dataclass(frozen=True)
class Difference:
    """How often something occurs in each of two slices, and how much it moves opinion there."""

    aspect: str | None
    measure: Measure
    first_share: float
    second_share: float
    difference: float
    ci_low: float
    ci_high: float
    p_adjusted: float
    higher: str  # first, second or neither
    first_odds: float | None = None
    second_odds: float | None = None
    odds_p: float | None = None  # corrected, of the two odds ratios being the same


def compare(
    matrix: AspectMatrix, first: NDArray[np.bool_], second: NDArray[np.bool_]
) -> list[Difference]:
    """Negative reviews, then each measure's largest differences first. The slices are disjoint."""
    for name, chosen in (("first", first), ("second", second)):
        if chosen.sum() < FEWEST_REVIEWS:
            raise AspectryError(
                f"The {name} slice has {chosen.sum()} reviews of its own, and a comparison needs"
                f' {FEWEST_REVIEWS}. Widen it, or use "peers" for one provider.'
            )
    columns, both = matrix.measures(), first | second
    found = slopes(matrix.where(both), first[both].astype(float), columns)
    ones, others = _effects(matrix.where(first)), _effects(matrix.where(second))
    tests = {key: _p(ones[key], others[key]) for key in columns if key in ones and key in others}
    odds_p = dict(zip(tests, corrected(list(tests.values())), strict=True))
    rows = [
        Difference(
            *key,
            float(columns[key][first].mean()),
            float(columns[key][second].mean()),
            slope.change,
            slope.low,
            slope.high,
            slope.p,
            ("neither", "first", "second")[slope.sign],
            ones[key].odds_ratio if key in ones else None,
            others[key].odds_ratio if key in others else None,
            odds_p.get(key),
        )
        for key, slope in found.items()
    ]
    order = [measure for _, measure in columns]
    return sorted(rows, key=lambda row: (order.index(row.measure), -abs(row.difference)))


def _effects(matrix: AspectMatrix) -> dict[Subject, AspectEffect]:
    """The effects that have an estimate."""
    effects: dict[Subject, AspectEffect] = {
        (each.aspect, "mention"): each for each in find_factors(matrix).aspects
    }
    if matrix.complaints is not None and matrix.rated:
        split, subjects = apart(matrix)
        effects |= {subjects[each.aspect]: each for each in find_factors(split).aspects}
    return {key: each for key, each in effects.items() if each.se}


def _p(one: AspectEffect, other: AspectEffect) -> float:
    gap = (one.coef or 0) - (other.coef or 0)
    return 2 * float(special.ndtr(-abs(gap) / np.hypot(one.se or 0, other.se or 0)))
