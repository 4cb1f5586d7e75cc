"""IOB and CoNLL files: a word on each line, with its tag in another column."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

from .texts import POLARITIES, Flaw, GoldSpan, GoldText, gold_text
from .writing import written

TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")
SENTENCE = re.compile(r"sentence\W*\d+", re.IGNORECASE)
WORD_HEADERS = ("word", "words", "token", "tokens", "form", "palavra")
PLAIN_LABELS = ("", "a", "asp", "aspect", "aspecto", "explicit", "ote", "t", "target", "term")
TITLE_ROWS = 10  # that may stand above a header
EXAMPLE = "Give each word a line, with the tag O, B-asp or I-asp in its last column."


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_columns(lines: Sequence[str], language: str) -> Iterator[GoldText]:
    rows = list(_rows(lines))
    filled = [row for row in rows if row.cells]
    if not filled:
        return
    tag, names = _tag_column(filled), []
    for place, row in enumerate(filled[:TITLE_ROWS]):
        if TAG.fullmatch(row.cell(tag)):
            break
        if {cell.lower() for cell in row.cells} & {*WORD_HEADERS, "tag", "label"}:
            names = [cell.lower() for cell in row.cells]
            rows, filled = rows[row.line :], filled[place + 1 :]
            break
    word = next((n for n, name in enumerate(names) if name in WORD_HEADERS), _word_column(filled))
    marker = next((n for n, name in enumerate(names) if name.startswith("sent")), None)
    if marker is None and filled and SENTENCE.fullmatch(filled[0].cells[0]):
        marker = 0
    sentence: list[_Row] = []
    current = ""
    for row in [*rows, _Row(0, [])]:
        mark = "" if marker is None else row.cell(marker)
        # Where sentences are numbered, a blank row among them means nothing.
        ends = mark not in ("", current) or (not row.cells and (marker is None or not row.line))
        if ends and sentence:
            yield _sentence(sentence, word, tag, language)
            sentence = []
        current = mark or current
        if row.cell(word):
            sentence.append(row)


def _rows(lines: Sequence[str]) -> Iterator[_Row]:
    """Between tabs or spaces, a lone quotation mark is a word."""
    sample = [line for line in lines[:500] if line.strip()]
    separator = next((s for s in "\t;," if 2 * sum(s in x for x in sample) > len(sample)), None)
    for number, line in enumerate(lines, 1):
        if separator in (";", ","):
            try:
                cells = next(csv.reader([line], delimiter=separator), [])
            except csv.Error as error:
                raise Flaw(number, f"this row cannot be read: {error}", EXAMPLE) from None
        else:
            cells = [_unquoted(cell) for cell in line.split(separator)]
        cells = [normalize("NFC", cell).strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        comment = line.startswith("#") and not any(map(TAG.fullmatch, cells[-1:]))
        yield _Row(number, [] if comment or line.startswith("-DOCSTART-") else cells)


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _tag_column(rows: Sequence[_Row]) -> int:
    """The last of the columns that mostly hold tags."""
    sample = rows[:500]
    tags = Counter(n for row in sample for n, cell in enumerate(row.cells) if TAG.fullmatch(cell))
    if columns := [column for column, count in tags.items() if 2 * count >= len(sample)]:
        return max(columns)
    raise Flaw(
        rows[0].line,
        "this is not gold data in a known format",
        "Use IOB or CoNLL columns, SemEval XML, Hu and Liu's format, JSON Lines or a DocBin.\n"
        + EXAMPLE,
    )


def _word_column(rows: Sequence[_Row]) -> int:
    """The first column, unless that one numbers the words or the sentences."""
    firsts = [row.cells[0] for row in rows]
    numbering = all(re.fullmatch(r"[\d.-]*", x) or SENTENCE.fullmatch(x) for x in firsts)
    return int(numbering and all(len(row.cells) > 2 for row in rows[:1]))


def _sentence(rows: Sequence[_Row], word: int, tag: int, language: str) -> GoldText:
    spans: list[GoldSpan] = []  # in words, for now
    inside = None
    for place, row in enumerate(rows):
        if tag == word or not (match := TAG.fullmatch(row.cell(tag))):
            raise Flaw(row.line, f'"{row.cell(tag)[:40]}" is not a tag', EXAMPLE)
        kind, label = match[1], match[2] or ""
        if kind in ("I", "E", "L") and inside is not None and label in (inside, ""):
            spans[-1] = replace(spans[-1], end=place + 1)
        elif kind:
            spans.append(labelled(place, place + 1, label))
            inside = label
        if kind not in ("B", "I"):
            inside = None
    edges = {edge for span in spans for edge in (span.start, span.end)}
    text, starts, ends = written([row.cell(word) for row in rows], edges, language)
    spans = [replace(span, start=starts[span.start], end=ends[span.end - 1]) for span in spans]
    return gold_text(text, spans, (), rows[0].line)


def labelled(start: int, end: int, label: str) -> GoldSpan:
    """Reads a label such as `asp`, `POS`, `implicit` or `Price-negative`."""
    span, names = GoldSpan(start, end), []
    for part in label.split("-"):
        if (key := part.lower()) in ("imp", "implicit"):
            span = replace(span, implicit=True)
        elif key and key in POLARITIES:
            span = replace(span, polarity=POLARITIES[key])
        elif key not in PLAIN_LABELS:
            names.append(part)
    return replace(span, aspect="-".join(names) or None)
