"""Applies a plan to a matcher's matches: distinct nodes, absence and optional parts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..nlp.tokens import Ints, Mask
from .matchers import Matcher
from .occurrences import Occurrences
from .program import Conjunction, Plan
from .relations import holds


@dataclass(frozen=True)
class Matches:
    """A column of tokens for each node, and the lists of which it must head an entry."""

    nodes: dict[str, Ints]
    lists: dict[str, tuple[Occurrences, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.nodes.values())))

    def take(self, rows: Ints) -> "Matches":
        return Matches({name: column.take(rows) for name, column in self.nodes.items()}, self.lists)

    def span(self, name: str) -> tuple[Ints, Ints]:
        """A node's token, widened to the phrase that it heads."""
        start, end = (tokens := self.nodes[name]), tokens + 1
        for words in self.lists.get(name, ()):
            rows = words.token.searchsorted(tokens)
            start = np.minimum(start, words.start.take(rows))
            end = np.maximum(end, words.end.take(rows))
        return start, end


class Runner:
    """Runs plans with either matcher."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.index = matcher, matcher.index

    def run(self, plans: Iterable[Plan]) -> Iterator[Matches]:
        """The matches, in chunks. A chunk has columns only for the nodes that it binds."""
        return (matches for plan in plans for _, matches in self._extend(plan, None, 0))

    def meets(self, options: Sequence[Conjunction], tokens: Ints) -> Mask:
        met = np.zeros(len(tokens), bool)
        for option in options:
            selection = self.index.narrow(self.index.select(option.filters), option.memberships)
            met[self.index.admitted(selection, tokens)] = True
        return met

    def _extend(
        self, plan: Plan, outer: Matches | None, shared: int
    ) -> Iterator[tuple[Ints, Matches]]:
        """Matches of `plan` that go on from `outer`, whose first `shared` steps it has too."""
        names = [step.name for step in plan.steps]
        given = [outer.nodes[name] for name in names[:shared]] if outer else []
        for origin, columns in self.matcher.search(plan.steps, given):
            nodes = outer.take(origin).nodes if outer else {}
            matches = Matches(nodes, self._add_lists(outer.lists if outer else {}, plan))
            checks = []
            for name, column in zip(names[shared:], columns[shared:], strict=True):
                checks += [column != other for other in matches.nodes.values()]
                matches.nodes[name] = column
            for first, relation, second in plan.relations:
                checks.append(
                    holds(self.index, relation, matches.nodes[first], matches.nodes[second])
                )
            if checks and not (passing := np.logical_and.reduce(checks)).all():
                rows = np.flatnonzero(passing)
                origin, matches = origin.take(rows), matches.take(rows)
            for absent in plan.unless if len(origin) else ():
                if len(origin):
                    own = Matches({name: matches.nodes[name] for name in names})
                    rows = _others(len(own), (r for r, _ in self._extend(absent, own, len(names))))
                    origin, matches = origin.take(rows), matches.take(rows)
            if len(origin):
                yield from self._optional(plan.maybe, origin, matches, len(names))

    def _optional(
        self, parts: Sequence[Sequence[Plan]], origin: Ints, matches: Matches, shared: int
    ) -> Iterator[tuple[Ints, Matches]]:
        if not parts:
            yield origin, matches
            return
        extended = np.zeros(len(origin), bool)
        for plan in parts[0]:
            for rows, wider in self._extend(plan, matches, shared):
                extended[rows] = True
                yield from self._optional(parts[1:], origin.take(rows), wider, shared)
        if len(rows := np.flatnonzero(~extended)):
            yield from self._optional(parts[1:], origin.take(rows), matches.take(rows), shared)

    def _add_lists(
        self, lists: dict[str, tuple[Occurrences, ...]], plan: Plan
    ) -> dict[str, tuple[Occurrences, ...]]:
        lists = lists.copy()
        for step in plan.steps:
            for each in (each for each in step.memberships if not each.negated):
                lists[step.name] = (*lists.get(step.name, ()), self.index.occurrences(each.words))
        return lists


def _others(size: int, chunks: Iterable[Ints]) -> Ints:
    left = np.ones(size, bool)
    for rows in chunks:
        left[rows] = False
    return np.flatnonzero(left)
