"""Commands that look closely at one sentence, or at one definition."""

from __future__ import annotations

import json
from dataclasses import asdict, astuple, fields

import click

from ...dsl.model import Triple
from ...kb.query.table import Table
from ..render.tables import View
from ..session import Session
from .options import name_argument
from .phrases import unquote_text
from .registry import Task, command


@command(Task.EXPLORE, "show Staff")
@name_argument
def show(session: Session, name: str) -> View:
    """Show a definition with its provenance, measurements and compiled patterns."""
    from ..render.rules import draw_profile

    found, reading = session.base.show(name), None
    if isinstance(found.definition, Triple):
        reading = session.base.describe_triple(found.definition.name)
    row = {
        "name": found.definition.name,
        "type": found.definition.keyword,
        "text": found.definition.source,
        "file": found.file,
        "line": found.line,
        "provenance": found.provenance,
        "used_by": list(found.used_by),
        "matches": found.matches,
        "sentence": reading and reading.text,
        "words": [asdict(word) for word in found.words],
        **found.measurements,
        "stale": found.stale,
        "patterns": json.dumps(found.patterns) if session.format == "csv" else found.patterns,
    }
    return View(Table(tuple(row), (row,)), lambda: draw_profile(found, reading))


@command(Task.EXPLORE, 'parse "The front desk was rude."', verbatim=True)
@click.argument("text", type=unquote_text)
def parse(session: Session, text: str) -> View:
    """Draw the dependency tree, with the labels that rules can test."""
    from ..render.trees import draw_tree

    words = session.base.parse(text)
    table = Table(tuple(field.name for field in fields(words[0])), tuple(map(asdict, words)))
    return View(table, lambda: draw_tree(words))


@command(Task.EXPLORE, 'try "The nurse was not very kind."', verbatim=True)
@click.argument("text", type=unquote_text)
def try_(session: Session, text: str) -> Table:
    """List the mentions, opinions and triples in a text, and the rules behind them."""
    outcome = session.base.try_text(text)
    review = outcome.review
    rows = [
        *({"kind": "mention", **asdict(mention)} for mention in review.mentions),
        *({"kind": "vetoed", "text": each.text, "rules": each.by} for each in outcome.vetoed),
        *({"kind": "opinion", **asdict(word)} for word in outcome.opinions),
        *(
            {"kind": "triple", "text": each.path, "rules": [each.name], **asdict(each)}
            for each in outcome.triples
        ),
        {"kind": "review", "polarity": review.polarity, "score": review.score},
    ]
    brief = "kind", "text", "aspect", "polarity", "share", "reason", "about", "rules"
    columns = *brief, "implicit", "score", "start", "end"
    whole = tuple({name: row.get(name) for name in columns} for row in rows)
    for row in whole if session.format == "table" else ():
        row["kind"] = "implied" if row["implicit"] else row["kind"]
    return Table(columns, whole, brief=brief)


@command(Task.EXPLORE, 'why Staff on "I am a nurse myself."', phrase='RULE on "TEXT"')
@click.argument("name")
@click.argument("text")
def why(session: Session, name: str, text: str) -> View:
    """Explain what a rule, an aspect or a triple matches in a text, or why it does not.

    Gives the tokens that matched and what came of them; or the rule that vetoed or outranked the
    term; or the "unless" that blocked it; or the nearest miss and the conditions that it fails.
    """
    from ..render.explanations import draw_explanation

    explanations = session.base.why(name, text)
    table = Table.of("rule result reason nodes by", map(astuple, explanations))
    return View(table, lambda: draw_explanation(explanations))
