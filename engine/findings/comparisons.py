"""Compares slices, segments, and providers with their peers. Nothing is stored."""

import re
from typing import cast, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError, require_choice
from ...kb.findings import Measure, Unit
from ...kb.query.table import Table
from ..analysis.comparisons import Difference, compare
from ..analysis.factors import FEWEST_MENTIONS
from ..analysis.matrix import NEGATIVE
from ..analysis.rising import Rise, find_rises
from ..analysis.segments import Standing, find_standings
from ..analysis.trends import find_periods, name_periods
from ..corpus.corpus import Corpus
from ..matching.results import Results
from ..tables.findings import NO_DATES, NO_OPINIONS
from ..workspace import Workspace
from .analyses import select_reviews, tag_reviews
from .matrix import Tagged

MOST_VALUES = 20
_IDENTIFIER = re.compile(r"(?i:\b|_)(?i:id|code|codigo|código|sku|zip|number|no)$|[a-z]I[dD]$")
SHRUNK = (
    "A share is shrunk toward peer_share, that of a typical {}: the fewer its reviews, the more."
    ' It stands as "typical" unless chance cannot explain the gap.'
)


def compare_slices(workspace: Workspace, first: str, second: str) -> Table:
    if not first.strip():
        raise AspectryError('Name a slice to compare, such as "date>=2024".')
    reviews = tag_reviews(workspace, workspace.knowledge)
    one = select_reviews(workspace, first)[reviews.reviews]
    other = select_reviews(workspace, second)[reviews.reviews] if second.strip() else ~one
    one, other, both = one & ~other, other & ~one, int((one & other).sum())
    notes = [
        f"First: {first.strip()} ({one.sum():,} reviews)."
        f" Second: {second.strip() or 'all the others'} ({other.sum():,} reviews).",
        *([f"{both:,} reviews are in both slices, and are left out."] if both else []),
        "A difference counts only if neither review length nor the mix of groups explains it.",
    ]
    brief = "verdict aspect measure first_share second_share p_adjusted higher"
    return Table.of_records(Difference, compare(reviews.matrix, one, other), notes, brief)


def compare_peers(workspace: Workspace, provider: str | None, where: str, by: str) -> Table:
    reviews = tag_reviews(workspace, workspace.knowledge, where)
    matrix, providers = reviews.matrix, _read_column(workspace.corpus(), by)[reviews.reviews]
    subjects = [NEGATIVE] if provider is None else matrix.subjects(FEWEST_MENTIONS)
    rows = find_standings(matrix, providers, subjects, provider)
    if provider is None:
        rows.sort(key=lambda row: -row.share)
    return _tabulate(rows, "provider")


def compare_segments(workspace: Workspace, by: str, where: str, measure: str) -> Table:
    segments = name_segments(workspace.corpus(), by)
    reviews = tag_reviews(workspace, workspace.knowledge, where)
    return _tabulate(rank_segments(reviews, segments, measure), "segment")


def rank_segments(
    reviews: Tagged, segments: NDArray[np.object_], measure: str = "", largest: int | None = None
) -> list[Standing]:
    """Negative reviews, and one measure of each topic: complaints, where the rules tell them."""
    matrix = reviews.matrix
    measure = measure or ("mention" if matrix.complaints is None else "complaint")
    require_choice("measure", measure, ("complaint", "praise", "mention"))
    if measure != "mention" and matrix.complaints is None:
        raise AspectryError(NO_OPINIONS)
    subjects = [NEGATIVE, *((topic, cast(Measure, measure)) for topic in matrix.topics)]
    return find_standings(matrix, segments[reviews.reviews], subjects, largest=largest)


def find_rising(reviews: Tagged, results: Results) -> list[Rise]:
    """The reasons for complaint that are new, or have become more common."""
    if not (calendar := find_periods(reviews.matrix.dates)):
        return []
    reasons = results.reasons

    def mark(code: int) -> NDArray[np.bool_]:
        return results.documents_with(reasons.code == code)[reviews.reviews]

    keys = enumerate(zip(reasons.topics, reasons.names, strict=True))
    marked = ((key, mark(code)) for code, key in keys if reasons.polarities[code] == "negative")
    return find_rises(reviews.matrix, calendar, marked)


def list_rising(workspace: Workspace, where: str) -> Table:
    rises = find_rising(tag_reviews(workspace, workspace.knowledge, where), workspace.results())
    note = "The shares are of all reviews: before that period, and since."
    if not rises:
        dated = find_periods(workspace.corpus().dates)
        note = "No reason for complaint is clearly new or rising." if dated else NO_DATES
    return Table.of_records(Rise, rises, [note])


def _read_column(corpus: Corpus, by: str) -> NDArray[np.object_]:
    if by == "group" and by not in map(str.lower, corpus.header):
        raise AspectryError(
            "The reviews do not say who is reviewed. Name the column with --by COLUMN, or add"
            " them again with --group COLUMN."
        )
    return corpus.column(by)


def name_segments(corpus: Corpus, by: str) -> NDArray[np.object_]:
    """A column's values. Dates go by period, and a column of many numbers by fifths."""
    name = by.lower()
    if name == "date" or (name in get_args(Unit) and name not in map(str.lower, corpus.header)):
        return name_periods(corpus.dates, "year" if name == "date" else cast(Unit, name))
    cells = _read_column(corpus, by)
    groups = ("group", *((info.columns.group or "").lower() for info in corpus.corpora))
    if name in groups or _IDENTIFIER.search(by) or len(set(cells)) <= MOST_VALUES:
        return cells
    values = cast(pd.Series, pd.to_numeric(pd.Series(cells), errors="coerce"))
    if values.count() < (cells != "").sum():
        if len(set(cells)) > 0.9 * len(cells):
            raise AspectryError(f'Nearly every review has its own "{by}". Choose another column.')
        return cells
    fifths = values.groupby(pd.qcut(values, 5, duplicates="drop"), observed=True)
    ends = zip(fifths.transform("min"), fifths.transform("max"), strict=True)
    return np.array([f"{low:g} to {high:g}" if low <= high else "" for low, high in ends], object)


def _tabulate(standings: list[Standing], segment: str) -> Table:
    """A table whose first column has the name `segment`."""
    names = (segment, *list(Standing.__annotations__)[1:])
    rows = tuple(dict(zip(names, vars(each).values(), strict=True)) for each in standings)
    brief = segment, "verdict", "aspect", "measure", "reviews", "share", "peer_share", "standing"
    return Table(names, rows, (SHRUNK.format(segment),), brief)
