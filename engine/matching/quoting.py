"""What the parse says about quoting each mention: how much, how well it reads, what to mark."""

import numpy as np

from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints
from .annotation import Annotation
from .mentions import NO_ASPECT
from .opinions import THRESHOLD
from .phrases import NEGATIONS

SHORTEST, LONGEST = 6, 22  # tokens in a sentence that reads well alone
MARGIN = 14  # the most tokens to show on each side of a mention
NEGATION_REACH = 3  # tokens before an opinion word


def find_passages(annotation: Annotation) -> Spans:
    """Each mention's sentence, or of a long one the part around it."""
    mentions, (_, starts, ends) = annotation.mentions, _find_sentences(annotation)
    short = ends - starts <= 2 * MARGIN
    return Spans(
        np.where(short, starts, np.maximum(starts, mentions.start - MARGIN)),
        np.where(short, ends, np.minimum(ends, mentions.end + MARGIN)),
    )


def rate_awkwardness(annotation: Annotation) -> Floats:
    """How badly each mention's sentence would read alone."""
    tokens, aspects = annotation.tokens, annotation.mentions.aspect
    sentence, starts, ends = _find_sentences(annotation)
    first, last = tokens.column("SHAPE", starts), tokens.column("SHAPE", ends - 1)
    shapes = tokens.values["SHAPE"]
    awkward = np.abs(ends - starts - np.clip(ends - starts, SHORTEST, LONGEST)) / 3
    awkward += np.array([not shape.startswith("Xx") for shape in shapes])[first] / 2
    awkward += np.array([shape not in (".", "!") for shape in shapes])[last] / 2
    # A sentence that judges several topics is a poor example of any.
    topics = np.array([lineage[-1] for lineage in annotation.program.lineages] + [""])
    topic = np.unique(topics, return_inverse=True)[1][aspects]
    pairs = np.unique((sentence.astype(np.int64) << 32 | topic)[aspects != NO_ASPECT])
    return awkward + np.bincount(pairs >> 32, minlength=len(tokens.sentence_bounds))[sentence]


def find_deciding_words(annotation: Annotation) -> Ints:
    """Rows of a mention, and the start and end in its text of an opinion word that agrees with it.

    A loosely tied word counts only where none is firmly tied.
    """
    ties, opinions, tokens = annotation.ties, annotation.opinions, annotation.tokens
    agrees = opinions.score[ties.word] * (annotation.mention_tags[ties.mention] - 2) > THRESHOLD
    firm = agrees & (ties.weight >= 1)
    chosen = firm | (agrees & ~np.isin(ties.mention, ties.mention[firm]))
    word = ties.word[chosen]
    start, negations = opinions.start[word], NEGATIONS[annotation.program.language]
    negation = np.array([each in negations for each in tokens.values["LOWER"]], bool)
    for step in range(NEGATION_REACH, 0, -1):  # "not very clean" is marked whole
        before = opinions.start[word] - step
        near = (before >= 0) & (tokens.sentence[before.clip(0)] == tokens.sentence[start])
        turned = near & opinions.turned[word] & negation[tokens.column("LOWER", before.clip(0))]
        start = np.where(turned, before, start)
    clitic = np.array([each == "n't" for each in tokens.values["LOWER"]], bool)
    inner = start > tokens.sentence_bounds[tokens.sentence[start]]
    start = start - (inner & clitic[tokens.column("LOWER", start)])  # and so is "wasn't"
    return np.column_stack([ties.mention[chosen], *tokens.characters(start, opinions.end[word])])


def _find_sentences(annotation: Annotation) -> tuple[Ints, Ints, Ints]:
    """Each mention's sentence: its number, start and end."""
    tokens = annotation.tokens
    sentence = tokens.sentence[annotation.mentions.start]
    return sentence, tokens.sentence_bounds[sentence], tokens.sentence_bounds[sentence + 1]
