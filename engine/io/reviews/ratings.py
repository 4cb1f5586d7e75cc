"""Rating scales, and the tag that a rating gives its review."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ....dsl.diagnostics import AspectryError
from ..rows.cells import fold
from .names import NPS

NONE, NEGATIVE, OBJECTIVE, POSITIVE = range(4)

_NUMBER = r"[-+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?\d\d?)?"
RATING = re.compile(
    rf"(?:rated |nota |[^\d]{{3,40}} (?:- |\())?'?({_NUMBER})\)?(?: ?(?:stars?|estrelas?) ?)?"
    rf"(?: ?(?:/|out of|of|de|em) ?({_NUMBER}))?"
    r"(?: ?(?:stars?|estrelas?|points?|pontos?|[★⭐*%])\ufe0f?| ?[-–:=.] [^\d]+| \([^\d]+\))?"
)
RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:\.\.\s*({_NUMBER})\s*)?")
STARS = re.compile("(?:[★⭐]\ufe0f?)+☆*")
MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "not rated"}
_VERY, _RATHER = "(very|extremely|muito)", "((somewhat|slightly|fairly) )?"
_BAD = "(dissatisfied|unsatisfied|unlikely|unhappy|poor|bad|negative|insatisfeit[oa]|ruim)"
_GOOD = "(satisfied|likely|happy|good|positive|satisfeit[oa]|bom|boa)"
# The words of the usual five-point scales, from worst to best. Model-written.
WORDS = (
    f"one( star)?|{_VERY} {_BAD}|terrible|awful|pessim[oa]",
    f"two( stars)?|{_RATHER}{_BAD}",
    "three( stars)?|neutral|average|fair|ok|okay|neither .* nor .*|neutro|regular|nem .* nem .*",
    f"four( stars)?|{_RATHER}{_GOOD}",
    f"five( stars)?|{_VERY} {_GOOD}|excellent|otim[oa]|excelente",
)
FEW = 20  # ratings; among fewer, an unused top mark means little
STRAY = 0.05  # the share of marks from 6 to 10 that a five-point scale survives


@lru_cache(maxsize=1 << 14)
def parse_rating(cell: str) -> float | None:
    """The rating in "4", "4,5", "4/5", "4 stars", "4 - Good", "★★★★☆", "FOUR" or "Satisfied"."""
    if len(cell) > 80:
        return None
    if STARS.fullmatch(cell):
        return cell.count("★") + cell.count("⭐")
    if found := RATING.fullmatch(_simplify(cell)):
        return _float(found[1])
    folded = fold(cell)
    return next((mark for mark, word in enumerate(WORDS, 1) if re.fullmatch(word, folded)), None)


def is_missing(cell: str) -> bool:
    return len(cell) < 20 and _simplify(cell) in MISSING


@dataclass(frozen=True)
class RatingScale:
    """Ratings from worst to best. Words stand for 1, 2, 3 and so on."""

    worst: float
    best: float
    words: tuple[str, ...] = ()
    stated: bool = True  # False where it was taken from the ratings, with high assumed to be good
    cuts: tuple[float, ...] = ()  # the last negative and first positive rating, if not mid-scale
    tens_from: str = ""  # the day from which a five-point site has rated out of 10

    @classmethod
    def parse(cls, text: str) -> RatingScale:
        if text.strip().casefold() == "nps":
            return NET_PROMOTER
        words = tuple(map(_simplify, text.split(",")))
        if ".." not in text and all(words) and len(set(words)) == len(words) > 1:
            return cls(1, len(words), words)
        ranges = [RANGE.fullmatch(part) for part in ([text] if RANGE.fullmatch(text) else words)]
        ends = [_float(end or found[1]) for found in ranges if found for end in found.groups()]
        ordered = ends in (sorted(ends), sorted(ends, reverse=True))
        if all(ranges) and len(ranges) <= 3 and ordered and ends[1] != ends[-2]:
            return cls(ends[0], ends[-1], cuts=(ends[1], ends[-2]) if ranges[1:] else ())
        raise AspectryError(
            f'"{text}" is not a rating scale.\n'
            "Write it from worst to best: 1..5, 5..1, words such as poor,fair,good, or the "
            "negative, neutral and positive ratings, as in 0..6,7..8,9..10."
        )

    def __str__(self) -> str:
        if not self.cuts:
            return ",".join(self.words) or f"{self.worst:g}..{self.best:g}"
        (low, high), step = self.cuts, 1 if self.best > self.worst else -1
        neutral = [(low + step, high - step)] if abs(high - low) >= 2 else []
        ranges = [(self.worst, low), *neutral, (high, self.best)]
        return ",".join(f"{first:g}..{last:g}" for first, last in ranges)

    def rating(self, cell: str, day: str = "") -> float | None:
        """The cell's number, or None if it is not on this scale. `day` is an ISO date."""
        if self.words:
            return self.words.index(word) + 1 if (word := _simplify(cell)) in self.words else None
        value, (low, high) = parse_rating(cell), sorted((self.worst, self.best))
        if value is not None and self.tens_from and day >= self.tens_from:
            value = round(1 + (value - 1) * 4 / 9, 2)
        on_scale = value is not None and low <= value <= high and _top(cell) in (None, high)
        return value if on_scale else None

    def tag(self, rating: float | None) -> int:
        """Without cuts, whatever rounds to the middle is objective; two or four marks have none."""
        if rating is None:
            return NONE
        span, sign = abs(self.best - self.worst), 1 if self.best > self.worst else -1
        if self.cuts:
            low, high = (sign * (rating - cut) for cut in self.cuts)
            return NEGATIVE if low <= 0 else POSITIVE if high >= 0 else OBJECTIVE
        lean = sign * (rating - (self.worst + self.best) / 2)
        if abs(lean) <= (0.5 if span >= 4 or span == 2 else span / 8):
            return OBJECTIVE
        return POSITIVE if lean > 0 else NEGATIVE


