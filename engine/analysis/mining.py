"""Mines triple rules from a network, and keeps those that tell something and hold up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtr
from statsmodels.stats.proportion import test_proportions_2indep

from ...dsl.model import QUALIFIERS, Connection, Triple, shape
from ...kb.findings import AspectEffect, Edge, Method, TripleMeasure
from ...kb.notes import Note
from ..nlp.tokens import Mask
from .controls import Codes
from .factors import FEWEST_REVIEWS
from .matrix import AspectMatrix, Indicator, distinct_rows
from .network import learn_network
from .significance import ALPHA, adjust_p_values
from .triples import (
    FEWEST_TOGETHER,
    Links,
    add_interaction,
    arc_of,
    count_negative,
    index_links,
    measure_triple,
    parts_of,
    split_reviews,
)

MOST_MINED = 20
MOST_GOOD = 5  # of those, the triples with no complaint that are better than usual
CLEAR = 1.645  # standard errors, on the mining half
WEAKEST = 1.5  # the odds ratio of a negative review that makes a triple worth reading
FEWEST_RARE = 10  # reviews of a triple of complaints, where no commoner one is found
TWIN_GAP = 0.1  # between the negative shares of near-twins


def find_triples(
    matrix: AspectMatrix,
    edges: Sequence[Edge],
    opinion_edges: Sequence[Edge],
    effects: Mapping[Indicator, AspectEffect],
    hypotheses: Sequence[Triple],
    method: Method,
    seed: int,
) -> tuple[tuple[TripleMeasure, ...], list[Note]]:
    """The hypotheses, then the mined triples, most telling first; and notes.

    Short reviews seldom hold three complaints, so where no such triple is found, rarer ones are
    tried. Triples of mentions are mined only where those of complaints and praise give none.
    """
    links, written = index_links([*edges, *opinion_edges]), set(map(shape, hypotheses))
    untested = () if matrix.rated else (part for part in effects if part[1] != "mention")
    factorial = {*untested, *(part for part in effects if effects[part].effect != "none")}

    def list_measures(network: Sequence[Edge], parts: set[Indicator]) -> list[TripleMeasure]:
        triples = list(_list_open(network, parts, links))
        triples += _list_closed(matrix, network, parts) if method == "default" else ()
        distinct = (each for each in triples if not matrix.nested(each.first, each.last))
        return [measure_triple(matrix, links, each, mined=True) for each in distinct]

    if method == "paper":
        mined, notes = _rank_as_paper(matrix, list_measures(edges, factorial)), []
    else:
        mined, notes = _select(matrix, list_measures(opinion_edges, factorial), seed)
        if matrix.rated and not any(set(each.polarities) == {"negative"} for each in mined):
            every = list_measures(opinion_edges, {p for p in effects if p[1] == "complaint"})
            costly = [each for each in every if len(factorial.intersection(parts_of(each))) > 1]
            mined = _select(matrix, costly, seed, FEWEST_RARE)[0] + mined
        if not mined:
            mined, notes = _select(matrix, list_measures(edges, factorial), seed)
    tested = dict.fromkeys(
        measure_triple(matrix, _links_for(matrix, triple, links, method, seed), triple, mined=False)
        for triple in hypotheses
    )
    found = [*tested, *(each for each in mined if shape(each) not in written)]
    if method == "default":
        found = [add_interaction(matrix, each, len(found)) for each in found]
    return tuple(found), notes


def _links_for(
    matrix: AspectMatrix, triple: Triple, links: Links, method: Method, seed: int
) -> Links:
    """A triple whose parts no one network holds is judged by a network of those three alone."""
    kinds = set(map(bool, triple.polarities))
    topical = set(triple.aspects) <= set(matrix.topics) and len(kinds) == 1
    if len(matrix) < FEWEST_REVIEWS or (topical if method == "default" else kinds == {False}):
        return links
    return index_links(learn_network(matrix, method, seed, parts_of(triple)).edges)


def _rank_as_paper(matrix: AspectMatrix, triples: list[TripleMeasure]) -> list[TripleMeasure]:
    """Those with positive links first, and then by the z-score of the negative share."""
    usual = float(np.mean(matrix.tags == 1)) if triples else 0
    triples = sorted(triples, key=lambda t: -abs((t.negative_share or 0) - usual) * t.reviews**0.5)
    return sorted(triples, key=lambda each: not each.positive_links)


def _list_open(edges: Sequence[Edge], factorial: set[Indicator], links: Links) -> Iterator[Triple]:
    """Every two edges that meet, among factorial parts, with no edge between their ends."""
    arcs = sorted(arc for arc in map(arc_of, edges) if set(arc) <= factorial)
    for middle in sorted(factorial):
        parents = [source for source, target in arcs if target == middle]
        children = [target for source, target in arcs if source == middle]
        ends: dict[Connection, list[tuple[Indicator, Indicator]]] = {
            "common effect": list(combinations(parents, 2)),
            "common cause": list(combinations(children, 2)),
            "chain": [(first, last) for first in parents for last in children],
        }
        for connection, pairs in ends.items():
            for first, last in (pair for pair in pairs if frozenset(pair) not in links):
                yield _make_triple((first, middle, last), connection)


def _list_closed(
    matrix: AspectMatrix, edges: Sequence[Edge], factorial: set[Indicator]
) -> Iterator[Triple]:
    """Every three factorial parts that are all linked, as a chain over their two closest links."""
    arcs = {arc for arc in map(arc_of, edges) if set(arc) <= factorial}
    for source, target in sorted(arcs):
        for third in sorted(p for p in factorial if {(source, p), (target, p)} <= arcs):
            parts = [source, target, third]
            closeness = abs(np.corrcoef(matrix.stack(parts).T)).sum(axis=0).round(12)
            middle = parts.pop(int(closeness.argmax()))
            yield _make_triple((parts[0], middle, parts[1]), "chain")


def _make_triple(parts: tuple[Indicator, Indicator, Indicator], connection: Connection) -> Triple:
    one, two, three = (QUALIFIERS.get(measure) for _, measure in parts)
    return Triple("", parts[0][0], parts[1][0], parts[2][0], connection, False, one, two, three)


def _select(
    matrix: AspectMatrix, candidates: list[TripleMeasure], seed: int, fewest: int = FEWEST_TOGETHER
) -> tuple[list[TripleMeasure], list[Note]]:
    """Chooses by the ratings of half of the reviews, and keeps what the other half confirms.
    With no ratings there is nothing to confirm, and the commonest are chosen."""
    if not (candidates := [each for each in candidates if each.reviews >= fewest]):
        return [], []
    clusters = matrix.controls.grouping.clusters
    held = _hold_out(matrix, clusters, seed)
    if matrix.rated:
        tests = {each: _test(matrix, each, ~held, clusters) for each in candidates}
        merit = {t: z for t, (z, odds) in tests.items() if abs(z) > CLEAR and odds > WEAKEST}
        good = {t for t in merit if merit[t] < 0 and "negative" not in t.polarities}
    else:
        merit = {each: float(each.reviews) for each in candidates if each.positive_links}
        good = {each for each in merit if "positive" in each.polarities}
    order = sorted(merit, key=lambda t: (t in good, "positive" in t.polarities, -abs(merit[t])))
    distinct = _drop_twins(matrix, order, ~held)
    last = [each for each in distinct if each in good][:MOST_GOOD]
    chosen = [each for each in distinct if each not in good][: MOST_MINED - len(last)] + last
    capped = len(chosen) < len(distinct)
    if matrix.rated:
        z = {t: np.sign(merit[t]) * _test(matrix, t, held, clusters)[0] for t in chosen}
        p = adjust_p_values({each: float(ndtr(-z[each])) for each in chosen})
        chosen = [_add_held_out(matrix, each, held) for each in chosen if p[each] < ALPHA]
    note = Note("many_triples", count=len(distinct), limit=len(chosen))
    return chosen, [note] if capped and chosen else []


def _test(
    matrix: AspectMatrix, measure: TripleMeasure, half: Mask, clusters: Codes | None
) -> tuple[float, float]:
    """The z-score of a triple's negative share, and its odds ratio taken either way. It is set
    against all other reviews, or if it mixes complaint and praise, against its pair alone."""
    _, together, pair = split_reviews(matrix, measure)
    rest = pair if len(set(measure.polarities)) > 1 else ~together
    (a, n), (b, m) = (count_negative(matrix, each & half, clusters) for each in (together, rest))
    if not n or not m:
        return 0, 1
    with np.errstate(all="ignore"):  # its own odds ratio, which is not used, may be infinite
        test: Any = test_proportions_2indep(a, n, b, m, method="agresti-caffo")
    odds = (a + 0.5) * (m - b + 0.5) / ((n - a + 0.5) * (b + 0.5))
    return test.statistic, max(odds, 1 / odds)


def _hold_out(matrix: AspectMatrix, clusters: Codes | None, seed: int) -> Mask:
    """A random half: of the clusters where there are any, and else of the reviews."""
    random = np.random.default_rng(seed)
    if clusters is not None:
        return random.permutation(clusters.max() + 1)[clusters] % 2 == 0
    present = matrix.stack((topic, "mention") for topic in matrix.topics)
    held = np.empty(len(matrix), bool)
    # Reviews are put in order of their content, so that their order in the file is moot.
    order = distinct_rows(present, matrix.tags, matrix.lengths).row.argsort(kind="stable")
    held[order] = random.permutation(len(matrix)) % 2 == 0
    return held


def _drop_twins(
    matrix: AspectMatrix, triples: list[TripleMeasure], half: Mask
) -> list[TripleMeasure]:
    """Leaves out one that says what an earlier one does: it has much the same negative share, and
    two of that one's parts or most of its own reviews in common."""
    kept: list[tuple[TripleMeasure, Mask, float]] = []
    for triple in triples:
        together = split_reviews(matrix, triple)[1]
        rows, parts = np.flatnonzero(together), set(parts_of(triple))
        share = np.sum(matrix.tags[together & half] == 1) / max(1, half[rows].sum()) * matrix.rated
        if not any(
            abs(share - theirs) < TWIN_GAP
            and (others[rows].mean() > 0.5 or len(parts & set(parts_of(other))) == 2)
            for other, others, theirs in kept
        ):
            kept.append((triple, together, share))
    return [triple for triple, _, _ in kept]


def _add_held_out(matrix: AspectMatrix, measure: TripleMeasure, held: Mask) -> TripleMeasure:
    tags = matrix.tags[split_reviews(matrix, measure)[1] & held]
    return replace(measure, held_out_reviews=len(tags), held_out_share=float(np.mean(tags == 1)))
