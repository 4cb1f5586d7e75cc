"""The teacher of weighted clues: kernel ridge regression on words and sentence vectors.

It is right more often than a list of words can be. It also tells, with no folds, what each
sentence would have scored without its own label (Rifkin and Lippert, 2007).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs

from ..nlp.embeddings import Vectors
from ..nlp.tokens import Floats, Ints, Mask

MOST_SENTENCES = 7000  # for one teacher, whose memory is their square
BATCH = 1000  # rows of a kernel that are worked out at once
ROUNDS = 5  # of finding which sentences earned their text its labels


def mark_sentences(
    counts: sparse.csr_array, shared: Vectors, vectors: Vectors, text_of: Ints, labels: Mask
) -> Vectors:
    """How far each row's score for each topic lies above the threshold.

    A row has `counts` of words and a sentence vector, and a word has `shared` features. The first
    rows are the sentences of the labelled texts. If they are many, several teachers divide them:
    each marks its own, and all mark the rest.
    """
    rarity = 1 + np.log(len(text_of) / (1 + counts[: len(text_of)].sum(axis=0)))
    words, meanings = _normalise(counts), _normalise(counts * (rarity / 6)) @ shared

    def compare(rows: Ints, others: Ints) -> Iterator[tuple[Ints, Vectors]]:
        """The kernel, some rows at a time: a radial one on vectors, plus linear ones on words."""
        vector, meaning, word = vectors[others].T, meanings[others].T, words[others].T.tocsr()
        for some in np.split(rows, range(BATCH, len(rows), BATCH)):
            linear = meanings[some] @ meaning + (words[some] @ word).toarray()
            yield some, linear + np.exp(2 * (vectors[some] @ vector - 1))

    teachers = -(-len(text_of) // MOST_SENTENCES)
    scores, held_out = np.zeros((len(vectors), labels.shape[1]), "f"), np.zeros(labels.shape, "f")
    for number in np.unique(text_of % teachers):
        own = np.flatnonzero(text_of % teachers == number)
        texts, kernel = text_of[own], np.eye(len(own), dtype="f")  # the ridge
        for some, part in compare(own, own):
            kernel[np.searchsorted(own, some)] += part
        targets, duals, alone = _spread_labels(kernel, texts, labels)
        scores[own] = targets - duals
        np.maximum.at(held_out, texts, alone)
        for some, part in compare(np.arange(len(text_of), len(vectors)), own):
            scores[some] += (part @ duals + targets.mean(axis=0)) / teachers
    scores -= _choose_threshold(held_out, labels)
    return scores


def _spread_labels(kernel: Vectors, texts: Ints, labels: Mask) -> tuple[Floats, Floats, Floats]:
    """Gives each text's labels to its likeliest sentences. Returns those targets, the regression's
    dual coefficients, and each sentence's score without its own target. Overwrites the kernel."""
    invert: Any = get_lapack_funcs("potri", dtype=kernel.dtype)
    multiply: Any = get_blas_funcs("symm", dtype=kernel.dtype)
    inverse = invert(cholesky(kernel.T, overwrite_a=True), overwrite_c=True)[0]  # its upper half

    def fit(targets: Floats) -> tuple[Floats, Floats, Floats]:
        duals = multiply(1, inverse, targets - targets.mean(axis=0))
        return targets, duals, (targets - duals / inverse.diagonal()[:, None]).clip(0.01)

    fitted = fit(labels[texts] / np.bincount(texts)[texts, None])
    for _ in range(ROUNDS):
        np.maximum.at(best := np.zeros(labels.shape), texts, alone := fitted[-1])
        fitted = fit(labels[texts] * (alone / best[texts]) ** 2)
    return fitted


def _normalise(counts: sparse.csr_array) -> sparse.csr_array:
    """To about unit length, but a short row stays shorter."""
    return sparse.csr_array(counts / np.sqrt(counts.power(2).sum(axis=1) + 4)[:, None], dtype="f")


def _choose_threshold(scores: Vectors, labels: Mask) -> float:
    """The lowest whose micro F1 is nearly the best, since a list of words will find less."""
    order = np.argsort(-scores, axis=None, kind="stable")
    f1 = 2 * labels.ravel()[order].cumsum() / (np.arange(1, len(order) + 1) + labels.sum())
    lowest = scores.ravel()[order[np.flatnonzero(f1 >= f1.max() - 0.005)[-1]]]
    return float(np.clip(lowest, 0.15, 0.5))
