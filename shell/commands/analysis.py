"""Commands that analyse the stored reviews, compare parts of them, and question the network."""

from typing import get_args

import click

from ...engine.knowledge_base import KnowledgeBase
from ...kb.findings import Method
from ..group import F, cli, format_option
from ..lines.advice import ask_independent, ask_probability
from ..report.summary import show_findings
from ..terminal import show


def where_option(command: F) -> F:
    help = 'Only the reviews that a filter chooses, such as "specialty=dentist and date>=2015".'
    return click.option("--where", metavar="FILTER", default="", help=help)(command)


@cli.command()
@click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default="default",
    help='"paper" follows the paper to the letter. The default guards against false findings.',
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the bootstraps.")
@where_option
@click.pass_obj
def analyze(base: KnowledgeBase, method: Method, seed: int, where: str) -> None:
    """Find the factors that move opinion, the aspect network, the triple rules and trends.

    The findings of a slice are stored beside the overall ones.
    """
    show_findings(base, base.analyze(method, seed, where), where)


@cli.command()
@click.argument("first")
@click.argument("second", default="")
@format_option
@click.pass_obj
def compare(base: KnowledgeBase, first: str, second: str, format: str) -> None:
    """Compare two slices, or one with all the other reviews.

    FIRST and SECOND are filters, such as "date>=2016" and "date<2016".
    """
    show(base.compare(first, second), format)


@cli.command()
@click.argument("provider", required=False)
@click.option("--by", metavar="COLUMN", default="group", help="The column that names providers.")
@where_option
@format_option
@click.pass_obj
def peers(base: KnowledgeBase, provider: str | None, by: str, where: str, format: str) -> None:
    """Set one PROVIDER against its peers, or rank all. Small samples are shrunk to the mean."""
    show(base.peers(provider, where, by), format)


@cli.command()
@click.argument("question", nargs=-1, required=True)
@where_option
@format_option
@click.pass_obj
def probability(base: KnowledgeBase, question: tuple[str, ...], where: str, format: str) -> None:
    """Ask the network for a probability: of Knowledge given Diagnosis, not Listener."""
    show(ask_probability(base, " ".join(question), where), format)


@cli.command()
@click.argument("question", nargs=-1, required=True)
@where_option
@format_option
@click.pass_obj
def independent(base: KnowledgeBase, question: tuple[str, ...], where: str, format: str) -> None:
    """Ask the network whether two aspects are independent: Staff, Diagnosis given Kindness."""
    show(ask_independent(base, " ".join(question), where), format)
