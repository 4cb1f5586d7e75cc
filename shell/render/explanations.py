"""The answer to `why`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import RenderableType, group
from rich.padding import Padding
from rich.text import Text

from .terminal import escape_controls

if TYPE_CHECKING:
    from ...engine.explain.why import Explanation

_COLOURS = {"matched": "green", "missed": "red", "blocked": "red"}


@group()
def draw_explanation(explanations: Sequence[Explanation]) -> Iterator[RenderableType]:
    """A heading for each set of tokens, over the reasons and what came of the rule's actions."""
    for (rule, result, nodes), steps in groupby(
        explanations, lambda v: (v.rule, v.result, v.nodes)
    ):
        state = Text.assemble((result, _COLOURS.get(result, "yellow")))
        headed = bool(nodes) or result in ("missed", "off")
        if headed:
            link = ", nearest with " if result == "missed" else " with "
            tokens = link + escape_controls(" ".join(nodes)) if nodes else ""
            yield Text.assemble((rule, "bold"), " ", state, tokens)
        label = Text() if headed or result == "matched" else state + ": "
        yield from (Padding.indent(label + escape_controls(v.reason), 2) for v in steps if v.reason)
