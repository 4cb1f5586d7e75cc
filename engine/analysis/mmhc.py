"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006), with bnlearn's tie-breaking.

A graph is a list with a set of aspects for each node: its neighbours, or its parents.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .bootstrap import Samples, members

Graph = list[int]

ADD, DROP, TURN = range(3)
TOLERANCE = 1.5e-8  # equivalent arcs score alike but for rounding, and the first must win

# Testing given every subset of neighbours is exponential. A short search takes subsets of up to
# two of the strongest few, and leaves the score to prune the rest.
STRONGEST = 6
MOST_TABLES = 1_500_000  # of a full search: enough for 11 aspects that are all linked


class TooDenseError(Exception):
    """A full search would not end in reasonable time."""


def skeletons(
    samples: Samples, numbers: Sequence[int], candidates: Graph, nested: Graph, full: bool = True
) -> list[Graph]:
    """MMPC on each numbered sample: the candidates that no set of neighbours makes independent."""
    # Node by node, since the samples then ask for the same counts while those are still cached.
    by_node = [
        [_neighbours(samples, sample, node, candidates[node], nested, full) for sample in numbers]
        for node in range(samples.aspects)
    ]
    return [
        [sum(1 << b for b in members(near) if found[b] >> a & 1) for a, near in enumerate(found)]
        for found in zip(*by_node, strict=True)
    ]


def _neighbours(
    samples: Samples, sample: int, node: int, candidates: int, nested: Graph, full: bool
) -> int:
    """Admits the candidate whose weakest association is strongest, and tests all again given it.

    An aspect is neither linked to its own parent or child, nor tested given one.
    """
    p_values, alpha, bit = samples.p_values, samples.alpha, 1 << node
    alive = {
        other: p
        for other in members(candidates & ~nested[node] & ~bit)
        if (p := p_values(bit | 1 << other, 0)[sample]) <= alpha
    }
    waiting = list(alive)
    subsets = [0]  # of those admitted, with room for one more
    while waiting and (full or len(subsets) <= STRONGEST):
        if full and samples.tables_tested > MOST_TABLES:
            raise TooDenseError
        newest = min(waiting, key=alive.__getitem__)
        conditions = [subset | 1 << newest for subset in subsets]
        for other, weakest in list(alive.items()):
            pair, barred = bit | 1 << other, nested[other] | 1 << other
            for given in conditions:
                if not given & barred and (p := p_values(pair, given)[sample]) > weakest:
                    alive[other] = weakest = p
                    if p > alpha:
                        del alive[other]
                        break
        subsets += conditions if full else [1 << newest]
        waiting = [other for other in waiting if other != newest and other in alive]
    return sum(1 << other for other in alive)


class Climber:
    """Greedy search for the best-scoring acyclic graph within a skeleton."""

    def __init__(self, samples: Samples, sample: int, allowed: Graph, order: Sequence[int]) -> None:
        self.scores, self.sample = samples.scores, sample
        self.arcs = [(a, b) for a in order for b in order if allowed[a] >> b & 1]
        self.allowed = allowed
        place = {arc: at for at, arc in enumerate(self.arcs)}
        self._reverse = np.array([place[b, a] for a, b in self.arcs], np.intp)
        self._into = [
            np.array([place[a, b] for a in members(near)], np.intp)
            for b, near in enumerate(allowed)
        ]
        self._gains: dict[tuple[int, int], list[float]] = {}

    def climb(self, start: Graph | None = None) -> Graph:
        """Adds, drops or turns the arc that gains most, until none gains."""
        parents = list(start or [0] * len(self.allowed))
        held = np.array([parents[b] >> a & 1 for a, b in self.arcs], bool)
        gain = np.empty(len(held))
        for node, each in enumerate(parents):
            gain[self._into[node]] = self._toggles(node, each)
        cyclic = np.zeros((3, len(held)), bool)  # moves known to be so, until an arc is taken away
        while len(held):
            possible = np.array([~held, held, held]) & ~cyclic
            moves = np.array([gain, gain, gain + gain[self._reverse]]) * possible
            if (best := moves.max()) <= TOLERANCE:
                break
            kind, at = divmod(int((moves > best - TOLERANCE).argmax()), len(held))
            a, b = self.arcs[at]
            if (kind == ADD and _descends(parents, a, b)) or (
                kind == TURN and any(_descends(parents, p, a) for p in members(parents[b]))
            ):
                cyclic[kind, at] = True
                continue
            if kind != ADD:
                cyclic[:] = False
            for each in (at, self._reverse[at]) if kind == TURN else (at,):
                a, b = self.arcs[each]
                held[each] = not held[each]
                parents[b] ^= 1 << a
                gain[self._into[b]] = self._toggles(b, parents[b])
        return parents

    def escape(self, parents: Graph) -> Graph:
        """Climbs on from equivalent graphs: a plain climb often stalls beside a common effect."""
        for start in self._equivalents(parents):
            reached = self.climb(start)
            if reached != start:
                return self.escape(reached)
        return parents

    def _equivalents(self, parents: Graph) -> Iterator[Graph]:
        """The graphs with one covered arc turned, which score the same."""
        for a, b in self.arcs:
            if parents[b] == parents[a] | 1 << a:
                turned = list(parents)
                turned[a], turned[b] = parents[a] | 1 << b, parents[a]
                yield turned

    def _toggles(self, node: int, parents: int) -> list[float]:
        """What adding or dropping each allowed parent gains."""
        if (node, parents) not in self._gains:
            now = self.scores(node, parents)[self.sample]
            self._gains[node, parents] = [
                self.scores(node, parents ^ 1 << other)[self.sample] - now
                for other in members(self.allowed[node])
            ]
        return self._gains[node, parents]


def _descends(parents: Graph, node: int, ancestor: int) -> bool:
    seen, frontier = 0, parents[node]
    while frontier and not frontier >> ancestor & 1:
        seen |= frontier
        for each in members(frontier):
            frontier |= parents[each]
        frontier &= ~seen
    return bool(frontier)
