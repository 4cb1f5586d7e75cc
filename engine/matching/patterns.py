"""DependencyMatcher patterns as hashable values, and the 20 operators that they use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Literal

from ..nlp.tokens import FIELD
from .occurrences import Findable

Axis = Literal[
    "child",
    "head",
    "descendant",
    "ancestor",
    "sibling",
    "sentence",
    "next sentence",
    "previous sentence",
    "antecedent",
    "anaphor",
]

# Where the second token lies: 1 is next on the right, 2 anywhere on the right, 0 either side.
OPERATORS: dict[tuple[Axis, int], str] = {
    ("child", 0): ">",
    ("child", 1): ">+",
    ("child", -1): ">-",
    ("child", 2): ">++",
    ("child", -2): ">--",
    ("head", 0): "<",
    ("head", 1): "<+",
    ("head", -1): "<-",
    ("head", 2): "<++",
    ("head", -2): "<--",
    ("descendant", 0): ">>",
    ("ancestor", 0): "<<",
    ("sibling", 1): "$+",
    ("sibling", -1): "$-",
    ("sibling", 2): "$++",
    ("sibling", -2): "$--",
    ("sentence", 1): ".",
    ("sentence", -1): ";",
    ("sentence", 2): ".*",
    ("sentence", -2): ";*",
}
_INVERSES: dict[Axis, Axis] = {
    "child": "head",
    "head": "child",
    "descendant": "ancestor",
    "ancestor": "descendant",
    "next sentence": "previous sentence",
    "previous sentence": "next sentence",
    "antecedent": "anaphor",
    "anaphor": "antecedent",
}


@dataclass(frozen=True)
class Relation:
    """What a second token is to a first. spaCy has no limit on `distance`; the plan checks it."""

    axis: Axis
    side: int = 0
    distance: int | None = None

    @cached_property
    def inverse(self) -> Relation:
        return Relation(_INVERSES.get(self.axis, self.axis), -self.side, self.distance)

    @property
    def crosses_sentences(self) -> bool:
        """Whether it may leave its parse tree, which DependencyMatcher cannot."""
        return self.axis in ("next sentence", "previous sentence", "antecedent", "anaphor")


@dataclass(frozen=True)
class Filter:
    """A token's attribute is one of some strings, or has a match for a regular expression."""

    attribute: str
    wanted: frozenset[str] | str
    negated: bool = False

    @property
    def is_regex(self) -> bool:
        return isinstance(self.wanted, str)


@dataclass(frozen=True)
class Disjunction:
    """A token passes all the filters of some option. spaCy needs a pattern for each option."""

    options: tuple[Filters, ...]


@dataclass(frozen=True)
class Deferred:
    """Filters that are made when they are needed: for an index's text, or with None for any."""

    make: Callable[[Any], Filters]


Filters = tuple[Filter | Disjunction | Deferred, ...]


def any_of(options: Sequence[Filters]) -> Filters:
    return (Disjunction(tuple(options)),) if options[1:] else options[0]


def any_filter(filters: Sequence[Filter]) -> Filters:
    """Each option leaves out what the earlier ones take, so that spaCy matches no token twice."""
    opposites = [replace(each, negated=True) for each in filters]
    return any_of([(each, *opposites[:n]) for n, each in enumerate(filters)])


@dataclass(frozen=True)
class Membership:
    """A token heads a phrase of a list, or is in a numeral, which spaCy's node cannot see whole."""

    words: Findable
    negated: bool = False


@dataclass(frozen=True)
class Step:
    """One node of a pattern. Every step but the first is tied to an earlier one, its anchor."""

    name: str
    filters: Filters = ()
    anchor: int = 0
    relation: Relation | None = None
    memberships: tuple[Membership, ...] = ()
    passed: Filters = ()  # in an inner pattern, those that the outer one has tested


Steps = tuple[Step, ...]


def multiply_out(steps: Steps) -> Iterator[Steps]:
    """Patterns with plain filters, such that this one matches wherever one of them does."""
    options = (
        [replace(step, filters=each, passed=()) for each in _choices(step.passed + step.filters)]
        for step in steps
    )
    return product(*options)


def _choices(filters: Filters) -> list[Filters]:
    return [sum(chosen, ()) for chosen in product(*map(_options, filters))]


def _options(each: Filter | Disjunction | Deferred) -> list[Filters]:
    if isinstance(each, Disjunction):
        return [choice for option in each.options for choice in _choices(option)]
    return _choices(each.make(None)) if isinstance(each, Deferred) else [(each,)]


def fragments(steps: Steps) -> list[tuple[list[int], Steps]]:
    """A pattern cut into parts that each lie in one sentence, with the places of their steps."""
    parts: list[list[int]] = []
    for place, step in enumerate(steps):
        if step.relation and not step.relation.crosses_sentences:
            next(part for part in parts if step.anchor in part).append(place)
        else:
            parts.append([place])

    def fragment(first: int, *rest: int) -> Steps:
        anchors = {place: number for number, place in enumerate((first, *rest))}
        root = Step(steps[first].name, steps[first].filters)
        others = (steps[place] for place in rest)
        return root, *(Step(s.name, s.filters, anchors[s.anchor], s.relation) for s in others)

    return [(part, fragment(*part)) for part in parts]


def plain(steps: Steps, regexes: bool = True) -> list[dict[str, Any]]:
    """A multiplied-out pattern, as `DependencyMatcher.add` takes it."""
    nodes = []
    for step in steps:
        node = {"RIGHT_ID": step.name, "RIGHT_ATTRS": _attributes(step.filters, regexes)}
        if step.relation:
            operator = OPERATORS[step.relation.axis, step.relation.side]
            node = {"LEFT_ID": steps[step.anchor].name, "REL_OP": operator, **node}
        nodes.append(node)
    return nodes


def _attributes(filters: Filters, regexes: bool) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for each in filters:
        assert isinstance(each, Filter)
        if each.attribute == FIELD:  # spaCy knows no fields
            continue
        if isinstance(each.wanted, frozenset):
            tests, test = attributes.setdefault(each.attribute, {}), ("IN", "NOT_IN")[each.negated]
            tests[test] = _combine(each.wanted, tests.get(test), each.negated)
        elif regexes and not each.negated:
            attributes.setdefault(each.attribute, {}).setdefault("REGEX", each.wanted)
    for tests in attributes.values():
        tests |= {test: list(_sort(tests[test])) for test in tests.keys() - {"REGEX"}}
    return {
        attribute: tests["IN"][0] if len(tests) == len(tests.get("IN", ())) == 1 else tests
        for attribute, tests in attributes.items()
    }


# A rule's patterns repeat a few lists of thousands of words.
_sort = lru_cache(256)(sorted)


@lru_cache(256)
def _combine(words: frozenset[str], others: frozenset[str] | None, unite: bool) -> frozenset[str]:
    return words if others is None else words | others if unite else words & others
