"""Commands that run REPL lines."""

import sys
from contextlib import suppress

import click

from ...engine.knowledge_base import KnowledgeBase
from ..group import cli, format_option
from ..session import Session


@cli.command()
@click.argument("text", nargs=-1, required=True)
@format_option
@click.pass_obj
def query(base: KnowledgeBase, text: tuple[str, ...], format: str) -> None:
    """Run one REPL line, such as "rules where aspect=Diagnosis". The line "help" lists them."""
    with suppress(EOFError):  # "exit"
        Session(base, format).run(" ".join(text))


@cli.command()
@format_option
@click.pass_obj
def repl(base: KnowledgeBase, format: str) -> None:
    """Open the REPL. Piped lines run as a script."""
    from ..repl import converse

    sys.exit(converse(Session(base, format)))
