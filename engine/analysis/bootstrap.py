"""Counts, independence tests and scores, each computed for every bootstrap sample at once.

A set of aspects is an integer whose bit i stands for column i.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, reduce
from math import log
from operator import and_

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ..nlp.tokens import Floats
from .controls import Grouping
from .matrix import DistinctRows, distinct_rows
from .significance import ALPHA

WEAKEST_LINK = np.log(1.2)  # a log odds ratio; length within a band can explain less than this


@lru_cache(maxsize=2**16)
def members(aspects: int) -> tuple[int, ...]:
    """The columns in a set."""
    return tuple(index for index in range(aspects.bit_length()) if aspects >> index & 1)


@lru_cache(maxsize=2**10)
def _subsets(aspects: int) -> list[int]:
    """In order of size as numbers, so that each member is one binary digit of their places."""
    subsets = [0]
    for member in members(aspects):
        subsets += [subset | 1 << member for subset in subsets]
    return subsets


class Bootstrap:
    """The reviews (sample 0) and their resamples, under the paper's test and score."""

    def __init__(
        self,
        present: NDArray[np.bool_],
        bootstraps: int,
        random: np.random.Generator,
        strata: NDArray[np.intp] | None = None,
        clusters: NDArray[np.intp] | None = None,
    ) -> None:
        self.reviews, self.aspects = present.shape
        strata = np.zeros(self.reviews, np.intp) if strata is None else strata
        rows = distinct_rows(present, strata)
        self.strata = int(strata.max()) + 1
        self.alpha = ALPHA
        self.tables_tested = 0
        self._columns = np.ascontiguousarray(present[rows.examples].T)
        self._weights = _resample(rows, bootstraps, random, clusters)
        self._stratum = np.eye(self.strata, dtype=self._weights.dtype)[strata[rows.examples]]
        self._support = lru_cache(2**17 // self.strata)(self._count)
        self._tested: dict[tuple[int, int], Floats] = {}
        self._fit = cache(self._n_log_n)
        self.scores = cache(self._scores)

    def _count(self, having: int) -> NDArray[np.int32]:
        """Reviews with all of a set, by stratum and sample."""
        strata, weights = self._stratum, self._weights
        if having:
            rows = reduce(and_, map(self._columns.__getitem__, members(having))).nonzero()[0]
            strata, weights = strata.take(rows, 0), weights.take(rows, 0)
        return (strata.T @ weights).astype(np.int32)

    def _tabulate(self, sets: Sequence[int], given: int) -> NDArray[np.int32]:
        """For each set, the reviews with all of it: a row for each state of `given` and stratum, by
        sample. Inclusion and exclusion give these from counts that many tables share."""
        subsets = _subsets(given)
        counts = np.array([self._support(each | subset) for each in sets for subset in subsets])
        for bit in range(given.bit_count()):
            halves = counts.reshape(len(sets) << bit, 2, -1)
            halves[:, 0] -= halves[:, 1]
        return counts.reshape(len(sets), -1, counts.shape[-1])

    def _margins(
        self, node: int, others: Sequence[int], given: int
    ) -> tuple[Floats, Floats, Floats]:
        """Of the 2 x 2 tables: all their reviews, the node's share of them, each other's count."""
        counts = self._tabulate([0, 1 << node, *(1 << each for each in others)], given).astype(
            float
        )
        return counts[0], counts[1] / np.maximum(counts[0], 1), counts[2:]

    def excess(self, one: int, other: int) -> float:
        """The reviews with both aspects, less the number that their strata predict."""
        _, x, y = self._margins(one, [other], 0)
        return float((self._support(1 << one | 1 << other) - x * y[0])[:, 0].sum())

    def p_values(self, node: int, others: Sequence[int], given: int) -> Floats:
        """Of the node being independent of each other one, by sample."""
        tested, keys = self._tested, {other: (1 << node | 1 << other, given) for other in others}
        if new := [other for other in others if keys[other] not in tested]:
            tested.update(
                zip(map(keys.__getitem__, new), self._test(node, new, given), strict=True)
            )
        return np.array([tested[key] for key in keys.values()]).reshape(-1, self._weights.shape[1])

    def chi_square(self, node: int, others: Sequence[int], given: int) -> Floats:
        """Pearson's statistic, without Yates's correction."""
        total, x, y = self._margins(node, others, given)
        both = self._tabulate([1 << node | 1 << other for other in others], given)
        variance = x * (1 - x) * y * (1 - y / np.maximum(total, 1))
        return ((both - x * y) ** 2 / np.maximum(variance, 1e-12)).sum(axis=1)

    def _test(self, node: int, others: Sequence[int], given: int) -> Floats:
        self.tables_tested += len(others) * 2 ** given.bit_count()
        statistic = self.chi_square(node, others, given)
        if not given:  # the same value as below, many times sooner
            return special.erfc(np.sqrt(statistic / 2))
        return special.chdtrc(2 ** given.bit_count(), statistic)

    def _n_log_n(self, aspects: int) -> Floats:
        """Summed over the cells of their table. A likelihood is the difference of two of these."""
        (counts,) = self._tabulate([0], aspects)
        return np.ones(len(counts)) @ self._terms.take(counts, mode="wrap")  # with no bounds check

    @cached_property
    def _terms(self) -> Floats:
        """n log n for each count that a cell can hold."""
        counts = np.arange(self._support(0).max() + 1)
        return special.xlogy(counts, counts)

    def _scores(self, aspect: int, parents: int) -> Sequence[float]:
        """BIC of one node. Each further stratum costs what chance gains it in a resample."""
        cost = (log(self.reviews) / 2 + self.strata - 1) * 2 ** parents.bit_count()
        return _scalars(self._fit(parents | 1 << aspect) - self._fit(parents) - cost)


class StratifiedBootstrap(Bootstrap):
    """The default: a Cochran-Mantel-Haenszel test across strata, corrected for the many pairs."""

    def __init__(
        self,
        present: NDArray[np.bool_],
        bootstraps: int,
        random: np.random.Generator,
        strata: NDArray[np.intp],
        groups: Grouping,
    ) -> None:
        super().__init__(present, bootstraps, random, strata, groups.clusters)
        self.freedom = groups.freedom
        self.alpha = ALPHA / (self.aspects * (self.aspects - 1) / 2)
        if self.freedom < np.inf:  # the variance is then an estimate, so the bar is Student's
            freedom = 1 / (1 / self.freedom + 1 / bootstraps)
            self.alpha = 2 * float(special.ndtr(special.stdtrit(freedom, self.alpha / 2)))

    def _test(self, node: int, others: Sequence[int], given: int) -> Floats:
        total, x, y = self._margins(node, others, given)
        both = self._tabulate([1 << node | 1 << other for other in others], 0).sum(axis=1)
        excess = both - np.einsum("cs,ocs->os", x, y)
        y *= total - y
        variance = np.einsum("cs,ocs->os", x * (1 - x) / np.maximum(total - 1, 1), y) + 1e-12
        size = np.abs(excess)
        slight = size < WEAKEST_LINK * variance  # Peto's odds ratio
        if self.freedom < np.inf:
            # Resamples of groups differ in size, and a larger one has more excess at equal odds.
            spread = (excess - excess[:, :1] / variance[:, :1] * variance).var(1, keepdims=True)
            variance *= np.maximum(1, spread / variance[:, :1] * (1 + 1 / self.freedom))
        p = special.erfc(np.maximum(size - 0.5, 0) / np.sqrt(2 * variance))
        return np.where(slight, 1, p)


def _scalars(values: Floats) -> Sequence[float]:
    """A view that is as small as an array, and as quick to index as a list."""
    return values.data.cast("B").cast("d")


def _resample(
    rows: DistinctRows,
    bootstraps: int,
    random: np.random.Generator,
    clusters: NDArray[np.intp] | None,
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
