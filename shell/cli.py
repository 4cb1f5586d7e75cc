"""The `aspectry` command."""

import gc
import io
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ..engine.knowledge_base import KnowledgeBase
from ..kb.query.table import Table
from .commands.phrases import requote_query, unquote_text
from .commands.registry import (
    HELP_OPTIONS,
    Command,
    Task,
    all_commands,
    command,
    commands_by_task,
    find_command,
)
from .render.terminal import USER_ERRORS, describe_error, notify, progress_bar, show_notices
from .repl import help as _  # noqa: F401  (declares the prompt's own commands)
from .repl.interpreter import run_statement
from .session import Session


@command(Task.EXPLORE, 'query "rules where aspect=Diagnosis"', verbatim=True)
@click.argument("text", type=unquote_text)
def query(session: Session, text: str) -> Table | None:
    """Run a query, or any other line of the REPL."""
    with suppress(EOFError):  # "exit"
        run_statement(session, text)


@command(Task.EXPLORE, "repl --format csv < checks.txt", only="shell")
def repl(session: Session) -> Table | None:
    """Open the REPL. Piped lines run as a script."""
    from .repl.loop import run_repl

    sys.exit(run_repl(session))


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except USER_ERRORS as error:
            notify(describe_error(error))
            ctx.exit(1)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Takes any line of the REPL, so `aspectry rules where kind=triple` is a query."""
        verb, *rest = args
        if verb == "query":
            return verb, query, rest
        if verb in KnowledgeBase.sources():
            return "query", query, [verb, *requote_query(rest)]
        if (found := find_command(verb, " ".join(rest))) and found.only != "repl":
            return verb, found, rest
        self.commands = dict(self._load())  # among which click suggests the nearest
        return super().resolve_command(ctx, args)

    def _load(self) -> dict[str, Command]:
        return {name: each for name, each in all_commands().items() if each.only != "repl"}

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._load().get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for name, each in self._load().items() if name == each.verb)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, commands in commands_by_task(excluding="repl").items():
            with formatter.section(task.value):
                formatter.write_dl([(f"{each.title:<14}", each.summary) for each in commands])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)


@click.group(
    cls=_Group,
    invoke_without_command=True,
    context_settings={"help_option_names": HELP_OPTIONS, "max_content_width": 100},
)
@click.option(
    "--kb",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="The knowledge base. The default is the current folder.",
)
@click.version_option(package_name="aspectry")
@click.pass_context
def cli(context: click.Context, folder: Path) -> None:
    """Explains why reviewers are unhappy, with rules that you can read and edit.

    Try "aspectry demo" first. With no command, opens the REPL, which takes the same commands.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would pipe in a legacy code page
    show_notices()
    context.obj = Session(KnowledgeBase(folder, context.with_resource(progress_bar())))
    context.call_on_close(context.obj.base.store.save_snapshot)
    if context.invoked_subcommand is None:
        repl.run_line(context.obj, "")


def main() -> None:
    # Looking for cycles among the libraries' objects, as they load and at exit, is a fifth of a
    # short command's time. So the first search comes only when a command proves to be long.
    gc.set_threshold(1_000_000)
    gc.enable()
    gc.callbacks.append(lambda phase, info: gc.set_threshold(100_000))
    try:
        cli(prog_name="aspectry")
    finally:
        gc.freeze()
