"""Whether yes-or-no facts change with one variable, such as time or being in a slice."""

from dataclasses import replace
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import WLS

from ..nlp.tokens import Floats, Mask
from .controls import (
    demean,
    effective_count,
    length_bands,
    number_groups,
    plan_groups,
    weigh_groups,
)
from .matrix import AspectMatrix, Codes
from .significance import ALPHA, WaldTest, t_test


class Slopes:
    """Least-squares slopes that a shifting mix of groups cannot explain.

    Reviews are compared within their group. Where the variable mostly tells whole groups apart,
    as a town does its doctors, the groups themselves are compared.
    """

    def __init__(self, matrix: AspectMatrix, variable: Floats) -> None:
        self.group = number_groups(matrix)
        self.sizes = np.bincount(self.group)
        self.weights = weigh_groups(self.sizes)
        means = np.bincount(self.group, variable) / self.sizes
        between = self.weights @ (means - np.average(means, weights=self.weights)) ** 2
        self.within = np.square(variable - means[self.group]).sum() > between
        clusters = plan_groups(matrix).clusters
        self.clusters = np.arange(len(matrix)) if clusters is None else clusters
        base = self.group if self.within else np.zeros(len(matrix), np.intp)
        self.plain, self.banded = [base], [length_bands(matrix.lengths), base]
        self.x = demean(variable, base)
        self.banded_x = _residuals(variable, self.banded * 8)  # projections in turn converge

    def score(self, column: Mask) -> float:
        """The z-score of the plain slope if reviews were independent: a quick, rough ranking."""
        spread = column.var() * (self.x @ self.x)
        return float(self.x @ column / np.sqrt(spread)) if spread > 1e-9 else 0.0

    def fit(self, column: Mask, by_length: bool) -> WaldTest:
        """If `by_length`, a slope must also hold among reviews of like length, since longer
        reviews mention more of everything."""
        slope = self._fit(self.x, _residuals(column, self.plain))
        if not by_length or slope.p >= ALPHA:
            return slope
        check = self._fit(self.banded_x, _residuals(column, self.banded))
        return replace(slope, p=max(slope.p, check.p) if slope.value * check.value > 0 else 1)

    def _fit(self, x: Floats, y: Floats) -> WaldTest:
        """The error is the larger of the classical one and the jackknife over units (HC3)."""
        if self.within:
            unit, spare = self.clusters, len(x) - len(self.sizes) - 1
        else:
            x, y = (np.bincount(self.group, each) / self.sizes for each in (x, y))
            x, y = ((v - np.average(v, weights=self.weights)) * self.weights**0.5 for v in (x, y))
            unit, spare = np.arange(len(x)), len(x) - 2
        spreads, products = np.bincount(unit, x * x), np.bincount(unit, x * y)
        spreads, products = spreads[spreads > 1e-12], products[spreads > 1e-12]
        if min(spare, len(spreads) - 1) < 1 or y @ y < 1e-9:
            return WaldTest()
        # The slope of all reviews is the weighted mean of the units' own slopes.
        weights: Any = spreads
        line = WLS(products / spreads, np.ones(len(spreads)), weights, hasconst=True).fit()
        slope, leverage = line.params[0], spreads / spreads.sum()
        jackknife = np.square(line.resid * leverage / (1 - leverage)).sum()
        classical = max(0, y @ y / spreads.sum() - slope**2) / spare
        freedom = min(spare, max(1, effective_count(spreads) - 1)) if self.within else spare
        return t_test(slope, max(jackknife, classical) ** 0.5, freedom)


def _residuals(values: Floats | Mask, classes: list[Codes]) -> Floats:
    found = values.astype(float)
    for each in classes:
        found = demean(found, each)
    return found
