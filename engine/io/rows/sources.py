"""Each kind of source, read as rows."""

from __future__ import annotations

import re
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from io import IOBase, TextIOWrapper
from itertools import chain, islice, starmap
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from ....dsl.diagnostics import AspectryError
from ....dsl.text import decode, encoding_of
from .. import limits
from .binary import read_parquet, read_workbook
from .cells import cell_text
from .delimited import read_delimited
from .records import JSON, JSON_LINES, read_json, read_json_lines, read_records
from .sheets import InputRow, IsName, Sheet

if TYPE_CHECKING:
    from pandas import DataFrame

RowSource: TypeAlias = "str | PathLike[str] | DataFrame | Iterable[str]"


def label_source(source: RowSource) -> str:
    """What messages call the source."""
    if isinstance(source, str | PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return "the reviews given"


@contextmanager
def explain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AspectryError(f"Cannot read {name}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise AspectryError(
            f"{name} mixes encodings or is cut short ({error}).\nSave it again as UTF-8."
        ) from error


def read_bytes(path: Path) -> bytes:
    """A file that is held in memory whole."""
    with explain_errors(str(path)):
        limits.check(str(path), path.stat().st_size, limits.WHOLE_FILE, "bytes", "Split it.")
        return path.read_bytes()


def decode_lines(data: bytes, path: Path) -> str:
    """With Unix line ends."""
    return re.sub(r"\r\n?", "\n", decode(data, path)) if data else ""


def open_sheet(
    source: RowSource, stack: ExitStack, is_name: IsName, sheet: str | None = None
) -> Sheet:
    """The source's rows, which can be read until `stack` closes."""
    name = label_source(source)
    if not isinstance(source, str | PathLike):
        if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
            return _read_frame(source)
        if isinstance(source, Mapping | IOBase | bytes) or not isinstance(source, Iterable):
            kind = type(source).__name__
            raise AspectryError(f"Cannot read a {kind}. Give a path, a DataFrame or a list.")
        return _read_items(iter(source), pandas.NA if pandas else None)
    path = Path(source).expanduser()
    if path.is_dir() and str(source) != "-":
        return _read_folder(path)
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
        return read_parquet(name, path)
    if magic == b"PK\3\4":
        return read_workbook(name, path, stack, is_name, sheet)
    if magic == b"\xd0\xcf\x11\xe0":
        raise AspectryError(f"{name} is an old or locked Office file. Save it as .xlsx or as CSV.")
    return _read_text_file(name, path, stack, is_name)


def _read_text_file(name: str, path: Path, stack: ExitStack, is_name: IsName) -> Sheet:
    encoding, suffix = _find_encoding(name, path), path.suffix.lower()

    def lines() -> Iterator[str]:
        return stack.enter_context(closing(_read_lines(name, path, encoding)))

    with path.open(encoding=encoding, errors="replace") as file:
        opening = file.read(1 << 16).lstrip()
    tabular = suffix in (".csv", ".tsv", ".tab")
    is_json = suffix in (".json", ".jsonl", ".ndjson") or JSON.match(opening)
    if opening and is_json and not tabular:
        by_line = suffix in (".jsonl", ".ndjson") and not opening.startswith("[")
        if by_line or JSON_LINES.match(opening):
            return read_json_lines(name, lines)
        limits.check(name, path.stat().st_size, limits.WHOLE_FILE, "bytes", "Use JSON Lines.")
        return read_json(name, path.read_text(encoding), is_name)
    if table := read_delimited(name, lines(), is_name, surely=tabular):
        return table
    rows = (InputRow(n, [cell_text(line)]) for n, line in enumerate(lines(), 1))
    return Sheet(("text",), (row for row in rows if row.cells[0]), "line")


def _find_encoding(name: str, path: Path) -> str:
    """Judged on the first stretch that is not plain ASCII, as the file may not fit in memory."""
    with path.open("rb") as file:
        while (block := file.read(1 << 16)) and block.isascii() and b"\0" not in block:
            pass
        for _ in range(1 << 12):  # to end between two characters
            if block[-2:].isascii():
                break
            block += file.read(2)
    return encoding_of(block, name)


def _read_lines(name: str, path: Path, encoding: str) -> Generator[str]:
    with TextIOWrapper(path.open("rb"), encoding, newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.LINE + 1), ""), 1):
            if len(line) > limits.LINE:
                where = f"{name}, line {number},"
                limits.check(where, len(line), limits.LINE, "characters", "Put a review a line.")
            yield line


def _read_folder(folder: Path) -> Sheet:
    """A review a file, in order of name."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.[tT][xX][tT]"))
    names = [name for name in names if "/." not in f"/{name}" and (folder / name).is_file()]
    if not names:
        raise AspectryError(f"{folder} holds no .txt file. Name a file of reviews instead.")

    def row(number: int, name: str) -> InputRow:
        path = folder / name
        limits.check(str(path), path.stat().st_size, limits.LINE, "bytes", "Give it by itself.")
        text = path.read_text(_find_encoding(str(path), path))
        return InputRow(number, [cell_text(name[:-4]), cell_text(text)])

    return Sheet(("id", "text"), starmap(row, enumerate(names, 1)), "file")


def _read_items(items: Iterator[Any], missing: object) -> Sheet:
    """Strings, which are streamed, or dictionaries."""
    first = list(islice(items, 1))
    if first and isinstance(first[0], Mapping):
        return read_records("the list of reviews", [*first, *items])
    return Sheet.of(["text"], ([None if item is missing else item] for item in chain(first, items)))


def _read_frame(frame: Any) -> Sheet:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    slices = (
        frame.iloc[start : start + 1000].astype(object) for start in range(0, len(frame), 1000)
    )
    rows = (part.where(part.notna(), None).to_numpy().tolist() for part in slices)
    return Sheet.of(frame.columns, chain.from_iterable(rows))
