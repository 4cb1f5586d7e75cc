"""Estimates a word's chance of doing something, from its own record and from words like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction import DictVectorizer

from ...nlp import models
from ...nlp.embeddings import Vectors, unit
from ...nlp.tokens import Floats, Ints, Mask
from .folds import WHOLE, FoldedGold, sum_by_fold
from .library import describe_entries

PRIOR = 2.0  # the estimate from other words counts for this many occurrences
RIDGE = 2.0
FACTS = 0.5  # the scale of these features, where a word's vector has length 1
HINT = 2.0


@dataclass(frozen=True, eq=False)
class Chances:
    """Tables by folds and entries."""

    seen: Floats
    hits: Floats
    chance: Floats


class ChanceModel:
    """Ridge regression of entries' records on their vectors, lemmas and places in the library."""

    def __init__(
        self, data: FoldedGold, entries: Sequence[str], lemmas: Sequence[str], more: Floats
    ) -> None:
        self._data, places = data, describe_entries(data.task.language)
        facts = [
            {**places.get(lemma, {}), **places.get(entry, {}), f"lemma {lemma}": 1}
            | {"opinion word": entry in data.opinion_words or lemma in data.opinion_words}
            for entry, lemma in zip(entries, lemmas, strict=True)
        ]
        table = DictVectorizer().fit_transform([*facts, {}])  # it needs a row
        self._sparse = sparse.csr_array(table, dtype=np.float32)[:-1] * FACTS
        self._dense = np.hstack([_look_up(entries, data.task.model), more], dtype=np.float32)

    def estimate(
        self, tokens: Ints, entries: Ints, hits: Floats | Mask, hint: Floats | None = None
    ) -> Chances:
        """(hits + m * prior) / (seen + m), where entries[i] was met at tokens[i].

        A `hint` is one more feature, by folds. Each fold has a regression of its own, and all are
        solved at once, in the dual form, by conjugate gradients.
        """
        folds, size = self._data.fold[tokens], len(self._dense)
        seen, hits = (sum_by_fold(folds, entries, n, size) for n in (np.ones(len(hits)), hits))
        known = np.flatnonzero(seen[WHOLE])
        trust = (seen / (seen + 1))[:, known]

        def average(table: Floats) -> Floats:
            return ((table[:, known] * trust).sum(axis=1) / (trust.sum(axis=1) + 1))[:, None]

        rates, scale = hits / seen.clip(min=1), np.sqrt(trust)
        hint = np.zeros_like(seen) if hint is None else HINT * (hint - average(hint))
        own = self._dense[known], self._sparse[known], hint[:, known]

        def predict(dual: Floats, dense: Vectors, facts: sparse.csr_array, hints: Floats) -> Floats:
            scaled = (dual.reshape(scale.shape) * scale).astype(np.float32)  # as the vectors are
            shared = dense @ (scaled @ own[0]).T + facts @ (own[1].T @ scaled.T)
            return shared.T + (scaled * own[2]).sum(axis=1, keepdims=True) * hints

        def multiply(dual: Floats) -> Floats:
            return (scale * predict(dual, *own)).ravel() + RIDGE * dual

        system = LinearOperator(shape=(scale.size,) * 2, matvec=multiply, dtype=float)  # pyright: ignore[reportCallIssue]
        wanted = scale * (rates - average(rates))[:, known]
        dual = cg(system, wanted.ravel(), rtol=2e-3)[0]
        prior = average(rates) + predict(dual, self._dense, self._sparse, hint)
        return Chances(seen, hits, (hits + PRIOR * prior.clip(0.01, 0.99)) / (seen + PRIOR))


def _look_up(entries: Sequence[str], model: str) -> Vectors:
    """The pipeline's own word vectors, centred. A phrase or an unknown word has zeros."""
    table = models.load(model).vocab.vectors
    vectors = np.zeros((len(entries), table.shape[1]), np.float32)
    if table.mode == "default" and (known := (rows := table.find(keys=entries)) >= 0).any():
        found = np.asarray(table.data)[rows[known]]
        vectors[known] = unit(found - found.mean(axis=0))
    return vectors
