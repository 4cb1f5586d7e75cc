"""What the default holds fixed: long reviews mention more, and reviews of one doctor are alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from statsmodels.stats.multitest import multipletests

from .matrix import AspectMatrix

MOST_BANDS = 12
FEWEST_CLUSTERS = 10  # with fewer, a clustered standard error is itself too noisy to use


@dataclass(frozen=True, eq=False)
class Grouping:
    """Group numbers from zero: many groups are `clusters`, and a few are held `fixed`."""

    count: int | None = None
    clusters: NDArray[np.intp] | None = None
    fixed: NDArray[np.intp] | None = None


def grouping(matrix: AspectMatrix) -> Grouping:
    """How to allow for the matrix's groups."""
    if matrix.groups is None or not (known := matrix.groups >= 0).any():
        return Grouping()
    count = len(np.unique(matrix.groups[known]))
    if count < FEWEST_CLUSTERS:
        return Grouping(count, fixed=np.unique(matrix.groups, return_inverse=True)[1])
    alone = np.where(known, matrix.groups, -1 - np.arange(len(matrix)))
    return Grouping(count, clusters=np.unique(alone, return_inverse=True)[1])


def corrected(p_values: Sequence[float]) -> list[float]:
    """Hochberg's correction for making many tests."""
    if not p_values:
        return []
    return np.asarray(multipletests(p_values, method="simes-hochberg")[1]).tolist()


def length_bands(lengths: NDArray[np.integer], most: int = MOST_BANDS) -> NDArray[np.intp]:
    """Each review's band, by k-means on log length: quantiles would leave the tails too wide."""
    count = int(np.clip(round(len(lengths) ** (1 / 3) / 1.5), 1, min(most, MOST_BANDS)))
    values, review, weights = np.unique(np.log1p(lengths), return_inverse=True, return_counts=True)
    band = (np.cumsum(weights) - weights) * count // len(lengths)
    for _ in range(50):
        band = np.unique(band, return_inverse=True)[1]
        centres = np.bincount(band, weights * values) / np.bincount(band, weights)
        band = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
    return np.unique(band, return_inverse=True)[1][review]


def length_curve(lengths: NDArray[np.integer]) -> NDArray[np.float64]:
    """A basis of broken lines in log length, zero at the median; more reviews, more bends."""
    logs = np.log1p(lengths.astype(float))
    pieces = int(np.clip(np.sqrt(len(logs)) // 14, 1, 10))
    knots = np.unique(np.quantile(logs, np.linspace(0, 1, pieces + 1)))
    low, high = knots[:-1], knots[1:]
    return np.clip(logs[:, None], low, high) - np.clip(np.median(logs), low, high)
