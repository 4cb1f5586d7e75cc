"""Builds the review-by-aspect table that the statistics work on."""

from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.rulebook import Rulebook
from ...kb.notes import Note
from ..analysis.matrix import AspectMatrix
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.mentions import NO_ASPECT
from ..matching.opinions import pooled, tags_of
from ..matching.patterns import Filter
from ..matching.tags import review_tags
from ..nlp.tokens import Ints, Mask
from .unheard import find_unheard


@dataclass(frozen=True, eq=False)
class Tagged:
    """The reviews that findings count, as a matrix, and how they came by their tags."""

    matrix: AspectMatrix
    reviews: Ints  # each row's place in the corpus
    notes: tuple[Note, ...]
    others: AspectMatrix  # those that would count, outside the slice


def build_matrix(corpus: Corpus, annotation: Annotation, book: Rulebook, chosen: Mask) -> Tagged:
    """The reviews that count, among those that are `chosen`."""
    if not book.aspects:
        raise AspectryError(
            'There are no aspects yet. Run "aspectry discover", or write some in a rule file.'
        )
    tags, rated = review_tags(corpus, annotation), bool(corpus.tags.any())
    opinions = tags_of(annotation.mention_scores) if annotation.program.has_opinions else None
    matrix = AspectMatrix(
        annotation.program.aspects,
        annotation.presence(),
        tags,
        _count_words(annotation),
        corpus.groups,
        {name: aspect.parent for name, aspect in book.aspects.items() if aspect.parent},
        complaints=None if opinions is None else annotation.presence(opinions == 1),
        praise=None if opinions is None else annotation.presence(opinions == 3),
        dates=corpus.dates,
        rated=rated,
        verdicts=None if rated else _find_verdicts(annotation),
    )
    left_out = {"unusable": ~corpus.usable, "off_scale": corpus.usable & (tags == 0)}
    notes = [Note("unrated")] * (not rated)
    notes += [Note(key, count=n) for key, out in left_out.items() if (n := int(out[chosen].sum()))]
    counted, others = chosen & (tags > 0), ~chosen & (tags > 0)
    if rated and opinions is not None:
        notes += find_unheard(annotation, counted & (tags == 1), counted & (tags > 1))
    return Tagged(
        matrix.where(counted), np.flatnonzero(counted), tuple(notes), matrix.where(others)
    )


def _find_verdicts(annotation: Annotation) -> Ints:
    """A tag from the sentences about no aspect, such as "Never again."; 0 with no opinion."""
    tokens, mentions, opinions = annotation.tokens, annotation.mentions, annotation.opinions
    about = tokens.sentence[mentions.start[mentions.aspect != NO_ASPECT]]
    free = ~np.isin(tokens.sentence[opinions.start], about) & (opinions.score != 0)
    reviews = tokens.document_of(opinions.start[free])
    tags = tags_of(pooled(reviews, opinions.score[free], tokens.documents))
    return np.where(np.bincount(reviews, minlength=tokens.documents) > 0, tags, 0)


def _count_words(annotation: Annotation) -> Ints:
    """Each review's tokens other than punctuation and space."""
    index, bounds = annotation.annotator.runner.index, annotation.tokens.bounds
    words = index.select((Filter("POS", frozenset({"PUNCT", "SPACE"}), negated=True),))
    running = np.zeros(len(index.form) + 1, np.int32)
    np.cumsum(words.forms.take(index.form), out=running[1:])
    return np.diff(running.take(bounds))
