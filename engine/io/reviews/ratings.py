"""Rating scales, and the tag that a rating gives its review."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from ....dsl.diagnostics import AspectryError

NONE, NEGATIVE, OBJECTIVE, POSITIVE = range(4)

_NUMBER = r"[-+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?\d\d?)?"
RATING = re.compile(
    rf"(?:rated |nota )?'?({_NUMBER})(?: ?(?:stars?|estrelas?) ?)?"
    rf"(?: ?(?:/|out of|of|de|em) ?({_NUMBER}))?"
    r"(?: ?(?:stars?|estrelas?|points?|pontos?|[★⭐*%])\ufe0f?| ?[-–:=.] [^\d]+| \([^\d]+\))?"
)
STARS = re.compile("(?:[★⭐]\ufe0f?)+☆*")
MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "not rated"}


def number(cell: str) -> float | None:
    """The rating in "4", "4,5", "4/5", "4 stars", "4 - Good" or "★★★★☆"."""
    if STARS.fullmatch(cell):
        return cell.count("★") + cell.count("⭐")
    found = RATING.fullmatch(_plain(cell))
    return _float(found[1]) if found else None


def is_missing(cell: str) -> bool:
    return _plain(cell) in MISSING


@dataclass(frozen=True)
class Scale:
    """Ratings from worst to best. Words stand for 1, 2, 3 and so on."""

    worst: float
    best: float
    words: tuple[str, ...] = ()
    stated: bool = True  # False where it was taken from the ratings, with high assumed to be good

    @classmethod
    def parse(cls, text: str) -> Scale:
        if ends := re.fullmatch(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*", text):
            if _float(ends[1]) != _float(ends[2]):
                return cls(_float(ends[1]), _float(ends[2]))
        else:
            words = tuple(map(_plain, text.split(",")))
            if all(words) and len(set(words)) == len(words) > 1:
                return cls(1, len(words), words)
        raise AspectryError(
            f'"{text}" is not a rating scale.\n'
            "Write it from worst to best: 1..5, 0..10, 5..1, or words such as poor,fair,good."
        )

    @classmethod
    def infer(cls, cells: Counter[str], where: str) -> Scale | None:
        """The usual scale that these ratings plainly are on; None if there is no rating."""
        cells = Counter({cell: count for cell, count in cells.items() if not is_missing(cell)})
        if not cells:
            return None
        numbers = {cell: value for cell in cells if (value := number(cell)) is not None}
        if sum(cells[cell] for cell in numbers) < cells.total() / 2:
            words = ", ".join(f'"{cell[:40]}"' for cell, _ in cells.most_common(8))
            raise AspectryError(
                f"{where} holds words, not numbers: {words}.\n"
                "List them from worst to best, as in --scale poor,fair,good."
            )
        low, high = min(numbers.values()), max(numbers.values())
        tops = {top for cell in cells if (top := _top(cell))}
        if len(tops) == 1 and low >= 0 and high <= max(tops):
            return cls(float(low >= 1 and max(tops) > 1), max(tops), stated=False)
        few = cells.total() < 100  # too few for an unused top mark to mean anything
        if low >= 1 and high <= 5 and (high > 4 or few):
            return cls(1, 5, stated=False)
        above_five = {value for value in numbers.values() if value > 5}
        stray = sum(cells[cell] for cell in numbers if numbers[cell] > 5) < cells.total() / 4
        if (
            low >= 0
            and 8 <= high <= 10
            and (len(above_five) > 2 or (few and high == 10 and not stray))
        ):
            return cls(float(low >= 1), 10, stated=False)
        raise AspectryError(
            f"{where} runs from {low:g} to {high:g}, which leaves its scale unclear.\n"
            f"Give it from worst to best, as in --scale {low:g}..{high:g} or --scale 1..5, "
            "or --scale 5..1 if 1 is best. Codes outside it are left out."
        )

    def __str__(self) -> str:
        return ",".join(self.words) or f"{self.worst:g}..{self.best:g}"

    def rating(self, cell: str) -> float | None:
        """The cell's number, or None if it is not on this scale."""
        if self.words:
            return self.words.index(word) + 1 if (word := _plain(cell)) in self.words else None
        value, (low, high) = number(cell), sorted((self.worst, self.best))
        on_scale = value is not None and low <= value <= high and _top(cell) in (None, high)
        return value if on_scale else None

    def tag(self, rating: float | None) -> int:
        """Whatever rounds to the middle is objective. Scales of two or four marks have none."""
        if rating is None:
            return NONE
        span = abs(self.best - self.worst)
        lean = (rating - (self.worst + self.best) / 2) * (1 if self.best > self.worst else -1)
        if abs(lean) <= (0.5 if span >= 4 or span == 2 else span / 8):
            return OBJECTIVE
        return POSITIVE if lean > 0 else NEGATIVE


def _top(cell: str) -> float | None:
    """The 5 of "4/5"."""
    found = RATING.fullmatch(_plain(cell))
    return _float(found[2]) if found and found[2] else None


def _plain(cell: str) -> str:
    return " ".join(cell.casefold().split())


def _float(text: str) -> float:
    return float(text.replace(",", "."))
