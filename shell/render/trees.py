"""A dependency tree, with a line for each token in the order of the text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from .terminal import escape_controls

if TYPE_CHECKING:
    from ...engine.explain.trials import ParsedToken

# By the sides that a line leaves a cell on: left, right, up and down.
_JOINTS = {
    "lr": "─",
    "ud": "│",
    "rd": "┌",
    "ru": "└",
    "rud": "├",
    "lru": "┴",
    "lrd": "┬",
    "lrud": "┼",
}


def draw_tree(words: Sequence[ParsedToken]) -> Text:
    """Arcs on the left lead from each head to its dependents."""
    names = "text", "dep", "pos", "tag", "lemma"
    rows = [
        names,
        *([escape_controls(" ".join(getattr(w, n).split())) for n in names] for w in words),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    arcs = _arcs(words)
    lines = []
    for arc, row in zip([" " * len(arcs[0]), *arcs], rows, strict=True):
        line = Text.assemble((arc, "dim"), " ")
        styles = ("bold", "cyan", "", "", "") if lines else ("dim",) * len(names)
        for text, width, style in zip(row, widths, styles, strict=True):
            line.append(text, style).append(" " * (width - cell_len(text) + 2))
        line.rstrip()
        lines.append(line)
    return Text("\n").join(lines)


def _arcs(words: Sequence[ParsedToken]) -> list[str]:
    """Each head has one upright, further out than those of the heads that it spans."""
    families: dict[int, list[int]] = {}
    for word in (word for word in words if word.head != word.index):
        families.setdefault(word.head, [word.head]).append(word.index)
    levels: dict[int, int] = {}
    height = [0] * len(words)
    for head in sorted(families, key=lambda head: -_depth(head, words)):
        rows = range(min(families[head]), max(families[head]) + 1)
        levels[head] = max(height[row] for row in rows) + 1
        height[rows.start : rows.stop] = [levels[head]] * len(rows)
    sides = [[set[str]() for _ in range(2 * max(height) + 1)] for _ in words]
    arrows = []
    for head, family in families.items():
        upright = 2 * levels[head]
        for row in range(min(family), max(family)):
            sides[row][upright].add("d")
            sides[row + 1][upright].add("u")
        for row in family:
            tip = 0 if row == head else 2 * levels.get(row, 0) + (row in levels)
            sides[row][upright].add("r")
            for column in range(tip, upright):
                sides[row][column] |= {"l", "r"}
            arrows += [(row, tip)] * (row != head)
    cells = [["".join(s for s in "lrud" if s in cell) for cell in row] for row in sides]
    drawn = [[_JOINTS.get(cell, " ") for cell in row] for row in cells]
    for row, tip in arrows:
        drawn[row][tip] = ">"
    return ["".join(reversed(row)) for row in drawn]


def _depth(index: int, words: Sequence[ParsedToken]) -> int:
    depth = 0
    while words[index].head != index:
        index, depth = words[index].head, depth + 1
    return depth
