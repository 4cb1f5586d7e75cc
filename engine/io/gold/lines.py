"""Research formats with a sentence and its opinions on each line."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..flaws import Flaw
from .iob import read_tags
from .texts import GoldCategory, GoldSpan, GoldText, find_term, make_text, parse_polarity

# Hu and Liu's own files close some brackets with a brace.
FEATURE = re.compile(r"([^,\[\]{}]+)((?:\s?[\[{][^\[\]{}]*[\]}])*)")
QUAD = re.compile(r"(-1|\d{1,6}),(-1|\d{1,6}) (\S+) ([012]) -?\d+,-?\d+")

GoldOpinion = tuple[tuple[int, int] | None, str | None, str]  # target, aspect and polarity


def read_hu_liu(number: int, line: str) -> GoldText:
    """`size[+2][u], zoom[-1]##the sentence`. A feature that it does not hold has no span."""
    features, mark, text = line.partition("##")
    spans, categories = [], []
    for feature, marks in FEATURE.findall(features if mark else ""):
        if not (words := feature.split()):
            continue
        polarity = parse_polarity("pos" if "+" in marks else "neg" if "-" in marks else "", number)
        pattern = r"\s+".join(map(re.escape, words))
        found = re.search(rf"(?<!\w){pattern}(e?s|e?d|ing)?(?!\w)", text, re.IGNORECASE)
        if found:
            spans.append(GoldSpan(*found.span(), None, "[u]" in marks, polarity))
        categories.append(GoldCategory(" ".join(words), polarity, bool(found)))
    return make_text(text, spans, categories, number)


def read_asqp(number: int, line: str) -> GoldText:
    """`sentence####[[target, category, polarity, opinion], ...]`, or ASTE's word numbers."""
    text, _, listed = line.rpartition("####")
    flaw = Flaw(number, "these opinions cannot be read", "Write them as the other lines do.")
    try:
        tuples = list(ast.literal_eval(listed.strip()))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        raise flaw from None
    opinions: list[GoldOpinion] = []
    for each in tuples:
        match each:
            case [[int(first), *_] as words, list(), str(polarity)] if isinstance(words[-1], int):
                opinions.append((_place_words(text, first, words[-1] + 1, number), None, polarity))
            case [str(target), str(category), str(polarity), *_]:
                place = None if target == "NULL" else find_term(text, target, 0, number)
                opinions.append((place, category.replace(" ", "#", 1), polarity))  # food quality
            case _:
                raise flaw
    return _gather(text, opinions, number)


def read_acos(number: int, line: str) -> GoldText:
    """`sentence`, and after each tab `1,2 LAPTOP#PRICE 0 12,14`: target, category, polarity."""
    text, *quads = line.rstrip().split("\t")
    opinions: list[GoldOpinion] = []
    for quad in quads or [""]:
        if not (found := QUAD.fullmatch(quad.strip())):
            raise Flaw(number, f'"{quad[:40]}" is no opinion', "Write it like 1,2 FOOD#PRICE 0 4,5")
        first, end = int(found[1]), int(found[2])
        place = _place_words(text, first, end, number) if first >= 0 else None
        opinions.append((place, found[3], ("neg", "neu", "pos")[int(found[4])]))
    return _gather(text, opinions, number)


def read_tbsa(number: int, line: str) -> GoldText:
    """`sentence####Boot=T-POS time=T-POS is=O fast=O`"""
    text, _, tagged = line.rpartition("####")
    pairs = [pair.rpartition("=") for pair in tagged.split()]
    words, spans = [word for word, _, _ in pairs], []
    for span in read_tags((number, tag) for _, _, tag in pairs):
        near = round(len(text) * len(" ".join(words[: span.start])) / len(" ".join(words) + " "))
        start, end = find_term(text, " ".join(words[span.start : span.end]), near, number)
        spans.append(replace(span, start=start, end=end))
    return make_text(text, spans, (), number)


def _place_words(text: str, first: int, end: int, number: int) -> tuple[int, int]:
    words = list(re.finditer(r"\S+", text))
    if not 0 <= first < end <= len(words):
        raise Flaw(number, f"the sentence has no words {first} to {end}", "Count words from 0.")
    return words[first].start(), words[end - 1].end()


def _gather(text: str, opinions: Iterable[GoldOpinion], number: int) -> GoldText:
    spans, categories = [], []
    for place, aspect, word in opinions:
        polarity = parse_polarity(word, number)
        spans += [GoldSpan(*place, aspect, False, polarity)] if place else []
        categories += [GoldCategory(aspect, polarity, bool(place))] if aspect else []
    return make_text(text, spans, categories, number)


# Each format's name, how most of its lines look, and its reader.
LINE_FORMATS: list[tuple[str, str, Callable[[int, str], GoldText]]] = [
    ("ASQP or ASTE", r".*####\[\s*([\[(].*)?\]\s*$", read_asqp),
    ("E2E-TBSA", r".*####\S+=(O|[TBIES]-\w+)(\s|$)", read_tbsa),
    ("ACOS", rf"[^\t]+\t{QUAD.pattern}", read_acos),
    ("Hu and Liu", r"([^#]*[\]}][\s,]*)?##(?!#)", read_hu_liu),
]
