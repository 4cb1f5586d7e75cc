"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006), with bnlearn's tie-breaking.

A graph is a list with a set of aspects for each node: its neighbours, or its parents.
"""

from collections.abc import Sequence

import numpy as np

from .bootstrap import Bootstrap, members

Graph = list[int]

TOLERANCE = 1.5e-8  # equivalent arcs score alike but for rounding, and the first must win
ROUNDING = 1e-14  # of a score's largest term, n log n. In a large corpus it passes TOLERANCE

# Testing given every subset of neighbours is exponential. A short search takes subsets of up to
# two of the strongest few, and leaves the score to prune the rest.
STRONGEST = 6
MOST_TABLES = 1_500_000  # of a full search: enough for 11 aspects that are all linked


class TooDenseError(Exception):
    """A full search would not end in reasonable time."""


def find_skeletons(
    samples: Bootstrap, numbers: Sequence[int], candidates: Graph, nested: Graph, full: bool = True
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
    samples: Bootstrap, sample: int, node: int, candidates: int, nested: Graph, full: bool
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


class HillClimber:
    """Greedy search for the best-scoring acyclic graph within a skeleton."""

    def __init__(
        self, samples: Bootstrap, sample: int, allowed: Graph, order: Sequence[int]
    ) -> None:
        self._scores, self._sample, self._allowed = samples.scores, sample, allowed
        self._tolerance = max(TOLERANCE, ROUNDING * samples.reviews * np.log1p(samples.reviews))
        self.parents: Graph = [0] * len(allowed)
        rank = {node: at for at, node in enumerate(order)}
        self._arcs = [
            (a, b) for a in order for b in sorted(members(allowed[a]), key=rank.__getitem__)
        ]
        place = {arc: at for at, arc in enumerate(self._arcs)}
        self._reverse = np.array([place[b, a] for a, b in self._arcs], np.intp)
        self._ends = np.array([a * len(allowed) + b for a, b in self._arcs], np.intp)
        self._into = [[place[a, b] for a in members(near)] for b, near in enumerate(allowed)]
        self._held = np.zeros(len(place), bool)
        self._gain = np.empty(len(place))  # of adding each arc, or of dropping one that is held
        self._paths = np.eye(len(allowed), dtype=np.int64)  # how many lead from row to column
        for node in order:
            self._score(node)

    def climb(self) -> bool:
        """Adds, drops or turns the arc that gains most, until none gains. False if none did."""
        held, gain, reverse, moved = self._held, self._gain, self._reverse, False
        while len(held):
            paths = self._paths.take(self._ends)
            adds = gain * (~held & (paths[reverse] == 0))
            turns = (gain + gain[reverse]) * (held & (paths == 1))
            moves = np.concatenate([adds, gain * held, turns])
            if (best := moves.max()) <= self._tolerance:
                break
            kind, arc = divmod(int((moves > best - self._tolerance).argmax()), len(held))
            self._toggle(arc, *[reverse[arc]] * (kind == 2))
            moved = True
        return moved

    def escape(self) -> None:
        """Climbs on from equivalent graphs, those with one covered arc turned: a plain climb often
        stalls beside a common effect."""
        for arc in np.flatnonzero(self._held).tolist():
            a, b = self._arcs[arc]
            if self.parents[b] == self.parents[a] | 1 << a:
                self._toggle(arc, self._reverse[arc])
                if self.climb():
                    return self.escape()
                self._toggle(self._reverse[arc], arc)
        return None

    def _toggle(self, *arcs: int) -> None:
        for arc in arcs:
            a, b = self._arcs[arc]
            through = self._paths[:, a, None] * self._paths[b]
            self._paths += -through if self._held[arc] else through
            self._held[arc] ^= True
            self.parents[b] ^= 1 << a
            self._score(b)

    def _score(self, node: int) -> None:
        parents, scores, sample = self.parents[node], self._scores, self._sample
        now = scores(node, parents)[sample]
        for arc, other in zip(self._into[node], members(self._allowed[node]), strict=True):
            self._gain[arc] = scores(node, parents ^ 1 << other)[sample] - now
