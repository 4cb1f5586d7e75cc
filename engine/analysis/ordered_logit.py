"""The proportional-odds model in the paper's signs: logit P(tag <= j) = cut[j] + x . coef."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from ..nlp.tokens import Floats
from .matrix import Codes, DistinctRows

Design = Any  # rows by columns: a numpy array, or a sparse one where few cells are filled

# Moves no real estimate, but stops a separated one far out, where its standard error betrays it.
RIDGE = 1e-7
UNBOUNDED_SE = 50
SPARSE_BELOW = 0.15


class WeightedOrderedLogit(OrderedModel):
    """statsmodels' model with frequency weights, a sparse design, plain cut points, a normal
    prior and analytic derivatives."""

    def __init__(self, tags: NDArray[np.integer], design: Design, weights: Codes) -> None:
        super().__init__(tags, None, distr="logit")  # it would make the design dense
        self.design, self.weights = design, weights
        self.level = np.unique(tags, return_inverse=True)[1]
        self.k_vars = self.df_model = design.shape[1]
        self.df_resid -= self.k_vars
        self.data.xnames[:0] = [f"x{column}" for column in range(self.k_vars)]
        cuts = np.eye(self.k_levels + 1)[:, 1:-1]
        self.lower, self.upper = cuts[self.level], cuts[self.level + 1]  # each row's cut points
        self.prior_mean = np.zeros(self.k_vars + self.k_levels - 1)
        self.prior_precision = np.full(len(self.prior_mean), RIDGE)

    def transform_threshold_params(self, params: Any) -> Any:
        return np.concatenate([[-np.inf], params[self.k_vars :], [np.inf]])

    def _chances(self, params: Floats) -> tuple[Floats, Floats, Floats]:
        """The chances of a worse tag than each row's, of that tag or worse, and of that tag."""
        cuts, leaning = self.transform_threshold_params(params), self.design @ params[: self.k_vars]
        low, high = expit(cuts[self.level] + leaning), expit(cuts[self.level + 1] + leaning)
        return low, high, np.maximum(high - low, 1e-30)

    def loglikeobs(self, params: Any) -> Any:
        return np.log(self._chances(params)[2])

    def loglike(self, params: Any) -> Any:
        penalty = self.prior_precision @ (params - self.prior_mean) ** 2 / 2
        return self.weights @ self.loglikeobs(params) - penalty

    def row_scores(self, params: Floats) -> tuple[Floats, Floats]:
        """The slope of each row's log-likelihood in its linear predictor, and in the cut points."""
        low, high, chance = self._chances(params)
        down, up = low * (1 - low) / chance, high * (1 - high) / chance
        return 1 - low - high, up[:, None] * self.upper - down[:, None] * self.lower

    def score(self, params: Any) -> Any:
        leaning, cuts = self.row_scores(params)
        slopes = np.concatenate([self.weights * leaning @ self.design, self.weights @ cuts])
        return slopes - self.prior_precision * (params - self.prior_mean)

    def hessian(self, params: Any) -> Any:
        low, high, chance = self._chances(params)
        down, up = low * (1 - low), high * (1 - high)
        bounds = (self.lower.T * down + self.upper.T * up) * self.weights
        width = self.upper - self.lower
        cuts = (
            self.lower.T * (self.weights * down) @ self.lower
            + self.upper.T * (self.weights * up) @ self.upper
            + width.T * (self.weights * down * up / chance**2) @ width
        )
        crossed = bounds @ self.design
        columns = _gram(self.design * np.sqrt(self.weights * (down + up))[:, None])
        return -np.block([[columns, crossed.T], [crossed, cuts]]) - np.diag(self.prior_precision)

    def maximize(self) -> Any:
        """A trust region first: Newton's full step overshoots on a rare, strong aspect."""
        shares = np.bincount(self.level, self.weights).cumsum() / self.weights.sum()
        start = np.concatenate([np.zeros(self.k_vars), logit(shares[:-1])])
        quiet: dict[str, Any] = {"disp": False, "warn_convergence": False}
        region = {"min_method": "trust-exact", "initial_trust_radius": 8, "gtol": 0.1 / self.nobs}
        near = self.fit(start, "minimize", skip_hessian=True, **region, **quiet)
        return self.fit(near.params, "newton", maxiter=40, tol=1e-5, ridge_factor=0, **quiet)


@dataclass(frozen=True, eq=False)
class LogitFit:
    """The estimates: one for each column, and then the cut points."""

    params: Floats
    se: Floats
    covariances: tuple[Floats, ...]  # the model's, and with clusters the sandwich too
    unbounded: NDArray[np.bool_]  # separated: the likelihood has no maximum along it


def fit_logit(model: WeightedOrderedLogit, rows: DistinctRows, clusters: Codes | None) -> LogitFit:
    """Fits a model of the distinct `rows`, whose reviews may fall in clusters."""
    result = model.maximize()
    params, covariances = result.params, [result.cov_params()]
    se = np.sqrt(np.abs(covariances[0].diagonal()))
    unbounded = se > UNBOUNDED_SE
    if clusters is not None:
        members = sparse.csr_array((np.ones(len(clusters)), (clusters, rows.row)))
        leaning, cuts = model.row_scores(params)
        totals = [members * leaning @ model.design, members @ cuts]
        stack = sparse.hstack if sparse.issparse(model.design) else np.hstack
        count = clusters.max() + 1
        meat = _gram(stack(totals)) * count / (count - 1)
        covariances.append(covariances[0] @ meat @ covariances[0])
        # A sandwich collapses for an aspect seen in few clusters, so it may only widen.
        se = np.maximum(se, np.sqrt(np.abs(covariances[1].diagonal())))
    return LogitFit(params, se, tuple(covariances), unbounded)


def build_design(*blocks: NDArray[Any]) -> tuple[Design, list[int]]:
    """The blocks side by side, and the places of the columns that it keeps: those that neither a
    constant nor the columns before them add up to."""
    if sum(map(np.count_nonzero, blocks)) < SPARSE_BELOW * sum(block.size for block in blocks):
        design: Design = sparse.hstack(list(map(sparse.csr_array, blocks)), "csr", float)
    else:
        design = np.hstack(blocks, dtype=float)
    sums, gram = design.sum(axis=0), _gram(design)
    floor = 1e-9 * gram.diagonal() + 1e-12
    gram -= np.outer(sums, sums) / design.shape[0]
    kept = []
    for index in range(len(gram)):
        if gram[index, index] > floor[index]:
            kept.append(index)
            gram -= np.outer(gram[index], gram[index]) / gram[index, index]
    return design[:, kept], kept


def concordance(leaning: Floats, level: Codes, counts: Codes) -> float:
    """Of the pairs with different tags, the share whose worse review leans more negative."""
    values, rank = np.unique(leaning.round(9), return_inverse=True)
    table = np.zeros((level.max() + 1, len(values)))
    np.add.at(table, (level, rank), counts)
    ordered = table @ (table.cumsum(axis=1) - table).T
    totals = table.sum(axis=1)
    return float(np.triu(ordered, 1).sum() / np.triu(np.outer(totals, totals), 1).sum())


def _gram(design: Design) -> Floats:
    product = design.T @ design
    return product.toarray() if sparse.issparse(product) else product
