"""Whether a yes-or-no fact is more or less common in a set of reviews than in the others."""

import numpy as np
from scipy import sparse, special

from ..nlp.tokens import Floats, Mask
from .controls import Codes, weigh_groups
from .matrix import AspectMatrix


class ShareTests:
    """G-tests of many sets against the rest, which length and groups cannot explain."""

    def __init__(self, matrix: AspectMatrix, members: sparse.csr_array) -> None:
        """`members` has a row for each set, and a 1 in the column of each of its reviews."""
        self.members, self.total = members, len(matrix)
        self.sizes: Floats = members.sum(axis=1)
        self.band, self.group = matrix.controls.band, matrix.controls.group
        self.by_band = members @ indicators(self.band).T
        self.group_sizes = groups = np.bincount(self.group).astype(float)
        held, share = members @ indicators(self.group).T, self.sizes / self.total
        squares = (held * held).sum(axis=1)
        # Sum over groups of (its reviews in the set, less its fair part of the set) squared.
        uneven = squares - 2 * share * (held @ groups) + share**2 * (groups @ groups)
        exposure = uneven / np.maximum(self.sizes * (1 - share), 1e-9) - 1
        # `exposure` is what multiplies the intraclass correlation in the design effect. It is
        # nil where a set, or the rest, is one provider's: the question is then about that provider.
        rest = (self.total - self.sizes) ** 2 - (groups @ groups - 2 * (held @ groups) + squares)
        self.exposure = np.where((squares < self.sizes**2) & (rest > 0), exposure.clip(0), 0)

    def test(self, column: Mask, by_length: bool) -> tuple[Floats, Floats, Floats]:
        """For each set: its reviews that have the fact, the sign of its excess, and a p-value."""
        hits, total = self.members @ column, float(column.sum())
        expected = self.sizes * total / self.total
        sign, statistic = np.sign(hits - expected), self._statistic(hits, expected, total)
        if by_length:
            expected = self.by_band @ (np.bincount(self.band, column) / np.bincount(self.band))
            statistic = np.minimum(statistic, self._statistic(hits, expected, total))
            statistic *= sign == np.sign(hits - expected)
        design_effect = 1 + self.exposure * self._estimate_icc(column)  # Rao and Scott's correction
        return hits, sign, special.erfc(np.sqrt(statistic / design_effect / 2))

    def _statistic(self, hits: Floats, expected: Floats, total: float) -> Floats:
        """The likelihood ratio of the 2 x 2 table, with the correction for continuity."""

        def cells(inside: Floats) -> Floats:
            outside = total - inside
            table = [inside, self.sizes - inside, outside, self.total - self.sizes - outside]
            return np.maximum(table, 1e-12)

        nearer = hits - (hits - expected).clip(-0.5, 0.5)
        return 2 * special.rel_entr(cells(nearer), cells(expected)).sum(axis=0).clip(0)

    def _estimate_icc(self, column: Mask) -> float:
        """The correlation between two reviews of one group. No one large group decides it."""
        sizes, weights = self.group_sizes, weigh_groups(self.group_sizes)
        if not self.exposure.any() or not (variance := column.var()):
            return 0.0
        means = np.bincount(self.group, column) / sizes
        squares = (means - np.average(means, weights=weights)) ** 2 / (1 - weights / weights.sum())
        excess = weights**2 @ (squares / variance - 1 / sizes)
        return float(np.clip(excess / max(weights**2 @ (1 - 1 / sizes), 1e-9), 0, 1))


def indicators(codes: Codes) -> sparse.csr_array:
    """A row for each code, with a 1 for each review that has it."""
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
