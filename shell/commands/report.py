"""Commands that put stored findings before people: as advice, a page or a drawing."""

from pathlib import Path
from typing import cast, get_args

import click

from ...dsl.diagnostics import AspectryError
from ...engine.findings.network import NetworkFormat
from ..render.tables import View
from ..render.terminal import notify
from ..session import Session
from .options import LANGUAGE, OUTPUT, force_option, where_option, write_output
from .registry import Task, command

quotes_option = click.option(
    "--quotes/--no-quotes", default=True, help="Quote reviews. This is the default."
)
language_option = click.option(
    "--lang", type=LANGUAGE, help="The language to write in; by default that of the reviews."
)


@command(Task.FINDINGS, "recommend Diagnosis", phrase="[ASPECT] [where FILTER]")
@click.argument("aspect", required=False)
@where_option
@quotes_option
@language_option
def recommend(
    session: Session, aspect: str | None, where: str, quotes: bool, lang: str | None
) -> View:
    """Say what to fix first and why, or all that is known of one aspect."""
    from ..render.findings import draw_aspect, draw_overview

    advice = session.base.recommend(aspect, where, (3 if aspect else 2) * quotes, lang)
    remarks = tuple(note for note in advice.notes if note != advice.stale)
    return View(advice.table(), lambda: (draw_aspect if aspect else draw_overview)(advice), remarks)


@command(Task.EVERYDAY, "report -o report.html", phrase="[FILE] [without quotes] [where FILTER]")
@click.option(
    "-o", "--output", type=OUTPUT, default="report.html", show_default=True, help="The file."
)
@quotes_option
@where_option
@click.option("--by", metavar="COLUMN", multiple=True, help="Compare this column's segments.")
@click.option("--title", help="The page's heading.")
@language_option
@force_option
def report(
    session: Session,
    output: Path,
    quotes: bool,
    where: str,
    by: tuple[str, ...],
    title: str | None,
    lang: str | None,
    force: bool,
) -> None:
    """Write the findings as one HTML page to share."""
    from ..report.page import render_report

    page = render_report(session.base, quotes, where, title, lang, by)
    write_output(session, output, page, force)
    _warn_if_stale(session, where)


@command(Task.FINDINGS, "network -o network.svg", phrase="[svg|dot|bif|FILE] [where FILTER]")
@click.option(
    "--format",
    type=click.Choice(get_args(NetworkFormat), case_sensitive=False),
    help="By default the file's extension says. Otherwise svg, or dot at the prompt.",
)
@click.option("-o", "--output", type=OUTPUT, help="By default, standard output.")
@where_option
@force_option
def network(
    session: Session, format: str | None, output: Path | None, where: str, force: bool
) -> None:
    """Write the aspect network as SVG, Graphviz DOT or BIF."""
    suffix = output.suffix[1:].lower().replace("gv", "dot") if output else ""
    if suffix and not format and suffix not in get_args(NetworkFormat):
        raise AspectryError(f"Cannot write {output}. End its name in .svg, .dot or .bif.")
    format = format or suffix or ("dot" if session.seen and not output else "svg")
    write_output(session, output, session.base.network(cast(NetworkFormat, format), where), force)
    _warn_if_stale(session, where)


def _warn_if_stale(session: Session, where: str) -> None:
    if notice := session.base.stale_notice(where):
        notify(notice)
