"""A corpus in shards, of which one at a time has its tokens in memory."""

import gc
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.parses import shard_bounds
from .annotation import Annotator
from .cache import MatchCache, delete_other_caches


@dataclass(frozen=True, eq=False)
class Shard:
    """Some reviews that are matched together. No rule sees past the end of a review, so each
    has the same mentions in any shard."""

    corpus: Corpus
    cache: MatchCache

    @cached_property
    def annotator(self) -> Annotator:
        if self.corpus is not self.corpus.whole:
            gc.collect()  # the last shard's annotator and annotation refer to each other
        return Annotator(self.corpus.tokens, self.cache)


class Shards:
    """The shard that was last asked for stays warm, so a corpus of one shard is read once."""

    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self.corpus, self.bounds = corpus, shard_bounds(len(corpus))
        names = [*pairwise(self.bounds.tolist()), self.bounds[1]]  # each shard's, and the sample's
        *self.caches, self._sampled = (MatchCache(folder, f"{corpus.digest} {n}") for n in names)
        self._open = lru_cache(1)(self._open_shard)
        delete_other_caches(folder, [*self.caches, self._sampled])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, number: int) -> Shard:
        return self._open(number)

    def __iter__(self) -> Iterator[Shard]:
        return map(self._open, range(len(self)))

    @cached_property
    def sample(self) -> Shard:
        """As many reviews as a shard holds, from all over the corpus."""
        if len(self) == 1:
            return self[0]
        return Shard(self.corpus.sample(int(self.bounds[1])), self._sampled)

    def _open_shard(self, number: int) -> Shard:
        reviews = np.arange(*self.bounds[number : number + 2])
        return Shard(self.corpus.subset(reviews), self.caches[number])
