"""The proportional-odds model in the paper's signs: logit P(tag <= j) = cut[j] + x . coef."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from ..nlp.tokens import Floats
from .controls import Codes
from .matrix import DistinctRows

Design = Any  # rows by columns: a numpy array, or a sparse one where few cells are filled

# Moves no real estimate, but stops a separated one far out, where its standard error betrays it.
RIDGE = 1e-7
UNBOUNDED_SE = 50
FAR_OUT = 10  # where a separated estimate starts, since each Newton step takes it only 1 further
LONGEST_STEP, NEAR = 8, 0.1  # in log odds. Near the maximum, full steps are safe
SPARSE_BELOW = 0.15


@dataclass(eq=False)
class _Point:
    """What the likelihood and its derivatives share at some parameters, for each row."""

    params: Floats
    chance: Floats  # of the row's own tag
    residual: Floats  # the chance of a better tag, less that of a worse one
    down: Floats  # the logistic density at the cut point under the row's tag...
    up: Floats  # ...and at the one over it
    information: Floats | None = None  # the negative Hessian, once it has been asked for


class WeightedOrderedLogit(OrderedModel):
    """statsmodels' model with frequency weights, a sparse design, plain cut points, a normal
    prior and analytic derivatives."""

    def __init__(self, tags: NDArray[np.integer], design: Design, weights: Codes) -> None:
        super().__init__(tags, None, distr="logit")  # it would make the design dense
        self.design, self.weights = design, weights.astype(float)
        self.level: Codes = self.endog
        self.k_vars = self.df_model = design.shape[1]
        self.df_resid -= self.k_vars
        self.data.xnames[:0] = [f"x{column}" for column in range(self.k_vars)]
        cuts = np.arange(self.k_levels - 1)[:, None]  # which cut point is under each row, and over
        self.lower, self.upper = 1.0 * (self.level == cuts + 1), 1.0 * (self.level == cuts)
        self.prior_mean = np.zeros(self.k_vars + self.k_levels - 1)
        self.prior_precision = np.full(len(self.prior_mean), RIDGE)
        self._by_column = design.T.tocsr() if sparse.issparse(design) else design.T
        self._last: _Point | None = None

    def transform_threshold_params(self, params: Any) -> Any:
        return np.concatenate([[-np.inf], params[self.k_vars :], [np.inf]])

    def _at(self, params: Floats) -> _Point:
        """The last point is kept, as each step asks several things of it."""
        if self._last is None or not np.array_equal(params, self._last.params):
            cuts = self.transform_threshold_params(params)
            leaning = params[: self.k_vars] @ self._by_column
            low, high = (expit(each.take(self.level) + leaning) for each in (cuts, cuts[1:]))
            chance = np.maximum(high - low, 1e-30)
            slopes = low * (1 - low), high * (1 - high)
            self._last = _Point(params.copy(), chance, 1 - low - high, *slopes)
        return self._last

    def loglikeobs(self, params: Any) -> Any:
        return np.log(self._at(params).chance)

    def loglike(self, params: Any) -> Any:
        penalty = self.prior_precision @ (params - self.prior_mean) ** 2 / 2
        return self.weights @ self.loglikeobs(params) - penalty

    def row_scores(self, params: Floats) -> tuple[Floats, Floats]:
        """The slope of each row's log-likelihood in its linear predictor, and in each cut point."""
        at = self._at(params)
        return at.residual, (self.upper * at.up - self.lower * at.down) / at.chance

    def score(self, params: Any) -> Any:
        leaning, cuts = self.row_scores(params)
        slopes = np.concatenate([self._by_column @ (self.weights * leaning), cuts @ self.weights])
        return slopes - self.prior_precision * (params - self.prior_mean)

    def hessian(self, params: Any) -> Any:
        if (at := self._at(params)).information is None:
            down, up, width = self.weights * at.down, self.weights * at.up, self.upper - self.lower
            bounds = self.lower * down + self.upper * up
            cuts = np.diag(bounds.sum(axis=1)) + width * (down * at.up / at.chance**2) @ width.T
            crossed = np.array([self._by_column @ each for each in bounds])
            columns = _dense(_scale(self._by_column, down + up) @ self.design)
            at.information = np.block([[columns, crossed.T], [crossed, cuts]])
        return -at.information - np.diag(self.prior_precision)

    def maximize(self) -> Any:
        """Damped steps first: Newton's full step overshoots on a rare, strong aspect."""
        params = self._start()
        for _ in range(100):
            step = np.linalg.solve(-self.hessian(params), self.score(params))
            if (size := np.abs(step).max()) < NEAR:
                break
            step *= min(1, LONGEST_STEP / size)
            before = self.loglike(params)
            while self.loglike(params + step) < before:
                step /= 2
            params = params + step
        quiet: dict[str, Any] = {"disp": False, "warn_convergence": False}
        return self.fit(params, "newton", maxiter=40, tol=1e-5, ridge_factor=0, **quiet)

    def _start(self) -> Floats:
        """No effects, but a column whose reviews all have one extreme tag starts far out."""
        shares = np.bincount(self.level, self.weights).cumsum() / self.weights.sum()
        worst, best = (self._by_column @ (self.level != end) == 0 for end in (0, self.k_levels - 1))
        free = self.prior_precision[: self.k_vars] == RIDGE
        return np.concatenate([FAR_OUT * free * (1.0 * worst - best), logit(shares[:-1])])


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
        count = clusters.max() + 1
        members = sparse.coo_array((np.ones(len(clusters)), (clusters, rows.row)))
        leaning, cuts = model.row_scores(params)
        totals = [members @ _scale(model.design.T, leaning).T, members @ cuts.T]
        stack = sparse.hstack if sparse.issparse(model.design) else np.hstack
        meat = _gram(stack(totals)) * count / (count - 1)
        covariances.append(covariances[0] @ meat @ covariances[0])
        # A sandwich collapses for an aspect seen in few clusters, so it may only widen.
        se = np.maximum(se, np.sqrt(np.abs(covariances[1].diagonal())))
    return LogitFit(params, se, tuple(covariances), unbounded)


def build_design(columns: Sequence[NDArray[Any]], rows: int) -> tuple[Design, list[int]]:
    """The columns side by side, and the places of those that it keeps: those that neither a
    constant nor the columns before them add up to."""
    if sum(map(np.count_nonzero, columns)) < SPARSE_BELOW * rows * len(columns):
        filled = list(map(np.flatnonzero, columns))
        values = np.concatenate(list(map(np.take, columns, filled)), dtype=float)
        cells = values, np.concatenate(filled), np.cumsum([0, *map(len, filled)])
        design: Design = sparse.csc_array(cells, (rows, len(columns))).tocsr()
    else:
        design = np.array(columns, float).reshape(-1, rows).T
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


def _scale(table: Design, factors: Floats) -> Design:
    """Each column times its factor. A sparse table's own product would sort its cells again."""
    if not sparse.issparse(table):
        return table * factors
    table = table.tocsr()
    cells = table.data * factors.take(table.indices), table.indices, table.indptr
    return sparse.csr_array(cells, table.shape)


def _gram(design: Design) -> Floats:
    return _dense(design.T @ design)


def _dense(table: Design) -> Floats:
    return table.toarray() if sparse.issparse(table) else table
