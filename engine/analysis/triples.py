"""Triple rules (section 6.1): mined from the network or written by a person, and measured alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...dsl.model import POLARITIES, Triple
from ...kb.findings import AspectEffect, Edge, Method, TripleMeasure
from .matrix import AspectMatrix

FEWEST_REVIEWS = 20
MOST_MINED = 25

# Whether the arrows from the first and from the last aspect point at the middle one.
INWARD = {"chain": (True, False), "common cause": (False, False), "common effect": (True, True)}


def measure_triples(
    matrix: AspectMatrix,
    edges: Sequence[Edge],
    effects: Sequence[AspectEffect],
    hypotheses: Sequence[Triple],
    method: Method,
) -> tuple[tuple[TripleMeasure, ...], tuple[str, ...]]:
    """The hypotheses, then the triples of factorial aspects, most telling first; and notes."""
    links = {frozenset((edge.source, edge.target)): edge for edge in edges}
    written = {_arrows(triple) for triple in hypotheses}
    factorial = {each.aspect for each in effects if each.effect != "none"}
    mined = [
        replace(_measure(matrix, links, triple), mined=True)
        for triple in _candidates(edges, factorial)
        if _arrows(triple) not in written
        and frozenset((triple.first, triple.last)) not in links
        and not matrix.nested(triple.first, triple.last)
    ]
    base = float(np.mean(matrix.tags == 1)) if mined else 0
    # In proportion to the z-score of the triple's negative share against that of all reviews.
    mined.sort(key=lambda each: -abs((each.negative_share or 0) - base) * each.reviews**0.5)
    mined.sort(key=lambda each: not each.positive_links)
    notes = ()
    if method == "default":
        mined = [each for each in mined if each.reviews >= FEWEST_REVIEWS]
        if len(mined) > MOST_MINED:
            notes = (
                f"Of {len(mined)} triples, the {MOST_MINED} most telling are kept. "
                "Write any other as a rule to have it measured.",
            )
        mined = mined[:MOST_MINED]
    tested = dict.fromkeys(_measure(matrix, links, triple) for triple in hypotheses)
    return (*tested, *mined), notes


def _arrows(triple: Triple) -> frozenset[tuple[str, str]]:
    ends = zip((triple.first, triple.last), INWARD[triple.connection], strict=True)
    return frozenset(
        (end, triple.middle) if inward else (triple.middle, end) for end, inward in ends
    )


def _candidates(edges: Sequence[Edge], factorial: set[str]) -> Iterator[Triple]:
    """Every two edges that meet at an aspect."""
    arcs = sorted((e.source, e.target) for e in edges if {e.source, e.target} <= factorial)
    for middle in sorted(factorial):
        parents = [source for source, target in arcs if target == middle]
        children = [target for source, target in arcs if source == middle]
        yield from (Triple("", a, middle, b, "common effect") for a, b in combinations(parents, 2))
        yield from (Triple("", a, middle, b, "common cause") for a, b in combinations(children, 2))
        yield from (Triple("", a, middle, b, "chain") for a in parents for b in children)


def _measure(
    matrix: AspectMatrix, links: dict[frozenset[str], Edge], triple: Triple
) -> TripleMeasure:
    """Equation 5. A tie between tags goes to the worse one."""
    first, middle, last = triple.first, triple.middle, triple.last
    tags = matrix.tags[matrix.column(first) & matrix.column(middle) & matrix.column(last)]
    counts = np.bincount(tags, minlength=4)[1:].tolist()
    top, reviews = counts.index(max(counts)), len(tags)
    own = [links[key] for end in (first, last) if (key := frozenset((end, middle))) in links]
    objection = _objection(links, triple, own)
    identified = not objection and all(edge.directed for edge in own)
    positive = len(own) == 2 and all(edge.sign == "positive" for edge in own)
    remarks = [
        (not reviews, "No review mentions all three."),
        (0 < reviews < FEWEST_REVIEWS, "Too few reviews mention all three to trust the share."),
        (objection, objection),
        (not objection and not identified, "The data cannot tell which way the arrows point."),
        (not objection and not positive, "A link is negative: its aspects crowd each other out."),
    ]
    return TripleMeasure(
        first,
        middle,
        last,
        triple.connection,
        mined=False,
        reviews=reviews,
        polarity=POLARITIES[top] if reviews else None,
        share=counts[top] / reviews if reviews else None,
        lift=counts[top] / reviews / float(np.mean(matrix.tags == top + 1)) if reviews else None,
        negative_share=counts[0] / reviews if reviews else None,
        identified=identified,
        positive_links=positive,
        supported=not objection,
        note=" ".join(remark for applies, remark in remarks if applies) or None,
    )


def _objection(links: dict[frozenset[str], Edge], triple: Triple, own: list[Edge]) -> str:
    """Why the network does not have the triple's shape, if it does not."""
    first, middle, last = triple.first, triple.middle, triple.last
    for end in (first, last):
        if frozenset((end, middle)) not in links:
            return f"The network has no link between {end} and {middle}."
    if frozenset((first, last)) in links:
        return f"{first} and {last} are also linked directly."
    for edge in own:
        if edge.directed and (edge.source, edge.target) not in _arrows(triple):
            return f"The network's arrow runs from {edge.source} to {edge.target}."
    collides = all(edge.target == middle for edge in own)
    if collides != (triple.connection == "common effect"):
        return f"The network has {'a' if collides else 'no'} common effect at {middle}."
    return ""
