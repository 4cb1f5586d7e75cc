"""Findings and advice as text for a terminal."""

from __future__ import annotations

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, get_args

from ...engine.knowledge_base import KnowledgeBase
from ...engine.tables.findings import where_option as scope
from ...kb.findings import Findings
from .tables import print_table
from .terminal import echo, notify

if TYPE_CHECKING:
    from ...engine.reporting.recommendations import Recommendation

MOST_SHOWN = {"keep": 3, "rule": 6, "contrast": 3}  # where no one aspect is asked for


def show_findings(base: KnowledgeBase, findings: Findings, where: str = "") -> None:
    """The paper's Tables 2 and 3, what to improve first, and where to look next."""

    def table(title: str, query: str) -> None:
        echo(f"\n{title}")
        print_table(base.within(where, query) if where.strip() else base.query(query))

    echo(
        f"{findings.reviews:,} reviews: {findings.negative:,} negative,"
        f" {findings.objective:,} objective, {findings.positive:,} positive."
    )
    table("Aspects (an odds ratio over 1 leans negative)", "aspects order by odds_ratio desc")
    for number, cut in enumerate(findings.cut_points, 1):
        echo(f"Constant({number}): {cut.coef:.3f}, se {cut.se:.3f}, z {cut.z:.2f}, p {cut.p:.3f}")
    if findings.concordance is not None:
        echo(f"Concordant pairs: {findings.concordance:.1%}")
    directed = sum(edge.directed for edge in findings.edges)
    echo(
        f"\nThe network has {len(findings.edges)} links; the data tell the direction of {directed}."
    )
    if findings.triples:
        usual = f"{findings.negative / findings.reviews:.1%} of all reviews are negative"
        table(f"Triple rules ({len(findings.triples)} in all; {usual})", "triples limit 8")
    ranking = findings.ranking
    tied = " (tied_share is of all negative reviews)" * any(each.tied_share for each in ranking)
    table(f"What to improve first{tied}", "priorities limit 5")
    remarks = (
        f"{e.aspect}: {e.note}" for e in findings.aspects if e.note not in findings.notes and e.note
    )
    if notes := [*findings.notes, *remarks]:
        echo("\n" + "\n".join(notes))
    first = f" {ranking[0].aspect}" if ranking else ""
    echo(
        f'\nNext, the command "recommend{first}{scope(where)}" gives advice with quotes, and'
        f' "report{scope(where)}" writes a page to share.'
    )


def show_advice(
    base: KnowledgeBase,
    aspect: str | None,
    where: str,
    format: str,
    quotes: bool = True,
    language: str = "en",
) -> None:
    """As prose, unless JSON or CSV is asked for."""
    from ...engine.reporting.recommendations import Kind
    from ...engine.reporting.wording import Wording

    advice = base.recommend(aspect, where, 2 * quotes, language)
    if format != "table":
        print_table(advice.table(), format)
        return
    words = Wording(language)
    echo(_wrapped(f"{advice.stale}\n\n" * bool(advice.stale) + advice.summary))
    for kind in get_args(Kind):
        items = advice.of(kind)
        shown = items[: None if aspect else MOST_SHOWN.get(kind)]
        if shown:
            echo(f"\n{words(f'heading.{kind}').upper()}")
            for item in shown:
                echo(_paragraph(item))
        if len(shown) < len(items):
            echo("\n" + _wrapped(words("notice.more", len(items) - len(shown))))
    for note in advice.notes:
        if note != advice.stale:
            notify("\n" + _wrapped(note))


def _paragraph(item: Recommendation) -> str:
    number = f"{item.rank}. " if item.kind == "improve" else ""
    quotes = (_wrapped(f'"{quote}" (#{quote.review})', "   > ") for quote in item.quotes)
    return "\n".join(
        [f"\n{number}{item.title}", _wrapped(f"{item.text} {item.detail}", "   "), *quotes]
    )


def _wrapped(text: str, indent: str = "") -> str:
    """Piped text keeps a sentence on one line, where grep can find it."""
    width = min(100, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 10_000
    lines = (textwrap.fill(line, width - len(indent)) for line in text.split("\n"))
    return textwrap.indent("\n".join(lines), indent)
