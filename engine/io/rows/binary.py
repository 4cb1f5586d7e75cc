"""Parquet files and Excel workbooks."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID
from zipfile import ZipFile

from ....dsl.diagnostics import AspectryError, did_you_mean
from .. import limits
from .cells import cell_text, lookup
from .sheets import TOP, InputRow, IsName, Sheet, count_names

if TYPE_CHECKING:
    from arro3.core import Array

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


def read_parquet(name: str, path: Path) -> Sheet:
    from arro3 import io

    with _reading(name, "Parquet"), _catching_panics():
        reader = io.read_parquet(path, batch_size=256)

    def read_batch() -> list[list[Any]] | None:
        with _reading(name, "Parquet"):
            with _catching_panics():
                batch = next(reader, None)
            return None if batch is None else list(map(_list_values, batch.columns))

    rows = (zip(*columns, strict=True) for columns in iter(read_batch, None))
    return Sheet.of(reader.schema.names, chain.from_iterable(rows))


def _list_values(column: "Array") -> list[Any]:
    is_uuid = column.type == column.type.binary(16)
    return [UUID(bytes=each) if is_uuid and each else each for each in column.to_pylist()]


@contextmanager
def _catching_panics() -> Iterator[None]:
    """On some damage the Parquet reader prints a Rust backtrace and raises no plain Exception."""
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            raise ValueError("it is damaged or cut short.") from error
        raise
    finally:
        os.dup2(saved, 2)
        os.close(saved)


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
    values = book[title].iter_rows(values_only=True)

    def read_row() -> tuple[Any, ...] | None:
        with _reading(name, kind):
            return next(values, None)

    rows = enumerate(iter(read_row, None), 1)
    grid = (InputRow(n, [*map(cell_text, row), *[""] * (width - len(row))]) for n, row in rows)
    return Sheet.from_grid(name, (row for row in grid if any(row.cells)), is_name, "row")
