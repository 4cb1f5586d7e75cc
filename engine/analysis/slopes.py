"""Whether yes-or-no facts change with one variable, such as time or being in a slice."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsmodels.regression.linear_model import WLS

from ..nlp.tokens import Floats, Mask
from .controls import Codes, Controls, effective_count, weigh_groups
from .significance import ALPHA, WaldTest, t_test


class Slopes:
    """Least-squares slopes that a shifting mix of groups cannot explain.

    Reviews are compared within their group. Where the variable mostly tells whole groups apart,
    as a town does its doctors, the groups themselves are compared.
    """

    def __init__(self, controls: Controls, variable: Floats) -> None:
        self.groups = groups = _Classes(controls.group)
        between = np.square(groups.contrast(variable)).sum()
        self.within = np.square(groups.demean(variable)).sum() > between
        # A fact is taken less its means over the `plain` partitions, or the `banded` ones.
        if self.within:
            self.plain, self.units = [groups], controls.grouping.clusters
            self.spare = len(variable) - len(groups.sizes) - 1
        else:
            self.plain, self.units = [], None
            self.spare = len(groups.sizes) - 2
        self.banded = [_Classes(controls.band), *self.plain]
        self.x = _residuals(variable - variable.mean(), self.plain)
        self.spread = self.x @ self.x
        self.plain_x = self._prepare(self.x)
        # Projections in turn converge.
        self.banded_x = self._prepare(_residuals(variable, self.banded * 8))

    def score(self, column: Mask) -> float:
        """The z-score of the plain slope if reviews were independent: a quick, rough ranking."""
        share = np.count_nonzero(column) / len(column)
        spread = share * (1 - share) * self.spread
        return float(self.x @ column / np.sqrt(spread)) if spread > 1e-9 else 0.0

    def fit(self, column: Mask, by_length: bool) -> WaldTest:
        """If `by_length`, a slope must also hold among reviews of like length, since longer
        reviews mention more of everything."""
        slope = self._fit(*self.plain_x, _residuals(column, self.plain))
        if not by_length or slope.p >= ALPHA:
            return slope
        check = self._fit(*self.banded_x, _residuals(column, self.banded))
        return replace(slope, p=max(slope.p, check.p) if slope.value * check.value > 0 else 1)

    def _prepare(self, x: Floats) -> tuple[Floats, Codes, Floats]:
        """The variable as it is compared, the units in which it varies, and its spread in those."""
        x = x if self.within else self.groups.contrast(x)
        spreads = self._by_unit(x * x)
        varying = np.flatnonzero(spreads > 1e-12)
        return x, varying, spreads[varying]

    def _by_unit(self, values: Floats) -> NDArray[Any]:
        """Sums over the clusters, where there are any."""
        return values if self.units is None else np.bincount(self.units, values)

    def _fit(self, x: Floats, varying: Codes, spreads: Floats, y: Floats) -> WaldTest:
        """The error is the larger of the classical one and the jackknife over units (HC3)."""
        y, spare = y if self.within else self.groups.contrast(y), self.spare
        if min(spare, len(spreads) - 1) < 1 or (squares := y @ y) < 1e-9:
            return WaldTest()
        products, spread = self._by_unit(x * y)[varying], spreads.sum()
        # The slope of all reviews is the weighted mean of the units' own slopes.
        weights: Any = spreads
        line = WLS(products / spreads, np.ones(len(spreads)), weights, hasconst=True).fit()
        slope, jackknife = (
            line.params[0],
            np.square(line.resid * spreads / (spread - spreads)).sum(),
        )
        classical = max(0, squares / spread - slope**2) / spare
        freedom = min(spare, max(1, effective_count(spreads) - 1)) if self.within else spare
        return t_test(slope, max(jackknife, classical) ** 0.5, freedom)


class _Classes:
    """A partition of the reviews, by codes from zero."""

    def __init__(self, codes: Codes) -> None:
        self.codes, self.sizes = codes, np.bincount(codes)
        self.weights = weigh_groups(self.sizes)

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values) / self.sizes

    def demean(self, values: Floats) -> Floats:
        """Each value less the mean of its class."""
        return values - self.means(values).take(self.codes)

    def contrast(self, values: Floats) -> Floats:
        """How far each class's mean is from that of all, scaled for weighted least squares."""
        means = self.means(values)
        return (means - self.weights @ means / self.weights.sum()) * np.sqrt(self.weights)


def _residuals(values: Floats | Mask, partitions: list[_Classes]) -> Floats:
    found = values.astype(float)
    for each in partitions:
        found = each.demean(found)
    return found
