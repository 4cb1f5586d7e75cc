"""Commands that try a pattern on the stored reviews."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Entry, Lexicon
from ...dsl.printer import print_definition
from ...kb.edits.files import free_name
from ...kb.query.table import Table
from ..render.tables import View, draw_table
from ..render.terminal import format_count, notify
from ..session import Session
from .registry import Task, command

if TYPE_CHECKING:
    from ...engine.explain.concordance import ConcordanceLine

SHOWN = 20  # rows of the table format, unless a limit is given


@command(
    Task.EXPLORE,
    "find { thing[word=nurse] -amod-> quality } group by quality",
    phrase="{ PATTERN } [group by NODE] [limit N] [save as NEW]",
)
@click.argument("pattern")
@click.argument("node", default="")
@click.argument("limit", type=int, required=False)
@click.argument("save", default="")
def find(session: Session, pattern: str, node: str, limit: int | None, save: str) -> View:
    """List a pattern's matches in the stored reviews, or count them by a node's lemma.

    In place of { PATTERN }, give a word, a "phrase", a @lexicon, a rule, a triple or an aspect. The
    node of a word or an aspect is "word".
    To count by another attribute, write NODE.dep, NODE.pos or
    NODE.text. "save as" keeps all the lemmas as a lexicon, or as many as the limit.
    """
    from rich.console import Group

    from ..render.concordances import draw_concordance

    if save and not node:
        raise AspectryError('Say which words to save: put "group by NODE" before "save as".')
    matches = session.base.find(pattern)
    shown = SHOWN if limit is None and session.format == "table" else limit
    total = (
        f"{format_count(len(matches), 'match', 'es')} in {format_count(matches.reviews, 'review')}"
    )
    if node:
        node, _, attribute = node.partition(".")
        attribute = attribute.lower() or "lemma"
        counts = matches.counts(node, attribute)
        if save:
            comment = f"Each {node} of {' '.join(pattern.split())}"
            _save(session, save, [count.value for count in counts[:limit]], comment)
        top = counts[:shown]
        lines = matches.at([count.instance for count in top])
        note = f"{total}, with {format_count(len(counts), 'value')}."
        note += f" These are the {len(top):,} commonest." * (len(top) < len(counts))
        rows = ((c.value, c.matches, line.excerpt) for c, line in zip(top, lines, strict=True))
        table = Table.of(f"{attribute} count example", rows, [note])
        return View(table, lambda: Group(*[draw_table(table)] * bool(table), note))
    lines = matches.lines(shown)
    note = f"{total}." + f" Here are {len(lines):,}, from all over." * (len(lines) < len(matches))
    note = f"{note} {matches.note}".rstrip()
    rows = (
        (
            each.review,
            each.before,
            each.match,
            each.after,
            _bound_words(matches.nodes, each),
            len(matches),
        )
        for each in lines
    )
    table = Table.of("review before match after nodes total", rows, [note])
    return View(table, lambda: Group(*draw_concordance(lines), note))


def _bound_words(nodes: tuple[str, ...], line: ConcordanceLine) -> list[str]:
    return [f"{node}={word}" for node, word in zip(nodes, line.words, strict=True) if word]


def _save(session: Session, name: str, words: list[str], comment: str) -> None:
    if name in session.base.knowledge.rulebook.lexicon_names:
        raise AspectryError(f'There is already a lexicon "{name}". Choose another name.')
    if not (entries := frozenset(Entry(word) for word in words if word.strip())):
        raise AspectryError("Nothing matches, so there are no words to save.")
    edit = session.base.define(print_definition(Lexicon(name, entries, comment=comment)))
    session.seen = edit.after  # no rule uses a new lexicon yet, so it has no effect to show
    notify(f"{edit} It has {format_count(len(entries), 'word')}.")


@command(
    Task.EDIT,
    'draft "The [parking] is a nightmare."',
    phrase='"A [TERM] IN A SENTENCE" [as|implies ASPECT] [keep N [as NEW]]',
)
@click.argument("sentence")
@click.argument("implies", default="")
@click.argument("aspect", required=False)
@click.argument("keep", default="")
@click.argument("new_name", default="")
def draft(
    session: Session, sentence: str, implies: str, aspect: str | None, keep: str, new_name: str
) -> View | None:
    """Propose rules that find the marked term, from narrow to general.

    Each comes with its hits in the stored reviews (in a sample, past 50,000), and its precision
    where there is gold data. At the prompt one key keeps a rule. Elsewhere, add "keep" and its
    number.
    """
    from ..render.rules import draw_menu

    if not (drafts := session.base.draft(sentence, aspect, bool(implies))):
        raise AspectryError("No rule finds just that span. Mark whole words of one sentence.")
    rows = (
        (number, each.text, each.hits, each.new, each.precision, each.support, list(each.examples))
        for number, each in enumerate(drafts, 1)
    )
    view = View(
        Table.of("number text hits new precision support examples", rows), lambda: draw_menu(drafts)
    )
    numbered = {str(number): each.rule for number, each in enumerate(drafts, 1)}
    if not (number := keep):
        if not session.ask:
            return view
        session.show(view)
        number = session.ask(f"Press 1-{len(drafts)} to keep a rule, or any other key for none: ")
        if number not in numbered:
            return None
    if number not in numbered:
        raise AspectryError(f"There is no draft {number}. Keep one from 1 to {len(drafts)}.")
    name = new_name or numbered[number].name
    if free_name(name, session.base.knowledge.rulebook.rules) != name:
        raise AspectryError(f'There is already a rule "{name}". Choose another name.')
    rule = replace(numbered[number], name=name)
    return session.confirm_edit(session.base.define(print_definition(rule)))
