"""Checks that the ratings, from which reviews take their tags, run the way they were read."""

import numpy as np

from ...dsl.diagnostics import AspectryError
from ..corpus.corpus import Corpus
from ..nlp.tokens import Ints, Mask
from .index import Index, concatenate
from .patterns import Filter

# Model-written. They only have to show which end of a scale is the good one, whatever the rules.
_PRAISE = """excellent great wonderful amazing fantastic brilliant awesome perfect lovely love best
    friendly thank excelente ótimo ótima otimo otima perfeito perfeita adorei amei maravilhoso"""
_BLAME = """terrible horrible awful worst rude poor disappointed disappointing useless waste bad
    disgusting avoid péssimo péssima pessimo pessima horrível ruim pior decepção lixo defeito"""


def measure_tone(index: Index) -> Ints:
    """For each review: 1 with a word of plain praise, -1 with one of blame, 0 with both or none."""
    return _holding(index, _PRAISE).astype(np.int8) - _holding(index, _BLAME)


def check_direction(corpus: Corpus, tone: Ints) -> None:
    """Refuses ratings whose top end is plainly where the complaints are: by a wide gap, and by
    more than chance gives once in thousands of files."""
    for number, info in enumerate(corpus.corpora):
        rated = (corpus.source == number) & (corpus.tags > 0) & corpus.usable & (tone != 0)
        tags, tones = corpus.tags[rated], tone[rated]
        if not info.scale or len(tags) < 2 or not tags.std() * tones.std():
            continue
        z = np.corrcoef(tags, tones)[0, 1] * len(tags) ** 0.5
        gap = tags[tones < 0].mean() - tags[tones > 0].mean()
        if gap > 0.3 and z < (-4.5 if info.scale.stated else -3.5):
            raise AspectryError(
                f'The ratings of "{info.name}" look reversed: on the scale {info.scale}, the best'
                " ones go with the angriest texts.\nWhich end is best? Add the file again with"
                " --scale WORST..BEST, such as --scale 5..1. It will not be parsed again."
            )


def _holding(index: Index, words: str) -> Mask:
    """The reviews that hold any of some words."""
    tokens = concatenate(index.members(index.select((Filter("LOWER", frozenset(words.split())),))))
    return np.bincount(index.tokens.document_of(tokens), minlength=index.tokens.documents) > 0
