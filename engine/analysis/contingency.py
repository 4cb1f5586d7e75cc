"""Contingency tables of aspects, counted in every bootstrap sample at once.

A set of aspects is an integer whose bit i stands for column i.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial, reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ..nlp.tokens import Floats, Mask
from .controls import Codes
from .matrix import DistinctRows, distinct_rows

MOST_KEPT = 2**17  # rows of counts


@lru_cache(maxsize=2**16)
def members(aspects: int) -> tuple[int, ...]:
    """The columns in a set."""
    return tuple(index for index in range(aspects.bit_length()) if aspects >> index & 1)


class ContingencyTables:
    """Of the reviews, which are sample 0, and of their resamples."""

    def __init__(
        self,
        present: Mask,
        bootstraps: int,
        random: np.random.Generator,
        strata: Codes,
        clusters: Codes | None,
    ) -> None:
        rows = distinct_rows(present, strata)
        self.strata = int(strata.max()) + 1
        self.weights = _resample(rows, bootstraps, random, clusters)
        stratum = np.eye(self.strata, dtype=self.weights.dtype)[strata[rows.examples]]
        count = partial(_count, present.T.take(rows.examples, 1), stratum, self.weights)
        self._support = lru_cache(MOST_KEPT // self.strata)(count)

    def tabulate(self, sets: Sequence[int], given: int = 0) -> NDArray[np.int32]:
        """For each set, the reviews with all of it: a row for each state of `given` and stratum, by
        sample. Inclusion and exclusion give these from counts that many tables share."""
        subsets = _list_subsets(given)
        counts = np.array([self._support(each | subset) for each in sets for subset in subsets])
        for bit in range(given.bit_count()):
            halves = counts.reshape(len(sets) << bit, 2, -1)
            halves[:, 0] -= halves[:, 1]
        return counts.reshape(len(sets), -1, counts.shape[-1])

    def sum_n_log_n(self, aspects: int) -> Floats:
        """Over the cells of a set's table, by sample."""
        (counts,) = self.tabulate([0], aspects)
        return np.ones(len(counts)) @ self._n_log_n.take(counts, mode="wrap")  # no bounds to check

    @cached_property
    def _n_log_n(self) -> Floats:
        """For each count that a cell can hold."""
        counts = np.arange(self._support(0).max() + 1)
        return special.xlogy(counts, counts)


def _count(
    columns: Mask, stratum: NDArray[np.floating], weights: NDArray[np.floating], having: int
) -> NDArray[np.int32]:
    """The reviews with all of a set, by stratum and sample."""
    if having:
        (rows,) = reduce(and_, map(columns.__getitem__, members(having))).nonzero()
        stratum, weights = stratum.take(rows, 0), weights.take(rows, 0)
    return (stratum.T @ weights).astype(np.int32)


@lru_cache(maxsize=2**10)
def _list_subsets(aspects: int) -> list[int]:
    """In such an order that each member is one binary digit of their places."""
    subsets = [0]
    for member in members(aspects):
        subsets += [subset | 1 << member for subset in subsets]
    return subsets


def _resample(
    rows: DistinctRows,
    bootstraps: int,
    random: np.random.Generator,
    clusters: Codes | None,
) -> NDArray[np.floating]:
    """How often each distinct row is in each sample. Clusters are drawn whole."""
    reviews, size = len(rows.row), len(rows.counts)
    exact = np.float32 if reviews < 2**23 else np.float64  # the former counts to 2**24
    if clusters is None:
        units = np.repeat(np.arange(size), rows.counts)  # sorted, so the reviews' order is moot
        weights = np.empty((bootstraps + 1, size), exact)
        weights[0] = rows.counts
        for sample in weights[1:]:
            sample[:] = np.bincount(units[random.integers(reviews, size=reviews)], minlength=size)
        return np.ascontiguousarray(weights.T)
    count = int(clusters.max()) + 1
    each = np.arange(count)
    drawn = _resample(DistinctRows(each, each, np.ones_like(each)), bootstraps, random, None)
    return sparse.csr_array((np.ones(reviews, exact), (rows.row, clusters))) @ drawn
