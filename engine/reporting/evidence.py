"""The reviews and mentions behind the findings: which ones a count counts, and their reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.model import Polarity
from ..matching.mentions import NO_ASPECT
from ..matching.reasons import LAST_RESORTS
from ..matching.results import Results
from ..nlp.tokens import Ints, Mask


@dataclass(frozen=True)
class Criterion:
    """A kind of mention: of an aspect or its children, and perhaps of one polarity and reason."""

    aspect: str
    polarity: Polarity | None = None
    reason: int | None = None  # its code in the results

    @property
    def tag(self) -> int | None:
        return self.polarity.tag if self.polarity else None


class ReviewEvidence:
    """Counts among the reviews that were analysed, which are those whose tag is not 0."""

    def __init__(self, results: Results, tags: Ints) -> None:
        self.corpus, self.results, self.tags = results.corpus, results, tags
        self.counted = (tags[results.documents] > 0) & (results.mention_aspects != NO_ASPECT)

    def aspect_codes(self, aspect: str) -> list[int]:
        """Those of an aspect and its children. After an edit there may be none."""
        return [n for n, lineage in enumerate(self.results.program.lineages) if aspect in lineage]

    def mentions(self, criterion: Criterion) -> Ints:
        fitting = self.results.mentions_of(criterion.aspect, criterion.polarity)
        if criterion.reason is not None:
            fitting &= self.results.reasons.code == criterion.reason
        return np.flatnonzero(fitting & self.counted)

    def reviews(self, criteria: Sequence[Criterion]) -> Mask:
        """Those that have a mention of every kind."""
        found = self.tags > 0
        for each in criteria:
            found &= self.results.documents_with(self.mentions(each))
        return found

    def count_reasons(self, criterion: Criterion) -> list[tuple[int, int]]:
        """The code of each reason, with the number of reviews that give it, commonest first."""
        mentions = self.mentions(criterion) if criterion.polarity else []
        codes, reviews = self.results.reasons.code[mentions], self.results.documents[mentions]
        codes, counts = np.unique(
            np.unique(codes.astype(np.int64) << 32 | reviews) >> 32, return_counts=True
        )
        order = np.argsort(-counts, kind="stable")
        return list(zip(codes[order].tolist(), counts[order].tolist(), strict=True))

    @cached_property
    def specific(self) -> Mask:
        """Which reasons say more than "poor in general" does."""
        vague = LAST_RESORTS[self.results.program.language].values()
        return np.array([name not in vague for name in self.results.reasons.names], bool)

    @cached_property
    def complaining(self) -> Mask:
        """The reviews with a complaint about any aspect."""
        return self.results.documents_with(self.counted & (self.results.mention_tags == 1))

    @property
    def sentence_coverage(self) -> float | None:
        """The share of negative sentences that mention an aspect."""
        negative, covered = self.results.column("negative_sentences")[self.tags > 0].sum(axis=0)
        return float(covered / negative) if negative else None

    def spans(self, mentions: Ints) -> list[list[list[int]]]:
        """For each mention, its characters and then those of the opinion words that decide it."""

        def read(shard: int, own: Ints) -> list[list[list[int]]]:
            words = self.results.read(shard, "deciding_words")
            lows, highs = (np.searchsorted(words[:, 0], own + step).tolist() for step in (0, 1))
            spans = self.results.read(shard, "characters")[own].tolist()
            places = zip(spans, lows, highs, strict=True)
            return [[span, *words[low:high, 1:].tolist()] for span, low, high in places]

        return self.results.for_mentions(mentions, read)
