"""Guesses the aspect that a clue implies, from the words whose aspect is known."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np
from scipy import sparse

from .vectors import Matrix, Vectors

STEM = 4  # letters that "light" and "lightness" must share
KIN = 0.3  # what such a stem adds to the likeness


def nearest_aspects(
    vectors: Vectors, known: Mapping[str, str], clues: Sequence[str]
) -> list[tuple[str, float]]:
    """For each clue, the aspect of the most like known word or phrase, and how like they are.

    Likeness is the cosine of their vectors, and more for a shared stem, which vectors often miss.
    """
    anchors = sorted(known)
    if not anchors or not clues:
        return [("", 0.0)] * len(clues)
    words = [_words(phrase) for phrase in (*anchors, *clues)]
    points, stems, count = _points(vectors, words), _stems(words), len(anchors)
    likeness = points[count:] @ points[:count].T
    likeness += KIN * (stems[count:] @ stems[:count].T).toarray()
    best = likeness.round(4).argmax(axis=1)
    return [(known[anchors[n]], float(row[n])) for n, row in zip(best, likeness, strict=True)]


def _words(phrase: str) -> list[str]:
    """Without the short words, if there are others."""
    words = re.findall(r"[^\W_]+", phrase.lower())
    return [word for word in words if len(word) >= STEM] or words


def _points(vectors: Vectors, phrases: Sequence[Sequence[str]]) -> Matrix:
    sums = np.array([vectors.table[vectors.rows(words)].sum(axis=0) for words in phrases])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-9)


def _stems(phrases: Sequence[Sequence[str]]) -> sparse.csr_array:
    """A unit row for each phrase. Accents are left out, as reviewers often leave them out."""
    numbers: dict[str, int] = {}
    rows, columns, values = [], [], []
    for row, words in enumerate(phrases):
        stems = sorted({re.sub(r"\W", "", normalize("NFKD", word))[:STEM] for word in words})
        rows += [row] * len(stems)
        columns += [numbers.setdefault(stem, len(numbers)) for stem in stems]
        values += [len(stems) ** -0.5 for _ in stems]
    return sparse.csr_array((values, (rows, columns)), (len(phrases), len(numbers) + 1))
