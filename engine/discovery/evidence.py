"""Which reviews use the library's words, counted for the whole library in one pass."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ...dsl.model import Entry
from ..matching.compiler import WORD_ATTRIBUTES
from ..matching.words import word_list
from ..nlp.tokens import Ints, Mask
from .sample import ReviewSample
from .terms import NOUNS, having, incidence

ATTESTED = 1 / 25_000  # reviews per token of the sample, from which a word is no accident


class WordEvidence:
    """Where words overlap, the longest counts."""

    def __init__(self, sample: ReviewSample, words: Collection[str], nouns: bool = False) -> None:
        """With `nouns`, a word counts only where it is one: "work" and not "it works"."""
        tokens, self._places = sample.tokens, {w: n for n, w in enumerate(sorted(words))}
        entries = frozenset(Entry(*each) for each in self._places.items())
        listed = word_list(WORD_ATTRIBUTES["word"], sample.knowledge.language, entries)
        found = listed.find(sample.annotator.runner.index)
        kept = having(tokens, "POS", NOUNS)[found.token] | (not nouns)
        places = tokens.document_of(found.token[kept]), found.score[kept].astype(int)
        self._table = incidence(*places, (tokens.documents, len(self._places))).tocsc()
        self._reviews = np.diff(self._table.indptr)
        self._least = max(2, len(tokens) * ATTESTED)

    def used(self, words: Iterable[str]) -> list[str]:
        """Those of some words that any review uses, commonest first."""
        counts = {word: self._reviews[self._places[word]] for word in sorted(words)}
        return sorted(filter(counts.__getitem__, counts), key=lambda word: -counts[word])

    def presence(self, words: Iterable[str]) -> Mask:
        """The reviews that use any of some words."""
        return self._table[:, self._numbers(words)].sum(axis=1) > 0

    def reviews(self, words: Iterable[str], beyond: int = 0) -> int:
        """How many reviews use any of some words, leaving out the `beyond` commonest."""
        return int(self.presence(self.used(words)[beyond:]).sum())

    def breadth(self, weights: Mapping[str, float]) -> float:
        """The weighted share of a vocabulary that the reviews attest, long phrases aside.

        Any text uses a few of a domain's words in other senses. Only its own uses many of them.
        """
        words = sorted(word for word in weights if word.count(" ") < 2)
        weight = np.array([weights[word] for word in words])
        attested = self._reviews[self._numbers(words)] >= self._least
        return float(weight @ attested / (weight.sum() + 20))  # a short list proves little

    def _numbers(self, words: Iterable[str]) -> Ints:
        return np.array([self._places[word] for word in words], np.intp)
