"""Plain lists, and tables of words and scores."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ....dsl.model import Entry
from ..gold.texts import Flaw

log = logging.getLogger(__name__)

# Column names, the likeliest first.
WORD_NAMES = ("word", "words", "term", "phrase", "concept", "token", "lemma", "palavra", "termo")
SCORE_NAMES = (
    *("polarity intensity", "intensity", "score", "polarity", "polarity value", "sentiment"),
    *("valence", "value", "weight", "polaridade", "valor", "pontuação"),
)
LABELS = {
    **dict.fromkeys(("positive", "pos", "positivo", "positiva"), 1.0),
    **dict.fromkeys(("negative", "neg", "negativo", "negativa"), -1.0),
    **dict.fromkeys(("neutral", "objective", "neutro", "neutra"), 0.0),
}
_NUMBER = r"[+−-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?"
_SPACED = re.compile(rf"(?P<word>.*?[^\s:=])[\s:=]+(?P<score>{_NUMBER})")
_COMMENT = re.compile(r"[#;]+(\s.*)?|sep=.|```\w*")


@dataclass(frozen=True)
class Line:
    number: int
    text: str


@dataclass(frozen=True)
class _Row:
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def named(self, names: tuple[str, ...]) -> int | None:
        cells = [cell.lower().replace("_", " ") for cell in self.cells]
        return next((cells.index(name) for name in names if name in cells), None)


def number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    return float(text.replace(",", ".").replace("−", "-")) if re.fullmatch(_NUMBER, text) else None


def read_table(lines: list[Line]) -> Iterator[Entry]:
    rows = _rows([line for line in lines if not _COMMENT.fullmatch(line.text)])
    header = _header(rows)
    if header:
        rows = rows[rows.index(header) + 1 :]
    word = header.named(WORD_NAMES) if header else None
    score = _score_column(rows, header)
    if score is None:
        yield from _unscored(rows, word)
        return
    if word is None:
        word = next((c for c in range(_width(rows)) if not _share(rows, c) > 0.5), 0)
    width = len(header.cells) if header else score + 1
    for row in rows:
        value = _score(row.cell(score))
        if row.cell(score) and value is None:
            remedy = "Write a number, or positive, negative or neutral."
            raise Flaw(row.number, f'"{row.cell(score)}" is not a score', remedy)
        if not row.cell(word):
            raise Flaw(row.number, "a row with no word", "Write the word, or remove the row.")
        if re.fullmatch(r"[+-]?0", row.cell(width - 1)) and row.cell(width).isdecimal():
            remedy = "If the score has a decimal comma, write a point instead."
            raise Flaw(row.number, "a score that is split in two cells", remedy)
        yield Entry(row.cell(word), value)


def _rows(lines: list[Line]) -> list[_Row]:
    """Splits at the mark that half the lines hold, or else before a closing number."""

    def most(pattern: str | re.Pattern[str]) -> bool:
        return 2 * sum(bool(re.search(pattern, line.text)) for line in lines) >= len(lines)

    mark = next((mark for mark in "\t;|" if most(re.escape(mark))), None)
    spaced = [_SPACED.fullmatch(line.text) for line in lines]
    if not mark and 2 * sum(bool(m and m["word"][-1] != ",") for m in spaced) > len(lines):
        cells = [
            [m["word"], m["score"]] if m else line.text.rsplit(maxsplit=1)
            for m, line in zip(spaced, lines, strict=True)
        ]
    else:
        mark = mark or ("," if most(",") else "\t")
        cells = [_cells(line, mark) for line in lines]
    rows = (_Row(k.number, [c.strip() for c in row]) for k, row in zip(lines, cells, strict=True))
    return [row for row in rows if any(row.cells)]


def _cells(line: Line, mark: str) -> list[str]:
    cells = next(csv.reader([f"{line.text}\n"], delimiter=mark, skipinitialspace=True))
    if cells[-1].endswith("\n"):
        raise Flaw(line.number, "a quote that is not closed", "Keep each word on one line.")
    return cells


def _header(rows: list[_Row]) -> _Row | None:
    """The last row above the first score. In a list without scores, a first row that says so."""
    first = next((n for n, row in enumerate(rows[:10]) if _is_scored(row)), None)
    if first is None or sum(map(_is_scored, rows)) * 2 < len(rows) - first:
        return rows[0] if rows and rows[0].named(WORD_NAMES) is not None else None
    above = rows[:first]
    named = (row for row in above if {row.named(WORD_NAMES), row.named(SCORE_NAMES)} != {None})
    header = next((row for row in named if sum(map(bool, row.cells)) > 1), None)
    if above and not header:
        log.warning("Line %d has no score, so the words are read from below it.", above[-1].number)
    return header or (above[-1] if above else None)


def _is_scored(row: _Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) > 1 and any(_score(cell) is not None and cell != "pos" for cell in filled)


def _score_column(rows: list[_Row], header: _Row | None) -> int | None:
    """The named column, else the first of numbers that does not count rows, else one of labels."""
    if header and (named := header.named(SCORE_NAMES)) is not None:
        return named
    if 2 * sum(map(_is_scored, rows)) < len(rows):
        return None
    columns = [column for column in range(_width(rows)) if _share(rows, column) >= 0.5]
    columns = [c for c in columns if c] or columns
    numeric = (c for c in columns if any(number(row.cell(c)) is not None for row in rows))
    return next(numeric, columns[0] if columns else None)


def _unscored(rows: list[_Row], word: int | None) -> Iterator[Entry]:
    for row in rows:
        cells = list(filter(None, row.cells if word is None else [row.cell(word)]))
        if len(cells) > 1 and len(rows) > 1:
            remedy = 'Write one word a line, or name the columns "word" and "score" in a first row.'
            raise Flaw(row.number, "several cells, and no column of scores", remedy)
        yield from map(Entry, cells)


def _score(cell: str) -> float | None:
    return LABELS.get(cell.lower(), number(cell))


def _share(rows: list[_Row], column: int) -> float:
    """How many of a column's cells are scores."""
    return sum(_score(row.cell(column)) is not None for row in rows) / len(rows)


def _width(rows: list[_Row]) -> int:
    return min(20, max((len(row.cells) for row in rows), default=0))
