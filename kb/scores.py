"""How rules scored against gold data, as plain values."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class RuleScore:
    """One rule's mentions, against the gold spans."""

    rule: str
    hits: int
    errors: int
    alone: int  # hits that no other rule finds
    precision: float  # Laplace: (hits + 1) / (hits + errors + 2)


@dataclass(frozen=True)
class PRFScore:
    """Precision, recall and their harmonic mean."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    baseline: float | None = field(default=None, compare=False)  # the F1 of a trivial guess

    @classmethod
    def of(cls, right: int, found: int, recalled: int, wanted: int) -> "PRFScore":
        precision, recall = right / max(found, 1), recalled / max(wanted, 1)
        return cls(precision, recall, 2 * precision * recall / (precision + recall or 1))


@dataclass(frozen=True)
class Rate:
    """How many of some cases came out right."""

    right: int
    cases: int
    baseline: float | None = field(default=None, compare=False)  # the share of a trivial guess

    @property
    def share(self) -> float:
        return self.right / self.cases


@dataclass(frozen=True)
class Estimate:
    """A share that was estimated from a sample, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    """One evaluation of all the rules against one gold file. What it does not mark is None."""

    gold: str
    rules: tuple[RuleScore, ...] = ()
    texts: int = 0
    spans: int = 0
    unaligned: int = 0  # spans that start or end inside a token, and so count as misses
    exact: PRFScore = PRFScore()
    overlap: PRFScore = PRFScore()
    weighted: PRFScore = PRFScore()  # by terms, each weighted by its gold occurrences
    categories: PRFScore | None = None  # by the aspects of each text
    explicit_recall: Rate | None = None
    implicit_recall: Rate | None = None
    unnamed_recall: Rate | None = None  # of the categories with no named target
    polarity_accuracy: Rate | None = None  # on the gold spans, found or not
    aspect_accuracy: Rate | None = None  # on the spans found
    clue_accuracy: Rate | None = None  # the same, on the implicit ones
