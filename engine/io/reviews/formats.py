"""Each kind of source, read as a table."""

from __future__ import annotations

import re
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from io import IOBase, TextIOWrapper
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from ....dsl.diagnostics import AspectryError
from ....dsl.text import encoding_of
from . import limits
from .binary import read_parquet, read_workbook
from .cells import cell_text
from .options import ReadOptions
from .records import read_json, read_json_lines, read_records
from .tables import Row, Table, read_delimited

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame | Iterable[str]"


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
        if isinstance(source, Mapping | IOBase | bytes):
            kind = type(source).__name__
            raise AspectryError(f"Cannot read a {kind}. Give a path, a DataFrame or a list.")
        return _items(iter(source), pandas.NA if pandas else None)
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
        return read_parquet(name, path, stack)
    if magic == b"PK\3\4":
        return read_workbook(name, path, options, stack)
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
        by_line = suffix in (".jsonl", ".ndjson") and not opening.startswith("[")
        if by_line or re.match(r"\{.*\}\s*\n\s*\{", opening):
            return read_json_lines(name, lines)
        limits.check(name, path.stat().st_size, limits.WHOLE_FILE, "bytes", "Use JSON Lines.")
        return read_json(name, path.read_text(encoding))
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


def _lines(name: str, path: Path, encoding: str) -> Generator[str]:
    with TextIOWrapper(path.open("rb"), encoding, newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.LINE + 1), ""), 1):
            if len(line) > limits.LINE:
                where = f"{name}, line {number},"
                limits.check(where, len(line), limits.LINE, "characters", "Put a review a line.")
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


def _items(items: Iterator[Any], missing: object) -> Table:
    """Strings, which are streamed, or dictionaries."""
    first = list(islice(items, 1))
    if first and isinstance(first[0], Mapping):
        return read_records("the list of reviews", [*first, *items])
    return Table.of(["text"], ([None if item is missing else item] for item in chain(first, items)))


def _frame(frame: Any) -> Table:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    slices = (
        frame.iloc[start : start + 1000].astype(object) for start in range(0, len(frame), 1000)
    )
    rows = (part.where(part.notna(), None).to_numpy().tolist() for part in slices)
    return Table.of(frame.columns, chain.from_iterable(rows))
