"""Whether yes-or-no facts change with one variable, such as time or being in a slice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .bootstrap import ALPHA
from .controls import corrected, grouping, length_bands
from .matrix import AspectMatrix, Floats, Subject


@dataclass(frozen=True)
class Slope:
    """The change in a share for a unit of the variable, with its 95% interval."""

    change: float
    low: float
    high: float
    p: float

    @property
    def sign(self) -> int:
        """Zero unless the change is clear."""
        return int(np.sign(self.change)) if self.p < ALPHA else 0


def slopes(
    matrix: AspectMatrix, variable: Floats, subjects: Iterable[Subject]
) -> dict[Subject, Slope]:
    """Least-squares slopes. An aspect's must hold among reviews of like length too, since longer
    reviews mention more of everything. P-values are corrected for the number of subjects."""
    groups, columns = grouping(matrix), matrix.measures()
    plain = _Line(variable, np.zeros(len(matrix), np.intp), groups.clusters)
    banded = _Line(variable, length_bands(matrix.lengths), groups.clusters)
    found = {}
    for aspect, measure in subjects:
        slope = plain.fit(columns[aspect, measure])
        if aspect:
            check = banded.fit(columns[aspect, measure])
            slope = replace(
                slope, p=max(slope.p, check.p) if slope.change * check.change > 0 else 1
            )
        found[aspect, measure] = slope
    adjusted = corrected([slope.p for slope in found.values()])
    return {key: replace(found[key], p=p) for key, p in zip(found, adjusted, strict=True)}


class _Line:
    """A regression within strata. Its error is the larger of the null's and the sandwich's."""

    def __init__(
        self, variable: Floats, strata: NDArray[np.intp], clusters: NDArray[np.intp] | None
    ) -> None:
        self.strata, self.sizes, self.clusters = strata, np.bincount(strata), clusters
        self.x = variable - (np.bincount(strata, variable) / self.sizes)[strata]
        self.spread = np.bincount(strata, self.x**2)
        self.freedom = max(1, len(strata) - 2 if clusters is None else int(clusters.max()))

    def fit(self, column: NDArray[np.bool_]) -> Slope:
        rates, total = np.bincount(self.strata, column) / self.sizes, self.spread.sum()
        if (null := rates * (1 - rates) @ self.spread) < 1e-9:
            return Slope(0.0, 0.0, 0.0, 1.0)
        change = float(self.x @ column / total)
        scores = self.x * (column - rates[self.strata] - change * self.x)
        if self.clusters is not None:
            scores = np.bincount(self.clusters, scores)
        se = float(np.sqrt(max(null, scores @ scores * (1 + 1 / self.freedom))) / total)
        margin = float(special.stdtrit(self.freedom, 1 - ALPHA / 2)) * se
        p = 2 * float(special.stdtr(self.freedom, -abs(change) / se))
        return Slope(change, change - margin, change + margin, p)
