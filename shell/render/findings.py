"""Findings and advice, drawn to be read on one screen."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType, group
from rich.padding import Padding
from rich.text import Text

from ...dsl.names import display_name
from ...engine.knowledge_base import KnowledgeBase
from ...kb.findings import Findings
from ...kb.query.table import Table
from .tables import draw_table
from .terminal import POLARITY_COLOURS, display, escape_controls, format_count, notify

if TYPE_CHECKING:
    from ...engine.reporting.quotes import Quote
    from ...engine.reporting.recommendations import Recommendation, Recommendations

BAR = 16  # cells, for the commonest reason


def show_findings(
    base: KnowledgeBase, findings: Findings, where: str = "", by: str = "", hint: bool = True
) -> None:
    """What `analyze` prints: what to fix and why, the worst triples, and then the method.

    With `by`, it also names the segments of that column that stand out.
    """
    advice = base.recommend(where=where, quotes=0, language="en")
    shares = (
        f"{count / (findings.reviews or 1):.0%} {name}"
        for name, count in (
            ("negative", findings.negative),
            ("neutral", findings.objective),
            ("positive", findings.positive),
        )
    )
    scope = f" --where {shlex.quote(where.strip())}" if where.strip() else ""
    parts: list[RenderableType] = [f"{findings.reviews:,} reviews: {', '.join(shares)}."]
    parts += [_heading("What to fix first"), _priorities(advice)]
    if triples := advice.of("rule"):
        parts.append(_heading(f"What comes together ({format_count(len(triples), 'triple rule')})"))
        parts += (_indent(each.text) for each in triples[:3])
    if by and (worse := [row for row in base.segments(by, where) if row["verdict"] == "worse"]):
        parts.append(_heading(f"Who is affected, by {by}"))
        for row in worse[:3]:
            cell = SimpleNamespace(**row)
            sentence = advice.translate(f"page.stands_{cell.measure}", cell)
            parts.append(_indent(f"{cell.segment}: {sentence}"))
    parts += [_heading("Method"), _method(base, findings, where)]
    first = f" {findings.ranking[0].aspect}" if findings.ranking else ""
    parts += hint * [
        f'\nNext, "recommend{first}{scope}" gives reasons and quotes, and "report{scope}" writes a'
        " page to share."
    ]
    display(Group(*parts))
    for note in advice.notes[:-1]:  # the last is on association, which the method has said
        notify(note)


@group()
def _priorities(advice: Recommendations) -> Iterator[RenderableType]:
    if not (fixes := advice.first_fixes):
        yield _indent(advice.translate("summary.nothing"))
        return
    rows = (
        (i.rank, _title(i), i.reviews, i.tied_share, _name_reasons(i, 3) or None, _rising(i))
        for i in fixes
    )
    counted = "complaints" if fixes[0].measure == "complaint" else "reviews"
    yield draw_table(Table.of(f"rank aspect {counted} tied_share reasons trend", rows))
    if any(each.tied_share for each in fixes):
        yield _indent("tied_share: the share of all negative reviews that is tied to it.")


def _title(item: Recommendation) -> str:
    return display_name(item.title)


def _rising(item: Recommendation) -> str | None:
    return None if item.direction == "none" else item.direction


@group()
def _method(base: KnowledgeBase, findings: Findings, where: str) -> Iterator[RenderableType]:
    """The odds ratios of mere mentions: in full for the paper's method, whose Table 2 they are."""
    aspects = base.knowledge.rulebook.aspects
    topics = {name for name, aspect in aspects.items() if not aspect.parent}
    if findings.method == "paper":
        query = "aspects order by odds_ratio desc"
        yield draw_table(base.within(where, query) if where.strip() else base.query(query))
        for number, cut in enumerate(findings.cut_points, 1):
            outcome = "negative" if cut.tag == "negative" else "negative or neutral"
            yield (
                f"Constant({number}), the log odds that a review with no aspect is {outcome}:"
                f" {cut.coef:.3f}, se {cut.se:.3f}, z {cut.z:.2f}, p {cut.p:.3f}"
            )
        if findings.concordance is not None:
            yield f"Pairs of reviews that the model puts in order: {findings.concordance:.1%}"
    else:
        ordered = sorted(findings.aspects, key=lambda each: -abs(each.coef or 0))
        for effect, side in (("negative", "worse"), ("positive", "better")):
            factors = [e for e in ordered if e.effect == effect and e.aspect in topics]
            ratios = ((display_name(e.aspect), e.odds_ratio) for e in factors if e.odds_ratio)
            if named := [f"{name} {ratio:.2f}" for name, ratio in ratios]:
                listed = ", ".join(named[:4]) + f" and {len(named) - 4} more" * bool(named[4:])
                yield _indent(f"Mentioned at all, in {side} reviews (odds ratio): {listed}.")
    directed = sum(edge.directed for edge in findings.edges)
    links = format_count(len(findings.edges), "link")
    links = f"The network has {links}, {directed} with a known direction."
    yield _indent(f'{links} All are associations. See "factors", "edges" and "triples".')
    for note in findings.messages:
        if not note.aspect or (note.aspect in topics and note.key != "never"):
            yield _indent(f"{display_name(note.aspect)}: {note}" if note.aspect else str(note))


