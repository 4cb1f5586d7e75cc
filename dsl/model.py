"""What rule files say, as immutable values. Equality ignores layout and comments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Literal, get_args
from unicodedata import normalize

Attribute = Literal[
    "text", "lower", "lemma", "word", "pos", "tag", "dep", "morph", "shape", "number", "field"
]
LinkKind = Literal[
    "head of", "ancestor of", "sibling of", "before", "in the sentence before", "refers to"
]
Inequality = Literal["<", "<=", ">", ">="]
WordKind = Literal["keywords", "clues", "complaints", "praise", "good", "bad", "except"]
Connection = Literal["chain", "common cause", "common effect"]


class Polarity(StrEnum):
    """The side that a word, mention or review takes. Each member equals its string."""

    NEGATIVE = "negative"
    OBJECTIVE = "objective"
    POSITIVE = "positive"

    __repr__ = str.__repr__

    @property
    def tag(self) -> int:
        """Its code in arrays: 1, 2 or 3, where 0 stands for none."""
        return POLARITIES.index(self) + 1


POLARITIES = tuple(Polarity)
WORD_KINDS: tuple[WordKind, ...] = get_args(WordKind)
OWNED_KINDS = WORD_KINDS[:4]  # such a word belongs to one aspect; the others may be in many
SCORES = {"positive": 1.0, "objective": 0.0, "negative": -1.0}
QUALIFIERS = {"complaint": Polarity.NEGATIVE, "praise": Polarity.POSITIVE}
DEFINITION_KEYWORDS = ("lexicon", "aspect", "pattern", "rule", "triple", "reasons")
SIDES = ("left", "right")  # stand in for a label where a span grows over its neighbours


def fold_word(word: str) -> str:
    """A listed word or phrase, whatever its letter case, spacing and way of writing accents."""
    return " ".join(normalize("NFC", word).lower().split())


@dataclass(frozen=True)
class Test:
    """A token's attribute is among some values and lexicons, or fits a regular expression.

    With an `inequality`, its one value is a number that the token's is compared with.
    """

    attribute: Attribute
    values: frozenset[str] = frozenset()
    lexicons: frozenset[str] = frozenset()
    regex: str | None = None
    negated: bool = False
    inequality: Inequality | None = None


@dataclass(frozen=True)
class Condition:
    """Holds when any of its tests does."""

    tests: tuple[Test, ...]


@dataclass(frozen=True)
class Node:
    """A named token that meets all its conditions. Each `_` is named `_1`, `_2` and so on."""

    name: str
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Link:
    """Two nodes in a relation. Labels are the target's; a distance is a limit in tokens."""

    source: str
    relation: LinkKind
    target: str
    labels: frozenset[str] = frozenset()
    distance: int | None = None


@dataclass(frozen=True)
class Call:
    """A use of a named pattern."""

    pattern: str
    arguments: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    """Alternative branches, of which one must match."""

    branches: tuple[Block, ...]


@dataclass(frozen=True)
class Block:
    """Facts that hold together, with the parts that must be absent and those that may be."""

    nodes: tuple[Node, ...] = ()
    links: tuple[Link, ...] = ()
    calls: tuple[Call, ...] = ()
    either: tuple[Choice, ...] = ()
    unless: tuple[Block, ...] = ()
    maybe: tuple[Block, ...] = ()

    def __and__(self, other: Block) -> Block:
        """The block in which both hold."""
        conditions: dict[str, tuple[Condition, ...]] = {}
        for node in self.nodes + other.nodes:
            conditions[node.name] = conditions.get(node.name, ()) + node.conditions
        return Block(
            tuple(Node(*item) for item in sorted(conditions.items())),
            self.links + other.links,
            self.calls + other.calls,
            self.either + other.either,
            self.unless + other.unless,
            self.maybe + other.maybe,
        )

    def walk(self) -> Iterator[Block]:
        """This block and every block inside it."""
        yield self
        branches = (branch for choice in self.either for branch in choice.branches)
        for inner in (*branches, *self.unless, *self.maybe):
            yield from inner.walk()


@dataclass(frozen=True)
class Growth:
    """A step from a token along a dependency label, or to the `left` or `right`."""

    label: str
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Extract:
    """Makes a mention of the span that covers some nodes, grown and spread as told."""

    nodes: tuple[str, ...]
    growths: tuple[Growth, ...] = ()
    spreads: tuple[Growth, ...] = ()
    aspect: str | None = None
    implicit: bool = False


@dataclass(frozen=True)
class Veto:
    """Removes the mentions that hold a node: all, or those of one aspect."""

    node: str
    aspect: str | None = None


@dataclass(frozen=True)
class Opinion:
    """Scores an opinion word, outright or from a lexicon; ties it to a target; or both."""

    node: str
    score: float | None = None
    lexicon: str | None = None
    target: str | None = None
    weight: float = 1.0


@dataclass(frozen=True)
class Scale:
    """Multiplies the score of an opinion word: negation, intensity and contrast."""

    node: str
    factor: float


Action = Extract | Veto | Opinion | Scale


@dataclass(frozen=True)
class Example:
    """An `expect` or `reject` line. Square brackets in its text mark spans."""

    text: str
    expected: bool = True
    polarity: Polarity | None = None


@dataclass(frozen=True)
class Entry:
    """A word or phrase of a lexicon."""

    word: str
    score: float | None = None


