"""The two matchers of compiled patterns: one over token columns, and spaCy's own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...dsl.diagnostics import AspectryError
from ..nlp.tokens import Ints, Tokens
from .index import Index, Selection
from .patterns import Filter, Relation, Steps, fragments, multiply_out, plain
from .relations import holds, reach

if TYPE_CHECKING:
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# Which of the given rows each match extends, and then a column of tokens for each step.
Chunk = tuple[Ints, list[Ints]]

MAX_TRIALS_PER_TOKEN = 300
_FAN_OUT = {"head": 1, "child": 2, "sibling": 3, "ancestor": 3, "descendant": 4, "sentence": 12}
_FAN_OUT |= {"next sentence": 20, "previous sentence": 20, "antecedent": 1, "anaphor": 40}


class Matcher(Protocol):
    index: Index

    def search(self, steps: Steps, given: Sequence[Ints] = ()) -> Iterator[Chunk]:
        """The matches of a pattern: all, or those whose first steps have the `given` tokens."""
        ...


@dataclass(frozen=True)
class _Join:
    known: int
    relation: Relation
    new: int
    selection: Selection


class ColumnMatcher:
    """Matches a whole corpus at once. It starts from a pattern's rarest node and joins outward."""

    def __init__(self, tokens: Tokens) -> None:
        self.index = Index(tokens)

    def search(self, steps: Steps, given: Sequence[Ints] = ()) -> Iterator[Chunk]:
        index = self.index
        selections = [index.select(step.filters) for step in steps]
        if not all(selection.size for selection in selections):
            return
        selections = [*map(index.narrow, selections, (step.memberships for step in steps))]
        if given:
            rows = np.arange(len(given[0]))
            for step, selection, column in zip(steps, selections, given, strict=False):
                if step.filters or step.memberships:
                    rows = rows.take(index.admitted(selection, column.take(rows)))
            seeds = [(rows, {step: column.take(rows) for step, column in enumerate(given)})]
            bound = set(range(len(given)))
        else:
            rarest = min(range(len(steps)), key=lambda step: selections[step].size)
            seeds = ((tokens, {rarest: tokens}) for tokens in index.members(selections[rarest]))
            bound = {rarest}
        joins = _join_order(steps, selections, bound)
        trials = 10_000_000 + MAX_TRIALS_PER_TOKEN * len(index.form)

        def grow(origin: Ints, columns: dict[int, Ints], done: int) -> Iterator[Chunk]:
            nonlocal trials
            if done == len(joins):
                yield origin, [columns[step] for step in range(len(steps))]
                return
            join = joins[done]
            for source, found in reach(index, join.relation, columns[join.known]):
                if (trials := trials - len(found)) < 0:
                    raise AspectryError("its pattern explodes. Give its nodes more conditions.")
                if steps[join.new].filters or steps[join.new].memberships:
                    kept = index.admitted(join.selection, found)
                    source, found = source.take(kept), found.take(kept)
                if len(found):
                    wider = {step: column.take(source) for step, column in columns.items()}
                    yield from grow(origin.take(source), wider | {join.new: found}, done + 1)

        for origin, columns in seeds:
            if len(origin):
                yield from grow(origin, columns, 0)


def _join_order(steps: Steps, selections: list[Selection], bound: set[int]) -> list[_Join]:
    """Takes first the join that is likely to leave the fewest rows."""
    options = []
    for number, step in enumerate(steps):
        if step.relation and not bound >= {number, step.anchor}:
            options.append(_Join(step.anchor, step.relation, number, selections[number]))
            options.append(
                _Join(number, step.relation.inverse, step.anchor, selections[step.anchor])
            )
    options.sort(
        key=lambda j: (
            j.selection.size * (1 if abs(j.relation.side) == 1 else _FAN_OUT[j.relation.axis])
        )
    )
    joins, bound = [], set(bound)
    while len(bound) < len(steps):
        joins.append(next(j for j in options if j.known in bound and j.new not in bound))
        bound.add(joins[-1].new)
    return joins


class DocMatcher:
    """Matches one Doc with spaCy's DependencyMatcher, skipping patterns whose words it lacks."""

    def __init__(self, doc: Doc) -> None:
        self.index, self._doc = Index(Tokens.from_docs([doc])), doc

    def search(self, steps: Steps, given: Sequence[Ints] = ()) -> Iterator[Chunk]:
        for each in multiply_out(steps):
            if all(self.index.select(step.filters).size for step in each):
                yield self._search(each, given)

    def _search(self, steps: Steps, given: Sequence[Ints]) -> Chunk:
        rows = np.zeros((1, len(steps)), np.intp)
        for places, fragment in fragments(steps):
            matches = _dependency_matcher(fragment, self._doc.vocab)(self._doc)
            found = np.array([tokens for _, tokens in matches], np.intp).reshape(-1, len(places))
            old, new = np.indices((len(rows), len(found))).reshape(2, -1)
            if (step := steps[places[0]]).relation:
                related = holds(self.index, step.relation, rows[old, step.anchor], found[new, 0])
                old, new = old[related], new[related]
            rows = rows[old]
            rows[:, places] = found[new]
        for number, step in enumerate(steps):
            regexes = tuple(f for f in step.filters if isinstance(f, Filter) and f.is_regex)
            unseen = self.index.narrow(self.index.select(regexes), step.memberships)
            rows = rows[self.index.admitted(unseen, rows[:, number])]
        origin = np.arange(len(rows))
        if given:
            same = [column[:, None] == rows[:, step] for step, column in enumerate(given)]
            origin, matching = np.nonzero(np.logical_and.reduce(same))
            rows = rows[matching]
        return origin, list(rows.T)


@lru_cache(maxsize=20_000)
def _dependency_matcher(steps: Steps, vocab: Vocab) -> DependencyMatcher:
    from spacy.matcher import DependencyMatcher

    matcher = DependencyMatcher(vocab)
    # spaCy would run regular expressions with no time limit, so they are applied afterwards.
    matcher.add("pattern", [plain(steps, regexes=False)])
    return matcher
