"""Rule text in colour, and all that is known of a definition."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.syntax import Syntax
from rich.text import Text

from ..pygments_lexer import RulesLexer
from .tables import format_cell
from .terminal import colour_text, escape_controls, format_count

if TYPE_CHECKING:
    from ...engine.explain.drafts import Draft
    from ...engine.explain.profiles import Profile

MOST_PATTERNS = 4
MOST_WORDS = 6


def highlight_rules(source: str) -> Text:
    text = Syntax("", RulesLexer(), theme="ansi_dark").highlight(escape_controls(source))
    text.rstrip()
    return text


def profile(found: Profile) -> Text:
    measured = ", ".join(f"{k} {format_cell(k, value)}" for k, value in found.measurements.items())
    facts = {
        "File": f"{found.file}:{found.line}",
        "Origin": found.provenance,
        "Used by": ", ".join(found.used_by),
        "Matches": found.matches is not None and f"{found.matches:,} in the stored reviews",
        "Measured": measured + " (stale)" * found.stale,
    }
    lines = [highlight_rules(found.definition.source), Text()]
    lines += [
        Text.assemble((f"{k:<10}", "bold"), escape_controls(v)) for k, v in facts.items() if v
    ]
    for number, pattern in enumerate(found.patterns[:MOST_PATTERNS], 1):
        lines.append(Text(f"Pattern {number} of {len(found.patterns)}", "bold"))
        nodes = (json.dumps(_abridged(node), ensure_ascii=False) for node in pattern)
        lines += [Text(f"  {escape_controls(node)}") for node in nodes]
    if found.patterns[MOST_PATTERNS:]:
        lines.append(Text("The json format gives every pattern in full.", "dim"))
    return Text("\n").join(lines)


def menu(drafts: Sequence[Draft]) -> Text:
    """Each rule's figures, pattern and action, and one of its hits."""
    lines = []
    for number, draft in enumerate(drafts, 1):
        lines.append(Text(f"{number}. {draft.rule.name}", "bold") + Text(_figures(draft)))
        body = (line.strip() for line in draft.text.splitlines()[1:-2])
        facts = (line.removeprefix("match {").removesuffix("}").strip() for line in body)
        lines += [highlight_rules(f"   {fact}") for fact in facts if fact]
        lines += [colour_text(f"     {escape_controls(example)}") for example in draft.examples[:1]]
    return Text("\n").join(lines)


def _figures(draft: Draft) -> str:
    hits = "" if draft.hits is None else f": {format_count(draft.hits, 'hit')}, {draft.new:,} new"
    if draft.precision is None:
        return hits + "; none in the gold data" * (draft.support is not None)
    return f"{hits}; precision {draft.precision:.2f} on gold ({draft.support:,} right)"


def _abridged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _abridged(each) for key, each in value.items()}
    if isinstance(value, list) and len(value) > MOST_WORDS + 1:
        return [*value[:MOST_WORDS], f"… {len(value) - MOST_WORDS:,} more"]
    return value