@dataclass(frozen=True)
class Reason:
    """A name for some complaints, or some praise: those that say its words, or else an aspect's.

    `{}` in a label stands for the aspect's name, and makes it a last resort.
    """

    label: str
    polarity: Polarity = Polarity.NEGATIVE
    words: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Definition:
    """Something named in a rule file, with its text as typed and whatever stands above it."""

    name: str
    comment: str = field(default="", compare=False, repr=False, kw_only=True)
    source: str = field(default="", compare=False, repr=False, kw_only=True)
    preamble: str = field(default="", compare=False, repr=False, kw_only=True)

    @property
    def keyword(self) -> str:
        return type(self).__name__.lower()

    @cached_property
    def key(self) -> str:
        """What tells it from every other definition, such as `rule/pricey`."""
        return f"{self.keyword}/{self.name}"

    @cached_property
    def unique_name(self) -> str:
        """No two definitions may share it. Case is ignored, and a triple counts as a rule."""
        return f"{self.keyword.replace('triple', 'rule')}/{self.name.casefold()}"


@dataclass(frozen=True)
class Lexicon(Definition):
    """A named set of words and phrases."""

    entries: frozenset[Entry] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "entries", _intern(self.entries))


@lru_cache(maxsize=1024)
def _intern(entries: frozenset[Entry]) -> frozenset[Entry]:
    """Equal sets become one object, so that comparing lexicons seldom looks at their words."""
    return entries


@dataclass(frozen=True)
class Aspect(Definition):
    """A thing that reviewers judge. Keywords name it, and clues imply it."""

    keywords: frozenset[str] = frozenset()
    clues: frozenset[str] = frozenset()
    parent: str | None = None
    examples: tuple[Example, ...] = ()
    complaints: frozenset[str] = frozenset()  # clues that are complaints in themselves
    praise: frozenset[str] = frozenset()  # clues that are praise in themselves
    good: frozenset[str] = frozenset()  # positive where said of this aspect or its parent
    bad: frozenset[str] = frozenset()  # negative where said of this aspect or its parent
    exceptions: frozenset[str] = frozenset()  # phrases in which its words do not count
    reasons: tuple[Reason, ...] = ()
    weights: frozenset[Entry] = frozenset()  # clues that give a mention once they add up to 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "clues", self.clues - self.keywords)  # the keyword would win

    def words(self, *kinds: WordKind) -> frozenset[str]:
        """The words of some of its lists, named as in a rule file."""
        fields = ("exceptions" if kind == "except" else kind for kind in kinds)
        return frozenset().union(*(getattr(self, name) for name in fields))

    @cached_property
    def owned(self) -> frozenset[str]:
        """The words that no other aspect may have, as `fold_word` gives them."""
        return frozenset(map(fold_word, self.words(*OWNED_KINDS)))


@dataclass(frozen=True)
class Reasons(Definition):
    """Groups of opinion words that give one reason, whatever the aspect."""

    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Pattern(Definition):
    """A reusable block. Nodes other than its parameters are its own."""

    parameters: tuple[str, ...] = ()
    body: Block = Block()
    growths: tuple[Growth, ...] = ()  # of any term that is extracted from its first parameter


@dataclass(frozen=True)
class Rule(Definition):
    """A dependency pattern, and what to do wherever it matches."""

    body: Block = Block()
    actions: tuple[Action, ...] = ()
    examples: tuple[Example, ...] = ()
    priority: int = 0
    off: bool = False


class TripleParts:
    """What a triple and a measure of one have in common."""

    first: str
    middle: str
    last: str
    connection: Connection
    first_polarity: Polarity | None
    middle_polarity: Polarity | None
    last_polarity: Polarity | None

    @property
    def aspects(self) -> tuple[str, str, str]:
        return self.first, self.middle, self.last

    @property
    def polarities(self) -> tuple[Polarity | None, Polarity | None, Polarity | None]:
        return self.first_polarity, self.middle_polarity, self.last_polarity


@dataclass(frozen=True)
class Triple(Definition, TripleParts):
    """Three aspects that reviews mention together. A chain runs from first to last."""

    first: str
    middle: str
    last: str
    connection: Connection
    off: bool = False
    first_polarity: Polarity | None = None  # only complaints, or only praise; else any mention
    middle_polarity: Polarity | None = None
    last_polarity: Polarity | None = None
    examples: tuple[Example, ...] = ()


def shape(triple: TripleParts) -> tuple[str, ...]:
    """Equal for triples, or their measures, that say the same. Only a chain has a direction."""
    parts = zip(triple.aspects, triple.polarities, strict=True)
    first, middle, last = (f"{aspect} {polarity or ''}".rstrip() for aspect, polarity in parts)
    ends = [first, last]
    ordered = ends if triple.connection == "chain" else sorted(ends)
    return triple.connection, middle, *ordered


@dataclass(frozen=True)
class RuleFile:
    """The definitions of one file, in order, and the text after the last."""

    name: str
    definitions: tuple[Definition, ...] = ()
    tail: str = field(default="", compare=False)

    @cached_property
    def text(self) -> str:
        return "".join(each.preamble + each.source for each in self.definitions) + self.tail

    def with_offsets(self) -> Iterator[tuple[int, Definition]]:
        """Each definition, with the place in `text` where its source starts."""
        at = 0
        for definition in self.definitions:
            yield at + len(definition.preamble), definition
            at += len(definition.preamble) + len(definition.source)
