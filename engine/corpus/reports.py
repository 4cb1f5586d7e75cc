"""What a caller hears of an `add`: its progress, and its outcome."""

from collections.abc import Callable
from dataclasses import dataclass

from ..io.reviews.options import ReviewColumns
from ..io.reviews.ratings import RatingScale

Progress = Callable[[int, int], object]  # texts parsed so far, and texts to parse


@dataclass(frozen=True)
class AddReport:
    """What `add` did. The counts from `empty` on are of the whole source."""

    name: str
    columns: ReviewColumns
    scale: RatingScale | None
    added: int
    already_there: int
    reworded: int  # stored reviews that the source gave another text
    parsed: int  # distinct texts that had no parse yet
    kept: int  # reviews added earlier under this name that the source does not hold
    empty: int
    repeated: int
    other_language: int
    unrated: int
    off_scale: int
    undated: int
