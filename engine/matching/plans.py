"""Applies a plan to a matcher's matches: distinct nodes, phrases, absence and optional parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..nlp.tokens import Ints, Mask
from .matchers import Matcher
from .numerals import Numerals
from .program import Conjunction, Plan
from .relations import holds
from .words import Occurrences, WordList


@dataclass(frozen=True)
class Matches:
    """A column of tokens for each node, and of span ends for a node that heads a phrase."""

    nodes: dict[str, Ints]
    phrases: dict[str, tuple[Ints, Ints]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.nodes.values())))

    def take(self, rows: Ints) -> "Matches":
        return Matches(
            {name: column.take(rows) for name, column in self.nodes.items()},
            {name: (a.take(rows), b.take(rows)) for name, (a, b) in self.phrases.items()},
        )

    def span(self, name: str) -> tuple[Ints, Ints]:
        return self.phrases.get(name) or (self.nodes[name], self.nodes[name] + 1)


class Runner:
    """Runs plans with either matcher."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.index = matcher, matcher.index
        self.occurrences: Callable[[WordList | Numerals], Occurrences] = lru_cache(256)(
            lambda words: words.find(matcher.index)
        )

    def run(self, plans: Iterable[Plan]) -> Iterator[Matches]:
        """The matches, in chunks. A chunk has columns only for the nodes that it binds."""
        return (matches for plan in plans for _, matches in self._extend(plan, None, 0))

    def meets(self, options: Sequence[Conjunction], tokens: Ints) -> Mask:
        met = np.zeros(len(tokens), bool)
        for option in options:
            passing = self.index.admits(self.index.select(option.filters), tokens)
            for each in option.memberships:
                passing &= self.occurrences(each.words).of(tokens)[0] != each.negated
            met |= passing
        return met

    def _extend(
        self, plan: Plan, outer: Matches | None, shared: int
    ) -> Iterator[tuple[Ints, Matches]]:
        """Matches of `plan` that go on from `outer`, whose first `shared` steps it has too."""
        names = [step.name for step in plan.steps]
        given = [outer.nodes[name] for name in names[:shared]] if outer else []
        for origin, columns in self.matcher.search(plan.steps, given):
            matches = outer.take(origin) if outer else Matches({})
            checks = []
            for name, column in zip(names[shared:], columns[shared:], strict=True):
                checks += [column != other for other in matches.nodes.values()]
                matches.nodes[name] = column
            for first, relation, second in plan.relations:
                checks.append(
                    holds(self.index, relation, matches.nodes[first], matches.nodes[second])
                )
            for name, each in plan.memberships:
                checks.append(self._phrase(matches, name, each.words, each.negated))
            if checks and not (passing := np.logical_and.reduce(checks)).all():
                rows = np.flatnonzero(passing)
                origin, matches = origin.take(rows), matches.take(rows)
            for absent in plan.unless:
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

    def _phrase(
        self, matches: Matches, name: str, words: WordList | Numerals, negated: bool
    ) -> Mask:
        """Tests a node against a list, and widens the node's span to the entry that it heads."""
        occurrences = self.occurrences(words)
        found, rows = occurrences.of(matches.nodes[name])
        if not negated:
            start, end = (column.copy() for column in matches.span(name))
            start[found] = np.minimum(start[found], occurrences.start.take(rows))
            end[found] = np.maximum(end[found], occurrences.end.take(rows))
            matches.phrases[name] = start, end
        return found != negated


def _others(size: int, chunks: Iterable[Ints]) -> Ints:
    left = np.ones(size, bool)
    for rows in chunks:
        left[rows] = False
    return np.flatnonzero(left)
