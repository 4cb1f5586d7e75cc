"""Builds the review-by-aspect table that the statistics work on."""

from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Polarity
from ...dsl.rulebook import Rulebook
from ...kb.notes import Note
from ..analysis.matrix import AspectMatrix
from ..matching.results import Results
from ..nlp.tokens import Ints, Mask
from .unheard import find_unheard


@dataclass(frozen=True, eq=False)
class Tagged:
    """The reviews that findings count, as a matrix, and how they came by their tags."""

    matrix: AspectMatrix
    reviews: Ints  # each row's place in the corpus
    notes: tuple[Note, ...]
    others: AspectMatrix  # those that would count, outside the slice


def build_matrix(results: Results, book: Rulebook, chosen: Mask) -> Tagged:
    """The reviews that count, among those that are `chosen`."""
    if not book.aspects:
        raise AspectryError(
            'There are no aspects yet. Run "aspectry discover", or write some in a rule file.'
        )
    corpus, tags, rated = results.corpus, results.tags, results.rated
    opinionated = results.program.has_opinions
    matrix = AspectMatrix(
        results.program.aspects,
        results.presence(),
        tags,
        results.column("lengths"),
        corpus.groups,
        {name: aspect.parent for name, aspect in book.aspects.items() if aspect.parent},
        complaints=results.presence(Polarity.NEGATIVE) if opinionated else None,
        praise=results.presence(Polarity.POSITIVE) if opinionated else None,
        dates=corpus.dates,
        rated=rated,
        verdicts=None if rated else results.column("verdicts"),
    )
    left_out = {"unusable": ~corpus.usable, "off_scale": corpus.usable & (tags == 0)}
    notes = [Note("unrated")] * (not rated)
    notes += [Note(key, count=n) for key, out in left_out.items() if (n := int(out[chosen].sum()))]
    counted, others = chosen & (tags > 0), ~chosen & (tags > 0)
    if rated and opinionated:
        notes += find_unheard(results, tags * chosen)
    return Tagged(
        matrix.where(counted), np.flatnonzero(counted), tuple(notes), matrix.where(others)
    )
