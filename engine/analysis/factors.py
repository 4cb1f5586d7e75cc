"""Which aspects move opinion (section 6.2), with their frequencies and polarity shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ...dsl.model import POLARITIES
from ...kb.findings import AspectEffect, CutPoint, Method
from .bootstrap import ALPHA
from .controls import Grouping, corrected, grouping, length_curve
from .matrix import AspectMatrix, distinct_rows
from .ordered_logit import fit_logit, independent_columns

FEWEST_REVIEWS = 30
FEWEST_MENTIONS = 5


@dataclass(frozen=True)
class Factors:
    """The paper's Table 2."""

    aspects: tuple[AspectEffect, ...]
    cut_points: tuple[CutPoint, ...] = ()
    concordance: float | None = None
    notes: tuple[str, ...] = ()
    models: Mapping[str, "Model"] = field(default_factory=dict, compare=False)  # by aspect


def find_factors(matrix: AspectMatrix, method: Method = "default") -> Factors:
    """The effect of each column, given the others. Columns may be any yes-or-no facts."""
    counted = tuple(count_aspect(matrix, aspect) for aspect in matrix.aspects)
    if obstacle := _obstacle(matrix):
        return Factors(tuple(replace(each, note=obstacle) for each in counted), notes=(obstacle,))
    depths = {aspect: len(matrix.ancestors(aspect)) for aspect in matrix.aspects}
    effects, models = {}, []
    for depth in range(max(depths.values()) + 1):
        model = Model(matrix, method, depth)
        models.append(model)
        effects |= {e.aspect: model.estimate(e) for e in counted if depths[e.aspect] == depth}
    return Factors(
        _decide([effects[aspect] for aspect in matrix.aspects], method),
        models[0].cut_points(),
        models[0].fit.concordance if models[0].kept else None,
        tuple(
            f"No review is {polarity}, so the model has two classes and one cut point."
            for tag, polarity in enumerate(POLARITIES, 1)
            if tag not in matrix.tags
        ),
        {aspect: models[depth] for aspect, depth in depths.items()},
    )


def _obstacle(matrix: AspectMatrix) -> str | None:
    if not matrix.aspects:
        return "There is no aspect to analyse."
    if len(matrix) < FEWEST_REVIEWS:
        return f"Too few reviews to test: {len(matrix)}, where {FEWEST_REVIEWS} are needed."
    if matrix.tags.min() == matrix.tags.max():
        return f"Every review is {POLARITIES[matrix.tags[0] - 1]}, so no effect can be measured."
    return None


def count_aspect(matrix: AspectMatrix, aspect: str) -> AspectEffect:
    """Equations 3 and 4."""
    counts = np.bincount(matrix.tags[matrix.column(aspect)], minlength=4)[1:].tolist()
    totals = np.bincount(matrix.tags, minlength=4)[1:].tolist()
    reviews = sum(counts)
    shares = [count / reviews if reviews else None for count in counts]
    rates = [count / total if total else None for count, total in zip(counts, totals, strict=True)]
    return AspectEffect(
        aspect,
        reviews,
        frequency=reviews / max(1, len(matrix)),
        negative_share=shares[0],
        objective_share=shares[1],
        positive_share=shares[2],
        negative_frequency=rates[0],
        objective_frequency=rates[1],
        positive_frequency=rates[2],
    )


def _columns(matrix: AspectMatrix, depth: int) -> dict[str, NDArray[np.bool_]]:
    """The aspects down to `depth`; a parent of any of them keeps only its remaining reviews."""
    shown = sorted(aspect for aspect in matrix.aspects if len(matrix.ancestors(aspect)) <= depth)
    columns = {aspect: matrix.column(aspect) for aspect in shown}
    for aspect in shown:
        if parent := matrix.parents.get(aspect):
            columns[parent] = columns[parent] & ~matrix.column(aspect)
    return columns


