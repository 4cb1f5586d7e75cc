"""The proportional-odds model in the paper's signs: logit P(tag <= j) = cut[j] + x . coef."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from ...dsl.diagnostics import AspectryError
from .matrix import DistinctRows, Floats

# Moves no real estimate, but stops a separated one far out, where its standard error betrays it.
RIDGE = 1e-7
UNBOUNDED_SE = 50


class WeightedOrderedLogit(OrderedModel):
    """statsmodels' model with frequency weights, plain cut points and analytic derivatives."""

    def __init__(self, tags: NDArray[np.integer], columns: Floats, weights: Floats) -> None:
        super().__init__(tags, -columns, distr="logit", hasconst=False)
        self.weights = weights
        self.columns = columns
        self.level = np.unique(tags, return_inverse=True)[1]
        cuts = np.eye(self.k_levels + 1)[:, 1:-1]
        # The derivatives of each row's two bounds by the parameters.
        self.lower = np.hstack([columns, cuts[self.level]])
        self.upper = np.hstack([columns, cuts[self.level + 1]])

    def cdf(self, x: Any) -> Any:
        return expit(x)

    def transform_threshold_params(self, params: Any) -> Any:
        return np.concatenate([[-np.inf], params[self.k_vars :], [np.inf]])

    def loglike(self, params: Any) -> Any:
        return self.weights @ self.loglikeobs(params) - RIDGE * (params @ params) / 2

    def _slopes(self, params: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The cumulative probability at each bound, and the log-likelihood's slope there."""
        low, high = map(expit, self._bounds(params))
        chance = np.maximum(high - low, 1e-300)
        return low, high, -low * (1 - low) / chance, high * (1 - high) / chance

    def score_obs(self, params: Any, **kwds: Any) -> Any:
        *_, down, up = self._slopes(params)
        return down[:, None] * self.lower + up[:, None] * self.upper

    def score(self, params: Any) -> Any:
        *_, down, up = self._slopes(params)
        return self.weights * down @ self.lower + self.weights * up @ self.upper - RIDGE * params

    def hessian(self, params: Any) -> Any:
        low, high, down, up = self._slopes(params)
        # The information is a sum of three squares, so it stays positive under rounding.
        inner = (self.level > 0) & (self.level < self.k_levels - 1)
        width = self.upper[inner] - self.lower[inner]
        information = (
            self.lower.T * (self.weights * low * (1 - low)) @ self.lower
            + self.upper.T * (self.weights * high * (1 - high)) @ self.upper
            - width.T * (self.weights * down * up)[inner] @ width
        )
        return -information - RIDGE * np.eye(len(params))

    def maximize(self) -> Floats:
        """Newton's method with step halving: a full step overshoots on a rare, strong aspect."""
        shares = np.bincount(self.level, self.weights).cumsum() / self.weights.sum()
        params = np.concatenate([np.zeros(self.k_vars), logit(shares[:-1])])
        best = self.loglike(params)
        for _ in range(200):
            score = self.score(params)
            step = np.linalg.solve(-self.hessian(params), score)
            if score @ step < 1e-8:
                return params + step
            while (reached := self.loglike(params + step)) < best - 1e-12 * abs(best):
                step /= 2
            params, best = params + step, reached
        raise AspectryError("The ordered logit did not converge. Merge aspects that overlap.")


@dataclass(frozen=True, eq=False)
class LogitFit:
    """The estimates: one for each column, and then the cut points."""

    params: Floats
    se: Floats
    covariances: tuple[Floats, ...]  # the model's, and with clusters the sandwich too
    unbounded: NDArray[np.bool_]  # separated: the likelihood has no maximum along it
    loglike: float
    concordance: float


def fit_logit(
    columns: Floats,
    tags: NDArray[np.integer],
    rows: DistinctRows,
    clusters: NDArray[np.intp] | None = None,
) -> LogitFit:
    """Fits independent `columns` to `tags`, both given for each distinct row."""
    model = WeightedOrderedLogit(tags, columns, rows.counts.astype(float))
    params = model.maximize()
    covariance = np.linalg.inv(-model.hessian(params))
    se = np.sqrt(np.abs(covariance.diagonal()))
    unbounded = se > UNBOUNDED_SE
    covariances = [covariance]
    if clusters is not None:
        influence = covariance @ model.score_obs(params).T
        totals = np.array([np.bincount(clusters, each[rows.row]) for each in influence])
        count = totals.shape[1]
        covariances.append(totals @ totals.T * count / (count - 1))
        # A sandwich collapses for an aspect seen in few clusters, so it may only widen.
        se = np.maximum(se, np.sqrt(covariances[1].diagonal()))
    leaning = (columns @ params[: columns.shape[1]]).round(9)
    agreement = _concordance(leaning, model.level, rows.counts)
    loglike = float(model.loglike(params))
    return LogitFit(params, se, tuple(covariances), unbounded, loglike, agreement)


def _concordance(leaning: Floats, level: NDArray[np.intp], counts: NDArray[np.intp]) -> float:
    """Of the pairs with different tags, the share whose worse review leans more negative."""
    values, rank = np.unique(leaning, return_inverse=True)
    table = np.zeros((level.max() + 1, len(values)))
    np.add.at(table, (level, rank), counts)
    ordered = table @ (table.cumsum(axis=1) - table).T
    totals = table.sum(axis=1)
    return float(np.triu(ordered, 1).sum() / np.triu(np.outer(totals, totals), 1).sum())


def independent_columns(columns: Floats) -> list[int]:
    """The columns that neither a constant nor the columns before them add up to."""
    centred = columns - columns.mean(axis=0)
    gram = centred.T @ centred
    floor = 1e-9 * gram.diagonal() + 1e-12
    kept = []
    for index in range(len(gram)):
        if gram[index, index] > floor[index]:
            kept.append(index)
            gram -= np.outer(gram[index], gram[index]) / gram[index, index]
    return kept
