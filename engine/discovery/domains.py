"""Tells which of the library's packs a corpus is about."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import median

import numpy as np

from ...kb.packs.catalogue import Pack
from .evidence import WordEvidence
from .sample import ReviewSample

# What a pack needs: its breadth against the median pack's, and that times its subject's prominence.
FIRST_PACK, FURTHER_PACK = (2.5, 3), (1.5, 1.3)
FIRST_OF_FEW_WORDS = (1, 1.5)  # a small file of short reviews cannot show much of any vocabulary
LEAST_PROMINENCE = 0.2
LEAST_TYPICAL_BREADTH = 0.005  # in a small file the median pack has next to none
PRIOR_USES = 5


class Subjects:
    """Where the reviews name what any pack is about."""

    def __init__(self, sample: ReviewSample, packs: Sequence[Pack]) -> None:
        words, usage = {word for pack in packs for word in pack.subjects}, sample.usage
        self.evidence = WordEvidence(sample, words, nouns=True)
        self._names = sample.terms.names
        self._commonest = (sample.terms.reviews * usage.noun).max(initial=1)
        self._pointed = usage.pointed * sample.terms.uses * (usage.noun > 0.5)

    def prominence(self, subjects: Collection[str]) -> float:
        """About 1 where some words are the thing reviewed: they are used as often as the commonest
        noun, and "this" points at them as often as at any. Where it seldom points, use decides."""
        named = self.evidence.reviews(subjects) / self._commonest
        pointed = self._pointed[np.isin(self._names, list(subjects))].sum()
        pointed += PRIOR_USES * min(named, 1)
        return (named * pointed / (self._pointed.max(initial=0) + PRIOR_USES)) ** 0.5


def choose_packs(
    packs: Sequence[Pack],
    words: Mapping[str, frozenset[str]],
    evidence: WordEvidence,
    subjects: Subjects,
) -> list[Pack]:
    """The packs whose vocabulary and subjects stand out, the best first.

    A word that several files list, such as "fast", is little evidence of any of them. One that a
    chosen pack accounts for is none."""
    files = Counter(word for listed in words.values() for word in listed)

    def measure_breadth(listed: Collection[str]) -> float:
        return evidence.breadth({word: files[word] ** -2 for word in listed})

    typical = median([measure_breadth(words[pack.name]) for pack in packs] or [0])
    first = FIRST_PACK if typical > LEAST_TYPICAL_BREADTH / 2 else FIRST_OF_FEW_WORDS
    chosen: list[Pack] = []
    explained: frozenset[str] = frozenset()
    while True:
        (least_breadth, least), scores = FURTHER_PACK if chosen else first, {}
        for pack in packs:
            fresh = words[pack.name] - explained
            breadth = measure_breadth(fresh) / max(typical, LEAST_TYPICAL_BREADTH)
            prominence = subjects.prominence(set(pack.subjects) - explained)
            fit = breadth * prominence
            if breadth >= least_breadth and prominence >= LEAST_PROMINENCE and fit >= least:
                # Breadth is a share, which favours a small pack over one that explains far more.
                scores[pack] = fit * len(fresh) ** 0.5
        if not scores:
            return chosen
        chosen.append(best := max(scores, key=scores.__getitem__))
        explained = explained.union(best.subjects, *(words[stem] for stem in best.stems))
