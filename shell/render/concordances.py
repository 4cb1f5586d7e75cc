"""Matches in their context, with the words of named nodes in brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from ...dsl.examples import mark
from .terminal import colour_text, console, escape_controls

if TYPE_CHECKING:
    from ...engine.explain.concordance import ConcordanceLine

WIDEST = 120


def draw_concordance(lines: Sequence[ConcordanceLine]) -> Iterator[Text]:
    """The matches one under another, with as much on either side as the width allows."""
    width = min(console().width, WIDEST)
    for line in lines:
        before, match = _flatten(line.before), _flatten(_mark_nodes(line))
        while cell_len(before) > width // 3:
            before = before[1:]
        row = Text(" " * (width // 3 - cell_len(before)) + before) + colour_text(match)
        needed = row.cell_len
        row.append(_flatten(line.after))
        row.truncate(max(width, needed), overflow="crop")
        yield row


def _mark_nodes(line: ConcordanceLine) -> str:
    ends = [0, *(end for _, end in line.marks)]  # one node's phrase may hold another node
    apart = (span for n, span in enumerate(line.marks) if span[0] >= max(ends[: n + 1]))
    return mark(line.match, apart)


def _flatten(text: str) -> str:
    return escape_controls(re.sub(r"\s+", " ", text))
