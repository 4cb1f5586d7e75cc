"""Recognises a word list's format, and gives each word one score."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ....dsl.diagnostics import AspectryError
from ....dsl.model import Entry, fold_word
from .. import limits
from ..flaws import Flaw, locate_flaws
from ..reviews.cleaning import clean_text
from ..rows.cells import parse_number
from ..rows.sources import decode_lines, read_bytes
from . import published
from .tables import read_table, split_rows

ENTRIES = 250_000
LINE = 2_000  # characters
_LAYOUTS = (
    ("SentiLex", published.SENTILEX, published.read_sentilex),
    ("OpLexicon", published.OPLEXICON, published.read_oplexicon),
    ("SenticNet", published.SENTICNET, published.read_senticnet_python),
    ("MPQA", published.MPQA, published.read_mpqa),
)


@dataclass(frozen=True)
class WordListFile:
    """A file's words, and what was done to make a lexicon of them."""

    format: str
    entries: frozenset[Entry]
    repeats: int  # rows that gave a word again
    conflicts: tuple[str, ...]  # words that had different scores, and now have their mean
    divisor: float  # what brought the scores within [-1, 1]


def read_word_list(path: Path) -> WordListFile:
    content = decode_lines(read_bytes(path), path)
    with locate_flaws(path, content):
        format, rows = _read(content)
    scores: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        scores[_respell(row.word)] += [] if row.score is None else [row.score]
    scores.pop("", None)
    if all(parse_number(word) is not None for word in scores):
        raise AspectryError(f"{path} holds no words. Write one a line, with a score if wanted.")
    limits.check(str(path), len(scores), ENTRIES, "words", "Keep the words that you need.")
    divisor = _find_divisor([score for each in scores.values() for score in each], path)
    entries = frozenset(
        Entry(word, round(fmean(each) / divisor, 4) + 0.0 if each else None)
        for word, each in scores.items()
    )
    conflicts = sorted(word for word, each in scores.items() if len(set(each)) > 1)
    return WordListFile(format, entries, len(rows) - len(entries), tuple(conflicts), divisor)


def _read(content: str) -> tuple[str, list[Entry]]:
    if re.match(r"\s*<(\?xml|!|rdf:)", content):
        return "SenticNet", list(published.read_senticnet_xml(content))
    lines = [(n, text.strip(" ")) for n, text in enumerate(content.split("\n"), 1) if text.strip()]
    if long := next((number for number, text in lines if len(text) > LINE), None):
        raise Flaw(long, f"a line of over {LINE:,} characters", "Write one word a line.")
    if re.match(r"""\s*[{\[]\s*["{\[]""", content):
        raise Flaw(lines[0][0], "JSON is not read as a word list", "Save it as CSV.")
    sample = [text for _, text in lines[:200] if not re.match(r"#(\W|senticnet)", text)]
    for name, layout, read in _LAYOUTS:
        if 2 * sum(bool(layout.fullmatch(text)) for text in sample) >= max(1, len(sample)):
            return name, list(read(lines))
    rows = split_rows(content.split("\n"))
    if 3 * sum(row.cell(1).lower() in published.EMOTIONS for row in rows[1:]) >= len(rows) > 0:
        return "NRC", list(published.read_nrc(rows))
    entries = list(read_table(rows))
    return "table" if any(entry.score is not None for entry in entries) else "plain list", entries


def _respell(word: str) -> str:
    """As reviews would have it: lists often join the words of a phrase with underscores."""
    spaced = re.sub(r"(?<=[^\W_]{2})_(?=[^\W_])|(?<=[^\W_])_(?=[^\W_]{2})", " ", word)
    return fold_word(clean_text(spaced))


def _find_divisor(scores: list[float], path: Path) -> float:
    low, high = min(scores, default=0), max(scores, default=0)
    if low >= 0 and high > 1:
        raise AspectryError(
            f"The scores in {path} run from {low:g} to {high:g}, so none is negative and the"
            " neutral one is not known. Rescale them to run from -1 to 1, or remove them."
        )
    return max(1, -low, high)
