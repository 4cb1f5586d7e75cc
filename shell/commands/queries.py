"""Commands that run REPL lines."""

import sys

import click

from ...engine.api.knowledge_base import KnowledgeBase
from ..group import cli, format_option
from ..session import Session


@cli.command()
@click.argument("text", nargs=-1, required=True)
@format_option
@click.pass_obj
def query(base: KnowledgeBase, text: tuple[str, ...], format: str) -> None:
    """Run one REPL line, such as "rules where aspect=Diagnosis". The line "help" lists them."""
    Session(base, format).run(" ".join(text))


@cli.command()
@click.pass_obj
def repl(base: KnowledgeBase) -> None:
    """Open the REPL. Piped lines run as a script."""
    from ..repl import converse

    sys.exit(converse(Session(base)))
