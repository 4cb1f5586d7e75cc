"""Finds the files' columns of sub-ratings, and pairs them with aspects."""

import re
from collections.abc import Mapping

import numpy as np

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.names import fold_name
from ...dsl.rulebook import Rulebook
from ...kb.query.table import Table
from ..analysis.subratings import Subrating, check_subratings
from ..corpus.corpus import Corpus
from ..io.reviews.ratings import parse_rating
from ..nlp.tokens import Floats
from ..workspace import Workspace
from .analyses import tag_reviews

MOST_MARKS = 21  # 0 to 10 in halves
_MARK = {"rating", "score", "stars", "mark", "nota", "overall"}
NOTES = (
    "weight: the points of overall rating that go with a point of it, other marks held fixed.",
    "gain: what that comes to if every review gave the highest mark.",
    "agreement: the chance that a review which complains of the aspect marks it lower than one"
    " which praises it. 0.5 is chance, and 1 is perfect.",
)
MIRRORED = "The scale is turned round here, so that high marks are good."
AVERAGED = "The overall rating is just the mean of these marks, so their weights are all alike."


def compare_subratings(workspace: Workspace, pairs: Mapping[str, str], where: str) -> Table:
    """`pairs` maps aspects to columns. Other columns of marks are paired by name, if at all."""
    knowledge, corpus = workspace.knowledge, workspace.corpus()
    book, reviews = knowledge.rulebook, tag_reviews(workspace, knowledge, where)
    columns = {name.lower(): name for name in corpus.header}
    aspects = {fold_name(name): name for name in book.aspects}
    paired: list[tuple[str, str | None]] = []
    marks = {}
    for aspect, column in pairs.items():
        if fold_name(aspect) not in aspects:
            remedy = did_you_mean(aspect, book.aspects)
            raise AspectryError(f'There is no aspect "{aspect}". {remedy}')
        column = columns.get(column.lower(), column)
        if (found := _read_marks(corpus, column)) is None:
            raise AspectryError(f'The column "{column}" does not hold marks, such as 1 to 5.')
        marks[column] = found
        paired.append((column, aspects[fold_name(aspect)]))
    roles = {each for info in corpus.corpora for each in (info.columns.rating, info.columns.group)}
    for column in corpus.header:
        if (
            column in {"rating", "group", *roles, *marks}
            or (found := _read_marks(corpus, column)) is None
        ):
            continue
        aspect = _find_namesake(column, book)
        if len(np.unique(found[np.isfinite(found)])) > 2 and (aspect or _follows(found, corpus)):
            marks[column] = found
            paired.append((column, aspect))
    if not marks:
        raise AspectryError("No column holds sub-ratings. Name one, as in Staff=staff_rating.")
    marks = {name: each[reviews.reviews] for name, each in marks.items()}
    marked = np.isfinite(list(marks.values())).any(axis=0)
    ratings = np.where(marked, corpus.ratings[reviews.reviews], np.nan)
    upward = all(not info.scale or info.scale.worst < info.scale.best for info in corpus.corpora)
    if not upward:  # mirrored, so that high is good here too
        ends = sum(map(float, (np.nanmin(corpus.ratings), np.nanmax(corpus.ratings))))
        ratings, marks = ends - ratings, {name: ends - each for name, each in marks.items()}
    gaps = np.abs(np.mean(list(marks.values()), axis=0) - ratings)
    averaged = len(marks) > 1 and np.sum(gaps <= 0.5) > 0.95 * np.isfinite(gaps).sum()
    notes = [
        *NOTES[0 if reviews.matrix.rated else 2 :],
        *[MIRRORED] * (not upward),
        *[AVERAGED] * bool(averaged),
    ]
    brief = "column aspect mark weight gain complaint_mark praise_mark agreement"
    rows = check_subratings(reviews.matrix, ratings, marks, paired)
    return Table.of_records(Subrating, rows, notes, brief)


def _read_marks(corpus: Corpus, column: str) -> Floats | None:
    """None unless it holds a few numbers. On a scale that starts at 1, a 0 is no mark."""
    cells = corpus.column(column)
    if len(distinct := set(cells)) > 3 * MOST_MARKS:
        return None
    values = {cell: parse_rating(cell) for cell in distinct}
    marks = np.array([values[cell] for cell in cells], float)
    if all(info.scale and min(info.scale.worst, info.scale.best) > 0 for info in corpus.corpora):
        marks[marks == 0] = np.nan
    return marks if 1 < len(np.unique(marks[np.isfinite(marks)])) <= MOST_MARKS else None


def _follows(marks: Floats, corpus: Corpus) -> bool:
    """Whether marks go with the overall rating, as a count of children or of nights does not."""
    both = np.isfinite(marks + corpus.ratings)
    ours, theirs = marks[both], corpus.ratings[both]
    return bool(
        both.any() and np.ptp(ours) * np.ptp(theirs) and np.corrcoef(ours, theirs)[0, 1] > 0.3
    )


def _find_namesake(column: str, book: Rulebook) -> str | None:
    """The aspect whose name is a word of the column's name, or else the topic of such a word."""
    words = [word.lower() for word in re.findall(r"[^\W\d_A-Z]+|[A-Z]+[^\W\d_A-Z]*", column)]
    words = [form for word in words if word not in _MARK for form in (word, word.removesuffix("s"))]
    names = {name.lower(): name for name in book.aspects}
    topics = (book.lineage(book.owners[word])[-1] for word in words if word in book.owners)
    return next((names[word] for word in words if word in names), next(topics, None))
