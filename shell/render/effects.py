"""The effect of an edit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from ...kb.query.table import Table
from .audits import describe_scores
from .tables import View
from .terminal import colour_text, escape_controls

if TYPE_CHECKING:
    from ...engine.explain.effects import EditEffect, MentionChange

MOST = 8  # changes that come with examples
_SIGNS = {"gained": ("+", "green"), "lost": ("-", "red")}


def effect_view(effect: EditEffect | None) -> View:
    changes = (effect and effect.changes) or ()
    rows: list[tuple[object, ...]] = [
        (c.kind, c.aspect, c.mentions, list(c.examples), None, None) for c in changes
    ]
    if effect and effect.f1_after is not None:
        rows.append(("f1", None, None, [], effect.f1_before, effect.f1_after))
    table = Table.of("change aspect mentions examples before after", rows)
    return View(table, lambda: Text("\n").join(_lines(effect) if effect else []))


def _lines(effect: EditEffect) -> list[Text]:
    if effect.changes is None:
        lines = [Text("There are no stored reviews to try it on.", "dim")]
    elif not effect.changes:
        lines = [Text("No mention changes.")]
    else:
        gained, lost = (sum(c.mentions for c in effect.changes if c.kind == k) for k in _SIGNS)
        lines = [Text(f"Mentions: {gained:,} gained, {lost:,} lost.", "bold")]
        for change in effect.changes:
            lines.append(_heading(change))
            # A side effect gets one example, so that the main ones stay on the screen.
            minor = len(effect.changes) > MOST or (not change.aspect and len(effect.changes) > 2)
            quoted = change.examples[: 1 if minor else None]
            lines += [colour_text(f"    {escape_controls(example)}") for example in quoted]
    if effect.f1_before is not None and effect.f1_after is not None:
        before, after = effect.f1_before, effect.f1_after
        lines.append(
            Text(f"F1 on gold: {before:.3f} -> {after:.3f} ({after - before:+.3f})", "bold")
        )
    for old, new in effect.audits:
        lines.append(Text(f"Audit of {new.aspect}: {describe_scores(new)}", "bold"))
        lines.append(Text(f"    It was {describe_scores(old)}", "dim"))
    return lines


def _heading(change: MentionChange) -> Text:
    if change.kind not in _SIGNS:
        return Text(
            f"~ {change.mentions:,} {change.kind.replace('objective', 'neutral')}", "yellow"
        )
    sign, colour = _SIGNS[change.kind]
    return Text(f"{sign} {change.mentions:,} {change.aspect or 'with no aspect'}", colour)
