"""What the user sees: results on standard output, and progress and notices on standard error."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from ..kb.query.table import Table

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.text import Text

FORMATS = ("table", "json", "csv")
MOST_ROWS = 500  # drawn on a terminal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"negative": "red", "positive": "green"}


def harmless(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(text: object) -> None:
    click.echo(harmless(str(text)))


def tell(text: object) -> None:
    """A notice or an error, which stays out of piped results."""
    click.echo(harmless(str(text)), err=True)


def console(stderr: bool = False) -> Console:
    """Takes no text for markup. Piped output is not wrapped."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def show(table: Table, format: str = "table", paged: bool = False) -> None:
    if format == "json":
        say(table.to_json())
    elif format == "csv":
        say(table.to_csv().removesuffix("\n"))
    else:
        display(drawn(table), paged)
    for note in table.notes:
        tell(note)


def display(drawing: RenderableType, paged: bool = False, stderr: bool = False) -> None:
    """Prints with no spaces at the ends of lines. If `paged`, what is too long goes to a pager."""
    screen = console(stderr)
    with screen.capture() as capture:
        screen.print(drawing, crop=False)
    lines = [line.rstrip(" ") for line in capture.get().removesuffix("\n").split("\n")]
    if paged and sys.stdout.isatty() and len(lines) >= screen.height:
        os.environ.setdefault("LESS", "-FRX")  # keeps the colours, and the text once it ends
        click.echo_via_pager("\n".join(lines), color=True)
    else:
        click.echo("\n".join(lines), err=stderr, color=screen.is_terminal)


def drawn(table: Table) -> RenderableType:
    """A table's main columns, less those that say nothing.

    Long cells wrap between words. Columns that still do not fit go on below, beside the first.
    """
    from rich.cells import cell_len
    from rich.console import Group
    from rich.text import Text

    if not table:
        return Text("No rows.")
    screen = console()
    rows = table[: MOST_ROWS if sys.stdout.isatty() else None]
    names = [name for name in table.brief or table.columns if _telling(name, table)]
    columns = []
    for name in names or table.columns:
        cells = [harmless(" ".join(cell(name, row[name]).split())) for row in rows]
        numbers = any(type(row[name]) in (int, float) for row in rows)
        heading = harmless(name)
        width = max(map(cell_len, [heading, *cells]))
        texts = heading.replace("_", "_ "), *cells[:MOST_ROWS]
        word = max(cell_len(word) for text in texts for word in text.split(" "))
        least = min(max(word, min(width, 10), min(width // 3, 24)), screen.width // 2 - 1)
        columns.append(_Column(heading, cells, numbers, width, least))
    if not sys.stdout.isatty():
        return _aligned(columns)
    blocks = [columns[:2]]
    for column in columns[2:]:
        if sum(each.least + 1 for each in blocks[-1]) + column.least > screen.width:
            blocks.append(columns[:1])
        blocks[-1].append(column)
    parts = [part for block in blocks for part in (Text(), _grid(block, screen.width))][1:]
    if len(rows) < len(table):
        parts.append(Text(f"{len(rows):,} of {len(table):,} rows. Formats csv and json give all."))
    return Group(*parts)


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: list[str]
    numbers: bool
    width: int
    least: int  # the narrowest that still reads well


def _aligned(columns: list[_Column]) -> RenderableType:
    """Piped rows neither wrap nor have colour, so they need none of a grid's slow layout."""
    from rich.cells import cell_len
    from rich.segment import Segment, Segments

    def padded(column: _Column) -> Iterator[str]:
        for text in (column.heading, "─" * column.width, *column.cells):
            gap = " " * (column.width - cell_len(text))
            yield gap + text if column.numbers else text + gap

    rows = ("  ".join(row) for row in zip(*map(padded, columns), strict=True))
    return Segments(map(Segment, rows), new_lines=True)


def _grid(columns: list[_Column], room: int) -> RenderableType:
    from rich import box
    from rich.table import Table as Grid
    from rich.text import Text

    widths = [min(column.width, room) for column in columns]
    gap = 2 if sum(column.least + 2 for column in columns) <= room + 2 else 1
    for _ in range(sum(widths) + gap * (len(columns) - 1) - room):
        slack = [
            (w - c.least) / (c.width - c.least + 1) for w, c in zip(widths, columns, strict=True)
        ]
        widths[slack.index(max(slack))] -= 1
    grid = Grid(box=box.SIMPLE_HEAD, padding=(0, gap - 1, 0, 0), pad_edge=False, show_edge=False)
    for column, width in zip(columns, widths, strict=True):
        justify = "right" if column.numbers else "left"
        heading = column.heading.replace("_", "_\n" if len(column.heading) > width else "_")
        grid.add_column(Text(heading), justify=justify, width=width, overflow="fold")
    for row in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*(coloured(text) for text in row))
    return grid


def coloured(text: str) -> Text:
    """A polarity in its colour, or other text with its bracketed spans in bold."""
    from rich.text import Text

    drawing = Text()
    drawing.append(text, _COLOURS.get(text))
    if "[" in text:
        drawing.highlight_regex(r"(?<!\w)\[[^][]+\]", "bold")
    return drawing


def _telling(name: str, table: Table) -> bool:
    blank = (None, False) if name in ("off", "stale") else (None,)
    return any(all(row[name] is not each for each in blank) for row in table)


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def cell(name: str, value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float() if name in ("p", "p_adjusted"):
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case float() if name.endswith(("share", "frequency")):
            return f"{value:.1%}"
        case float():
            return f"{value:.3f}" if name in ("coef", "se") else f"{value:.2f}"
        case list() | tuple():
            return ", ".join(map(str, value))
    return str(value)


@contextmanager
def progress_bar(label: str = "Parsing") -> Iterator[Callable[[int, int], None]]:
    """Gives a callback. The bar appears with its first call, and only on a terminal."""
    bars = []

    def advance(done: int, total: int) -> None:
        if not bars and done >= total:
            return
        if not bars:
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            bars.append(Progress(*columns, console=console(stderr=True), transient=True))
            bars[0].add_task(label)
            bars[0].start()
        bars[0].update(bars[0].task_ids[0], completed=done, total=total)
        if done >= total:
            bars.pop().stop()

    try:
        yield advance if sys.stderr.isatty() else lambda done, total: None
    finally:
        for bar in bars:
            bar.stop()


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def show_notices() -> None:
    logger = logging.getLogger("aspectry")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
