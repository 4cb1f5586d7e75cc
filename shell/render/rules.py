"""Rules on a terminal: their text in colour, and all that is known of one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType, group
from rich.table import Table as Grid
from rich.text import Text

from ...kb.query.table import Table
from .findings import draw_triple
from .tables import draw_table, format_cell
from .terminal import colour_text, escape_controls, format_count

if TYPE_CHECKING:
    from ...engine.explain.drafts import Draft
    from ...engine.explain.profiles import Profile
    from ...engine.matching.usage import WordCount
    from ...engine.reporting.recommendations import Recommendation

MOST_PATTERNS = 4
MOST_WORDS = 6


def highlight_rules(source: str) -> Text:
    from rich.syntax import Syntax  # Pygments is slow to load, and a query needs none of it

    from ..pygments_lexer import RulesLexer

    text = Syntax("", RulesLexer(), theme="ansi_dark").highlight(escape_controls(source))
    text.rstrip()
    text.no_wrap = False
    return text


@group()
def draw_profile(found: Profile, reading: Recommendation | None) -> Iterator[RenderableType]:
    """A definition and its facts. `reading` is a triple in plain words."""
    yield highlight_rules(found.definition.source) + Text("\n")
    if reading:
        yield Group(draw_triple(reading), Text())
    measured = ", ".join(f"{k} {format_cell(k, value)}" for k, value in found.measurements.items())
    facts = Grid.grid(padding=(0, 2, 0, 0))
    for name, value in {
        "File": f"{found.file}:{found.line}",
        "Origin": found.provenance,
        "Used by": ", ".join(found.used_by),
        "Matches": found.matches is not None and f"{found.matches:,} in the stored reviews",
        "Measured": measured + " (stale)" * found.stale,
    }.items():
        if value:
            facts.add_row(Text(name, "bold"), escape_controls(value))
    yield facts
    if found.words:
        yield from _draw_words(found.words)
    elif found.definition.keyword != "triple":  # whose patterns are those of its aspects
        yield from _draw_patterns(found.patterns)


def _draw_words(words: Sequence[WordCount]) -> Iterator[RenderableType]:
    """The words that count, commonest first, and then those that never do."""
    if used := sorted((each for each in words if each.count), key=lambda each: -each.count):
        rows = ((each.word, each.kind, each.count, each.negative_share) for each in used)
        yield Group(Text(), draw_table(Table.of("word kind count negative_share", rows)))
    if dead := ", ".join(each.word for each in words if not each.count):
        yield Text.assemble(("\nNever found: ", "bold"), escape_controls(dead))


def _draw_patterns(patterns: Sequence[list[dict[str, Any]]]) -> Iterator[Text]:
    for number, pattern in enumerate(patterns[:MOST_PATTERNS], 1):
        yield Text(f"Pattern {number} of {len(patterns)}", "bold")
        nodes = (json.dumps(_abridge(node), ensure_ascii=False) for node in pattern)
        yield from (Text(f"  {escape_controls(node)}") for node in nodes)
    if patterns[MOST_PATTERNS:]:
        yield Text("The json format gives every pattern in full.", "dim")


def draw_menu(drafts: Sequence[Draft]) -> Text:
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


def _abridge(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _abridge(each) for key, each in value.items()}
    if isinstance(value, list) and len(value) > MOST_WORDS + 1:
        return [*value[:MOST_WORDS], f"… {len(value) - MOST_WORDS:,} more"]
    return value
