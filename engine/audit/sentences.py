"""The sentences that an audit draws from, and what the rules make of each."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ...dsl.model import Polarity
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..nlp.spans import Spans
from ..nlp.tokens import Ints, Tokens

SentenceKeys = NDArray[np.uint64]

# What is said of a sentence, by a person or by the rules.
UNRELATED, MENTION, COMPLAINT = range(3)


@dataclass(frozen=True, eq=False)
class Sentences:
    """Token spans in order. A key depends on the review's text alone, and is as good as random."""

    tokens: Tokens
    start: Ints
    end: Ints
    keys: SentenceKeys

    def __len__(self) -> int:
        return len(self.keys)

    def holding(self, tokens: Ints) -> Ints:
        """The sentence of each token, or -1."""
        return Spans(self.start, self.end).holding(tokens)

    def locate(self, keys: SentenceKeys) -> Ints:
        """The sentence that has each key, or -1."""
        places = self.order.take(np.searchsorted(self.keys, keys, sorter=self.order), mode="clip")
        return np.where(self.keys.take(places) == keys, places, -1)

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self.keys)

    def classify(self, annotation: Annotation, aspect: str) -> Ints:
        labels = np.full(len(self) + 1, UNRELATED)  # the last takes what is in no sentence
        homes = self.holding(annotation.mentions.start)
        labels[homes[annotation.mentions_of(aspect)]] = MENTION
        labels[homes[annotation.mentions_of(aspect, Polarity.NEGATIVE)]] = COMPLAINT
        return labels[:-1]


@lru_cache(maxsize=1)
def list_sentences(corpus: Corpus) -> Sentences:
    """Those of the reviews that findings count. Short reviews that repeat are listed once."""
    tokens, bounds = corpus.tokens, corpus.tokens.sentence_bounds
    start, end = bounds[:-1], bounds[1:]
    reviews = tokens.document_of(start)
    texts = corpus.texts(range(len(corpus)))
    places = zip(reviews.tolist(), tokens.offset[start].tolist(), strict=True)
    digests = [blake2b(text.encode(), digest_size=16).digest() for text in texts]
    keyed = (blake2b(b"%d" % at, digest_size=8, key=digests[r]).digest() for r, at in places)
    keys = np.frombuffer(b"".join(keyed), "<u8")
    usable = np.flatnonzero(corpus.usable[reviews])
    kept = np.sort(usable[np.unique(keys[usable], return_index=True)[1]])
    return Sentences(tokens, start[kept], end[kept], keys[kept])
