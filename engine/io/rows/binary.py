"""Parquet files and Excel workbooks."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ....dsl.diagnostics import AspectryError, did_you_mean
from .. import limits
from .cells import cell_text, lookup
from .sheets import TOP, InputRow, IsName, Sheet, count_names

log = logging.getLogger(__name__)


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    """A damaged binary file fails in as many ways as its reader has layers."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except AspectryError:
        raise
    except Exception as error:
        raise AspectryError(
            f"{name} cannot be read as {kind}: {error}\nExport it again."
        ) from error


def _guard(name: str, kind: str, rows: Iterator[Any]) -> Iterator[Any]:
    while True:
        with _reading(name, kind):
            row = next(rows, None)
        if row is None:
            return
        yield row


def read_parquet(name: str, path: Path, stack: ExitStack) -> Sheet:
    from pyarrow.parquet import ParquetFile

    with _reading(name, "Parquet"):
        file = stack.enter_context(ParquetFile(path, buffer_size=1 << 20, pre_buffer=False))
    batches = ([column.to_pylist() for column in batch] for batch in file.iter_batches(256))
    rows = (zip(*columns, strict=True) for columns in _guard(name, "Parquet", batches))
    return Sheet.of(file.schema_arrow.names, chain.from_iterable(rows))


def read_workbook(
    name: str, path: Path, stack: ExitStack, is_name: IsName, wanted: str | None
) -> Sheet:
    from openpyxl import load_workbook

    kind, remedy = "an Excel workbook", "Save it as CSV."
    limits.check(name, path.stat().st_size, limits.WHOLE_FILE, "bytes", remedy)
    with _reading(name, kind):
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check(f"{name}, unzipped,", size, limits.UNZIPPED, "bytes", remedy)
        book = load_workbook(stack.enter_context(path.open("rb")), read_only=True, data_only=True)
        tops = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # pyright: ignore[reportAttributeAccessIssue]
            rows = sheet.iter_rows(max_row=TOP, values_only=True)
            tops[sheet.title] = [list(map(cell_text, row)) for row in rows if any(row)]
    if wanted:
        if not (title := lookup(wanted, list(tops))):
            raise AspectryError(f'{name} has no sheet "{wanted}". {did_you_mean(wanted, tops)}')
    else:
        known = {t: max(count_names(row, is_name) for row in tops[t]) for t in tops if tops[t]}
        titles = [t for t in known if known[t] == max(known.values())] or list(tops)[:1]
        if len(titles) != 1:
            raise AspectryError(
                f"{name} has several sheets: {', '.join(titles)}.\nName one with --sheet."
            )
        title = titles[0]
        if len(known) > 1:
            log.warning('Reading only the sheet "%s" of %s', title, name)
    width = max(map(len, tops[title]), default=0)
    rows = enumerate(_guard(name, kind, book[title].iter_rows(values_only=True)), 1)
    grid = (InputRow(n, [*map(cell_text, row), *[""] * (width - len(row))]) for n, row in rows)
    return Sheet.from_grid(name, (row for row in grid if any(row.cells)), is_name, "row")
