"""One ordered logit of the tags on yes-or-no columns, and what can be read from it."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, expit

from ..nlp.tokens import Floats, Mask
from .controls import Codes, Controls, Grouping
from .matrix import distinct_rows
from .ordered_logit import Design, WeightedOrderedLogit, build_design, fit_logit
from .significance import ALPHA, WaldTest, t_test

SLICE_SPREAD = 0.5  # how far a slice's log odds ratio is expected to lie from the other reviews'


class Regression:
    """Given `controls`, it allows for review length and for groups."""

    def __init__(
        self, tags: NDArray[np.integer], columns: Mapping[Any, Mask], controls: Controls | None
    ) -> None:
        self.groups = controls.grouping if controls else Grouping()
        self.columns, fixed = columns, self.groups.fixed
        present = np.array(list(columns.values()), bool).reshape(-1, len(tags))
        codes = (each for each in (tags, controls and controls.length, fixed) if each is not None)
        self.rows = rows = distinct_rows(present.T, *codes)
        held = list(controls.curve.take(controls.length[rows.examples], 1)) if controls else []
        if fixed is not None:
            held += list(fixed[rows.examples] == np.arange(1, fixed.max() + 1)[:, None])
        self.design, kept = build_design([*held, *present.take(rows.examples, 1)], len(rows.counts))
        keys: list[Any] = [None] * len(held) + list(columns)
        self.places = {keys[index]: at for at, index in enumerate(kept) if keys[index]}
        self.tags, self.width = tags[rows.examples], len(kept)
        self.model = WeightedOrderedLogit(self.tags, self.design, rows.counts)
        self._fit()

    def _fit(self) -> None:
        self.fit = fit_logit(self.model, self.rows, self.groups.clusters)
        self.leaning: Floats = self.design @ self.fit.params[: self.width]

    def borrow(self, others: "Regression") -> None:
        """Fits again, with a prior around the coefficients of other reviews. Each prior widens as
        far as these reviews clearly disagree with it, so a real difference is not shrunk away."""
        for key, at in self.places.items():
            if key in others.places and not others.fit.unbounded[there := others.places[key]]:
                mean, se = others.fit.params[there], others.fit.se[there]
                excess = (self.fit.params[at] - mean) ** 2 - self.fit.se[at] ** 2
                self.model.prior_mean[at] = mean
                self.model.prior_precision[at] = 1 / max(SLICE_SPREAD**2 + se**2, excess)
        self._fit()

    def coefficient(self, at: int) -> WaldTest:
        return t_test(self.fit.params[at], self.fit.se[at], self.groups.freedom)

    def likelihood_ratio(self, key: Hashable, refit: bool) -> float:
        """The p-value that still works under separation. A cluster's reviews count as one.

        Without `refit`, a column whose reviews all have one tag is simply given no effect.
        """
        at, column = self.places[key], self.columns[key]
        others = np.arange(len(self.fit.params)) != at
        if refit or np.ptp(self.tags[self.rows.row[column]]):
            design = self.design[:, others[: self.width]]
            without = WeightedOrderedLogit(self.tags, design, self.rows.counts)
            without.prior_mean = self.model.prior_mean[others]
            without.prior_precision = self.model.prior_precision[others]
            loglike = without.maximize().llf
        else:
            loglike = self.model.loglike(self.fit.params * others)
        statistic = 2 * max(0, self.model.loglike(self.fit.params) - loglike)
        if self.groups.clusters is not None:
            statistic *= len(np.unique(self.groups.clusters[column])) / column.sum()
        return float(chdtrc(1, statistic))

    def expect(self, tag: int) -> Floats:
        """How many reviews the model expects to have an extreme `tag`, and then that number's
        gradient."""
        return self._expect(tag, self.design, self.leaning, self.rows.counts)

    def expect_within(self, tag: int, key: Hashable) -> tuple[Floats, Floats]:
        """The same among the reviews of one column: as fitted, and with its effect removed."""
        rows, at = np.flatnonzero(self.columns[key].take(self.rows.examples)), self.places[key]
        design, leaning, counts = self.design[rows], self.leaning[rows], self.rows.counts[rows]
        removed = self._expect(tag, design, leaning - self.fit.params[at], counts)
        removed[1 + at] = 0
        return self._expect(tag, design, leaning, counts), removed

    def _expect(self, tag: int, design: Design, leaning: Floats, counts: Codes) -> Floats:
        params = self.fit.params
        cut, sign = (self.width, 1) if tag == 1 else (len(params) - 1, -1)
        chance = expit(sign * (leaning + params[cut]))
        slope = sign * counts * chance * (1 - chance)
        gradient = np.concatenate([slope @ design, np.zeros(len(params) - self.width)])
        gradient[cut] = slope.sum()
        return np.concatenate([[counts @ chance], gradient])

    def delta(self, value: float, gradient: Floats, alpha: float = ALPHA) -> WaldTest:
        """The interval of a function of the parameters, by the delta method."""
        variance = max(0, *(gradient @ each @ gradient for each in self.fit.covariances))
        return t_test(value, float(variance) ** 0.5, self.groups.freedom, alpha)
