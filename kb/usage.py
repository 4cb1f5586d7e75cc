"""What each rule does in the analysed reviews, as plain values."""

from dataclasses import dataclass

from ..dsl.model import Polarity


@dataclass(frozen=True)
class RuleUsage:
    """The reviews in which a rule acts, and the mentions that it finds or helps to score."""

    rule: str
    reviews: int = 0
    mentions: int = 0
    polarity: Polarity | None = None  # which way its mentions lean; with none, its reviews
    share: float | None = None  # of those that have this polarity
    negative_share: float | None = None  # of its reviews
