"""The commands that concern the session itself: help, format and exit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.query.table import Table
from ..commands.registry import COMMANDS, Command, Task, all_commands, command, commands_by_task
from ..render.tables import FORMATS, View
from ..session import Session
from .interpreter import known_words
from .statements import DEFINITIONS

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


@command(Task.EXPLORE, "help find")
@click.argument("word", default="", type=str.lower)
def help_(session: Session, word: str) -> View | str:
    """List what can be typed, or explain a command or a query source."""

    sources = list(session.base.sources())
    verbs = {word, "define"} if word in DEFINITIONS else {word.replace("quit", "exit")}
    named = dict.fromkeys(each for each in all_commands().values() if each.verb in verbs)
    asked = sorted(named, key=lambda each: bool(each.when))
    if word in sources and not asked:
        fields = session.base.fields(word)
        usage, summary = QUERY.replace("SOURCE", word), session.base.sources()[word]
        return f"{usage}\n{summary}\nFields: {', '.join(fields)}\nFor example: {word} limit 5"
    if word and not asked:
        remedy = did_you_mean(word, known_words(session))
        raise AspectryError(f'There is no help on "{word}". {remedy}')
    grouped = commands_by_task(excluding="shell")
    shown = asked or [each for commands in grouped.values() for each in commands]
    rows = ((each.verb, each.usage, each.summary, each.example) for each in shown)
    table = Table.of("verb usage summary example", rows)
    pages = (each.get_help(click.Context(each, info_name=each.verb)) for each in asked)
    return View(table, lambda: "\n\n".join(pages) or _overview(grouped, sources))


@command(Task.SESSION, "format json", only="repl")
@click.argument("format", type=click.Choice(FORMATS, case_sensitive=False))
def format_(session: Session, format: str) -> None:
    """Choose how results are printed from now on."""
    session.format = format


@command(Task.SESSION, "exit", only="repl")
def exit_(session: Session) -> None:
    """Leave, as Ctrl-D and "quit" do."""
    raise EOFError


COMMANDS["quit"] = exit_


def _overview(grouped: dict[Task, list[Command]], sources: list[str]) -> RenderableType:
    from rich.console import Group
    from rich.padding import Padding
    from rich.text import Text

    def section(heading: str, *lines: RenderableType) -> RenderableType:
        return Group(Text(heading, "bold"), Padding.indent(Group(*lines), 2), Text())

    def entry(each: Command) -> RenderableType:
        return Group(Text(each.example, "cyan"), Padding.indent(each.summary, 2))

    queries = (Text(each, "cyan") for each in QUERIES)
    return Group(
        section("Queries", QUERY, f"Sources: {', '.join(sources)}", *queries),
        *(section(task.value, *map(entry, commands)) for task, commands in grouped.items()),
        f'"help WORD" says more of any of these. {KEYS}',
    )
