"""Verbs about the session itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.query.table import Table
from ..session import Session, commands
from ..statements import parts
from ..terminal import FORMATS
from ..verbs import Verb, View, verb, verbs

if TYPE_CHECKING:
    from rich.console import RenderableType

QUERY = "SOURCE [where FILTER] [group by FIELD] [order by FIELD [desc]] [limit N]"
QUERIES = (
    "rules where aspect=Diagnosis",
    "rules where kind=triple and polarity=negative order by share desc limit 5",
    "reviews where aspect=Staff and polarity=negative limit 3",
    "mentions where aspect=Staff group by text limit 10",
)
KEYS = (
    "Tab completes, Ctrl-R searches the history, and Ctrl-C stops a command. A statement goes on"
    " while a brace is open; Alt-Enter ends it anyway."
)


@verb("help [WORD]", "help find")
def help_(session: Session, text: str) -> View | str:
    """List what can be typed, or explain a verb, a query source or a command."""
    word, sources = text.lower(), list(session.base.sources())
    if word in sources:
        fields = session.base.fields(word)
        listed = f"\nFields: {', '.join(fields)}" if fields else ""
        return f"{QUERY.replace('SOURCE', word)}{listed}\nFor example: {word} limit 5"
    if word not in verbs() and (command := commands().get(word)):
        return command.get_help(click.Context(command, info_name=word))
    if word and word not in verbs():
        remedy = did_you_mean(word, [*verbs(), *sources, *commands()])
        raise AspectryError(f'There is no help on "{text}". {remedy}')
    chosen = [verbs()[word]] if word else sorted(verbs().values(), key=_place)
    rows = ((each.name, each.usage, each.summary, each.example) for each in chosen)
    table = Table.of("verb usage summary example", rows)
    return View(table, lambda: _page(chosen[0]) if word else _overview(chosen, sources))


def _place(each: Verb) -> tuple[int, str]:
    """Verbs that look, then those that edit, then the rest. A module's verbs stay together."""
    module = each.handler.__module__.rpartition(".")[2]
    return {"sentences": 0, "searches": 1, "edits": 2, "help": 4}.get(module, 3), module


def _page(each: Verb) -> RenderableType:
    from rich.text import Text

    paragraphs = "\n\n".join(" ".join(part.split()) for part in each.summary.split("\n\n"))
    return Text.assemble((each.usage, "bold"), f"\n\n{paragraphs}\n\nFor example: {each.example}")


def _overview(chosen: list[Verb], sources: list[str]) -> RenderableType:
    from rich.console import Group
    from rich.padding import Padding
    from rich.text import Text

    def section(heading: str, *lines: RenderableType) -> list[RenderableType]:
        return [Text(heading, "bold"), *(Padding.indent(line, 2) for line in lines), Text()]

    entries = (
        line
        for each in chosen
        for line in (Text(each.example, "cyan"), Padding.indent(each.summary.partition("\n")[0], 2))
    )
    others = [name if name not in verbs() else f"aspectry {name}" for name in commands()]
    return Group(
        *section(
            "Queries", QUERY, f"Sources: {', '.join(sources)}", *(Text(q, "cyan") for q in QUERIES)
        ),
        *section("Verbs, by example", *entries),
        *section("Commands, with the options that they take in a shell", ", ".join(others)),
        f'"help WORD" says more of any of these. {KEYS}',
    )


@verb("format table|json|csv", "format json")
def format_(session: Session, text: str) -> None:
    """Choose how results are printed from now on."""
    session.format = parts("|".join(FORMATS), text, "format")[0].lower()


@verb("quit", "quit")
@verb("exit", "exit")
def leave(session: Session, text: str) -> None:
    """Leave, as Ctrl-D does."""
    raise EOFError
