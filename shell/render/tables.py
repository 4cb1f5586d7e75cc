"""Tables as JSON, as CSV, or drawn to fit the terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...kb.query.table import Table
from .terminal import PlainLines, colour_text, console, display, echo, escape_controls, notify

if TYPE_CHECKING:
    from rich.console import RenderableType

FORMATS = ("table", "json", "csv")
MOST_ROWS = 500  # drawn on a terminal
GLOSSES = {
    "tied_share": "of all negative reviews, those tied to this (of positive ones, for praise).",
    "odds_ratio": "over 1 goes with worse reviews, and under 1 with better ones.",
    "lift": "how many times as common that polarity is here as in all reviews.",
    "added": "how much the third part raises the negative share of the other two.",
    "identified": "whether the data tell the direction of both arrows.",
}


@dataclass(frozen=True)
class View:
    """A result that has a drawing of its own for the table format."""

    table: Table
    draw: Callable[[], RenderableType]
    notes: tuple[str, ...] = ()  # to follow the drawing, on standard error


def print_table(table: Table, format: str = "table", paged: bool = False) -> None:
    if format == "json":
        echo(table.to_json())
    elif format == "csv":
        echo(table.to_csv().removesuffix("\n"))
    else:
        display(draw_table(table), paged)
    for note in (*explain_columns(table) * (format == "table"), *table.notes):
        notify(note)


def explain_columns(table: Table) -> tuple[str, ...]:
    """A line for each column on show whose name does not explain it."""
    return tuple(f"{name}: {GLOSSES[name]}" for name in _shown_columns(table) if name in GLOSSES)


def draw_table(table: Table) -> RenderableType:
    """A table's main columns, less those that say nothing.

    Long cells wrap between words. Columns that still do not fit go on below, beside the first.
    """
    from rich.cells import cell_len

    if not table:
        return PlainLines(["No rows."])
    rows = table[: MOST_ROWS if sys.stdout.isatty() else None]
    columns = []
    for name in _shown_columns(table) or table.columns:
        cells = [escape_controls(" ".join(format_cell(name, row[name]).split())) for row in rows]
        numbers = any(type(row[name]) in (int, float) for row in rows)
        heading = escape_controls(name)
        width = max(map(cell_len, [heading, *cells]))
        columns.append(_Column(heading, cells, numbers, width))
    if not sys.stdout.isatty():
        return _draw_plain(columns)
    rest = f"{len(rows):,} of {len(table):,} rows. Formats csv and json give all."
    return _draw_wrapped(columns, rest if len(rows) < len(table) else "")


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: list[str]
    numbers: bool
    width: int
    least: int = 0  # the narrowest that still reads well


def _draw_plain(columns: list[_Column]) -> PlainLines:
    """Piped rows neither wrap nor have colour, so they need none of a grid's slow layout."""
    from rich.cells import cell_len

    def pad(column: _Column) -> Iterator[str]:
        for text in (column.heading, "─" * column.width, *column.cells):
            gap = " " * (column.width - cell_len(text))
            yield gap + text if column.numbers else text + gap

    return PlainLines("  ".join(row) for row in zip(*map(pad, columns), strict=True))


def _draw_wrapped(columns: list[_Column], footer: str) -> RenderableType:
    from rich.cells import cell_len
    from rich.console import Group
    from rich.text import Text

    def fit(column: _Column) -> _Column:
        texts, width = (column.heading.replace("_", "_ "), *column.cells), column.width
        word = max(cell_len(word) for text in texts for word in text.split(" "))
        least = min(max(word, min(width, 10), min(width // 3, 24)), room // 2 - 1)
        return replace(column, least=least)

    room = console().width
    columns = list(map(fit, columns))
    blocks = [columns[:2]]
    for column in columns[2:]:
        if sum(each.least + 1 for each in blocks[-1]) + column.least > room:
            blocks.append(columns[:1])
        blocks[-1].append(column)
    parts = [part for block in blocks for part in (Text(), _draw_grid(block, room))][1:]
    return Group(*parts, *[Text(footer)] * bool(footer))


def _draw_grid(columns: list[_Column], room: int) -> RenderableType:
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
        grid.add_row(*(colour_text(text) for text in row))
    return grid


def _shown_columns(table: Table) -> list[str]:
    """The main columns that some row fills. A warning flag that is never raised says nothing."""

    def fills(name: str, value: Any) -> bool:
        return bool(value) if name in ("off", "stale") else value not in (None, "", [], ())

    names = table.brief or table.columns
    return [name for name in names if any(fills(name, row[name]) for row in table)]


def format_cell(name: str, value: Any) -> str:
    match value:
        case None:
            return ""
        case "objective" if name in ("polarity", "tags"):
            return "neutral"
        case float() if name in ("added", "added_low", "added_high"):
            return f"{value:+.1%}"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float() if name in ("p", "p_adjusted"):
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case float() if name.endswith(("share", "frequency")):
            return f"{value:.1%}"
        case float():
            return f"{value:z.3f}" if name in ("coef", "se") else f"{value:z.2f}"
        case list() | tuple():
            return ", ".join(format_cell(name, each) for each in value)
    return str(value)
