"""Comparisons for a terminal: the few real differences in words, ahead of any figures."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ...dsl.names import display_name
from ...kb.query.table import Row, Table
from .tables import draw_table
from .terminal import escape_controls

if TYPE_CHECKING:
    from rich.console import RenderableType

MOST_SAID = 12
MOST_SEGMENTS = 7
_SUBJECTS = {
    "negative": "negative reviews",
    "complaint": "complaints about {}",
    "praise": "praise for {}",
    "mention": "mentions of {}",
}
_MARKS = {"worse": "!", "better": "+"}


def draw_comparison(table: Table, everything: bool) -> RenderableType:
    real = [row for row in table if row["higher"] != "neither"]
    lines = [_describe_gap(row, row["first_share"], row["second_share"]) for row in real]
    return _draw_summary(table, lines, "\n".join([*table.notes[:-1], "The first"]), everything)


def draw_peers(table: Table, everything: bool) -> RenderableType:
    real = [row for row in table if row["standing"] != "typical"]
    lines = [_describe_gap(row, row["share"], row["peer_share"]) for row in real]
    title = f"Against a typical peer, {table[0]['provider']} ({table[0]['reviews']:,} reviews)"
    return _draw_summary(table, lines, title, everything)


def draw_segments(table: Table) -> RenderableType:
    """What stands out, and then the aspects by the largest segments."""
    from rich.console import Group

    real = [row for row in table if row["standing"] != "typical"]
    sizes = Counter({row["segment"]: row["reviews"] for row in table})
    said = [row for row in real if len(sizes) > 2 or row["standing"] == "above"]  # not both sides
    lines = [
        _describe_gap(r, r["share"], r["peer_share"], f"{r['segment']} has ") for r in said or real
    ]
    shown = sorted(name for name, _ in sizes.most_common(MOST_SEGMENTS))
    cells = {(row["aspect"], row["segment"]): row for row in table}
    subjects = sorted(
        (row for row in table if row["segment"] == shown[0]),
        key=lambda row: (bool(row["aspect"]), -row["peer_share"]),
    )
    notable, measure = (
        {row["aspect"] for row in real if row["segment"] in shown},
        subjects[-1]["measure"],
    )
    rows = [["(reviews)", "", *(f"{sizes[name]:,}" for name in shown)]]
    for subject in (
        s for at, s in enumerate(subjects) if at <= MOST_SAID or s["aspect"] in notable
    ):
        figures = (_cell(cells[subject["aspect"], name]) for name in shown)
        name = display_name(subject["aspect"]) if subject["aspect"] else "(negative)"
        rows.append([name, f"{subject['peer_share']:.0%}", *figures])
    names = (f"{measure} by aspect", "(typical)", *shown)
    grid = Table(names, tuple(dict(zip(names, row, strict=True)) for row in rows))
    key = "! is worse than the typical segment, + is better, and * is only different."
    if (len(rows) - 1) * len(shown) < len(table):
        key += f"\nThese are the largest. --format csv gives all {len(table):,} cells."
    lead = _draw_list(lines, "What stands out:" if lines else "No segment clearly stands out.")
    return Group(lead, "", draw_table(grid), _draw_list([], key))


def _cell(row: Row) -> str:
    mark = _MARKS.get(row["verdict"], "*" * (row["standing"] != "typical"))
    return f"{row['share']:.0%}{mark}"


def _describe_gap(row: Row, share: float, other: float, who: str = "") -> str:
    subject = _SUBJECTS[row["measure"]].format(display_name(row["aspect"] or ""))
    amount = "more" if share > other else "less" if row["measure"] == "praise" else "fewer"
    verdict = "differs" if row["verdict"] == "none" else row["verdict"]
    return f"{verdict:9}{who}{amount} {subject}: {_percent(share)} against {_percent(other)}"


def _percent(share: float) -> str:
    return f"{share:.{int(share < 0.0995)}%}"


def _draw_summary(table: Table, lines: list[str], title: str, everything: bool) -> RenderableType:
    from rich.console import Group

    lead = _draw_list(
        lines, f"{title} {'stands out in:' if lines else 'shows no clear difference.'}"
    )
    rest = f"--all shows the figures of all {len(table)} measures."
    return Group(
        lead, "", draw_table(table) if everything else rest, _draw_list([], table.notes[-1])
    )


def _draw_list(lines: list[str], title: str) -> RenderableType:
    from rich.text import Text

    more = [f"and {len(lines) - MOST_SAID} more"] * (len(lines) > MOST_SAID)
    return Text(escape_controls("\n  ".join([title, *lines[:MOST_SAID], *more])))
