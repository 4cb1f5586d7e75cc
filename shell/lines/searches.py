"""Verbs that try a pattern on the stored reviews."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Entry, Lexicon
from ...dsl.printer import print_definition
from ...kb.edits.files import free_name
from ...kb.query.table import Table
from ..session import Session
from ..statements import STRING, parts, unquoted
from ..terminal import counted, drawn, tell
from ..verbs import View, verb

if TYPE_CHECKING:
    from ...engine.explain.concordance import Line

SHOWN = 20  # rows of the table format, unless a limit is given

_FIND = (
    rf"(?P<pattern>\{{.*\}}|{STRING}|[^\s{{]+|\{{[^}}]*)"
    r"(?:\s*\b(?:group\s+|count\s+)?by\s+(?P<node>\w+)(?:\.(?P<attribute>\w+))?)?"
    r"(?:\s*\blimit\s+(?P<limit>\d{1,9}))?(?:\s*\bsave\s+(?:as\s+)?@?(?P<lexicon>\w+))?"
)
_DRAFT = (
    r"(?P<sentence>.+?)(?:(?<=[\"”'])\s+(?P<how>as|implies)\s+(?P<aspect>\w+))?"
    r"(?:\s+keep\s+(?P<number>\d{1,9})(?:\s+as\s+(?P<name>\w+))?)?"
)


@verb(
    "find { PATTERN } [group by NODE] [limit N] [save as NEW]",
    "find { thing[word=nurse] -amod-> quality } group by quality",
)
def find(session: Session, text: str) -> View:
    """List a pattern's matches in the stored reviews, or count them by a node's lemma.

    In place of { PATTERN }, give a word, a "phrase", a @lexicon, a rule or an aspect. The node of a
    word or an aspect is "word". To count by another attribute, write NODE.dep, NODE.pos or
    NODE.text. "save as" keeps all the lemmas as a lexicon, or as many as the limit.
    """
    from rich.console import Group

    from ..render.concordances import concordance, excerpt

    asked = parts(_FIND, text, "find")
    if asked["lexicon"] and not asked["node"]:
        raise AspectryError('Say which words to save: put "group by NODE" before "save as".')
    matches = session.base.find(asked["pattern"])
    limit = int(asked["limit"]) if asked["limit"] else None
    shown = SHOWN if limit is None and session.format == "table" else limit
    total = f"{counted(len(matches), 'match', 'es')} in {counted(matches.reviews, 'review')}"
    if asked["node"]:
        attribute = (asked["attribute"] or "lemma").lower()
        counts = matches.counts(asked["node"], attribute)
        if asked["lexicon"]:
            _save(session, asked["lexicon"], [count.value for count in counts[:limit]], asked)
        top = counts[:shown]
        lines = matches.at([count.instance for count in top])
        note = f"{total}, with {counted(len(counts), 'value')}."
        note += f" These are the {len(top):,} commonest." * (len(top) < len(counts))
        rows = ((c.value, c.matches, excerpt(line)) for c, line in zip(top, lines, strict=True))
        table = Table.of(f"{attribute} count example", rows, [note])
        return View(table, lambda: Group(*[drawn(table)] * bool(table), note))
    lines = matches.lines(shown)
    note = f"{total}." + f" Here are {len(lines):,}, from all over." * (len(lines) < len(matches))
    rows = (
        (
            each.review,
            each.before,
            each.match,
            each.after,
            _bound(matches.nodes, each),
            len(matches),
        )
        for each in lines
    )
    table = Table.of("review before match after nodes total", rows, [note])
    return View(table, lambda: Group(*concordance(lines), note))


def _bound(nodes: tuple[str, ...], line: Line) -> list[str]:
    return [f"{node}={word}" for node, word in zip(nodes, line.words, strict=True) if word]


def _save(session: Session, name: str, words: list[str], asked: re.Match[str]) -> None:
    if name in session.base.knowledge.rulebook.lexicons:
        raise AspectryError(
            f'There is already a lexicon "{name}". Drop it, or choose another name.'
        )
    if not (entries := frozenset(Entry(word) for word in words if word.strip())):
        raise AspectryError("Nothing matches, so there are no words to save.")
    comment = f"Each {asked['node']} of {' '.join(asked['pattern'].split())}"
    edit = session.base.define(print_definition(Lexicon(name, entries, comment=comment)))
    session.seen = edit.after  # no rule uses a new lexicon yet, so it has no effect to show
    tell(f"{edit} It has {counted(len(entries), 'word')}.")


@verb(
    'draft "A [TERM] IN A SENTENCE" [as|implies ASPECT] [keep N [as NEW]]',
    'draft "The [parking] is a nightmare."',
)
def draft(session: Session, text: str) -> View | None:
    """Propose rules that find the marked term, from narrow to general.

    Each comes with its hits in the stored reviews, and its precision where there is gold data. At
    the prompt one key keeps a rule. Elsewhere, add "keep" and its number.
    """
    from ..render.rules import menu

    asked = parts(_DRAFT, text, "draft")
    implicit = (asked["how"] or "").lower() == "implies"
    if not (drafts := session.base.draft(unquoted(asked["sentence"]), asked["aspect"], implicit)):
        raise AspectryError("No rule finds just that span. Mark whole words of one sentence.")
    rows = (
        (number, each.text, each.hits, each.new, each.precision, each.support, list(each.examples))
        for number, each in enumerate(drafts, 1)
    )
    view = View(
        Table.of("number text hits new precision support examples", rows), lambda: menu(drafts)
    )
    numbered = {str(number): each.rule for number, each in enumerate(drafts, 1)}
    if not (number := asked["number"]):
        if not session.ask:
            return view
        session.show(view)
        number = session.ask(f"Press 1-{len(drafts)} to keep a rule, or any other key for none: ")
        if number not in numbered:
            return None
    if number not in numbered:
        raise AspectryError(f"There is no draft {number}. Keep one from 1 to {len(drafts)}.")
    name = asked["name"] or numbered[number].name
    if free_name(name, session.base.knowledge.rulebook.rules) != name:
        raise AspectryError(f'There is already a rule "{name}". Choose another name.')
    rule = replace(numbered[number], name=name)
    return session.edited(session.base.define(print_definition(rule)))