class Model:
    """One logit, of the aspects at one depth of the hierarchy."""

    def __init__(self, matrix: AspectMatrix, method: Method, depth: int) -> None:
        adjusted = method == "default"
        self.columns = _columns(matrix, depth)
        self.fewest = FEWEST_MENTIONS if adjusted else 1
        self.groups = grouping(matrix) if adjusted else Grouping()
        names = [name for name, column in self.columns.items() if column.sum() >= self.fewest]
        present = np.array([self.columns[name] for name in names], bool).reshape(-1, len(matrix)).T
        codes = [matrix.tags, matrix.lengths] if adjusted else [matrix.tags]
        controls = [length_curve(matrix.lengths)] if adjusted else []
        if (fixed := self.groups.fixed) is not None:
            codes.append(fixed)
            controls.append(fixed[:, None] == np.arange(1, fixed.max() + 1))
        self.rows = distinct_rows(present, *codes)
        design = np.hstack([part[self.rows.examples] for part in (*controls, present)], dtype=float)
        labels = [None] * (design.shape[1] - len(names)) + names
        independent = independent_columns(design)
        self.kept = {name: at for at, index in enumerate(independent) if (name := labels[index])}
        self.design = design[:, independent]
        self.tags = matrix.tags[self.rows.examples]
        self.fit = fit_logit(self.design, self.tags, self.rows, self.groups.clusters)
        clustered = self.groups.clusters is not None
        self.freedom = (self.groups.count or 0) - 1 if clustered else np.inf
        self.quantile = float(stats.t.isf(ALPHA / 2, self.freedom))

    def cut_points(self) -> tuple[CutPoint, ...]:
        return tuple(
            CutPoint(POLARITIES[tag - 1], *self._wald(at))
            for at, tag in enumerate(np.unique(self.tags)[:-1], self.design.shape[1])
            if not self.fit.unbounded[at]
        )

    def estimate(self, counted: AspectEffect) -> AspectEffect:
        """Adds the estimate. Its `effect` is only the direction, until the tests are corrected."""
        column = self.columns[counted.aspect]
        twins = ", ".join(
            name
            for name, other in self.columns.items()
            if name != counted.aspect and np.array_equal(column, other)
        )
        shared = (
            f"It is in the same reviews as {twins}, so they share one effect." if twins else None
        )
        at = self.kept.get(counted.aspect)
        if at is None:
            return replace(counted, note=self._absence(column) or shared or _IMPLIED)
        coef, se, z, p = self._wald(at)
        counted = replace(counted, effect="negative" if coef > 0 else "positive")
        if self.fit.unbounded[at]:
            return replace(counted, p=self._likelihood_ratio(at, column), note=_SEPARATED)
        margin = self.quantile * se
        odds, low, high = np.exp(np.minimum([coef, coef - margin, coef + margin], 700)).tolist()
        return replace(
            counted,
            coef=coef,
            se=se,
            z=z,
            p=p,
            odds_ratio=odds,
            ci_low=low,
            ci_high=high,
            note=shared,
        )

    def _absence(self, column: NDArray[np.bool_]) -> str | None:
        if not column.any():
            return "No review mentions it."
        if column.all():
            return "Every review mentions it, so there is nothing to compare."
        if column.sum() < self.fewest:
            return f"Too few reviews mention it to test: {self.fewest} are needed."
        return None

    def _wald(self, at: int) -> tuple[float, float, float, float]:
        coef, se = float(self.fit.params[at]), float(self.fit.se[at])
        return coef, se, coef / se, float(2 * stats.t.sf(abs(coef / se), self.freedom))

    def _likelihood_ratio(self, at: int, column: NDArray[np.bool_]) -> float:
        """The test that still works under separation. A cluster's reviews count as one."""
        without = fit_logit(np.delete(self.design, at, axis=1), self.tags, self.rows)
        statistic = 2 * (self.fit.loglike - without.loglike)
        if self.groups.clusters is not None:
            statistic *= len(np.unique(self.groups.clusters[column])) / column.sum()
        return float(stats.chi2.sf(statistic, 1))


_IMPLIED = (
    "Other aspects, length or the group tell exactly where it occurs, so it has no own effect."
)
_SEPARATED = (
    "The tags divide perfectly on it, alone or with other aspects, so its odds ratio has no "
    "finite estimate. The p-value is from a likelihood-ratio test."
)


def _decide(effects: list[AspectEffect], method: Method) -> tuple[AspectEffect, ...]:
    """Keeps an effect only where its test passes: by default, under Hochberg's correction."""
    tested = {each.aspect: each.p for each in effects if each.p is not None}
    if method == "default":
        tested = dict(zip(tested, corrected(list(tested.values())), strict=True))
    return tuple(
        replace(
            each,
            p_adjusted=tested.get(each.aspect),
            effect=each.effect if tested.get(each.aspect, 1) < ALPHA else "none",
        )
        for each in effects
    )
