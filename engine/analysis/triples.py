"""Measures a triple rule (section 6.1), whether it was mined or written by a person."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from ...dsl.model import POLARITIES, Polarity, Triple
from ...kb.findings import Edge, Measure, TripleMeasure
from ..nlp.tokens import Mask
from .controls import Codes
from .matrix import AspectMatrix, Indicator
from .regression import Regression
from .significance import ALPHA

FEWEST_TOGETHER = 20

# Whether the arrows from the first and from the last part point at the middle one.
INWARD = {"chain": (True, False), "common cause": (False, False), "common effect": (True, True)}
MEASURES: dict[Polarity | None, Measure] = {
    Polarity.NEGATIVE: "complaint",
    Polarity.POSITIVE: "praise",
}

Links = Mapping[frozenset[Indicator], Edge]


def parts_of(triple: Triple | TripleMeasure) -> list[Indicator]:
    pairs = zip(triple.aspects, triple.polarities, strict=True)
    return [(aspect, MEASURES.get(polarity, "mention")) for aspect, polarity in pairs]


def arc_of(edge: Edge) -> tuple[Indicator, Indicator]:
    source: Indicator = edge.source, MEASURES.get(edge.source_polarity, "mention")
    return source, (edge.target, MEASURES.get(edge.target_polarity, "mention"))


def index_links(edges: Sequence[Edge]) -> Links:
    return {frozenset(arc_of(edge)): edge for edge in edges}


def split_reviews(matrix: AspectMatrix, triple: Triple | TripleMeasure) -> tuple[str, Mask, Mask]:
    """The third part's aspect, the reviews with all three parts, and those with the other two
    alone. The third is the one whose polarity the others do not share, or else the last."""
    kinds, parts = triple.polarities, parts_of(triple)
    third = parts.pop(min((2, 1, 0), key=lambda place: kinds.count(kinds[place])))
    pair, column = matrix.column(*parts[0]) & matrix.column(*parts[1]), matrix.column(*third)
    return third[0], pair & column, pair & ~column


def count_negative(
    matrix: AspectMatrix, reviews: Mask, clusters: Codes | None
) -> tuple[float, float]:
    """How many of some reviews are negative, and of how many: both over the design effect, since
    reviews of one group repeat each other."""
    rows = np.flatnonzero(reviews)
    negative, effect = matrix.tags.take(rows) == 1, 1.0
    if clusters is not None and len(negative):
        totals = np.bincount(clusters.take(rows), negative - negative.mean())
        effect = max(1, totals @ totals / max(negative.var() * len(negative), 1e-9))
    return negative.sum() / effect, len(negative) / effect


def measure_triple(
    matrix: AspectMatrix, links: Links, triple: Triple, mined: bool
) -> TripleMeasure:
    """Equation 5, and the network's word on the shape. A tie between tags goes to the worse one."""
    tags = matrix.tags[split_reviews(matrix, triple)[1]]
    first, middle, last = parts_of(triple)
    own = [links[key] for end in (first, last) if (key := frozenset((end, middle))) in links]
    objection, reviews = _find_objection(links, triple, own), len(tags)
    identified = not objection and all(edge.directed for edge in own)
    positive = len(own) == 2 and all(edge.sign == "positive" for edge in own)
    circular = not matrix.rated and any(triple.polarities)
    remarks = [
        (not reviews, "No review mentions all three."),
        (0 < reviews < FEWEST_TOGETHER, "Too few reviews mention all three to trust the share."),
        (circular, "With no ratings, its own words would decide its polarity, so it has none."),
        (objection, objection),
        (not objection and not identified, "The data cannot tell which way the arrows point."),
        (not objection and not positive, "A link is negative: its aspects crowd each other out."),
    ]
    note = " ".join(remark for applies, remark in remarks if applies) or None
    blank = None, None, None, None
    shape = identified, positive, not objection, note, *triple.polarities
    measure = TripleMeasure(*triple.aspects, triple.connection, mined, reviews, *blank, *shape)
    if circular or not reviews:
        return measure
    shares = (np.bincount(tags, minlength=4)[1:] / reviews).tolist()
    top = shares.index(max(shares))
    lift = shares[top] / float(np.mean(matrix.tags == top + 1))
    return replace(
        measure, polarity=POLARITIES[top], share=shares[top], lift=lift, negative_share=shares[0]
    )


def add_interaction(matrix: AspectMatrix, measure: TripleMeasure, among: int) -> TripleMeasure:
    """What the third part adds to the other two, and what all three add to the sum of their own
    effects. `synergy` allows for there being `among` triples, each with two claims."""
    negative, share = matrix.tags == 1, measure.negative_share
    if share is None or not matrix.rated or negative.all() or not negative.any():
        return measure
    third, together, pair = split_reviews(matrix, measure)
    clusters = matrix.controls.grouping.clusters
    counted = count_negative(matrix, together, clusters)
    if pair.any():
        without = float(negative[pair].mean())
        ends = confint_proportions_2indep(*counted, *count_negative(matrix, pair, clusters))
        measure = replace(measure, third=third, pair_share=without, added=share - without)
        measure = replace(measure, added_low=float(ends[0]), added_high=float(ends[1]))
    # With a column of their own, the triple's reviews have no say in the effects of its parts.
    columns = {part: matrix.column(*part) for part in parts_of(measure)} | {"all": together}
    model = Regression(3 - 2 * negative.view(np.int8), columns, matrix.controls)
    if "all" not in model.places:
        return measure
    mean = model.expect_within(1, "all")[1] / measure.reviews

    def interval(alpha: float) -> tuple[float, float]:
        """Wilson's interval and the prediction's, combined as Newcombe does."""
        expected = model.delta(mean[0], mean[1:], alpha)
        low, high = np.array(proportion_confint(*counted, alpha, "wilson"))
        down, up = np.hypot([share - low, high - share], expected.high - expected.value)
        return max(-1.0, float(share - mean[0] - down)), min(1.0, float(share - mean[0] + up))

    (low, high), (lowest, highest) = interval(ALPHA), interval(ALPHA / 2 / among)
    return replace(
        measure,
        expected_share=float(mean[0]),
        interaction=float(share - mean[0]),
        interaction_low=low,
        interaction_high=high,
        synergy="worse" if lowest > 0 else "better" if highest < 0 else "none",
    )


def _find_objection(links: Links, triple: Triple, own: list[Edge]) -> str:
    """Why the network does not have the triple's shape, if it does not."""
    first, middle, last = parts_of(triple)
    for end in (first, last):
        if frozenset((end, middle)) not in links:
            return f"The network has no link between {end[0]} and {middle[0]}."
    if frozenset((first, last)) in links:
        return f"{first[0]} and {last[0]} are also linked directly."
    inward = tuple(arc_of(edge)[1] == middle for edge in own)
    for edge, found, written in zip(own, inward, INWARD[triple.connection], strict=True):
        if edge.directed and found != written:
            return f"The network's arrow runs from {edge.source} to {edge.target}."
    if all(inward) != (triple.connection == "common effect"):
        return f"The network has {'a' if all(inward) else 'no'} common effect at {middle[0]}."
    return ""
