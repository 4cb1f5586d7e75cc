"""What rules compile to: DependencyMatcher patterns, and a plan for what spaCy lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...dsl.model import Definition, Entry, Polarity, Reason, Scale, Triple, Veto
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import digest
from .patterns import Filter, Filters, Membership, Relation, Steps, fragments, multiply_out, plain
from .words import WordList


@dataclass(frozen=True)
class Conjunction:
    """Tests that must all hold. A node's conditions hold when one of its conjunctions does."""

    filters: Filters = ()
    memberships: tuple[Membership, ...] = ()

    def __and__(self, other: "Conjunction") -> "Conjunction":
        return Conjunction(self.filters + other.filters, self.memberships + other.memberships)


Planner = Callable[[], tuple["Plan", ...]]


@dataclass(frozen=True)
class Plan:
    """A pattern, and what else must hold. An inner plan's pattern begins with the outer's."""

    steps: Steps
    relations: tuple[tuple[str, Relation, str], ...] = ()  # links that its tree has no room for
    absent: tuple[Planner, ...] = ()
    optional: tuple[Planner, ...] = ()

    @cached_property
    def unless(self) -> tuple["Plan", ...]:
        """Made on first use, since in a short text most patterns match nothing."""
        return tuple(plan for planner in self.absent for plan in planner())

    @cached_property
    def maybe(self) -> tuple[tuple["Plan", ...], ...]:
        return tuple(planner() for planner in self.optional)

    def walk(self, absences: bool = True) -> Iterator["Plan"]:
        yield self
        optional = (plan for part in self.maybe for plan in part)
        for inner in (*optional, *(self.unless if absences else ())):
            yield from inner.walk(absences)


@dataclass(frozen=True)
class Extraction:
    nodes: tuple[str, ...]
    aspect: str | None = None
    implicit: bool = False
    below: tuple[Conjunction, ...] = ()  # children that join the span
    left: tuple[Conjunction, ...] = ()
    right: tuple[Conjunction, ...] = ()
    across: tuple[tuple[Filter, tuple[Conjunction, ...]], ...] = ()  # a label, and whom it leads to


@dataclass(frozen=True)
class Scoring:
    node: str
    score: float | WordList


@dataclass(frozen=True)
class Targeting:
    """Ties an opinion word to a target, or with none to whatever the rule extracts."""

    node: str
    target: str | None
    weight: float


Effect = Extraction | Veto | Scoring | Targeting | Scale


@dataclass(frozen=True)
class CompiledRule:
    """A rule, or one of an aspect's word lists. It matches wherever one of its plans does."""

    name: str
    digest: str  # of the rule and of all that it refers to
    planner: Planner = field(compare=False)
    effects: tuple[Effect, ...] = field(compare=False)
    priority: int = 0
    spellings: frozenset[str] = field(default=frozenset(), compare=False)  # of a list's tokens
    weights: WordList | None = field(default=None, compare=False)  # if it is weighted clues
    outline: str = field(default="", compare=False)  # a digest of all but its `word_sets`
    word_sets: tuple[frozenset[Entry], ...] = field(default=(), compare=False)
    sources: tuple[Definition, ...] = field(default=(), compare=False)  # itself, and what it uses

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def plans(self) -> tuple[Plan, ...]:
        """Made on first use, since a rule whose claims are stored needs none."""
        return self.planner()

    @cached_property
    def is_list(self) -> bool:
        """Whether it is an aspect's words, such as Price.keywords. No rule has such a name."""
        return "." in self.name

    @property
    def is_contextual(self) -> bool:
        """Whether its words count only where they are said of its aspect."""
        return self.name.endswith((".good", ".bad"))

    @property
    def score_rank(self) -> tuple[int, int]:
        """The priority of its scores, and what breaks a tie. An aspect's words have priority 1."""
        return self.priority + self.is_list, self.is_list + self.is_contextual

    @property
    def aspect(self) -> str:
        """The aspect whose word list it is."""
        return self.name.partition(".")[0]

    def patterns(self) -> list[list[dict[str, Any]]]:
        """The patterns that it looks for, each valid for `DependencyMatcher.add`."""
        wanted = (inner.steps for plan in self.plans for inner in plan.walk(absences=False))
        whole = (each for steps in wanted for each in multiply_out(steps))
        parts = (fragment for steps in whole for _, fragment in fragments(steps))
        return [plain(steps) for steps in dict.fromkeys(parts)]


@dataclass(frozen=True)
class Program:
    """Everything that runs on a text. Mentions refer to aspects and rules by their places here."""

    lineages: tuple[tuple[str, ...], ...]  # each aspect, followed by its ancestors
    rules: tuple[CompiledRule, ...]
    said_of: CompiledRule | None = None  # ties each `good` or `bad` word to what it is said of
    triples: tuple[Triple, ...] = ()
    reasons: tuple[tuple[str | None, Reason], ...] = ()  # each with the aspect that holds it
    opinion_words: tuple[tuple[str, Polarity, frozenset[str]], ...] = ()  # of each aspect
    language: str = "en"
    book: Rulebook = field(default=Rulebook(), compare=False)  # what it was compiled from

    @cached_property
    def aspects(self) -> tuple[str, ...]:
        return tuple(lineage[0] for lineage in self.lineages)

    @property
    def runnable(self) -> tuple[CompiledRule, ...]:
        return (*self.rules, self.said_of) if self.said_of else self.rules

    @cached_property
    def named(self) -> dict[str, CompiledRule]:
        return {rule.name: rule for rule in self.rules}

    @cached_property
    def outlined(self) -> dict[str, CompiledRule]:
        return {rule.outline: rule for rule in self.runnable}

    @cached_property
    def digest(self) -> str:
        """Of all that mentions, opinions and reasons depend on, which triples are not part of."""
        reasons = [(aspect, r.label, r.polarity, sorted(r.words)) for aspect, r in self.reasons]
        rules = [rule.digest for rule in self.runnable]
        return digest(repr((self.language, self.lineages, rules, reasons)))

    @property
    def has_opinions(self) -> bool:
        return any(isinstance(effect, Scoring) for rule in self.rules for effect in rule.effects)
