"""The aspect network (section 5.2): MMHC on bootstrap samples, averaged into one acyclic graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ...dsl.model import QUALIFIERS
from ...kb.findings import Edge, Method
from ...kb.notes import Note
from ..nlp.tokens import Mask
from .bootstrap import Bootstrap, StratifiedBootstrap
from .contingency import members
from .controls import Codes, length_bands, renumber
from .matrix import AspectMatrix, Indicator
from .mmhc import Graph, HillClimber, TooDenseError, find_skeletons
from .probabilities import find_compelled

BOOTSTRAPS = 100
SUPPORT = 0.5
LEANING = 0.65  # the confidence at which the default follows an arrow...
IDENTIFIED = 0.9  # ...and at which it reports one
MOST_STRATA = 48
FEWEST_BANDS = 5
# Each node puts forward its share of the candidate links, so in a small network all pairs are.
CANDIDATES, FEWEST_CANDIDATES = 120, 5


@dataclass(frozen=True, eq=False)
class Network:
    """The averaged edges, and the votes that they came from."""

    nodes: tuple[Indicator, ...]
    votes: NDArray[np.float64]  # share of samples with row -> column; half where either fits
    edges: tuple[Edge, ...] = ()
    notes: tuple[Note, ...] = ()


def learn_network(
    matrix: AspectMatrix,
    method: Method = "default",
    seed: int = 0,
    parts: Sequence[Indicator] | None = None,
) -> Network:
    """The links found in at least half of the samples, strongest first.

    Unless `parts` are given, the nodes are the mentions of topics; for the paper, of all aspects.
    """
    aspects = matrix.topics if method == "default" else matrix.aspects
    nodes, notes = _nodes(matrix, parts or [(aspect, "mention") for aspect in aspects])
    votes = np.zeros((len(nodes), len(nodes)))
    if len(nodes) < 2:
        return Network(nodes, votes, notes=notes)
    random, present = np.random.default_rng(seed), matrix.stack(nodes)
    nested = [sum(1 << i for i, b in enumerate(nodes) if matrix.nested(a[0], b[0])) for a in nodes]
    if method == "paper":
        samples = Bootstrap(present, BOOTSTRAPS, random)
        candidates = [2 ** len(nodes) - 1] * len(nodes)
    else:
        groups = matrix.controls.grouping
        strata = _strata(matrix, groups.fixed)
        samples = StratifiedBootstrap(present, BOOTSTRAPS, random, strata, groups)
        candidates = _screen(present, strata, nested)
    numbers = range(1, BOOTSTRAPS + 1)
    try:
        found = find_skeletons(samples, numbers, candidates, nested, full=method == "paper")
    except TooDenseError:
        found = find_skeletons(samples, numbers, candidates, nested, full=False)
        notes += (Note("dense"),)
    graphs: Counter[tuple[int, ...]] = Counter()
    for sample, allowed in zip(numbers, found, strict=True):
        # Ties between arrows fall to the first column, so each sample has its own order.
        climber = HillClimber(samples, sample, allowed, random.permutation(len(nodes)).tolist())
        climber.climb()
        if method == "default":
            climber.escape()
        graphs[tuple(climber.parents)] += 1
    for parents, count in graphs.items():
        arcs = [(source, target) for target, each in enumerate(parents) for source in members(each)]
        compelled = find_compelled(arcs)
        for arc in arcs:  # one that could point either way counts half for each
            votes[arc] += count / 2
            votes[arc if arc in compelled else arc[::-1]] += count / 2
    strength = (votes + votes.T) / BOOTSTRAPS
    confidence = votes / np.maximum(votes + votes.T, 1)
    linked = strength >= SUPPORT
    leaning = linked & (confidence > 0.5 if method == "paper" else confidence >= LEANING)
    directed = leaning if method == "paper" else confidence >= IDENTIFIED
    implies = np.array([[b in matrix.ancestors(a) for b, _ in nodes] for a, _ in nodes])
    edges = [
        Edge(
            nodes[a][0],
            nodes[b][0],
            float(strength[a, b]),
            float(confidence[a, b]),
            bool(directed[a, b]),
            "positive" if samples.excess(a, b) > 0 else "negative",
            QUALIFIERS.get(nodes[a][1]),
            QUALIFIERS.get(nodes[b][1]),
        )
        for a, b in orient(linked, np.where(leaning, confidence, 0), implies.T)
    ]
    edges.sort(key=lambda edge: (-edge.strength, edge.source, edge.target))
    return Network(nodes, votes / BOOTSTRAPS, tuple(edges), notes)


def _nodes(
    matrix: AspectMatrix, parts: Sequence[Indicator]
) -> tuple[tuple[Indicator, ...], tuple[Note, ...]]:
    """The parts that vary, by name, less any copy: given its twin, it would seem unlinked."""
    nodes, notes = [], []
    firsts: dict[bytes, str] = {}
    for aspect, measure in sorted(parts):
        column = matrix.column(aspect, measure)
        if column.any() and not column.all():
            first = firsts.setdefault(np.packbits(column).tobytes(), aspect)
            if matrix.nested(first, aspect):
                nodes.append((aspect, measure))
            else:
                notes.append(Note("twin_node", aspect, name=first))
    return tuple(nodes), tuple(notes)


def _strata(matrix: AspectMatrix, fixed: Codes | None) -> Codes:
    if fixed is None:
        return matrix.controls.band
    count = int(fixed.max()) + 1
    bands = length_bands(matrix.lengths, max(FEWEST_BANDS, MOST_STRATA // count))
    return renumber(bands * count + fixed)


def _screen(present: Mask, strata: Codes, nested: Graph) -> Graph:
    """The pairs worth testing: each node's strongest partial correlations within strata. This is
    the sparse-candidate method, which keeps the work in proportion to the number of nodes."""
    sums = np.array([np.bincount(strata, column) for column in present.T])
    covariance = -sums / np.bincount(strata) @ sums.T
    for start in range(0, len(present), 2**16):
        block = present[start : start + 2**16].astype(np.float32)
        covariance += block.T @ block
    precision = np.linalg.inv(covariance + np.eye(len(covariance)))  # a ridge of one review
    partial = (np.abs(precision) / np.sqrt(precision.diagonal())).round(12)
    candidates, most = [0] * len(partial), max(FEWEST_CANDIDATES, CANDIDATES // len(partial))
    for node, strengths in enumerate(partial):
        order = np.argsort(-strengths, kind="stable").tolist()
        for other in [each for each in order if not nested[node] >> each & 1][:most]:
            candidates[node] |= 1 << other
            candidates[other] |= 1 << node
    return candidates


def orient(
    linked: NDArray[np.bool_], arrows: NDArray[np.float64], required: NDArray[np.bool_]
) -> list[tuple[int, int]]:
    """Directs every link with no cycle, by taking off one childless node at a time (Dor and Tarsi).

    It puts `required` pairs in order, then turns the least weight of `arrows`, then invents the
    fewest common effects.
    """
    left = list(range(len(linked)))

    def cost(node: int) -> tuple[bool, float, int]:
        near = [other for other in left if linked[node, other]]
        invented = sum(
            not linked[a, b] and not (arrows[a, node] and arrows[b, node])
            for a, b in combinations(near, 2)
        )
        return bool(required[node, left].any()), arrows[node, left].sum(), invented

    arcs = []
    while left:
        sink = min(reversed(left), key=cost)
        left.remove(sink)
        arcs += [(other, sink) for other in left if linked[other, sink]]
    return arcs
