"""Praise and complaint apart: what each goes with, and so what to improve first."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...kb.findings import AspectEffect, Impact, Measure, Method
from .factors import FEWEST_MENTIONS, Factors, Model, count_aspect, find_factors
from .matrix import AspectMatrix, Floats

UNRATED = (
    "With no ratings, the same words decide a complaint and its review's tag. So complaints are"
    " counted, and their cost is not estimated."
)


def find_impacts(
    matrix: AspectMatrix, mentions: Factors, method: Method = "default"
) -> tuple[tuple[Impact, ...], tuple[str, ...]]:
    """The impact of complaints and praise where the matrix has them, and of mentions; and notes."""
    impacts = [
        _impact(each, each.aspect, "mention", mentions)
        for each in sorted(mentions.aspects, key=lambda each: each.aspect)
    ]
    if matrix.complaints is None:
        return _ranked(impacts, matrix.rated), ()
    split, subjects = apart(matrix)
    if matrix.rated:
        factors = find_factors(split, method)
    else:
        factors = Factors(tuple(count_aspect(split, name) for name in split.aspects))
    opinions = [_impact(each, *subjects[each.aspect], factors) for each in factors.aspects]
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


def _impact(effect: AspectEffect, aspect: str, measure: Measure, factors: Factors) -> Impact:
    shared = "reviews negative_share odds_ratio ci_low ci_high p_adjusted effect note"
    impact = Impact(aspect, measure, **{name: getattr(effect, name) for name in shared.split()})
    model, tag = factors.models.get(effect.aspect), 3 if measure == "praise" else 1
    if not model or effect.aspect not in model.kept or tag not in model.tags:
        return impact
    return _attributed(impact, model, model.kept[effect.aspect])


def _attributed(impact: Impact, model: Model, column: int) -> Impact:
    """The attributable fraction: the fitted chances of a negative review (for praise, a positive
    one), less those with the column taken away. Its interval is by the delta method."""
    params, width = model.fit.params, model.design.shape[1]
    cut, sign = (len(params) - 1, -1) if impact.measure == "praise" else (width, 1)

    def expected(design: Floats, counts: NDArray[np.intp]) -> Floats:
        """How many such reviews the model expects, and then that number's gradient."""
        chance = expit(sign * (design @ params[:width] + params[cut]))
        slope = sign * counts * chance * (1 - chance)
        gradient = np.concatenate([slope @ design, np.zeros(len(params) - width)])
        gradient[cut] = slope.sum()
        return np.concatenate([[counts @ chance], gradient])

    def interval(value: float, gradient: Floats) -> tuple[float | None, float | None]:
        if impact.odds_ratio is None:  # separated
            return None, None
        margin = model.quantile * max(gradient @ v @ gradient for v in model.fit.covariances) ** 0.5
        return float(value - margin), float(min(1, value + margin))

    rows = model.design[:, column] > 0
    having, counts = model.design[rows], model.rows.counts[rows]
    excess = expected(having, counts) - expected(having * (np.arange(width) != column), counts)
    total = expected(model.design, model.rows.counts)
    change, tied = float(excess[0] / impact.reviews), float(excess[0] / total[0])
    change_low, change_high = interval(change, excess[1:] / impact.reviews)
    tied_low, tied_high = interval(tied, (excess[1:] - tied * total[1:]) / total[0])
    impact = replace(impact, change=change, change_low=change_low, change_high=change_high)
    return replace(impact, tied_share=tied, tied_low=tied_low, tied_high=tied_high)


def _ranked(impacts: list[Impact], rated: bool) -> tuple[Impact, ...]:
    """By the negative reviews tied to complaints, or failing that to mentions. With too few
    reviews to tell either, or with no ratings, by the number of complaints."""

    def harmful(measure: Measure) -> list[Impact]:
        found = (e for e in impacts if (e.measure, e.effect) == (measure, "negative"))
        return sorted(
            (e for e in found if e.tied_share), key=lambda e: -round(e.tied_share or 0, 9)
        )

    complaints = (e for e in impacts if e.measure == "complaint" and e.effect == "none")
    counted = sorted(
        (e for e in complaints if e.reviews >= FEWEST_MENTIONS), key=lambda e: -e.reviews
    )
    if rated:
        chosen = harmful("complaint") or harmful("mention") or counted
    else:
        chosen = counted or harmful("mention")
    ranks = {each: rank for rank, each in enumerate(chosen, 1)}
    return tuple(replace(each, rank=ranks.get(each)) for each in impacts)
