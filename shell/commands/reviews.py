"""Commands that read review files."""

import json
from collections.abc import Callable
from typing import Any

import click

from ...kb.query.table import Table
from ..render.tables import print_table
from ..render.terminal import echo, format_count
from ..session import Session
from .registry import Task, command


def _source(function: Callable[..., Any]) -> Callable[..., Any]:
    """The file, and what `add` and `extract` both need to know of it."""
    options = [
        click.argument("source", metavar="FILE", type=click.Path(exists=True, allow_dash=True)),
        click.option(
            "--text", metavar="COLUMN", multiple=True, help="Review text. May be repeated."
        ),
        click.option("--id", metavar="COLUMN", help="The column that identifies a review."),
        click.option("--sheet", help="The sheet of an Excel workbook."),
        click.option("--workers", type=click.IntRange(1), help="Processes; by default one a core."),
        click.option("--scheduler", metavar="ADDRESS", help="Parse on this Dask cluster."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@command(Task.EVERYDAY, "add reviews.csv")
@_source
@click.option("--rating", metavar="COLUMN", help='The column of ratings, or "none".')
@click.option("--scale", help="Worst to best: 1..5, 5..1, poor,fair,good, or 0..6,7..8,9..10.")
@click.option("--group", metavar="COLUMN", help="The column that says who or what is reviewed.")
@click.option("--date", metavar="COLUMN", help="The column of dates.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For 01/02/03.")
@click.option("--name", help="The corpus's name; by default the file's.")
def add(session: Session, source: str, **options: Any) -> None:
    """Read, parse and keep reviews.

    FILE is CSV, TSV, Excel, JSON, JSON Lines, Parquet, text with a review a line, a folder of
    text files, or - for standard input. Obvious columns are found by themselves.
    """
    report = session.base.add(source, **options)
    echo(f'Added {format_count(report.added, "review")} to "{report.name}".')
    echo(f"Columns: {report.columns}" + (f"; scale {report.scale}" if report.scale else ""))
    counts = [
        (report.already_there, "was", "were", "there already"),
        (report.reworded, "replaces", "replace", "an earlier wording"),
        (report.kept, "is", "are", "kept from earlier, though not in this file"),
        (report.empty, "is", "are", "empty, and left out"),
        (report.repeated, "is a copy", "are copies", "of another review, and left out"),
        (report.other_language, "is", "are", "in another language, and left out"),
        (report.unrated if report.columns.rating else 0, "has", "have", "no rating"),
        (report.off_scale, "has", "have", "a rating off the scale, and so no rating"),
        (report.undated if report.columns.date else 0, "has", "have", "no date"),
    ]
    for count, one, many, what in counts:
        if count:
            echo(f"{count:,} {one if count == 1 else many} {what}.")


@command(Task.SETUP, "remove reviews")
@click.argument("name")
def remove(session: Session, name: str) -> None:
    """Forget a corpus, with its texts and parses.

    The query "corpora" lists them.
    """
    info = session.base.remove(name)
    echo(f'Removed "{info.name}" and its {format_count(info.reviews, "review")}.')


@command(Task.EXCHANGE, "extract reviews.csv --format csv")
@_source
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv"]),
    default="jsonl",
    help="A JSON line for each review (the default), or a CSV row for each mention.",
)
def extract(session: Session, source: str, format: str, **options: Any) -> None:
    """Print the mentions in each review of a file, and store nothing."""
    columns = "id start end text aspect implicit polarity score rules opinions reason field"
    if format == "csv":
        print_table(Table.of(columns, []), "csv")
    for review in session.base.extract(source, **options):
        if format == "jsonl":
            echo(json.dumps(review, default=vars, ensure_ascii=False).translate(_LINE_BREAKS))
        elif review.mentions:
            cells = (vars(m) | {"opinions": [w.text for w in m.opinions]} for m in review.mentions)
            rows = ((review.id, *each.values()) for each in cells)
            echo(Table.of(columns, rows).to_csv(header=False).removesuffix("\n"))


# Some readers of JSON Lines split at these.
_LINE_BREAKS = {0x2028: "\\u2028", 0x2029: "\\u2029"}
