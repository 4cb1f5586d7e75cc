"""Counts, independence tests and scores, each computed for every bootstrap sample at once.

A set of aspects is an integer whose bit i stands for column i.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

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
        self._starts = np.searchsorted(strata[rows.examples], np.arange(self.strata + 1))
        self._weights = _resample(rows, bootstraps, random, clusters)
        self._support = lru_cache(2**17 // self.strata)(self._count)
        self._split = lru_cache(2**15 // (self.strata + 3))(self._divide)
        self.p_values = cache(self._p_values)
        self.scores = cache(self._scores)

    def _count(self, having: int) -> NDArray[np.floating]:
        rows = np.flatnonzero(self._columns[members(having), :].all(axis=0))
        chosen = self._weights.take(rows, axis=0)
        ones = np.ones(len(rows), chosen.dtype)
        bounds = rows.searchsorted(self._starts).tolist()
        return np.array([ones[start:end] @ chosen[start:end] for start, end in pairwise(bounds)])

    def _divide(self, having: int, given: int) -> NDArray[np.floating]:
        last = 1 << given.bit_length() - 1
        both = self.counts(having | last, given ^ last)
        return np.concatenate([self.counts(having, given ^ last) - both, both])

    def counts(self, having: int, given: int) -> NDArray[np.floating]:
        """Reviews with all of `having`: a row for each state of `given` and stratum, by sample."""
        return self._split(having, given) if given else self._support(having)

    def excess(self, pair: int, given: int) -> tuple[Floats, Floats, Floats]:
        """For each 2 x 2 table: joint mentions less those expected, its variance, the total."""
        one = pair & -pair
        total, x, y, both = (
            self.counts(having, given).astype(float) for having in (0, one, pair ^ one, pair)
        )
        safe = np.maximum(total, 1)
        x /= safe
        return both - x * y, x * (1 - x) * y * (1 - y / safe), total

    def chi_square(self, pair: int, given: int) -> Floats:
        """Pearson's statistic, without Yates's correction."""
        excess, variance, _ = self.excess(pair, given)
        return (excess**2 / np.maximum(variance, 1e-12)).sum(axis=0)

    def _p_values(self, pair: int, given: int) -> Sequence[float]:
        self.tables_tested += 2 ** given.bit_count()
        statistic = self.chi_square(pair, given)
        if not given:  # the same value as below, many times sooner
            return _scalars(special.erfc(np.sqrt(statistic / 2)))
        return _scalars(special.chdtrc(2 ** given.bit_count(), statistic))

    def _scores(self, aspect: int, parents: int) -> Sequence[float]:
        """BIC of one node. Each further stratum costs what chance gains it in a resample."""
        total = self.counts(0, parents).astype(float)
        present = self.counts(1 << aspect, parents).astype(float)
        fit = _n_log_n(present) + _n_log_n(total - present) - _n_log_n(total)
        cost = np.log(self.reviews) / 2 + self.strata - 1
        return _scalars(fit - cost * 2 ** parents.bit_count())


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

    def _p_values(self, pair: int, given: int) -> Sequence[float]:
        excess, variance, total = self.excess(pair, given)
        excess = excess.sum(axis=0)
        variance = (variance * total / np.maximum(total - 1, 1)).sum(axis=0) + 1e-12
        size = np.abs(excess)
        slight = size < WEAKEST_LINK * variance  # Peto's odds ratio
        if self.freedom < np.inf:
            # Resamples of groups differ in size, and a larger one has more excess at equal odds.
            spread = (excess - excess[0] / variance[0] * variance).var()
            variance *= max(1, spread / variance[0] * (1 + 1 / self.freedom))
        p = special.erfc(np.maximum(size - 0.5, 0) / np.sqrt(2 * variance))
        return _scalars(np.where(slight, 1, p))


def _n_log_n(counts: Floats) -> Floats:
    return np.einsum("ij,ij->j", counts, np.log(np.maximum(counts, 1)))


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
