"""What the user sees: results on standard output, and progress and notices on standard error."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from ..kb.table import Table

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

FORMATS = ("table", "json", "csv")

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


def show(table: Table, format: str = "table") -> None:
    if format == "json":
        say(table.to_json())
    elif format == "csv":
        say(table.to_csv().removesuffix("\n"))
    else:
        console().print(drawn(table))
    for note in table.notes:
        tell(note)


def drawn(table: Table) -> RenderableType:
    """A table's main columns, less those that say nothing."""
    from rich import box
    from rich.table import Table as Grid
    from rich.text import Text

    if not table:
        return Text("No rows.")
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    names = [name for name in table.brief or table.columns if _telling(name, table)]
    for name in names:
        numbers = any(type(row[name]) in (int, float) for row in table)
        grid.add_column(
            Text(harmless(name)),
            justify="right" if numbers else "left",
            no_wrap=numbers,
            overflow="fold",
        )
    for row in table:
        cells = (harmless(cell(name, row[name])) for name in names)
        grid.add_row(*(Text(text, _COLOURS.get(text, "")) for text in cells))
    return grid


def _telling(name: str, table: Table) -> bool:
    blank = (None, False) if name in ("off", "stale") else (None,)
    return any(all(row[name] is not each for each in blank) for row in table)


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
        case list():
            return ", ".join(map(str, value))
    return str(value)


@contextmanager
def progress_bar(label: str = "Parsing") -> Iterator[Callable[[int, int], None]]:
    """Gives a callback. The bar appears with its first call, and only on a terminal."""
    bars = []

    def advance(done: int, total: int) -> None:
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
