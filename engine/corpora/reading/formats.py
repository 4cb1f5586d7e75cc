"""Each kind of source, read as a table."""

from __future__ import annotations

import json
import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from io import TextIOWrapper
from itertools import chain
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias
from zipfile import ZipFile

from ....dsl.errors import AspectryError, did_you_mean
from ....dsl.text import encoding_of
from . import limits
from .cells import cell_text
from .columns import known_names, lookup
from .options import ReadOptions
from .tables import TOP, Row, Table, read_delimited

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame | Iterable[str]"

log = logging.getLogger(__name__)


def label(source: Source) -> str:
    """What messages call the source."""
    if isinstance(source, str | PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return "the reviews given"


def open_table(source: Source, options: ReadOptions, stack: ExitStack) -> Table:
    """The source's rows, which can be read until `stack` closes."""
    name = label(source)
    if not isinstance(source, str | PathLike):
        if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
            return _frame(source)
        missing = (pandas.NA,) if pandas else ()
        return Table.of(["text"], ([None if any(t is m for m in missing) else t] for t in source))
    path = Path(source).expanduser()
    if path.is_dir() and str(source) != "-":
        return _folder(path)
    if str(source) == "-" or not path.is_file():  # a pipe can be read only once
        stream = sys.stdin.buffer if str(source) == "-" else stack.enter_context(path.open("rb"))
        path = Path(stack.enter_context(TemporaryDirectory())) / "input"
        with path.open("wb") as copy:
            while block := stream.read(1 << 20):
                limits.check(name, copy.tell(), limits.FILE, "bytes", "Split it.")
                copy.write(block)
    limits.check(name, path.stat().st_size, limits.FILE, "bytes", "Split it.")
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _parquet(name, path, stack)
    if magic == b"PK\3\4":
        return _workbook(name, path, options, stack)
    if magic == b"\xd0\xcf\x11\xe0":
        raise AspectryError(f"{name} is an old or locked Office file. Save it as .xlsx or as CSV.")
    return _text_file(name, path, options, stack)


def _text_file(name: str, path: Path, options: ReadOptions, stack: ExitStack) -> Table:
    encoding, suffix = _encoding(name, path), path.suffix.lower()

    def lines() -> Iterator[str]:
        return stack.enter_context(closing(_lines(name, path, encoding)))

    with path.open(encoding=encoding, errors="replace") as file:
        opening = file.read(1 << 16).lstrip()
    tabular = suffix in (".csv", ".tsv", ".tab")
    is_json = suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*[{"\]]', opening)
    if opening and is_json and not tabular:
        if suffix in (".jsonl", ".ndjson") or re.match(r"\{.*\}\s*\n\s*\{", opening):
            return _records(name, lambda: _json_lines(name, lines()))
        limits.check(name, path.stat().st_size, limits.WHOLE_FILE, "bytes", "Use JSON Lines.")
        records = _json_records(name, _json(name, path.read_text(encoding)))
        return _records(name, lambda: ((f"item {n}", r) for n, r in enumerate(records, 1)))
    if table := read_delimited(name, lines(), options, surely=tabular):
        return table
    rows = (Row(f"line {n}", [cell_text(line)]) for n, line in enumerate(lines(), 1))
    return Table(("text",), (row for row in rows if row.cells[0]))


def _encoding(name: str, path: Path) -> str:
    """Judged on the first stretch that is not plain ASCII, as the file may not fit in memory."""
    with path.open("rb") as file:
        while (block := file.read(1 << 16)) and block.isascii() and b"\0" not in block:
            pass
        for _ in range(1 << 12):  # to end between two characters
            if block[-2:].isascii():
                break
            block += file.read(2)
    return encoding_of(block, name)


def _lines(name: str, path: Path, encoding: str) -> Any:
    with TextIOWrapper(path.open("rb"), encoding, newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.LINE + 1), ""), 1):
            if len(line) > limits.LINE:
                limits.check(f"{name}, line {number},", len(line), limits.LINE, "characters", "")
            yield line


def _folder(folder: Path) -> Table:
    """A review a file, in order of name."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.[tT][xX][tT]"))
    names = [name for name in names if "/." not in f"/{name}" and (folder / name).is_file()]
    if not names:
        raise AspectryError(f"{folder} holds no .txt file. Name a file of reviews instead.")

    def row(name: str) -> Row:
        path = folder / name
        limits.check(str(path), path.stat().st_size, limits.LINE, "bytes", "Give it by itself.")
        text = path.read_text(_encoding(str(path), path))
        return Row(name, [cell_text(name[:-4]), cell_text(text)])

    return Table(("id", "text"), map(row, names))


def _frame(frame: Any) -> Table:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    slices = (
        frame.iloc[start : start + 1000].astype(object) for start in range(0, len(frame), 1000)
    )
    rows = (part.where(part.notna(), None).to_numpy().tolist() for part in slices)
    return Table.of(frame.columns, chain.from_iterable(rows))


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


def _guarded(name: str, kind: str, rows: Iterator[Any]) -> Iterator[Any]:
    while True:
        with _reading(name, kind):
            row = next(rows, None)
        if row is None:
            return
        yield row


def _parquet(name: str, path: Path, stack: ExitStack) -> Table:
    from pyarrow.parquet import ParquetFile

    with _reading(name, "Parquet"):
        file = stack.enter_context(ParquetFile(path, buffer_size=1 << 20, pre_buffer=False))
    batches = ([column.to_pylist() for column in batch] for batch in file.iter_batches(256))
    rows = (zip(*columns, strict=True) for columns in _guarded(name, "Parquet", batches))
    return Table.of(file.schema_arrow.names, chain.from_iterable(rows))


def _workbook(name: str, path: Path, options: ReadOptions, stack: ExitStack) -> Table:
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
    if options.sheet:
        if not (title := lookup(options.sheet, list(tops))):
            raise AspectryError(
                f'{name} has no sheet "{options.sheet}". {did_you_mean(options.sheet, tops)}'
            )
    else:
        known = {t: max(known_names(row, options) for row in tops[t]) for t in tops if tops[t]}
        titles = [t for t in known if known[t] == max(known.values())] or list(tops)[:1]
        if len(titles) != 1:
            raise AspectryError(
                f"{name} has several sheets: {', '.join(titles)}.\nName one with --sheet."
            )
        title = titles[0]
        if len(known) > 1:
            log.warning('Reading only the sheet "%s" of %s', title, name)
    width = max(map(len, tops[title]), default=0)
    rows = enumerate(_guarded(name, kind, book[title].iter_rows(values_only=True)), 1)
    grid = (Row(f"row {n}", [*map(cell_text, row), *[""] * (width - len(row))]) for n, row in rows)
    return Table.from_grid(name, (row for row in grid if any(row.cells)), options)


def _json(name: str, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise AspectryError(f"{name}, {place}: this is not JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise AspectryError(f"{name}, line {line}: the JSON is too deep or too large.") from error


def _json_lines(name: str, lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"line {number}", _json(name, line.rstrip(), number)


def _json_records(name: str, document: Any) -> list[Any]:
    """The list of reviews, which an export may wrap in an object, or pandas turn on its side."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if values and all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        return [{key: column.get(row) for key, column in document.items()} for row in values[0]]
    fields = _flat(document)
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    tables = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
    if not tables and len(lists) == len(fields) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if len(tables) > 1:
        raise AspectryError(f"{name} holds several lists: {', '.join(tables)}. Keep only one.")
    return next(iter(tables.values()), [document])


def _records(name: str, records: Callable[[], Iterator[tuple[str, Any]]]) -> Table:
    """Read twice, since any record may bring a new key."""
    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(_flat(record))
        limits.check(name, len(keys), limits.COLUMNS, "keys", "Give a list of reviews.")
    keys = keys or {"text": None}
    flat = ((place, _flat(record)) for place, record in records())
    rows = (Row(place, [cell_text(fields.get(key)) for key in keys]) for place, fields in flat)
    return Table(Table.of(keys, ()).header, rows)


def _flat(record: Any, prefix: str = "") -> dict[str, Any]:
    """Nested objects become columns such as "doctor.name"."""
    if not isinstance(record, Mapping):
        return {"text": record}
    fields = {}
    for key, value in record.items():
        nested = isinstance(value, Mapping) and prefix.count(".") < 5
        fields |= _flat(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return fields
