"""Compares slices, and providers with their peers. Nothing is stored."""

from ...dsl.diagnostics import AspectryError
from ...kb.query.table import Table
from ..analysis.comparisons import Difference, compare
from ..analysis.peers import Standing, standings
from ..workspace import Workspace
from .analyses import select_reviews, tag_reviews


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
        "An aspect's share is called higher only if it is so among reviews of like length too.",
    ]
    brief = "aspect measure first_share second_share p_adjusted higher first_odds second_odds"
    return Table.of_records(Difference, compare(reviews.matrix, one, other), notes, brief)


def compare_peers(workspace: Workspace, provider: str | None, where: str, by: str) -> Table:
    corpus = workspace.corpus()
    if by == "group" and by not in map(str.lower, corpus.header):
        raise AspectryError(
            "The reviews do not say who is reviewed. Name the column with --by COLUMN, or add"
            " them again with --group COLUMN."
        )
    reviews = tag_reviews(workspace, workspace.knowledge, where)
    rows = standings(reviews.matrix, corpus.column(by)[reviews.reviews], provider)
    note = "The share is shrunk toward the peers': the fewer the reviews, the more."
    return Table.of_records(Standing, rows, [note])