NET_PROMOTER = RatingScale(0, 10, cuts=(6, 9))  # detractors, passives and promoters


def settle_scale(
    stated: str | None, name: str, cells: Counter[tuple[str, str]], where: str
) -> RatingScale | None:
    """The scale of the column `name`, whose `cells` are counted by rating and ISO date."""
    ratings: Counter[str] = Counter()
    for (cell, _), count in cells.items():
        ratings[cell] += 0 if is_missing(cell) else count
    ratings, is_nps = +ratings, re.fullmatch(NPS, fold(name))
    examples = ", ".join(f'"{cell[:40]}"' for cell, _ in ratings.most_common(8))
    if stated:
        scale = RatingScale.parse(stated)
        if ratings and all(scale.rating(cell) is None for cell in ratings):
            raise AspectryError(
                f"{where} has no rating on the scale {scale}: it holds {examples}.\n"
                "Give its scale with --scale, from worst to best."
            )
        return NET_PROMOTER if is_nps and scale == RatingScale(0, 10) else scale
    if not ratings:
        return None
    marks = sorted(mark for cell in ratings.elements() if (mark := parse_rating(cell)) is not None)
    has_digits = re.search(r"\d", "".join(ratings))
    if len(marks) < ratings.total() * (0.5 if has_digits else 0.9):
        raise AspectryError(
            f"{where} holds words, not numbers: {examples}.\n"
            "List them from worst to best, as in --scale poor,fair,good."
        )
    low, high = marks[0], marks[-1]
    if is_nps and low >= 0 and high <= 10 and (high > 5 or "nps" in fold(name).split()):
        return replace(NET_PROMOTER, stated=False)
    if scale := _read_declared(name, ratings, low, high) or _infer(marks, cells):
        return replace(scale, stated=False)
    above = sum(mark > 5 for mark in marks)
    split = f" ({above:,} of {len(marks):,} are above 5)" if 0 < above < len(marks) else ""
    raise AspectryError(
        f"{where} runs from {low:g} to {high:g}{split}, which leaves its scale unclear.\n"
        f"Give it from worst to best, as in --scale {low:g}..{high:g} or --scale 1..5, "
        "or --scale 5..1 if 1 is best. Codes outside it are left out."
    )


def _read_declared(name: str, cells: Counter[str], low: float, high: float) -> RatingScale | None:
    """The scale that the file spells out: "4/5", "Good", or a name such as "Rating (1-7)"."""
    name, scale = fold(name), None
    tops = {top for cell in cells if (top := _top(cell))}
    tops = tops or set(map(float, re.findall(r"\bout of (\d+)", name)))
    if ends := re.search(r"\b([01]) (?:\D{1,30} )?([3-9]|10|100)\b", name):
        scale = RatingScale(float(ends[1]), float(ends[2]))
    elif len(tops) == 1:
        scale = RatingScale(float(low >= 1 and max(tops) > 1), max(tops))
    elif re.search(r"\b(stars?|estrelas)\b", name) or not re.search(r"\d", "".join(cells)):
        scale = RatingScale(1, 5)
    if not scale or low < scale.worst or high > scale.best:
        return None
    reverse = re.search(r"\b1 (is |being )?(the )?(best|excellent|very good|melhor)", name)
    return RatingScale(scale.best, scale.worst) if reverse else scale


def _infer(marks: Sequence[float], cells: Counter[tuple[str, str]]) -> RatingScale | None:
    """Five points or ten, where the sorted marks plainly are on one of them."""
    low, high, count = marks[0], marks[-1], len(marks)
    if low < 0 or high > 10:
        return None
    if high <= 5:
        few = count < (FEW if high > 3 else FEW / 4)
        return RatingScale(1, 5) if low >= 1 and (high > 4 or few) else None
    above = [mark for mark in marks if mark > 5]
    spread = high >= 8 and len(set(above)) > 2  # a survey's codes, such as 6 and 9, are not
    if low >= 1 and spread and (day := _find_change_to_ten(cells)):
        return RatingScale(1, 5, tens_from=day)
    lower, upper = (sum(top - 2 < mark <= top for mark in marks) for top in (5, 7))
    if lower >= FEW and lower > 3 * upper:  # a drop after 5: some or all are out of 5
        return RatingScale(1, 5) if low >= 1 and spread and len(above) <= STRAY * count else None
    plain = spread or (count < 5 * FEW and high == 10 and len(above) >= count / 4)
    return RatingScale(float(low >= 1), 10) if plain else None


def _find_change_to_ten(cells: Counter[tuple[str, str]]) -> str:
    """The day of the first mark above 5, if many came before it and such marks are common after."""
    dated = [(day, mark) for cell, day in cells.elements() if day and (mark := parse_rating(cell))]
    first = min((day for day, mark in dated if mark > 5), default="")
    after = [mark > 5 for day, mark in dated if day >= first]
    return first if len(dated) - len(after) >= 2 * FEW and sum(after) >= len(after) / 3 else ""


@lru_cache(maxsize=1 << 14)
def _top(cell: str) -> float | None:
    """The 5 of "4/5"."""
    found = RATING.fullmatch(_simplify(cell))
    return _float(found[2]) if found and found[2] else None


def _simplify(cell: str) -> str:
    return " ".join(cell.casefold().split())


def _float(text: str) -> float:
    return float(text.replace(",", "."))
