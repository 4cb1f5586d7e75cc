"""The tag of each review: from its rating, or with no ratings from the opinion rules."""

from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.rulebook import Rulebook
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.index import Index, joined
from ..matching.opinions import tags_of
from ..matching.patterns import Filter
from ..nlp.tokens import Ints, Mask
from .matrix import AspectMatrix

# Model-written. They only have to show which end of a scale is the good one, whatever the rules.
_PRAISE = """excellent great wonderful amazing fantastic brilliant awesome perfect lovely love best
    friendly thank excelente ótimo ótima otimo otima perfeito perfeita adorei amei maravilhoso"""
_BLAME = """terrible horrible awful worst rude poor disappointed disappointing useless waste bad
    disgusting avoid péssimo péssima pessimo pessima horrível ruim pior decepção lixo defeito"""


@dataclass(frozen=True, eq=False)
class Tagged:
    """The reviews that findings count, as a matrix, and how they came by their tags."""

    matrix: AspectMatrix
    reviews: Ints  # each row's place in the corpus
    notes: tuple[str, ...]


def review_tags(corpus: Corpus, annotation: Annotation) -> Ints:
    """1 negative, 2 objective, 3 positive; 0 for a review that findings leave out."""
    if corpus.tags.any():
        check_direction(corpus, annotation.annotator.runner.index)
        return np.where(corpus.usable, corpus.tags, 0)
    if not annotation.program.has_opinions:
        raise AspectryError(
            "The reviews have no ratings, and there are no opinion rules to judge them by.\n"
            'Add them again with --rating COLUMN, or run "aspectry pack opinion".'
        )
    return np.where(corpus.usable, tags_of(annotation.document_scores(aspect_words=False)), 0)


def tagged(
    corpus: Corpus, annotation: Annotation, book: Rulebook, chosen: Mask | None = None
) -> Tagged:
    """All the reviews that count, or those of them that are `chosen`."""
    if not book.aspects:
        raise AspectryError(
            'There are no aspects yet. Run "aspectry discover", or write some in a rule file.'
        )
    tags = review_tags(corpus, annotation)
    parents = {name: aspect.parent for name, aspect in book.aspects.items() if aspect.parent}
    opinions = tags_of(annotation.mention_scores) if annotation.program.has_opinions else None
    matrix = AspectMatrix(
        annotation.program.aspects,
        annotation.presence(),
        tags,
        _lengths(annotation),
        corpus.groups,
        parents,
        complaints=None if opinions is None else annotation.presence(opinions == 1),
        praise=None if opinions is None else annotation.presence(opinions == 3),
        dates=corpus.dates,
        rated=bool(corpus.tags.any()),
    )
    chosen = np.ones(len(corpus), bool) if chosen is None else chosen
    unusable = int((chosen & ~corpus.usable).sum())
    unrated = int((chosen & corpus.usable & (tags == 0)).sum())
    notes = [
        (not matrix.rated, "There are no ratings, so tags come from the opinion rules."),
        (unusable, f"{unusable:,} reviews are left out: empty, repeated or in another language."),
        (unrated, f"{unrated:,} reviews are left out: they have no rating on the scale."),
    ]
    counted = chosen & (tags > 0)
    return Tagged(
        matrix.where(counted), np.flatnonzero(counted), tuple(n for due, n in notes if due)
    )


def check_direction(corpus: Corpus, index: Index) -> None:
    """Refuses ratings whose top end is plainly where the complaints are."""
    tone = _holding(index, _PRAISE).astype(int) - _holding(index, _BLAME)
    for number, info in enumerate(corpus.corpora):
        rated = (corpus.source == number) & (corpus.tags > 0)
        tags, tones = corpus.tags[rated], tone[rated]
        if not info.scale or len(tags) < 2 or not tags.std() * tones.std():
            continue
        z = np.corrcoef(tags, tones)[0, 1] * len(tags) ** 0.5
        if z < (-4 if info.scale.stated else -2):
            raise AspectryError(
                f'The ratings of "{info.name}" look reversed: on the scale {info.scale}, the best'
                " ones go with the angriest texts.\nWhich end is best? Add the file again with"
                " --scale WORST..BEST, such as --scale 5..1. It will not be parsed again."
            )


def _holding(index: Index, words: str) -> Mask:
    """The reviews that hold any of some words."""
    tokens = joined(index.members(index.select((Filter("LOWER", frozenset(words.split())),))))
    return np.bincount(index.tokens.document_of(tokens), minlength=index.tokens.documents) > 0


def _lengths(annotation: Annotation) -> Ints:
    """In words: tokens other than punctuation and space."""
    index, bounds = annotation.annotator.runner.index, annotation.tokens.bounds
    words = index.select((Filter("POS", frozenset({"PUNCT", "SPACE"}), negated=True),))
    running = np.zeros(len(index.form) + 1, np.int32)
    np.cumsum(words.forms.take(index.form), out=running[1:])
    return np.diff(running.take(bounds))
