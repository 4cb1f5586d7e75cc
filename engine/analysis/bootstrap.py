"""Independence tests and scores, each computed for every bootstrap sample at once."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import log

import numpy as np
from scipy import special

from ..nlp.tokens import Floats, Mask
from .contingency import ContingencyTables
from .controls import Codes, Grouping
from .significance import ALPHA

WEAKEST_LINK = np.log(1.2)  # a log odds ratio; length within a band can explain less than this


class Bootstrap:
    """The reviews (sample 0) and their resamples, under the paper's test and score."""

    def __init__(
        self,
        present: Mask,
        bootstraps: int,
        random: np.random.Generator,
        strata: Codes | None = None,
        clusters: Codes | None = None,
    ) -> None:
        self.reviews, self.aspects = present.shape
        strata = np.zeros(self.reviews, np.intp) if strata is None else strata
        self.tables = tables = ContingencyTables(present, bootstraps, random, strata, clusters)
        self.alpha = ALPHA
        self.tables_tested = 0
        self._tested: dict[tuple[int, int], Floats] = {}  # by the pair, and the set that is given
        # Each further stratum costs what chance gains it in a resample.
        cost = log(self.reviews) / 2 + tables.strata - 1
        self.scores = cache(partial(_score_family, cache(tables.sum_n_log_n), cost))

    def p_values(self, node: int, others: Sequence[int], given: int) -> Floats:
        """Of the node being independent of each of the others, by sample."""
        if new := [each for each in others if (1 << node | 1 << each, given) not in self._tested]:
            for pair, p in zip(_pair(node, new), self._test(node, new, given), strict=True):
                self._tested[pair, given] = p
        return np.array([self._tested[pair, given] for pair in _pair(node, others)])

    def chi_square(self, node: int, others: Sequence[int], given: int) -> Floats:
        """Pearson's statistic, without Yates's correction."""
        total, x, y = self._margins(node, others, given)
        excess = self.tables.tabulate(_pair(node, others), given) - x * y
        variance = x * (1 - x) * y * (1 - y / np.maximum(total, 1))
        return (excess**2 / np.maximum(variance, 1e-12)).sum(axis=1)

    def excess(self, one: int, other: int) -> float:
        """The reviews with both aspects, less the number that their strata predict."""
        _, x, y = self._margins(one, [other], 0)
        return float((self.tables.tabulate(_pair(one, [other])) - x * y)[..., 0].sum())

    def _margins(self, node: int, others: Sequence[int], given: int) -> tuple[Floats, ...]:
        """Of the 2 x 2 tables: all their reviews, the node's share of them, each other's count."""
        sets = [0, *(1 << each for each in (node, *others))]
        counts = self.tables.tabulate(sets, given).astype(float)
        return counts[0], counts[1] / np.maximum(counts[0], 1), counts[2:]

    def _test(self, node: int, others: Sequence[int], given: int) -> Floats:
        self.tables_tested += len(others) * 2 ** given.bit_count()
        statistic = self.chi_square(node, others, given)
        if not given:  # the same value as below, many times sooner
            return special.erfc(np.sqrt(statistic / 2))
        return special.chdtrc(2 ** given.bit_count(), statistic)


class StratifiedBootstrap(Bootstrap):
    """The default: a Cochran-Mantel-Haenszel test across strata, corrected for the many pairs."""

    def __init__(
        self,
        present: Mask,
        bootstraps: int,
        random: np.random.Generator,
        strata: Codes,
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
        both = self.tables.tabulate(_pair(node, others)).sum(axis=1)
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


def _pair(node: int, others: Sequence[int]) -> list[int]:
    return [1 << node | 1 << other for other in others]


def _score_family(
    n_log_n: Callable[[int], Floats], cost: float, aspect: int, parents: int
) -> Sequence[float]:
    """BIC of one node, by sample: in a view as small as an array, and as quick as a list."""
    scores = n_log_n(parents | 1 << aspect) - n_log_n(parents) - cost * 2 ** parents.bit_count()
    return scores.data.cast("B").cast("d")
