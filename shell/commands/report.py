"""Commands that put stored findings before people: as advice, a page or a drawing."""

from pathlib import Path
from typing import get_args

import click

from ...engine.findings.network import NetworkFormat
from ...engine.knowledge_base import KnowledgeBase
from ...engine.nlp.models import DEFAULT_MODELS
from ..group import cli, format_option
from ..lines.advice import save_network, save_report
from ..report.summary import show_advice
from .analysis import where_option

FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
LANGUAGE = click.Choice(list(DEFAULT_MODELS), case_sensitive=False)


@cli.command()
@click.argument("aspect", required=False)
@where_option
@click.option("--quotes/--no-quotes", default=True, help="Quote reviews. This is the default.")
@click.option("--lang", type=LANGUAGE, default="en", help="The language of the advice.")
@format_option
@click.pass_obj
def recommend(
    base: KnowledgeBase, aspect: str | None, where: str, quotes: bool, lang: str, format: str
) -> None:
    """Say what to improve first and what to keep, or all that is known of one ASPECT."""
    show_advice(base, aspect, where, format, quotes, lang)


@cli.command()
@click.option(
    "-o", "--output", type=FILE, default="report.html", show_default=True, help="The file."
)
@click.option("--quotes/--no-quotes", default=True, help="Quote reviews. This is the default.")
@where_option
@click.option("--title", help="The page's heading.")
@click.option("--lang", type=LANGUAGE, help="The page's language; by default that of the reviews.")
@click.pass_obj
def report(
    base: KnowledgeBase, output: Path, quotes: bool, where: str, title: str | None, lang: str | None
) -> None:
    """Write the findings as one self-contained HTML page."""
    save_report(base, output, quotes, where, title, lang)


@cli.command()
@click.option(
    "--format",
    type=click.Choice(get_args(NetworkFormat), case_sensitive=False),
    help="By default the output file's extension, or else svg.",
)
@click.option("-o", "--output", type=FILE, help="By default, standard output.")
@where_option
@click.pass_obj
def network(
    base: KnowledgeBase, format: NetworkFormat | None, output: Path | None, where: str
) -> None:
    """Write the aspect network as SVG, Graphviz DOT or BIF."""
    save_network(base, output, format, where)
