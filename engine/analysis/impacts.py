"""Praise and complaint apart: what each goes with, and so what to improve first."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ...kb.findings import AspectEffect, Impact, Measure, Method
from .factors import FEWEST_MENTIONS, Factors, Fitted, count_aspect, find_factors
from .matrix import AspectMatrix

UNRATED = (
    "With no ratings, the same words decide a complaint and its review's tag. So complaints are"
    " counted, and their cost is not estimated."
)


def find_impacts(
    matrix: AspectMatrix, mentions: Factors, method: Method = "default"
) -> tuple[tuple[Impact, ...], tuple[str, ...]]:
    """The impact of complaints and praise where the matrix has them, and of mentions; and notes."""
    impacts = [
        _impact(matrix, each, each.aspect, "mention", mentions.fitted.get(each.aspect))
        for each in sorted(mentions.aspects, key=lambda each: each.aspect)
    ]
    if matrix.complaints is None:
        return _ranked(impacts, matrix.rated), ()
    split, subjects = apart(matrix)
    if matrix.rated:
        factors = find_factors(split, method)
    else:
        factors = Factors(tuple(count_aspect(split, name) for name in split.aspects))
    opinions = [
        _impact(matrix, each, *subjects[each.aspect], factors.fitted.get(each.aspect))
        for each in factors.aspects
    ]
    return _ranked(opinions + impacts, matrix.rated), () if matrix.rated else (UNRATED,)


def apart(matrix: AspectMatrix) -> tuple[AspectMatrix, dict[str, tuple[str, Measure]]]:
    """A matrix with two columns for each aspect, and what each of its columns stands for."""
    columns = matrix.measures()
    subjects: dict[str, tuple[str, Measure]] = {
        f"{aspect} ({measure})": (aspect, measure)
        for aspect, measure in columns
        if aspect and measure != "mention"
    }
    parents = {
        name: f"{matrix.parents[aspect]} ({measure})"
        for name, (aspect, measure) in subjects.items()
        if aspect in matrix.parents
    }
    present = np.array([columns[subject] for subject in subjects.values()]).T
    split = AspectMatrix(
        tuple(subjects), present, matrix.tags, matrix.lengths, matrix.groups, parents
    )
    return split, subjects


def _impact(
    matrix: AspectMatrix, effect: AspectEffect, aspect: str, measure: Measure, fitted: Fitted | None
) -> Impact:
    """The attributable fraction: the fitted chances with the aspect, less those without it."""
    shared = "reviews negative_share odds_ratio ci_low ci_high p_adjusted effect note"
    impact = Impact(aspect, measure, **{name: getattr(effect, name) for name in shared.split()})
    cut, sign, tag = (-1, -1, 3) if measure == "praise" else (0, 1, 1)
    if fitted is None or not (total := int((matrix.tags == tag).sum())):
        return impact
    odds = fitted.odds[:, cut]

    def excess(coef: float) -> float:
        return sign * float(fitted.counts @ (expit(odds) - expit(odds - coef)))

    tied = excess(fitted.coef)
    impact = replace(impact, change=tied / effect.reviews, tied_share=min(1.0, tied / total))
    if not (effect.ci_low and effect.ci_high):
        return impact
    low, high = sorted(excess(np.log(bound)) for bound in (effect.ci_low, effect.ci_high))
    return replace(
        impact,
        change_low=low / effect.reviews,
        change_high=high / effect.reviews,
        tied_low=min(1.0, low / total),
        tied_high=min(1.0, high / total),
    )


def _ranked(impacts: list[Impact], rated: bool) -> tuple[Impact, ...]:
    """By the negative reviews tied to complaints, or failing that to mentions; else by count."""

    def harmful(measure: Measure) -> list[Impact]:
        return [each for each in impacts if (each.measure, each.effect) == (measure, "negative")]

    counted = [e for e in impacts if e.measure == "complaint" and e.reviews >= FEWEST_MENTIONS]
    chosen = (harmful("complaint") if rated else counted) or harmful("mention")
    chosen.sort(key=lambda each: (-round(each.tied_share or 0, 9), -each.reviews))
    ranks = {each: rank for rank, each in enumerate(chosen, 1)}
    return tuple(replace(each, rank=ranks.get(each)) for each in impacts)
