"""Rows of cells under a header: what every format is read into."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice, zip_longest

from ....dsl.diagnostics import AspectryError
from .. import limits
from .cells import cell_text, parse_number

TOP = 50  # rows in which the header is looked for
FOOTER = re.compile("```|(grand )?totals?:?|sum|average|média", re.IGNORECASE)
QUALTRICS = {"StartDate", "RecordedDate", "ResponseId"}  # each above its name in words
SURVEYMONKEY = {"Response", "Open-Ended Response", "Resposta", "Resposta aberta"}

IsName = Callable[[str], object]  # whether a cell is a column name that the caller knows


@dataclass(frozen=True)
class InputRow:
    number: int  # of its line, row or item, from 1
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]  # distinct names
    rows: Iterator[InputRow]  # each as wide as the header
    unit: str = "row"  # what a row's number counts
    questions: Mapping[str, str] = field(default_factory=dict)  # of a survey's columns, such as Q2

    @classmethod
    def of(cls, names: Iterable[object], rows: Iterable[Iterable[object]]) -> "Sheet":
        """From typed values that are already in columns."""
        cells = (InputRow(number, list(map(cell_text, row))) for number, row in enumerate(rows, 1))
        return cls(make_distinct(names), cells)

    @classmethod
    def from_grid(
        cls, source: str, grid: Iterable[InputRow], is_name: IsName, unit: str
    ) -> "Sheet":
        """From cells that may have a title above them, blank rows and columns without a name."""
        rows = (row for row in grid if any(row.cells) or len(row.cells) == 1)
        top = list(islice(rows, TOP))
        if not any(any(row.cells) for row in top):
            return cls(("text",), iter(()))
        cells = [row.cells for row in top]
        if survey := _find_survey_header(cells):
            names, questions, start = survey
        else:
            start = find_header(cells, is_name) + 1
            names, questions = cells[start - 1], ()
            lone_phrase = len(names) == 1 and re.fullmatch(r"\S+ .*[^?:]", names[0])
            if not count_names(names, is_name) and (is_data(names) or lone_phrase):
                raise AspectryError(
                    f"{source}, {unit} {top[start - 1].number}: this looks like a review, not like "
                    "a header.\nAdd a first row that names the columns."
                )
        limits.check(source, len(names), limits.COLUMNS, "columns", "Remove the unused ones.")
        repeats = cells[:start] if names[1:] else []  # files that were pasted end to end
        body = (
            row
            for row in chain(top[start:], rows)
            if row.cells not in repeats and not _is_footer(row)
        )
        header, fitted = make_distinct(names), (_fit(source, unit, r, len(names)) for r in body)
        return cls(header, fitted, unit, dict(zip(header, questions, strict=False)))


def count_names(row: Iterable[str], is_name: IsName) -> int:
    return sum(bool(is_name(cell)) for cell in row if 0 < len(cell) < 200)


def is_data(cells: Sequence[str]) -> bool:
    """Whether a row has what headers lack: a number, or a statement."""
    return any(
        parse_number(cell) is not None or (" " in cell and cell.endswith((".", "!")))
        for cell in cells
    )


def find_header(rows: Sequence[Sequence[str]], is_name: IsName) -> int:
    """The header's place, below any title: most known names, among the first nearly full rows."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    full = [i for i, count in enumerate(filled) if count > usual / 2]
    known = [count_names(row, is_name) for row in rows[: full[:6][-1] + 1]]
    if usual == 1:
        return next((i for i in full[:3] if known[i]), full[0])
    labels = [i for i in full[:6] if not is_data(rows[i]) or (known[i] and i == full[0])]
    if not labels and any(known[: full[0]]):  # one column, whose commas nobody quoted
        return known.index(max(known[: full[0]]))
    return max(labels or full[:1], key=lambda i: (known[i], min(filled[i], usual), -i))


def make_distinct(names: Iterable[object]) -> tuple[str, ...]:
    header: dict[str, None] = {}
    for position, name in enumerate(map(cell_text, names), 1):
        name = " ".join(name.split()) or f"column {position}"
        while name in header:
            name = f"{name} ({position})"
        header[name] = None
    return tuple(header)


def _find_survey_header(
    rows: Sequence[Sequence[str]],
) -> tuple[Sequence[str], Sequence[str], int] | None:
    """The names, the questions and the number of header rows of a survey tool's export."""
    for start in range(min(5, len(rows) - 1)):
        first, second, third, *_ = *rows[start : start + 3], ()
        has_import_ids = any(cell.startswith('{"ImportId"') for cell in third)
        pairs = list(zip_longest(first, second, fillvalue=""))
        if has_import_ids or any(a in QUALTRICS and re.fullmatch(r"\D+ \D+", b) for a, b in pairs):
            return first, second, start + 2 + has_import_ids
        is_monkey = SURVEYMONKEY.intersection(second) or "Respondent ID" in first[:1]
        if is_monkey and all(first[:2]) and not second[0]:
            questions = accumulate((a for a, _ in pairs), lambda last, cell: cell or last)
            parts = ("" if b in SURVEYMONKEY else b for _, b in pairs)
            names = [" - ".join(filter(None, each)) for each in zip(questions, parts, strict=True)]
            return names, (), start + 2
    return None


def _is_footer(row: InputRow) -> bool:
    """A row of totals, or the end of a block that was pasted from Markdown."""
    if not FOOTER.fullmatch(row.cell(0)):
        return False
    return row.cell(0) == "```" or bool(re.fullmatch(r"[\d\W]+", "".join(row.cells[1:])))


def _fit(source: str, unit: str, row: InputRow, width: int) -> InputRow:
    if len(row.cells) == width:
        return row
    if any(row.cells[width:]):
        raise AspectryError(
            f"{source}, {unit} {row.number}: {len(row.cells)} cells, but the header has {width}.\n"
            "Put quotes around a cell that holds the separator, or name every column."
        )
    return InputRow(row.number, [*row.cells[:width], *[""] * (width - len(row.cells))])
