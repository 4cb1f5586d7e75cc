"""Which aspects move opinion (section 6.2), with their frequencies and polarity shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...dsl.model import POLARITIES
from ...kb.findings import AspectEffect, CutPoint, Measure, Method
from ...kb.notes import Note
from ..nlp.tokens import Mask
from .matrix import AspectMatrix, Indicator
from .ordered_logit import concordance
from .regression import Regression
from .significance import ALPHA, adjust_p_values

FEWEST_REVIEWS = 30
FEWEST_MENTIONS = 5


@dataclass(frozen=True)
class Factors:
    """The paper's Table 2."""

    effects: Mapping[Indicator, AspectEffect]
    cut_points: tuple[CutPoint, ...] = ()
    concordance: float | None = None
    notes: tuple[Note, ...] = ()
    models: Mapping[Indicator, Regression] = field(default_factory=dict, compare=False)

    @property
    def aspects(self) -> tuple[AspectEffect, ...]:
        return tuple(self.effects.values())


def find_factors(
    matrix: AspectMatrix,
    method: Method = "default",
    measures: Sequence[Measure] = ("mention",),
    others: "Factors | None" = None,
) -> Factors:
    """The effect of each aspect's `measures`, given the rest. A slice borrows from `others`."""
    parts: list[Indicator] = [
        (aspect, measure) for measure in measures for aspect in matrix.aspects
    ]
    tagged = [matrix.tags == polarity.tag for polarity in POLARITIES]
    effects = {part: _count(part[0], matrix.column(*part), tagged) for part in parts}
    notes, adjusted = [], method == "default"
    if not matrix.rated and (adjusted or "mention" not in measures):
        # The words around a mention would otherwise decide the very tag that it is tested on.
        if matrix.verdicts is None or "mention" not in measures:
            return Factors(effects)
        matrix = replace(matrix, tags=matrix.verdicts).where(matrix.verdicts > 0)
        notes.append(Note("verdicts", count=len(matrix)))
    if obstacle := _obstacle(matrix):
        effects = {part: replace(each, note=str(obstacle)) for part, each in effects.items()}
        return Factors(effects, notes=(*notes, obstacle))
    missing = (polarity for tag, polarity in enumerate(POLARITIES, 1) if tag not in matrix.tags)
    notes += [Note("two_polarities", name=polarity) for polarity in missing]
    depths = {part: len(matrix.ancestors(part[0])) for part in sorted(parts)}
    models, fewest = {}, FEWEST_MENTIONS if adjusted else 1
    for depth in range(max(depths.values()) + 1):
        columns = _columns(matrix, [part for part in depths if depths[part] <= depth])
        level = [part for part in depths if depths[part] == depth]
        common = {p: column for p, column in columns.items() if np.count_nonzero(column) >= fewest}
        model = Regression(matrix.tags, common, matrix.controls if adjusted else None)
        if others and others.models:
            model.borrow(others.models[level[0]])
        for part in level:
            models[part] = model
            effects[part] = _estimate(effects[part], model, part, refit=not (adjusted and depth))
            if note := _explain(part, columns, model, fewest):
                effects[part] = replace(effects[part], note=str(note))
                notes.append(note)
    top = next(iter(models.values()))
    return Factors(
        _decide(effects, matrix.topics if adjusted else None, others.effects if others else {}),
        _cut_points(top),
        concordance(top.leaning, top.model.level, top.rows.counts) if top.places else None,
        tuple(notes),
        models,
    )


def _obstacle(matrix: AspectMatrix) -> Note | None:
    if not matrix.aspects:
        return Note("no_aspects")
    if len(matrix) < FEWEST_REVIEWS:
        return Note("few_reviews", count=len(matrix), limit=FEWEST_REVIEWS)
    if matrix.tags.min() == matrix.tags.max():
        return Note("one_polarity", name=POLARITIES[matrix.tags[0] - 1])
    return None


