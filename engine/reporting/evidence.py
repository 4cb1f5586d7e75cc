"""The reviews and mentions behind the findings: which ones a count counts, and their reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.model import Polarity
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.mentions import NO_ASPECT
from ..matching.opinions import THRESHOLD, pooled, tags_of
from ..matching.phrases import NEGATIONS
from ..matching.reasons import LAST_RESORTS
from ..nlp.tokens import Floats, Ints, Mask

NEGATION_REACH = 3  # tokens before an opinion word


@dataclass(frozen=True)
class Criterion:
    """A kind of mention: of an aspect or its children, and perhaps of one polarity and reason."""

    aspect: str
    polarity: Polarity | None = None
    reason: int | None = None  # its code in the annotation

    @property
    def tag(self) -> int | None:
        return self.polarity.tag if self.polarity else None


class ReviewEvidence:
    """Counts among the reviews that were analysed, which are those whose tag is not 0."""

    def __init__(self, corpus: Corpus, annotation: Annotation, tags: Ints) -> None:
        self.corpus, self.annotation, self.tags = corpus, annotation, tags
        self.mention_tags = tags_of(annotation.mention_scores)
        self.counted = (tags[annotation.documents] > 0) & (annotation.mentions.aspect != NO_ASPECT)

    def aspect_codes(self, aspect: str) -> list[int]:
        """Those of an aspect and its children. After an edit there may be none."""
        return [
            n for n, lineage in enumerate(self.annotation.program.lineages) if aspect in lineage
        ]

    def mentions(self, criterion: Criterion) -> Ints:
        fitting = self.annotation.mentions_of(criterion.aspect, criterion.polarity)
        if criterion.reason is not None:
            fitting &= self.annotation.reasons.code == criterion.reason
        return np.flatnonzero(fitting & self.counted)

    def reviews(self, criteria: Sequence[Criterion]) -> Mask:
        """Those that have a mention of every kind."""
        found = self.tags > 0
        for each in criteria:
            found &= self._holding(self.mentions(each))
        return found

    def count_reasons(self, criterion: Criterion) -> list[tuple[int, int]]:
        """The code of each reason, with the number of reviews that give it, commonest first."""
        mentions = self.mentions(criterion) if criterion.polarity else []
        codes, reviews = self.annotation.reasons.code[mentions], self.annotation.documents[mentions]
        codes, counts = np.unique(np.unique(codes << 32 | reviews) >> 32, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return list(zip(codes[order].tolist(), counts[order].tolist(), strict=True))

    @cached_property
    def specific(self) -> Mask:
        """Which reasons say more than "poor in general" does."""
        vague = LAST_RESORTS[self.annotation.program.language].values()
        return np.array([name not in vague for name in self.annotation.reasons.names], bool)

    @cached_property
    def complaining(self) -> Mask:
        """The reviews with a complaint about any aspect."""
        return self._holding(np.flatnonzero(self.counted & (self.mention_tags == 1)))

    @cached_property
    def sentence_scores(self) -> Floats:
        tokens, opinions = self.annotation.tokens, self.annotation.opinions
        sentences = len(tokens.sentence_bounds) - 1
        return pooled(tokens.sentence[opinions.start], opinions.score, sentences)

    @property
    def sentence_coverage(self) -> float | None:
        """The share of negative sentences that mention an aspect."""
        tokens = self.annotation.tokens
        negative = np.flatnonzero(self.sentence_scores < -THRESHOLD)
        negative = negative[self.tags[tokens.document_of(tokens.sentence_bounds[negative])] > 0]
        covered = np.isin(negative, tokens.sentence[self.annotation.mentions.start[self.counted]])
        return float(covered.mean()) if len(negative) else None

    def spans(self, mentions: Ints) -> list[list[tuple[int, int]]]:
        """For each mention, its characters and then those of the opinion words that decide it."""
        annotation, (tied, words) = self.annotation, self._deciding
        own = annotation.mentions.start[mentions], annotation.mentions.end[mentions]
        starts, ends = (each.tolist() for each in annotation.tokens.characters(*own))
        lows, highs = (np.searchsorted(tied, mentions + step).tolist() for step in (0, 1))
        places = zip(starts, ends, lows, highs, strict=True)
        return [[(start, end), *words[low:high]] for start, end, low, high in places]

    @cached_property
    def _deciding(self) -> tuple[Ints, list[tuple[int, int]]]:
        """The ties whose word agrees with its mention. A loose one counts only with no firm one."""
        annotation = self.annotation
        ties, opinions, tokens = annotation.ties, annotation.opinions, annotation.tokens
        agrees = opinions.score[ties.word] * (self.mention_tags[ties.mention] - 2) > 0
        firm = agrees & (ties.weight >= 1)
        chosen = firm | (agrees & ~np.isin(ties.mention, ties.mention[firm]))
        word = ties.word[chosen]
        start, lowers = opinions.start[word], tokens.values["LOWER"]
        negation = np.array([each in NEGATIONS[annotation.program.language] for each in lowers])
        for step in range(NEGATION_REACH, 0, -1):  # "not very clean" is marked whole
            before = np.maximum(opinions.start[word] - step, 0)
            near = tokens.sentence[before] == tokens.sentence[start]
            turned = near & opinions.turned[word] & negation[tokens.column("LOWER", before)]
            start = np.where(turned, before, start)
        starts, ends = tokens.characters(start, opinions.end[word])
        return ties.mention[chosen], list(zip(starts.tolist(), ends.tolist(), strict=True))

    def _holding(self, mentions: Ints) -> Mask:
        return np.bincount(self.annotation.documents[mentions], minlength=len(self.tags)) > 0
