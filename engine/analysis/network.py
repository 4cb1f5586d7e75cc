"""The aspect network (section 5.2): MMHC on bootstrap samples, averaged into one acyclic graph."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Edge, Method
from .bootstrap import AdjustedSamples, Samples, members
from .controls import grouping, length_bands
from .matrix import AspectMatrix
from .mmhc import Climber, Graph, TooDenseError, compelled, skeletons

BOOTSTRAPS = 100
SUPPORT = 0.5
LEANING = 0.65  # the confidence at which the default follows an arrow...
IDENTIFIED = 0.9  # ...and at which it reports one
MOST_STRATA = 48


@dataclass(frozen=True, eq=False)
class Network:
    """The averaged edges, and the votes that they came from."""

    aspects: tuple[str, ...]
    votes: NDArray[np.float64]  # share of samples with row -> column; half where either fits
    edges: tuple[Edge, ...] = ()
    notes: tuple[str, ...] = ()


def learn_network(matrix: AspectMatrix, method: Method = "default", seed: int = 0) -> Network:
    """The links found in at least half of the samples, strongest first."""
    aspects, notes = _nodes(matrix)
    if len(aspects) < 2:
        return Network(aspects, np.zeros((len(aspects),) * 2), notes=notes)
    random = np.random.default_rng(seed)
    samples = _samples(matrix, aspects, method, random)
    nested = [sum(1 << i for i, b in enumerate(aspects) if matrix.nested(a, b)) for a in aspects]
    numbers = range(1, BOOTSTRAPS + 1)
    try:
        found = skeletons(samples, numbers, nested, full=method == "paper")
    except TooDenseError:
        found = skeletons(samples, numbers, nested, full=False)
        notes += ("The network is too dense for every test, so tests had two conditions at most.",)
    votes = np.zeros((len(aspects), len(aspects)))
    for sample, allowed in zip(numbers, found, strict=True):
        # Ties between arrows fall to the first column, so each sample has its own order.
        climber = Climber(samples, sample, allowed, random.permutation(len(aspects)).tolist())
        _vote(votes, climber.climb() if method == "paper" else climber.escape(climber.climb()))
    strength = (votes + votes.T) / BOOTSTRAPS
    confidence = votes / np.maximum(votes + votes.T, 1)
    linked = strength >= SUPPORT
    leaning = linked & (confidence > 0.5 if method == "paper" else confidence >= LEANING)
    directed = leaning if method == "paper" else confidence >= IDENTIFIED
    implies = np.array([[b in matrix.ancestors(a) for b in aspects] for a in aspects])
    edges = [
        Edge(
            aspects[a],
            aspects[b],
            float(strength[a, b]),
            float(confidence[a, b]),
            bool(directed[a, b]),
            "positive" if samples.excess(1 << a | 1 << b, 0)[0][:, 0].sum() > 0 else "negative",
        )
        for a, b in orient(linked, np.where(leaning, confidence, 0), implies.T)
    ]
    edges.sort(key=lambda edge: (-edge.strength, edge.source, edge.target))
    return Network(aspects, votes / BOOTSTRAPS, tuple(edges), notes)


def _vote(votes: NDArray[np.float64], parents: Graph) -> None:
    """Counts a graph's equivalence class: an arc that could point either way is half of each."""
    for target, fixed in enumerate(compelled(parents)):
        for source in members(parents[target]):
            share = 1 if fixed >> source & 1 else 0.5
            votes[source, target] += share
            votes[target, source] += 1 - share


def _nodes(matrix: AspectMatrix) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The aspects that vary, by name, less any copy: given its twin, it would seem unlinked."""
    nodes, notes = [], []
    firsts: dict[bytes, str] = {}
    for aspect in sorted(matrix.aspects):
        column = matrix.column(aspect)
        if column.any() and not column.all():
            first = firsts.setdefault(np.packbits(column).tobytes(), aspect)
            if first == aspect or matrix.nested(first, aspect):
                nodes.append(aspect)
            else:
                notes.append(
                    f"{aspect} is in the same reviews as {first}, so the network omits it."
                )
    return tuple(nodes), tuple(notes)


def _samples(
    matrix: AspectMatrix, aspects: tuple[str, ...], method: Method, random: np.random.Generator
) -> Samples:
    present = matrix.present[:, [matrix.aspects.index(aspect) for aspect in aspects]]
    if method == "paper":
        return Samples(present, BOOTSTRAPS, random)
    groups = grouping(matrix)
    if groups.fixed is None:
        strata = length_bands(matrix.lengths)
    else:
        count = int(groups.fixed.max()) + 1
        cells = length_bands(matrix.lengths, MOST_STRATA // count) * count + groups.fixed
        strata = np.unique(cells, return_inverse=True)[1]
    return AdjustedSamples(present, BOOTSTRAPS, random, strata, groups.clusters)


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