def _count(aspect: str, column: Mask, tagged: Sequence[Mask]) -> AspectEffect:
    """Equations 3 and 4."""
    counts = [int(np.count_nonzero(each & column)) for each in tagged]
    totals = [int(np.count_nonzero(each)) for each in tagged]
    reviews = sum(counts)
    shares = [count / reviews if reviews else None for count in counts]
    rates = [count / total if total else None for count, total in zip(counts, totals, strict=True)]
    return AspectEffect(
        aspect,
        reviews,
        frequency=reviews / max(1, len(column)),
        negative_share=shares[0],
        objective_share=shares[1],
        positive_share=shares[2],
        negative_frequency=rates[0],
        objective_frequency=rates[1],
        positive_frequency=rates[2],
    )


def _columns(matrix: AspectMatrix, parts: Sequence[Indicator]) -> dict[Indicator, Mask]:
    """A parent of any of these parts keeps only the reviews that its children leave."""
    columns = {part: matrix.column(*part) for part in parts}
    for aspect, measure in parts:
        if parent := matrix.parents.get(aspect):
            columns[parent, measure] = columns[parent, measure] & ~matrix.column(aspect, measure)
    return columns


def _cut_points(model: Regression) -> tuple[CutPoint, ...]:
    cuts = []
    for at, tag in enumerate(np.unique(model.tags)[:-1], model.width):
        if not model.fit.unbounded[at]:
            cut, se = model.coefficient(at), float(model.fit.se[at])
            cuts.append(CutPoint(POLARITIES[tag - 1], cut.value, se, cut.value / se, cut.p))
    return tuple(cuts)


def _estimate(
    counted: AspectEffect, model: Regression, part: Indicator, refit: bool
) -> AspectEffect:
    """Adds the estimate. Its `effect` is only the direction, until the tests are corrected."""
    if (at := model.places.get(part)) is None:
        return counted
    coef, se = model.coefficient(at), float(model.fit.se[at])
    counted = replace(counted, effect="negative" if coef.value > 0 else "positive")
    if model.fit.unbounded[at]:
        return replace(counted, p=model.likelihood_ratio(part, refit))
    odds, low, high = np.exp(np.minimum([coef.value, coef.low, coef.high], 700)).tolist()
    counted = replace(counted, coef=coef.value, se=se, z=coef.value / se, p=coef.p)
    return replace(counted, odds_ratio=odds, ci_low=low, ci_high=high)


def _explain(
    part: Indicator, columns: Mapping[Indicator, Mask], model: Regression, fewest: int
) -> Note | None:
    """Why an estimate is missing or shared, if it is."""
    column, aspect = columns[part], part[0]
    if not column.any() or column.all():
        return Note("always" if column.any() else "never", aspect)
    if part not in model.columns:
        return Note("few_mentions", aspect, limit=fewest)
    if part in model.places and model.fit.unbounded[model.places[part]]:
        return Note("separated", aspect)
    dropped = (each for each in model.columns if each not in model.places)
    suspects = dropped if part in model.places else model.columns
    if twins := [p[0] for p in suspects if p != part and np.array_equal(column, columns[p])]:
        return Note("twin", aspect, name=", ".join(twins))
    return None if part in model.places else Note("implied", aspect)


def _decide(
    effects: Mapping[Indicator, AspectEffect],
    topics: Sequence[str] | None,
    elsewhere: Mapping[Indicator, AspectEffect],
) -> dict[Indicator, AspectEffect]:
    """Keeps an effect only where its test passes. Given `topics`, the tests are corrected: theirs
    apart from their children's, so that adding children takes no finding from a topic.

    An effect that the reviews outside a slice have shown is no chance find, and is not corrected.
    """
    tested = {part: each.p for part, each in effects.items() if each.p is not None}
    if topics is not None:
        known = {
            part: p
            for part, p in tested.items()
            if part in elsewhere and elsewhere[part].effect == effects[part].effect
        }
        tested = adjust_p_values(tested, lambda part: part[0] in topics, shared=False) | known
    return {
        part: replace(
            each,
            p_adjusted=tested.get(part),
            effect=each.effect if tested.get(part, 1) < ALPHA else "none",
        )
        for part, each in effects.items()
    }
