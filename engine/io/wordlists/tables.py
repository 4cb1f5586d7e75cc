"""Plain lists, and tables of words and scores."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ....dsl.model import Entry
from ..flaws import Flaw
from ..rows.cells import NUMBER, cell_text, parse_number
from ..rows.delimited import split_lines
from ..rows.sheets import InputRow, find_header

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
_SPACED = re.compile(rf"(.*?[^\s:=,;])[\s:=]+({NUMBER})")
_COMMENT = re.compile(r"[#;]+(\s.*)?|```\w*")


def read_table(rows: list[InputRow]) -> Iterator[Entry]:
    header, rows = _split_header(rows)
    word, score = (_find_named(header, names) for names in (WORD_NAMES, SCORE_NAMES))
    plus, minus = (_find_named(header, [side]) for side in ("positive", "negative"))
    if score is None and None not in (plus, minus):  # a column for each side, as in NRC's sheet
        for row in rows:
            good, bad = (parse_number(row.cell(column)) or 0 for column in (plus, minus))
            yield from [Entry(row.cell(word or 0), good - bad)] if good or bad else ()
        return
    shares = [_share_scores(rows, column) for column in range(_measure_width(rows))]
    if score is None and 2 * sum(map(_is_scored, rows)) >= len(rows):
        columns = [column for column, share in enumerate(shares) if share >= 0.5]
        columns = [column for column in columns if column] or columns  # the first may count rows
        numeric = (c for c in columns if any(parse_number(r.cell(c)) is not None for r in rows))
        score = next(numeric, columns[0] if columns else None)
    if score is None:
        yield from _read_unscored(rows, word)
        return
    if word is None:
        word = next((column for column, share in enumerate(shares) if share <= 0.5), 0)
    width = len(header) or score + 1
    # A list may give each word's side in one column, and its strength, unsigned, in another.
    others = (column for column in range(len(shares)) if column not in (word, score))
    side = next((c for c in others if all(r.cell(c).lower() in LABELS for r in rows[:50])), None)
    for row in rows:
        value = _parse_score(row.cell(score))
        if row.cell(score) and value is None:
            remedy = "Write a number, or positive, negative or neutral."
            raise Flaw(row.number, f'"{row.cell(score)}" is not a score', remedy)
        if not row.cell(word):
            raise Flaw(row.number, "a row with no word", "Write the word, or remove the row.")
        if re.fullmatch(r"[+-]?0", row.cell(width - 1)) and row.cell(width).isdecimal():
            remedy = "If the score has a decimal comma, write a point instead."
            raise Flaw(row.number, "a score that is split in two cells", remedy)
        if value and LABELS.get(row.cell(side).lower(), 0) < 0:
            value = -abs(value)
        yield Entry(row.cell(word), value)


def split_rows(lines: Sequence[str]) -> list[InputRow]:
    """Splits at the delimiter that most lines hold, or else before a closing number."""
    lines = ["" if _COMMENT.fullmatch(line.strip(" ")) else line for line in lines]
    spaced = [None if "\t" in line else _SPACED.fullmatch(line.strip()) for line in lines]
    if 2 * sum(map(bool, spaced)) > sum(bool(line.strip()) for line in lines):
        cells = (
            m.groups() if m else x.rsplit(maxsplit=1) for m, x in zip(spaced, lines, strict=True)
        )
        rows = [
            InputRow(number, list(map(cell_text, each))) for number, each in enumerate(cells, 1)
        ]
    else:
        whole = (InputRow(n, list(map(cell_text, x.split("\t")))) for n, x in enumerate(lines, 1))
        rows = split_lines(lines, _is_name) or list(whole)
    rows = [row for row in rows if any(row.cells)]
    if unclosed := next((row for row in rows if re.match(r'"\w[^"]*$', row.cells[0])), None):
        raise Flaw(unclosed.number, "a quote that is not closed", "Keep each word on one line.")
    packed = [InputRow(row.number, list(filter(None, row.cells))) for row in rows]
    loose, tight = (
        max(Counter(len(r.cells) for r in each).values(), default=0) for each in (rows, packed)
    )
    return packed if tight > loose else rows  # where runs of tabs merely line the columns up


def _split_header(rows: list[InputRow]) -> tuple[Sequence[str], list[InputRow]]:
    """The header is above the first score. In a list without scores, it must name the words."""
    if rows and {"positive", "negative"} <= set(map(str.lower, rows[0].cells)):
        return rows[0].cells, rows[1:]
    first = next((n for n, row in enumerate(rows[:10]) if _is_scored(row)), None)
    if first is None or sum(map(_is_scored, rows)) * 2 < len(rows) - first:
        named = rows and _find_named(rows[0].cells, WORD_NAMES) is not None
        return (rows[0].cells, rows[1:]) if named else ((), rows)
    place = find_header([row.cells for row in rows[:50]], _is_name)
    if place < first:
        return rows[place].cells, rows[place + 1 :]
    if first:
        log.warning(
            "Line %d has no score, so the words are read from below it.", rows[first - 1].number
        )
    return (), rows[first:]


def _read_unscored(rows: list[InputRow], word: int | None) -> Iterator[Entry]:
    for row in rows:
        cells = list(filter(None, row.cells if word is None else [row.cell(word)]))
        if len(cells) > 1 and len(rows) > 1:
            remedy = 'Write one word a line, or name the columns "word" and "score" in a first row.'
            raise Flaw(row.number, "several cells, and no column of scores", remedy)
        yield from map(Entry, cells)


def _find_named(header: Sequence[str], names: Sequence[str]) -> int | None:
    cells = [cell.lower().replace("_", " ") for cell in header]
    return next((cells.index(name) for name in names if name in cells), None)


def _is_name(cell: str) -> bool:
    return _find_named([cell], WORD_NAMES + SCORE_NAMES) is not None


def _is_scored(row: InputRow) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) > 1 and any(_parse_score(c) is not None and c != "pos" for c in filled)


def _parse_score(cell: str) -> float | None:
    return LABELS.get(cell.lower(), parse_number(cell))


def _share_scores(rows: list[InputRow], column: int) -> float:
    return sum(_parse_score(row.cell(column)) is not None for row in rows) / len(rows)


def _measure_width(rows: list[InputRow]) -> int:
    return min(20, max((len(row.cells) for row in rows), default=0))
