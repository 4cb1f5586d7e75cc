"""The command that analyses the stored reviews."""

from typing import get_args

import click

from ...engine.api.knowledge_base import KnowledgeBase
from ...kb.findings import Findings, Method
from ..group import cli
from ..terminal import say, show


@cli.command()
@click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default="default",
    help='"paper" follows the paper to the letter. The default guards against false findings.',
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the bootstraps.")
@click.pass_obj
def analyze(base: KnowledgeBase, method: Method, seed: int) -> None:
    """Find the factors that move opinion, the aspect network and the triple rules."""
    show_findings(base, base.analyze(method, seed))


def show_findings(base: KnowledgeBase, findings: Findings) -> None:
    say(
        f"{findings.reviews:,} reviews: {findings.negative:,} negative,"
        f" {findings.objective:,} objective, {findings.positive:,} positive."
    )
    say("\nAspects (an odds ratio over 1 leans negative)")
    show(base.query("aspects order by odds_ratio desc"))
    for number, cut in enumerate(findings.cut_points, 1):
        say(f"Constant({number}): {cut.coef:.3f}, se {cut.se:.3f}, z {cut.z:.2f}, p {cut.p:.3f}")
    if findings.concordance is not None:
        say(f"Concordant pairs: {findings.concordance:.1%}")
    directed = sum(edge.directed for edge in findings.edges)
    say(
        f"\nThe network has {len(findings.edges)} links; the data tell the direction of {directed}."
    )
    if findings.triples:
        say(f"\nTriple rules (the first of {len(findings.triples)})")
        show(base.query("rules where kind=triple limit 8"))
    remarks = (f"{each.aspect}: {each.note}" for each in findings.aspects if each.note)
    if notes := [*findings.notes, *remarks]:
        say("\n" + "\n".join(notes))
