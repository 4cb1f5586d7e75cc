"""How rules scored against gold data, as plain values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RuleScore:
    """One rule's mentions, against the gold spans."""

    rule: str
    hits: int
    errors: int
    alone: int  # hits that no other rule finds
    precision: float  # Laplace: (hits + 1) / (hits + errors + 2)


@dataclass(frozen=True)
class Scores:
    """One evaluation of all the rules against one gold file."""

    gold: str
    rules: tuple[RuleScore, ...] = ()
