"""Gold data as plain values, whichever format it came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from unicodedata import normalize

from ....dsl.diagnostics import did_you_mean
from ....dsl.model import Polarity
from .. import limits
from ..flaws import Flaw
from ..reviews.cleaning import tidy_spaces

POLARITIES: dict[str, Polarity | None] = {
    **dict.fromkeys(["positive", "pos", "praise", "positivo", "positiva"], Polarity.POSITIVE),
    **dict.fromkeys(["negative", "neg", "complaint", "negativo", "negativa"], Polarity.NEGATIVE),
    **dict.fromkeys(["objective", "neutral", "neu", "neutro", "neutra"], Polarity.OBJECTIVE),
    **dict.fromkeys(["conflict", "con", "mixed", "none", ""], None),
}
PLAIN_LABELS = ("", "a", "asp", "aspect", "aspecto", "explicit", "ote", "t", "target", "term")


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


def make_text(
    text: str, spans: Iterable[GoldSpan], categories: Iterable[GoldCategory], line: int
) -> GoldText:
    """Spells the text as a stored review would be. Spans grow to whole words, and repeats merge."""
    if len(text) > limits.REVIEW or max(map(len, text.split()), default=0) > limits.WORD:
        limit = f"{limits.REVIEW:,} characters a text, or {limits.WORD:,} a word"
        remedy = "Split it. In columns, a blank line ends a sentence."
        raise Flaw(line, f"this is over the limit of {limit}", remedy)
    merged: dict[tuple[int, int], GoldSpan] = {}
    whole = _respell(text, text)
    for span in spans:
        term = text[span.start : span.end]
        if not 0 <= span.start < span.end <= len(text) or term.isspace():
            raise Flaw(
                line,
                f"the span {span.start}:{span.end} holds no word of its text",
                f"Count characters from 0, and end at {len(text)} or before.",
            )
        end = len(_respell(text[: span.start + len(term.rstrip())], text))
        start = max(0, end - len(_respell(term.strip(), text)))
        while start and _is_in_word(whole, start):
            start -= 1
        while _is_in_word(whole, end):
            end += 1
        first = merged.setdefault((start, end), replace(span, start=start, end=end))
        if first.polarity != span.polarity:
            merged[start, end] = replace(first, polarity=None)
    ordered = tuple(merged[place] for place in sorted(merged))
    return GoldText(whole, ordered, tuple(dict.fromkeys(categories)), line)


def find_term(text: str, term: str, near: int, line: int) -> tuple[int, int]:
    """Where a term stands, nearest to an offset that may be a little out. Spaces do not count."""
    parts = re.findall(r"\w+(?:\s+\w+)*|\S", term[: limits.WORD])
    pattern = r"\s*".join(r"\W*".join(map(re.escape, part.split())) for part in parts)
    places = [found.span(1) for found in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE)]
    if not pattern or not places:
        raise Flaw(line, f'the term "{term[:40]}" is not in its sentence', "Spell the two alike.")

    def distance(place: tuple[int, int]) -> tuple[int, int]:
        cuts = 0 if near else sum(_is_in_word(text, edge) for edge in place)  # "tea", not "steak"
        return cuts, abs(place[0] - near)

    return min(places, key=distance)


def parse_label(label: str) -> GoldSpan:
    """Reads a label such as `asp`, `POS`, `implicit` or `Price-negative`, as an empty span."""
    span, names = GoldSpan(0, 0), []
    for part in label.strip().split("-"):
        if (key := part.lower()) in ("imp", "implicit"):
            span = replace(span, implicit=True)
        elif key and key in POLARITIES:
            span = replace(span, polarity=POLARITIES[key])
        elif len(key) == 1 or key not in PLAIN_LABELS:  # as in T-shirt
            names.append(part)
    name = "-".join(names)
    return replace(span, aspect=None if name.lower() in PLAIN_LABELS else name)


def parse_polarity(word: str, line: int) -> Polarity | None:
    if (key := word.strip().lower()) not in POLARITIES:
        remedy = did_you_mean(word, ["positive", "negative", "neutral", "conflict"])
        raise Flaw(line, f'unknown polarity "{word[:40]}"', remedy)
    return POLARITIES[key]


def name_key(aspect: str) -> str:
    """What two spellings of an aspect share: FOOD#QUALITY is Food_Quality and FoodQuality."""
    return re.sub(r"[\W_]", "", normalize("NFKC", aspect).casefold())


def _is_in_word(text: str, place: int) -> bool:
    return 0 < place < len(text) and text[place - 1 : place + 1].isalpha()


def _respell(piece: str, whole: str) -> str:
    piece = normalize("NFC", re.sub("[\0\ud800-\udfff]", "\ufffd", piece))
    return piece.strip() if whole.isprintable() else tidy_spaces(piece)
