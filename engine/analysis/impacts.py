"""What complaints, praise and mentions each go with, and so what to improve first."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ...kb.findings import Impact, Measure, Method
from ..nlp.tokens import Floats
from .factors import FEWEST_MENTIONS, Factors
from .matrix import AspectMatrix
from .regression import Regression

_SHARED = "reviews negative_share odds_ratio ci_low ci_high p_adjusted effect note"


def find_impacts(
    matrix: AspectMatrix, models: Sequence[Factors], method: Method = "default"
) -> tuple[Impact, ...]:
    """An impact for each effect of the models, but for children that few reviews have."""
    main = matrix.topics if method == "default" else matrix.aspects
    impacts = []
    expect_all = cache(Regression.expect)  # many parts share a model
    for factors in models:
        for part in sorted(factors.effects, key=lambda part: part[::-1]):
            effect, model = factors.effects[part], factors.models.get(part)
            impact = Impact(*part, **{name: getattr(effect, name) for name in _SHARED.split()})
            if model and part in model.places and (matrix.rated or method == "paper"):
                if (tag := 3 if impact.measure == "praise" else 1) in model.tags:
                    impact = _attribute(impact, model, tag, expect_all(model, tag))
            elif not matrix.rated and method == "default":
                impact = replace(impact, negative_share=None)
            if part[0] in main or effect.reviews >= FEWEST_MENTIONS:
                impacts.append(impact)
    order = _rank([each for each in impacts if each.aspect in main], matrix.rated)
    ranks = {each: rank for rank, each in enumerate(order, 1)}
    return tuple(replace(each, rank=ranks.get(each)) for each in impacts)


def _attribute(impact: Impact, model: Regression, tag: int, total: Floats) -> Impact:
    """The attributable fraction: the fitted chances of a negative review (for praise, a positive
    one), less those with the column's effect removed, over the `total` that is expected."""
    fitted, removed = model.expect_within(tag, (impact.aspect, impact.measure))
    excess = fitted - removed
    change = model.delta(excess[0] / impact.reviews, excess[1:] / impact.reviews)
    share = excess[0] / total[0]
    tied = model.delta(share, (excess[1:] - share * total[1:]) / total[0])
    impact = replace(impact, change=change.value, tied_share=tied.value)
    if impact.odds_ratio is None:  # separated
        return impact
    impact = replace(impact, change_low=change.low, change_high=min(1.0, change.high))
    return replace(impact, tied_low=tied.low, tied_high=min(1.0, tied.high))


def _rank(impacts: list[Impact], rated: bool) -> list[Impact]:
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
    # Among a few hundred reviews, the commonest complaint may just miss the corrected test.
    likely = [e for e in counted if (e.ci_low or 0) > 1 and e.tied_share]
    if sure := harmful("complaint") if rated else []:
        return sure + sorted(likely, key=lambda e: -round(e.tied_share or 0, 9))
    if rated and not likely:
        return harmful("mention") or counted
    return counted or harmful("mention")
