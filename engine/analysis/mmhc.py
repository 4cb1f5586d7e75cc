"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006), with bnlearn's tie-breaking.

A graph is a list with a set of aspects for each node: its neighbours, or its parents.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from heapq import heappop, heappush
from math import log1p
from operator import or_

import numpy as np

from ..nlp.tokens import Mask
from .bootstrap import Bootstrap
from .contingency import members

Graph = list[int]
Arc = tuple[int, int]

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
    by_node = [
        _neighbours(samples, numbers, node, candidates[node], nested, full)
        for node in range(samples.aspects)
    ]
    return [
        [sum(1 << b for b in members(near) if found[b] >> a & 1) for a, near in enumerate(found)]
        for found in zip(*by_node, strict=True)
    ]


def _neighbours(
    samples: Bootstrap,
    numbers: Sequence[int],
    node: int,
    candidates: int,
    nested: Graph,
    full: bool,
) -> list[int]:
    """Admits the candidate whose weakest association is strongest, and tests all again given it.

    The samples take each turn together. An aspect is neither linked to its own parent or child,
    nor tested given one.
    """
    others, alpha = members(candidates & ~nested[node] & ~(1 << node)), samples.alpha
    if not others:
        return [0] * len(numbers)
    weakest = np.ones((samples.aspects, max(numbers) + 1))  # the largest p so far, by sample
    weakest[np.ix_(others, numbers)] = samples.p_values(node, others, 0)[:, numbers]
    waiting = weakest <= alpha
    subsets = {sample: [0] for sample in numbers}  # of those admitted, with room for one more
    for _ in range(len(others) if full else STRONGEST):
        active = np.flatnonzero(waiting.any(axis=0))
        newest = np.where(waiting, weakest, np.inf).argmin(axis=0)[active]
        waiting[newest, active] = False
        askers: defaultdict[int, list[int]] = defaultdict(list)  # the samples that need each set
        for sample, admitted in zip(active.tolist(), newest.tolist(), strict=True):
            conditions = [subset | 1 << admitted for subset in subsets[sample]]
            subsets[sample] += conditions if full else conditions[:1]
            for given in conditions:
                askers[given].append(sample)
        alive = _sets(weakest <= alpha)
        for given, asking in askers.items():
            if full and samples.tables_tested > MOST_TABLES:
                raise TooDenseError
            wanted = reduce(or_, map(alive.__getitem__, asking)) & ~given
            if tested := [other for other in members(wanted) if not nested[other] & given]:
                cells = np.array(tested)[:, None], np.array(asking)
                p = samples.p_values(node, tested, given).take(cells[1], 1)
                weakest[cells] = np.maximum(weakest[cells], p)
        waiting &= weakest <= alpha
    return _sets(weakest[:, numbers] <= alpha)


def _sets(table: Mask) -> list[int]:
    """The set of rows that each column marks."""
    packed = np.packbits(table, axis=0, bitorder="little")
    data, size = packed.T.tobytes(), len(packed)
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


class HillClimber:
    """Greedy search for the best-scoring acyclic graph within a skeleton.

    A move is named by an arc: it drops the arc if the graph has it, and else adds it, in place of
    the opposite one if need be.
    """

    def __init__(
        self, samples: Bootstrap, sample: int, allowed: Graph, order: Sequence[int]
    ) -> None:
        self._scores, self._sample, self._allowed = samples.scores, sample, allowed
        self._tolerance = max(TOLERANCE, ROUNDING * samples.reviews * log1p(samples.reviews))
        self._rank = {node: at for at, node in enumerate(order)}
        self.parents: Graph = [0] * len(allowed)
        self._lineages = [1 << node for node in range(len(allowed))]  # each with its ancestors
        self._gains: dict[Arc, float] = {}  # of adding or dropping each arc, and nothing more
        self._moves: list[tuple[float, int, int]] = []  # a heap by gain, some of it out of date
        self._blocked: set[Arc] = set()  # moves that close a cycle, as they will until an arc goes
        for node in order:
            self._score(node)

    def climb(self) -> bool:
        """Adds, drops or turns the arc that gains most, until none gains. False if none did."""
        moved = False
        while move := self._choose():
            self._make(*move)
            moved = True
        return moved

    def escape(self) -> None:
        """Climbs on from equivalent graphs, those with one covered arc turned: a plain climb often
        stalls beside a common effect."""
        held = [(a, b) for b, parents in enumerate(self.parents) for a in members(parents)]
        for a, b in sorted(held, key=self._priority):
            if self.parents[b] == self.parents[a] | 1 << a:
                self._make(b, a)
                if self.climb():
                    return self.escape()
                self._make(a, b)
        return None

    def _choose(self) -> Arc | None:
        """The first of the best moves that close no cycle, if any gains."""
        moves, least, tied = self._moves, self._tolerance, set[Arc]()
        while moves and (gain := -moves[0][0]) > least:
            _, a, b = heappop(moves)
            if gain != self._gain(a, b):
                continue
            if self._closes_cycle(a, b):
                self._blocked.add((a, b))
            else:
                least = least if tied else gain - self._tolerance
                tied.add((a, b))
        self._offer(tied)
        return min(tied, key=self._priority, default=None)

    def _priority(self, move: Arc) -> tuple[int, int, int]:
        """Among equals, adding comes before dropping and that before turning."""
        (a, b), parents, rank = move, self.parents, self._rank
        if parents[a] >> b & 1:
            return 2, rank[b], rank[a]
        return parents[b] >> a & 1, rank[a], rank[b]

    def _closes_cycle(self, a: int, b: int) -> bool:
        """Whether b is an ancestor of a, other than as its parent."""
        others = members(self.parents[a] & ~(1 << b))
        return any(self._lineages[parent] >> b & 1 for parent in others)

    def _make(self, a: int, b: int) -> None:
        if self.parents[b] >> a & 1:
            return self._drop(a, b)
        if self.parents[a] >> b & 1:
            self._drop(b, a)
        self.parents[b] |= 1 << a
        gained = self._lineages[a]
        self._lineages = [each | gained if each >> b & 1 else each for each in self._lineages]
        return self._score(b)

    def _drop(self, a: int, b: int) -> None:
        self.parents[b] ^= 1 << a
        lineages = self._lineages
        below = [node for node, each in enumerate(lineages) if each >> b & 1]
        for node in sorted(below, key=lambda node: lineages[node].bit_count()):  # parents first
            above = map(lineages.__getitem__, members(self.parents[node]))
            lineages[node] = reduce(or_, above, 1 << node)
        self._score(b)
        self._offer([*self._blocked, (b, a)])
        self._blocked.clear()

    def _score(self, node: int) -> None:
        parents, scores, sample = self.parents[node], self._scores, self._sample
        now, near = scores(node, parents)[sample], members(self._allowed[node])
        for other in near:
            self._gains[other, node] = scores(node, parents ^ 1 << other)[sample] - now
        self._offer([(other, node) for other in near] + [(node, each) for each in members(parents)])

    def _offer(self, moves: Iterable[Arc]) -> None:
        for a, b in moves:
            if (gain := self._gain(a, b)) > 0:
                heappush(self._moves, (-gain, a, b))

    def _gain(self, a: int, b: int) -> float:
        return self._gains[a, b] + (self._gains[b, a] if self.parents[a] >> b & 1 else 0)
