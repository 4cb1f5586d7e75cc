"""CSV and its kin."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from ....dsl.diagnostics import AspectryError
from .. import limits
from .cells import cell_text
from .sheets import TOP, InputRow, IsName, Sheet, count_names, find_header, is_data

DELIMITERS = "\t;,|"
EXCEL_HINT = re.compile(r"sep=([^\w\s\"]|\t)\s*")
# Tab-separated files often quote nothing, and then a cell may begin with a quotation.
BARE_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+(?:"[^\t\r\n])')


def read_delimited(
    source: str, lines: Iterator[str], is_name: IsName, surely: bool
) -> Sheet | None:
    """Unless the lines `surely` are a table, None where no header is recognised."""
    top = list(islice(lines, 4 * TOP))
    if not "".join(top).strip():
        return None
    delimiter, names = _choose_delimiter(top, is_name, surely)
    if not surely and not names:
        return None
    return Sheet.from_grid(source, _read_grid(source, top, lines, delimiter), is_name, "line")


def split_lines(lines: Sequence[str], is_name: IsName) -> list[InputRow] | None:
    """A row for each line, for files of words, where a quote that is never closed is a word.

    None where no delimiter splits most of the lines.
    """
    top = [line for line in lines[: 10 * TOP] if line.strip()]
    delimiter = _choose_delimiter(top, is_name, True)[0] if top else ""
    if 2 * sum(delimiter in line for line in top) < max(1, len(top)):
        return None
    return [InputRow(n, list(map(cell_text, _split(x, delimiter)))) for n, x in enumerate(lines, 1)]


def _split(line: str, delimiter: str) -> list[str]:
    if EXCEL_HINT.fullmatch(line):
        return []
    if f'"{delimiter}"{delimiter}' not in line:  # a quotation mark, and its part of speech
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    return line.split(delimiter)


def _choose_delimiter(top: Sequence[str], is_name: IsName, surely: bool) -> tuple[str, int]:
    """The one that gives the most known names, and then the most even rows; and those names."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    hint = EXCEL_HINT.fullmatch(top[0])

    def fit(delimiter: str) -> tuple[int, float, bool]:
        reader = csv.reader(top[bool(hint) :], delimiter=delimiter)
        if not (rows := [r for r in ([*map(cell_text, row)] for row in reader) if any(r)][:TOP]):
            return 0, 0, False
        header = rows[find_header(rows, is_name)]
        even = sum(len(row) == len(header) > 1 for row in rows) / len(rows)
        names = count_names(header, is_name) if surely or not is_data(header) else 0
        if not surely and even < 0.8 and count_names(rows[0], is_name) < len(rows[0]):
            names = 0  # prose in which some line happens to read like a name
        return names, even, not any(delimiter in line for line in top)

    fits = {delimiter: fit(delimiter) for delimiter in (hint[1] if hint else DELIMITERS)}
    delimiter = max(fits, key=fits.__getitem__)
    return delimiter, fits[delimiter][0]


def _read_grid(
    source: str, top: list[str], rest: Iterator[str], delimiter: str
) -> Iterator[InputRow]:
    top = ["\n", *top[1:]] if EXCEL_HINT.fullmatch(top[0]) else top
    bare = delimiter == "\t" and any(map(BARE_QUOTE.search, top))
    quoting = csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL
    reader = csv.reader(
        chain(top, rest), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if cells != [""] or line > len(top) or top[line - 1].strip():
                yield InputRow(line, list(map(cell_text, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise AspectryError(
            f"{source}, line {line}: a quoted cell does not end as it should ({error}).\n"
            'Close the quote, and write a quote inside a cell twice: "a ""kind"" doctor".'
        ) from error
