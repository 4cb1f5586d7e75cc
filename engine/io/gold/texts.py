"""Gold data as plain values, whichever format it came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from unicodedata import normalize

from ....dsl.diagnostics import did_you_mean
from ....dsl.model import Polarity

POLARITIES: dict[str, Polarity | None] = {
    **dict.fromkeys(["positive", "pos"], "positive"),
    **dict.fromkeys(["negative", "neg"], "negative"),
    **dict.fromkeys(["objective", "neutral", "neu"], "objective"),
    **dict.fromkeys(["conflict", "con", "mixed", "none", ""], None),
}


@dataclass(frozen=True)
class GoldSpan:
    """An aspect term or clue. `start` and `end` count code points into its text."""

    start: int
    end: int
    aspect: str | None = None
    implicit: bool = False
    polarity: Polarity | None = None


@dataclass(frozen=True)
class GoldCategory:
    """An aspect that a text is about. It is `named` if a span of the text may stand for it."""

    aspect: str
    polarity: Polarity | None = None
    named: bool = True


@dataclass(frozen=True)
class GoldText:
    """A sentence or review, with its spans in order and the line of its file where it starts."""

    text: str
    spans: tuple[GoldSpan, ...] = ()
    categories: tuple[GoldCategory, ...] = ()
    line: int = 0


@dataclass(frozen=True)
class GoldSet:
    """The texts of one gold file, with that file's name and their language."""

    name: str
    texts: tuple[GoldText, ...]
    language: str = "en"


class Flaw(Exception):
    """What a reader finds wrong with a line. `read_gold` adds the file and the excerpt."""

    def __init__(self, line: int, message: str, remedy: str = "", column: int = 1) -> None:
        self.line, self.message, self.remedy, self.column = line, message, remedy, column


def gold_text(
    text: str, spans: Iterable[GoldSpan], categories: Iterable[GoldCategory], line: int
) -> GoldText:
    """Checks the spans, merges repeated ones, and spells the text as a stored review would be."""
    merged: dict[tuple[int, int], GoldSpan] = {}
    for span in spans:
        term = text[span.start : span.end]
        if not 0 <= span.start < span.end <= len(text) or term.isspace():
            raise Flaw(
                line,
                f"the span {span.start}:{span.end} holds no word of its text",
                f"Count characters from 0, and end at {len(text)} or before.",
            )
        end = len(_spelt(text[: span.start + len(term.rstrip())], text))
        place = max(0, end - len(_spelt(term.strip(), text))), end
        first = merged.setdefault(place, replace(span, start=place[0], end=end))
        if first.polarity != span.polarity:
            merged[place] = replace(first, polarity=None)
    ordered = tuple(merged[place] for place in sorted(merged))
    return GoldText(_spelt(text, text), ordered, tuple(dict.fromkeys(categories)), line)


def _spelt(piece: str, whole: str) -> str:
    piece = normalize("NFC", re.sub("[\0\ud800-\udfff]", "\ufffd", piece))
    return piece.strip() if whole.isprintable() else " ".join(piece.split())


def polarity_of(word: str, line: int) -> Polarity | None:
    if (key := word.strip().lower()) not in POLARITIES:
        remedy = did_you_mean(word, ["positive", "negative", "neutral", "conflict"])
        raise Flaw(line, f'unknown polarity "{word[:40]}"', remedy)
    return POLARITIES[key]


def name_key(aspect: str) -> str:
    """What two spellings of an aspect share: FOOD#QUALITY is Food_Quality and FoodQuality."""
    return re.sub(r"[\W_]", "", normalize("NFC", aspect).casefold())
