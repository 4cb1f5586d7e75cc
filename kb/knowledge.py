"""Everything that a knowledge base knows, as one immutable value."""

import re
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Literal, get_args
from uuid import uuid4

from ..dsl.memo import cache_by_identity
from ..dsl.model import Aspect, Definition, Reasons, Rule, RuleFile, Triple, shape
from ..dsl.printer import print_definition
from ..dsl.rulebook import Rulebook
from .findings import Findings, TripleMeasure
from .scores import Estimate, Scores
from .usage import RuleUsage

DEFAULT_BASE = "urn:aspectry:kb/"  # of format 1, and a name for "this one" in imported triples

Maker = Literal["pack", "learn", "analyze", "discover", "opinions"]
DiscoveryMethod = Literal["default", "paper", "gensim"]
RuleKind = Literal["learned", "poria", "triple", "custom"]
Statement = tuple[str, str, str]  # subject, predicate and object, each in Turtle


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def new_base() -> str:
    """A base IRI that no other knowledge base has."""
    return f"urn:aspectry:{uuid4().hex[-12:]}/"


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """A word's key among the deletions. It is a digest, as the word may be a person's name."""
    return f"word/{digest(word.lower())}"


@cache_by_identity
def fingerprint(definition: Definition) -> str:
    """Changes with any edit but one to the white space outside quotes."""
    quoted = re.findall(r'["“][^"”\n]*["”]', definition.source)
    return digest("".join(definition.source.split())) + digest("".join(quoted))[:4]


@dataclass(frozen=True)
class Origin:
    """The program run that wrote a definition, and a fingerprint of what it wrote."""

    definition: str
    maker: Maker
    method: str
    fingerprint: str
    used: str | None = None  # the name of the data that it worked from
    date: str | None = field(default=None, compare=False)  # when it first wrote just this
    release: str | None = field(default=None, compare=False)  # of aspectry

    def matches(self, definition: Definition) -> bool:
        """Whether the definition is still as it was written."""
        return fingerprint(definition).startswith(self.fingerprint)  # format 1's are shorter


@dataclass(frozen=True)
class Deletion:
    """A definition or word that a program wrote and a person removed. It is not written again."""

    key: str  # such as aspect/Food
    maker: Maker


@dataclass(frozen=True)
class Stamp:
    """What a measurement came from. It is stale once any of these has changed."""

    rules: str
    corpus: str | None
    model: str
    seed: int = 0
    date: str | None = field(default=None, compare=False)  # when just this was first measured
    release: str | None = field(default=None, compare=False)  # of aspectry


@dataclass(frozen=True)
class Analysis:
    """The findings on all stored reviews, or on the slice of them that a filter chooses."""

    stamp: Stamp
    findings: Findings
    where: str = ""
    usage: frozenset[RuleUsage] = frozenset()  # none for a slice


@dataclass(frozen=True)
class Evaluation:
    """How the rules last scored against gold data."""

    stamp: Stamp
    scores: Scores


AUDIT_FIELDS = (
    "answers",
    *(a + b for a in ("precision", "recall", "complaint_share") for b in ("", "_low", "_high")),
)


@dataclass(frozen=True)
class Audit:
    """How right an aspect's rules are, by a person's answers on sampled sentences."""

    aspect: str
    stamp: Stamp
    answers: int
    rules_share: float | None  # of complaints, among the sentences that the rules find
    precision: Estimate | None
    recall: Estimate | None
    complaints: Estimate | None  # their true share of the sentences about the aspect

    @property
    def figures(self) -> dict[str, Any]:
        """As the fields of the `aspects` query."""
        estimates = self.precision, self.recall, self.complaints
        parts = (part for each in estimates for part in (astuple(each) if each else [None] * 3))
        return dict(zip(AUDIT_FIELDS, (self.answers, *parts), strict=True))


@dataclass(frozen=True)
class Knowledge:
    """A knowledge base: its rule files, where they came from, and what was measured."""

    language: str
    model: str
    files: tuple[RuleFile, ...] = ()
    origins: frozenset[Origin] = frozenset()
    analysis: Analysis | None = None
    evaluation: Evaluation | None = None
    base: str = DEFAULT_BASE
    annotations: frozenset[Statement] = frozenset()  # triples of other vocabularies, kept as is
    slices: tuple[Analysis, ...] = ()
    deletions: frozenset[Deletion] = frozenset()
    audits: tuple[Audit, ...] = ()

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.files)

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        return {origin.definition: origin for origin in self.origins}

    def origin(self, definition: Definition) -> Origin | None:
        return self._origins.get(definition.key)

    def is_unedited(self, definition: Definition, maker: Maker) -> bool:
        """Whether `maker` wrote the definition and nobody has edited it since."""
        origin = self.origin(definition)
        return bool(origin and origin.maker == maker and origin.matches(definition))

    def is_mined(self, definition: Definition) -> bool:
        """Whether it is a triple that the next analysis will replace."""
        return self.is_unedited(definition, "analyze")

    @cached_property
    def deleted(self) -> frozenset[str]:
        """The keys of what a person has removed: a definition's `key`, or a `word_key`."""
        return frozenset(deletion.key for deletion in self.deletions)

    def kind(self, rule: Rule | Triple) -> RuleKind:
        origin = self.origin(rule)
        if isinstance(rule, Triple):
            return "triple"
        if origin and origin.method == "poria":
            return "poria"
        # A rule that `discover` copied from the library has its file for a method.
        methods = get_args(DiscoveryMethod)
        copied = origin and origin.maker == "discover" and origin.method not in methods
        return "learned" if origin and origin.maker != "pack" and not copied else "custom"

    def measure(self, triple: Triple) -> TripleMeasure | None:
        """What the stored analysis found of a triple."""
        return self._measures.get(shape(triple))

    @cached_property
    def _measures(self) -> dict[tuple[str, ...], TripleMeasure]:
        measures = self.analysis.findings.triples if self.analysis else ()
        return {shape(measure): measure for measure in reversed(measures)}

    @cached_property
    def rules_digest(self) -> str:
        """Changes with anything that can change a mention, and not with comments or examples."""
        matching = (d for d in self.rulebook if not isinstance(d, Triple | Reasons))
        return digest(" ".join(sorted(map(meaning, matching))))


@cache_by_identity
def meaning(definition: Definition) -> str:
    """A digest of what a definition does, whatever its layout, comments and examples."""
    bare = replace(definition, examples=()) if isinstance(definition, Rule | Aspect) else definition
    bare = replace(bare, reasons=()) if isinstance(bare, Aspect) else bare
    return digest(print_definition(replace(bare, comment="")))