@group()
def draw_overview(advice: Recommendations) -> Iterator[RenderableType]:
    """The first things to fix with their reasons, the worst triple, and what to keep."""
    translate, fixes = advice.translate, advice.first_fixes
    yield from [Text(advice.stale, "yellow")] * bool(advice.stale)
    yield Text(advice.summary + "\n")
    for item in fixes[:3]:
        facts = [translate(f"brief.{item.measure}", item.reviews)]
        facts += [translate("brief.tied", item.tied_share)] if item.tied_share else []
        facts += [translate(f"brief.{item.direction}")] if item.direction != "none" else []
        yield Text.assemble((f"{item.rank}. {_title(item)}", "bold"), "  ", ", ".join(facts))
        yield from [_indent(_name_reasons(item, 4), 3)] * bool(item.reasons)
        yield from (_indent(draw_quote(quote), 3) for quote in item.quotes[:1])
    yield from (_one_line(advice, f"{item.rank}. ", item) for item in fixes[3:])
    for item in advice.of("rule")[:1]:
        yield _heading(translate("heading.rule"))
        yield _indent(item.text, 3)
        yield from (_indent(draw_quote(quote), 3) for quote in item.quotes)
    if keep := advice.of("keep")[:2]:
        yield _heading(translate("heading.keep"))
        yield from (_one_line(advice, "   ", item) for item in keep)


@group()
def draw_aspect(advice: Recommendations) -> Iterator[RenderableType]:
    """All that is known of one aspect: its complaints, its praise and its triples."""
    translate, keep = advice.translate, "keep"
    yield from [Text(advice.stale + "\n", "yellow")] * bool(advice.stale)
    for number, item in enumerate(advice.of("improve", "neutral", "keep")):
        if number:
            yield _heading(translate(f"heading.{keep}"))
        else:
            yield Text(f"{item.rank}. " * bool(item.rank) + _title(item), "bold")
            keep = "praised"
        yield _indent(f"{item.text} {item.detail}")
        reasons = item.reasons[: 3 if item.kind == "keep" else None]
        width = max((len(each.name) for each in reasons), default=0)
        for each in reasons:
            bar = "█" * max(1, round(BAR * each.reviews / max(r.reviews for r in reasons)))
            label = escape_controls(f"{each.name:<{width}} {each.reviews:>5,} ")
            yield _indent(Text.assemble(label, (bar, POLARITY_COLOURS[each.criterion.polarity])))
        quotes = item.quotes[: 1 if item.kind == "keep" else None]
        yield from (_indent(draw_quote(quote)) for quote in quotes)
    for items in (advice.of("rule")[:2], advice.of("contrast")[:1]):
        if items:
            yield _heading(translate(f"heading.{items[0].kind}"))
            yield from map(draw_triple, items)


def draw_triple(item: Recommendation) -> RenderableType:
    sentences = Text(escape_controls(f"{item.text} {item.detail}".strip()))
    return Padding.indent(Group(sentences, *map(draw_quote, item.quotes)), 2)


def draw_quote(quote: Quote) -> Text:
    """With the words that count in their polarity's colour."""
    pieces = (
        (escape_controls(p.text), POLARITY_COLOURS.get(p.polarity, "bold") if p.aspect else "")
        for p in quote.pieces
    )
    source = f" (#{escape_controls(quote.review)})", "dim"
    return Text.assemble('"', *pieces, '"', source, style="italic")


def _one_line(advice: Recommendations, lead: str, item: Recommendation) -> Text:
    """With as many reasons as fit."""
    count = advice.translate(f"brief.{item.measure}", item.reviews)
    line = Text.assemble((lead + _title(item), "bold"), "  ", count)
    fitting = (_name_reasons(item, most) for most in (3, 2, 1))
    reasons = next((each for each in fitting if len(line) + len(each) < 78), "")
    return line + Text(f": {reasons}" * bool(reasons))


def _name_reasons(item: Recommendation, most: int) -> str:
    named = [each for each in item.reasons if each.specific] or item.reasons
    return escape_controls(", ".join(f"{each.name} {each.reviews}" for each in named[:most]))


def _heading(text: str) -> Text:
    return Text(f"\n{text}", "bold")


def _indent(text: str | Text, by: int = 2) -> RenderableType:
    return Padding.indent(escape_controls(text) if isinstance(text, str) else text, by)
