"""Rows of cells under a header: what every format is read into."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ....dsl.diagnostics import AspectryError
from . import limits
from .cells import cell_text
from .columns import known_names
from .options import ReadOptions
from .ratings import number

DELIMITERS = "\t;,|"
TOP = 50  # rows in which the header is looked for


@dataclass(frozen=True)
class Row:
    place: str  # such as "line 7", for messages
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]  # distinct names
    rows: Iterator[Row]  # each as wide as the header

    @classmethod
    def of(cls, names: Iterable[object], rows: Iterable[Iterable[object]]) -> "Table":
        """From typed values that are already in columns."""
        cells = (Row(f"row {n}", list(map(cell_text, row))) for n, row in enumerate(rows, 1))
        return cls(_distinct(map(cell_text, names)), cells)

    @classmethod
    def from_grid(cls, source: str, grid: Iterable[Row], options: ReadOptions) -> "Table":
        """From a sheet, which may have a title, blank rows and columns without a name."""
        rows = (row for row in grid if any(row.cells) or len(row.cells) == 1)
        top = list(islice(rows, TOP))
        if not any(any(row.cells) for row in top):
            return cls(("text",), iter(()))
        start = header_index([row.cells for row in top], options)
        names = top[start].cells
        limits.check(source, len(names), limits.COLUMNS, "columns", "Remove the unused ones.")
        lone_phrase = len(names) == 1 and re.fullmatch(r"\S+ .*[^?:]", names[0])
        if not known_names(names, options) and (_is_data(names) or lone_phrase):
            raise AspectryError(
                f"{source}, {top[start].place}: this looks like a review, not like a header.\n"
                "Add a first row that names the columns, or name the text's column with --text."
            )
        body = (row for row in chain(top[start + 1 :], rows) if row.cells != names or not names[1:])
        return cls(_distinct(names), (_fitted(source, row, len(names)) for row in body))


def header_index(rows: Sequence[Sequence[str]], options: ReadOptions) -> int:
    """The header's place, below any title: most known names, among the first nearly full rows."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    full = [i for i, count in enumerate(filled) if count > usual / 2]
    known = [known_names(row, options) for row in rows]
    if usual == 1:
        return next((i for i in full[:3] if known[i]), full[0])
    labels = [i for i in full[:6] if not _is_data(rows[i])]
    if not labels and any(known[: full[0]]):  # one column, whose commas nobody quoted
        return known.index(max(known[: full[0]]))
    return max(labels or full[:1], key=lambda i: (known[i], min(filled[i], usual), -i))


def read_delimited(
    source: str, lines: Iterator[str], options: ReadOptions, surely: bool
) -> Table | None:
    """CSV and its kin. Unless it `surely` is a table, None where no header is recognised."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    top = list(islice(lines, 4 * TOP))
    if not "".join(top).strip():
        return None
    delimiters = DELIMITERS
    if stated := re.fullmatch(r"sep=([^\w\s\"]|\t)\s*", top[0]):  # Excel's hint
        delimiters, top[0] = stated[1], "\n"

    def fit(delimiter: str) -> tuple[int, float, bool]:
        rows = [list(map(cell_text, row)) for row in csv.reader(top, delimiter=delimiter)]
        if not (rows := [row for row in rows if any(row)][:TOP]):
            return 0, 0, False
        header = rows[header_index(rows, options)]
        even = sum(len(row) == len(header) > 1 for row in rows) / len(rows)
        known = known_names(header, options) if surely or not _is_data(header) else 0
        if not surely and even < 0.8 and known_names(rows[0], options) < len(rows[0]):
            known = 0  # prose in which some line happens to read like a name
        return known, even, not any(delimiter in line for line in top)

    fits = {delimiter: fit(delimiter) for delimiter in delimiters}
    delimiter = max(fits, key=fits.__getitem__)
    if not surely and not fits[delimiter][0]:
        return None
    return Table.from_grid(source, _grid(source, top, lines, delimiter), options)


def _grid(source: str, top: list[str], rest: Iterator[str], delimiter: str) -> Iterator[Row]:
    # Tab-separated files often quote nothing, and then a review may begin with a quotation.
    opens_loosely = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+(?:"[^\t\r\n])')
    loose = delimiter == "\t" and any(map(opens_loosely.search, top))
    quoting = csv.QUOTE_NONE if loose else csv.QUOTE_MINIMAL
    reader = csv.reader(
        chain(top, rest), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if cells != [""] or line > len(top) or top[line - 1].strip():
                yield Row(f"line {line}", list(map(cell_text, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise AspectryError(
            f"{source}, line {line}: a quoted cell does not end as it should ({error}).\n"
            'Close the quote, and write a quote inside a cell twice: "a ""kind"" doctor".'
        ) from error


def _fitted(source: str, row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if any(row.cells[width:]):
        raise AspectryError(
            f"{source}, {row.place}: {len(row.cells)} cells, but the header has {width}.\n"
            "Put quotes around a cell that holds the separator, or name every column."
        )
    return Row(row.place, [*row.cells[:width], *[""] * (width - len(row.cells))])


def _is_data(cells: Sequence[str]) -> bool:
    """Whether a row has what headers lack: a number, or a statement."""
    return any(
        number(cell) is not None or (" " in cell and cell.endswith((".", "!"))) for cell in cells
    )


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    header: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {position}"
        while name in header:
            name = f"{name} ({position})"
        header[name] = None
    return tuple(header)
