"""The command group that every command joins, and the options that several share."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ..dsl.diagnostics import AspectryError
from ..engine.knowledge_base import KnowledgeBase
from ..kb.store.disk import write_whole
from ..kb.store.journal import PRIVATE
from ..kb.store.store import GRAPH
from .terminal import FORMATS, progress_bar, say, show_notices, tell

F = TypeVar("F", bound=Callable[..., Any])


def explained(error: AspectryError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'Error'}: {error.strerror or error}"
    return str(error)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (AspectryError, OSError) as error:
            tell(explained(error))
            ctx.exit(1)


@click.group(
    cls=_Group,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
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

    Try "aspectry demo" first. With no command, opens the REPL.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would pipe in a legacy code page
    show_notices()
    context.obj = KnowledgeBase(folder, context.with_resource(progress_bar()))
    if context.invoked_subcommand is None:
        context.invoke(cli.commands["repl"])


def format_option(command: F) -> F:
    choices = click.Choice(FORMATS, case_sensitive=False)
    return click.option("--format", type=choices, default="table", help="How to print the result.")(
        command
    )


def write_output(base: KnowledgeBase, path: Path | None, text: str) -> None:
    """Writes a result whole or not at all, and never over the knowledge base's own files."""
    if path is None or str(path) == "-":
        say(text.removesuffix("\n"))
        return
    own = [(base.folder / name).resolve() for name in (GRAPH, "rules", "corpora", PRIVATE)]
    if any(map(path.resolve().is_relative_to, own)):
        raise AspectryError(f"{path} is part of the knowledge base. Choose another file.")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(text.encode())
    else:
        write_whole(path.resolve(), text.encode())
    tell(f"Wrote {path}.")
