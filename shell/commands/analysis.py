"""Commands that analyse the stored reviews, compare parts of them, and question the network."""

from functools import partial
from typing import get_args

import click

from ...dsl.diagnostics import AspectryError
from ...kb.findings import Method
from ...kb.query.table import Table
from ..render.differences import draw_comparison, draw_peers, draw_segments
from ..render.tables import View
from ..render.terminal import notify
from ..session import Session
from .options import SEED, where_option
from .registry import Task, command

all_option = click.option(
    "--all", "everything", is_flag=True, help="Show every measure, not only the real differences."
)


@command(Task.EVERYDAY, "analyze where date>=2015", phrase="[paper] [where FILTER]")
@click.option(
    "--method",
    type=click.Choice(get_args(Method), case_sensitive=False),
    default="default",
    help='"paper" follows the paper to the letter. The default guards against false findings.',
)
@click.option("--seed", type=SEED, default=0, help="Seeds the bootstraps.")
@where_option
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes, for a large corpus.")
@click.option("--scheduler", metavar="ADDRESS", help="Match a large corpus on this Dask cluster.")
def analyze(
    session: Session, method: Method, seed: int, where: str, workers: int, scheduler: str | None
) -> Table | None:
    """Find what reviewers complain about, why, and how much it matters.

    The findings of a slice are stored beside the overall ones.
    """
    from ..render.findings import show_findings

    findings = session.base.analyze(method, seed, where, workers, scheduler)
    if session.format == "table":
        return show_findings(session.base, findings, where)
    return session.base.within(where, "aspects")


@command(Task.FINDINGS, "compare date>=2015 with date<2015", phrase="FILTER [with FILTER]")
@click.argument("first")
@click.argument("second", default="")
@all_option
def compare(session: Session, first: str, second: str, everything: bool) -> View:
    """Compare two slices of the reviews, or one with all the others."""
    table = session.base.compare(first, second)
    return View(table, partial(draw_comparison, table, everything))


@command(Task.FINDINGS, "peers where date>=2015", phrase="[PROVIDER] [by COLUMN] [where FILTER]")
@click.argument("provider", required=False)
@click.option("--by", metavar="COLUMN", default="group", help="The column that names providers.")
@where_option
@all_option
def peers(
    session: Session, provider: str | None, by: str, where: str, everything: bool
) -> Table | View:
    """Set one provider against its peers, or rank them all.

    Small samples are shrunk to the mean.
    """
    table = session.base.peers(provider, where, by)
    return table if provider is None else View(table, partial(draw_peers, table, everything))


@command(Task.FINDINGS, "segments by year", phrase="[by COLUMN] [where FILTER]")
@click.option(
    "--by", metavar="COLUMN", default="group", help="A column, or year, quarter or month."
)
@click.option(
    "--measure",
    type=click.Choice(["complaint", "praise", "mention"], case_sensitive=False),
    help="What to count of each topic. The default is complaints.",
)
@where_option
def segments(session: Session, by: str, measure: str | None, where: str) -> View:
    """Tabulate the topics by any column, and say what stands out.

    Small segments are shrunk to the mean.
    """
    table = session.base.segments(by, where, measure or "")
    return View(table, partial(draw_segments, table))


@command(Task.FINDINGS, "rising", phrase="[where FILTER]")
@where_option
def rising(session: Session, where: str) -> Table:
    """List the reasons for complaint that are new or rising."""
    return session.base.rising(where)


@command(Task.FINDINGS, "subratings Staff=staff_rating")
@click.argument("pairs", metavar="[ASPECT=COLUMN]...", nargs=-1)
@where_option
def subratings(session: Session, pairs: tuple[str, ...], where: str) -> Table:
    """Check the text against the sub-ratings, and see which weigh most.

    Columns that you do not pair with an aspect are paired by their names.
    """
    if not all("=" in pair for pair in pairs):
        raise AspectryError("Pair an aspect with a column, as in: subratings Staff=staff_rating")
    return session.base.subratings(dict(pair.split("=", 1) for pair in pairs), where)


@command(Task.FINDINGS, "within date>=2015 show factors", phrase="FILTER show QUERY")
@click.argument("where")
@click.argument("query", default="priorities")
def within(session: Session, where: str, query: str) -> Table:
    """Query the findings of a slice, which is analysed first if it never was."""
    return session.base.within(where, query)


@command(Task.FINDINGS, "unslice date>=2015", phrase="FILTER")
@click.argument("where")
def unslice(session: Session, where: str) -> None:
    """Forget the stored findings of a slice.

    The query "slices" lists them.
    """
    session.base.unslice(where)
    notify(f"Forgot the findings where {where}.")


@command(
    Task.FINDINGS,
    "probability of Knowledge given Diagnosis, not Listener",
    phrase="of ASPECT [given [not] ASPECT, ...] [where FILTER]",
)
@click.argument("aspect")
@click.argument("given", nargs=-1)
@where_option
def probability(session: Session, aspect: str, given: tuple[str, ...], where: str) -> Table:
    """Ask the network how likely a review is to raise an aspect, given others."""
    facts = {words[-1]: len(words) == 1 for words in map(str.split, given)}
    if len(facts) < len(given):
        raise AspectryError("An aspect is given twice. Name each aspect once.")
    return session.base.probability(aspect, facts, where)


@command(
    Task.FINDINGS,
    "independent Staff, Diagnosis given Kindness",
    phrase="ASPECT, ASPECT [given ASPECT, ...] [where FILTER]",
)
@click.argument("aspect")
@click.argument("other")
@click.argument("given", nargs=-1)
@where_option
def independent(
    session: Session, aspect: str, other: str, given: tuple[str, ...], where: str
) -> Table:
    """Ask the network whether one aspect says nothing of another, given others."""
    return session.base.independent(aspect, other, given, where)
