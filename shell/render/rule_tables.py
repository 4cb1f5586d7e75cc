"""The answer to a query of `rules`, in which triples have a table of their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...kb.query.table import Row, Table
from .tables import draw_table, format_cell
from .terminal import POLARITY_COLOURS, console, escape_controls

if TYPE_CHECKING:
    from rich.console import RenderableType

_TRIPLE_LINE = ("name", "kind", "path", "polarity", "share", "negative_share", "off", "stale")


def draw_rules(table: Table, ordered: bool) -> RenderableType:
    """Unless the query is `ordered`, word lists come first, since they find the most."""
    rows = table.rows if ordered else sorted(table, key=lambda row: row["kind"] != "words")
    triples = [_with_share(row) for row in rows if row["kind"] == "triple"]
    others = tuple(_with_share(row) for row in rows if row["kind"] != "triple")
    hidden = {"share", "kind"} if {r["kind"] for r in others} <= {"words", "custom"} else {"share"}
    brief = tuple(name for name in table.brief if name not in hidden)
    first = draw_table(replace(table, rows=others, brief=brief))
    if not triples:
        return first
    from rich.console import Group

    asked = [name for name in table.brief if name not in _TRIPLE_LINE]
    return Group(*[first, ""] * bool(others), *_draw_triples(triples, asked))


def _with_share(row: Row) -> Row:
    """The polarity with its share, as in "negative 88%"."""
    polarity = format_cell("polarity", row["polarity"])
    return row | {"polarity": f"{polarity} {row['share']:.0%}" if row["share"] else polarity}


def _draw_triples(rows: Sequence[Row], asked: Sequence[str]) -> Iterator[RenderableType]:
    """A line of figures for each, over its three parts."""
    from rich.padding import Padding
    from rich.segment import Segments
    from rich.text import Text

    figures = "polarity", "reviews", "lift", "added", *asked, "off", "stale"
    names = "name", *dict.fromkeys(figures)
    for shown in (names, names[1:]):  # long names go below their figures
        drawing = draw_table(Table(shown, tuple(rows)))
        lines = console().render_lines(drawing, pad=False, new_lines=True)
        if len(lines) == len(rows) + 2:
            break
    else:  # the rows wrap even so, or are not all drawn
        yield draw_table(Table((*names, "path"), tuple(rows)))
        return
    yield Segments([*lines[0], *lines[1]])
    for row, line in zip(rows, lines[2:], strict=True):
        path = Text(escape_controls(row["path"]), "dim")
        path.highlight_regex(r"complaint \w+", f"not dim {POLARITY_COLOURS['negative']}")
        path.highlight_regex(r"praise \w+", f"not dim {POLARITY_COLOURS['positive']}")
        yield Segments(line)
        yield from [Padding.indent(row["name"], 2)] * (shown != names)
        yield Padding.indent(path, 2)
