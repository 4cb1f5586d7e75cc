"""Commands that take RDF out and in."""

from typing import TextIO

import click

from ...engine.api.knowledge_base import KnowledgeBase
from ..group import cli


@cli.command()
@click.option("--format", default="turtle", help="The RDF syntax.")
@click.option("-o", "--output", type=click.File("w", "utf-8", atomic=True), default="-")
@click.pass_obj
def export(base: KnowledgeBase, format: str, output: TextIO) -> None:
    """Write the knowledge base as RDF."""
    output.write(base.export(format))
