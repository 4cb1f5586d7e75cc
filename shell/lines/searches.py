"""Verbs that try a pattern on the stored reviews."""

from __future__ import annotations

import re
from dataclasses import astuple, replace
from typing import TYPE_CHECKING

from ...dsl.errors import AspectryError
from ...dsl.model import Entry, Lexicon
from ...dsl.printer import print_definition
from ...kb.edits import free_name
from ...kb.table import Table
from ..session import Session
from ..statements import STRING, parts, unquoted
from ..terminal import coloured, console, drawn, harmless, tell
from ..verbs import View, verb

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ...engine.workbench.concordance import Line
    from ...engine.workbench.drafts import Draft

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

    In place of { PATTERN }, give a word, a "phrase", a @lexicon or a rule's name. To count by
    another attribute, write NODE.dep, NODE.pos or NODE.text. "save as" keeps all the lemmas as a
    lexicon, or as many as the limit.
    """
    asked = parts(_FIND, text, "find")
    if asked["lexicon"] and not asked["node"]:
        raise AspectryError('Say which words to save: put "group by NODE" before "save as".')
    matches = session.base.find(asked["pattern"])
    limit = int(asked["limit"]) if asked["limit"] else None
    shown = SHOWN if limit is None and session.format == "table" else limit
    total = f"{_counted(len(matches), 'match', 'matches')} in {_counted(matches.reviews, 'review')}"
    if asked["node"]:
        attribute = (asked["attribute"] or "lemma").lower()
        counts = matches.counts(asked["node"], attribute)
        if asked["lexicon"]:
            _save(session, asked["lexicon"], [count.value for count in counts[:limit]], asked)
        note = f"{total}, with {_counted(len(counts), 'value')}{_cut(shown, len(counts))}"
        table = Table.of(f"{attribute} count", map(astuple, counts[:shown]), [note])
        return View(table, lambda: _over(drawn(table) if table else None, note))
    lines, note = matches.lines(shown), total + _cut(shown, len(matches))
    rows = (
        (
            line.review,
            line.before,
            line.match,
            line.after,
            _bound(matches.nodes, line),
            len(matches),
        )
        for line in lines
    )
    table = Table.of("review before match after nodes total", rows, [note])
    return View(table, lambda: _over(_concordance(lines) if lines else None, note))


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _cut(shown: int | None, size: int) -> str:
    return f". These are the first {shown:,}." if shown is not None and shown < size else "."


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
    tell(f"{edit} It has {_counted(len(entries), 'word')}.")


def _over(drawing: RenderableType | None, note: str) -> RenderableType:
    from rich.console import Group

    return Group(drawing, note) if drawing else note


def _concordance(lines: list[Line]) -> RenderableType:
    """The matches one under another, with as much on either side as the width allows."""
    from rich.cells import cell_len
    from rich.text import Text

    def flat(text: str) -> str:
        return harmless(re.sub(r"\s+", " ", text))

    width = min(console().width, 120)
    rows = []
    for line in lines:
        before, done = flat(line.before), 0
        while cell_len(before) > width // 3:
            before = before[1:]
        row = Text(" " * (width // 3 - cell_len(before)) + before)
        for start, end in ((max(a, done), b) for a, b in line.marks if b > done):
            row.append(flat(line.match[done:start]))
            row.append(f"[{flat(line.match[start:end])}]", "bold cyan")
            done = end
        needed = row.cell_len
        row.append(flat(line.after))
        row.truncate(max(width, needed), overflow="crop")
        rows.append(row)
    return Text("\n").join(rows)


@verb(
    'draft "A [TERM] IN A SENTENCE" [as|implies ASPECT] [keep N [as NEW]]',
    'draft "The [parking] is a nightmare."',
)
def draft(session: Session, text: str) -> View | None:
    """Propose rules that find the marked term, from narrow to general.

    Each comes with its hits in the stored reviews, and its precision where there is gold data. At
    the prompt one key keeps a rule. Elsewhere, add "keep" and its number.
    """
    asked = parts(_DRAFT, text, "draft")
    implicit = (asked["how"] or "").lower() == "implies"
    if not (drafts := session.base.draft(unquoted(asked["sentence"]), asked["aspect"], implicit)):
        raise AspectryError("No rule finds just that span. Mark whole words of one sentence.")
    rows = (
        (number, each.text, each.hits, each.new, each.precision, each.support, list(each.examples))
        for number, each in enumerate(drafts, 1)
    )
    view = View(
        Table.of("number text hits new precision support examples", rows), lambda: _menu(drafts)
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


def _menu(drafts: list[Draft]) -> RenderableType:
    from rich.text import Text

    from ..drawings.rules import highlighted

    lines = []
    for number, each in enumerate(drafts, 1):
        figures = (
            [f"{_counted(each.hits, 'hit')}, {each.new:,} new"] if each.hits is not None else []
        )
        if each.support is not None:
            scored = (
                f"precision {each.precision:.2f} ({each.support:,} right)"
                if each.precision is not None
                else ""
            )
            figures.append(scored or "no hit in the gold data")
        lines.append(Text.assemble((f"{number}. ", "bold"), "; ".join(figures)))
        body = each.text.splitlines()[1:-2]  # less the name and the example, which all share
        lines += [highlighted(f" {line}") for line in body if line.strip() not in ("match {", "}")]
        lines += [coloured(f"    {harmless(example)}") for example in each.examples[:1]]
    return Text("\n").join(lines)
