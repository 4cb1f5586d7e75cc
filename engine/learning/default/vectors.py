"""Word vectors, which carry what is known of some words over to their neighbours."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from spacy.strings import StringStore
from spacy.vocab import Vocab

from ...matching.words import Floats
from ...nlp import models
from ...nlp.tokens import Ints

Matrix = NDArray[np.float32]
RIDGE = 2.0


class Vectors:
    """A pipeline's vectors at unit length. Many words share a row; the last row is for none."""

    def __init__(self, vocab: Vocab, strings: StringStore) -> None:
        self._strings, self._rows = strings, vocab.vectors.key2row
        data = np.asarray(vocab.vectors.data, np.float32) if self._rows else np.zeros((0, 1))
        self.table: Matrix = np.zeros((len(data) + 1, data.shape[1]), np.float32)
        self.table[:-1] = data
        self.table[:-1] -= data.sum(axis=0) / max(len(data), 1)
        self.table /= np.linalg.norm(self.table, axis=1, keepdims=True).clip(min=1e-9)

    def rows(self, words: Sequence[str]) -> Ints:
        return np.array([self._rows.get(self._strings[word], -1) for word in words], np.intp)

    def words_of(self, rows: Ints) -> Iterator[str]:
        """The plain words of these rows, row by row."""
        keys, homes = self._entries
        lows, highs = (np.searchsorted(homes, rows + step).tolist() for step in (0, 1))
        for low, high in zip(lows, highs, strict=True):
            words = (self._strings[key] for key in keys[low:high].tolist())
            yield from sorted(w for w in words if w.islower() and w.isalpha() and len(w) > 2)

    def is_common(self, word: str) -> bool:
        """A pipeline keeps no frequencies, but has met only the common words in capitals too."""
        return self._strings[word.upper()] in self._rows

    @cached_property
    def _entries(self) -> tuple[NDArray[np.uint64], Ints]:
        homes = np.fromiter(self._rows.values(), np.int32)
        order = np.argsort(homes)
        return np.fromiter(self._rows, np.uint64)[order], homes[order]


@lru_cache(maxsize=2)
def _shared(vocab: Vocab, model: str) -> Vectors:
    return Vectors(vocab, models.load_strings(model))


def vectors_of(model: str) -> Vectors:
    return _shared(models.load(model).vocab, model)


def regress(known: Matrix, values: Floats, weights: Floats) -> tuple[Floats, Matrix]:
    """Ridge regression through zero: each point's leave-one-out estimate, and the coefficients."""
    scaled = known * weights[:, None].astype(np.float32)
    inverse = np.linalg.inv(scaled.T @ known + RIDGE * np.eye(known.shape[1], dtype=np.float32))
    coefficients = (inverse @ (scaled.T @ values.astype(np.float32))).astype(np.float32)
    leverage = ((known @ inverse) * scaled).sum(axis=1)
    return (known @ coefficients - leverage * values) / (1 - leverage), coefficients
