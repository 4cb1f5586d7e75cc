"""What the default holds fixed: long reviews mention more, and reviews of one doctor are alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..nlp.tokens import Floats
from .matrix import AspectMatrix, Codes

MOST_BANDS = 12
FEWEST_CLUSTERS = 10  # with fewer, a clustered standard error is itself too noisy to use
TYPICAL_ICC = 0.1  # the intraclass correlation. It sets weights, and no standard error


@dataclass(frozen=True, eq=False)
class Grouping:
    """How to allow for groups. Small ones are `clusters`; large ones, or a few, are held `fixed`.

    A review of a fixed group is a cluster by itself, and all the clustered groups share fixed 0.
    """

    count: int | None = None
    clusters: Codes | None = None
    fixed: Codes | None = None
    freedom: float = np.inf  # the degrees of freedom of a clustered standard error


def plan_groups(matrix: AspectMatrix) -> Grouping:
    """A group with over a tenth of the reviews is held fixed, as it would swamp the clusters."""
    if matrix.groups is None or not (known := matrix.groups >= 0).any():
        return Grouping()
    count, group = len(np.unique(matrix.groups[known])), number_groups(matrix)
    sizes = np.bincount(group)
    large = sizes * FEWEST_CLUSTERS > len(matrix)
    if count - large.sum() < FEWEST_CLUSTERS:
        return Grouping(count, fixed=renumber(matrix.groups))
    clusters = renumber(np.where(large[group], -1 - np.arange(len(matrix)), group))
    fixed = renumber(np.where(large[group], group, -1)) if large.any() else None
    return Grouping(count, clusters, fixed, effective_count(sizes[~large]) - 1)


def number_groups(matrix: AspectMatrix) -> Codes:
    """Each review's group, from zero. A review with no group is one by itself."""
    alone = -1 - np.arange(len(matrix))
    groups = matrix.groups
    return -1 - alone if groups is None else renumber(np.where(groups >= 0, groups, alone))


def weigh_groups(sizes: Codes | Floats) -> Floats:
    """How many independent reviews each group is worth, at a typical intraclass correlation."""
    return sizes / (1 + (sizes - 1) * TYPICAL_ICC)


def renumber(codes: NDArray[np.integer]) -> Codes:
    """The same classes, numbered from zero with no gaps."""
    return np.unique(codes, return_inverse=True)[1]


def effective_count(weights: NDArray[np.number]) -> float:
    """How many equal units these unequal ones are worth (Kish)."""
    return float(weights.sum() ** 2 / np.square(weights, dtype=float).sum())


def demean(values: Floats, classes: Codes) -> Floats:
    """Each value less the mean of its class."""
    return values - (np.bincount(classes, values) / np.bincount(classes))[classes]


def length_bands(lengths: NDArray[np.integer], most: int = MOST_BANDS) -> Codes:
    """Each review's band, by k-means on log length: quantiles would leave the tails too wide."""
    count = int(np.clip(round(len(lengths) ** (1 / 3) / 1.5), 1, min(most, MOST_BANDS)))
    values, review, weights = np.unique(np.log1p(lengths), return_inverse=True, return_counts=True)
    band = (np.cumsum(weights) - weights) * count // len(lengths)
    for _ in range(50):
        band = renumber(band)
        centres = np.bincount(band, weights * values) / np.bincount(band, weights)
        band = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
    return renumber(band)[review]


def length_curve(lengths: NDArray[np.integer]) -> Floats:
    """A basis of broken lines in log length, zero at the median; more reviews, more bends."""
    logs = np.log1p(lengths.astype(float))
    pieces = 2 * int(np.clip(np.sqrt(len(logs)) // 28, 1, 5))
    quantiles = np.quantile(logs, np.linspace(0, 1, pieces + 1))
    knots = np.unique(quantiles)
    bends = knots[knots != quantiles[pieces // 2]]
    hats = [np.interp(logs, knots, knots == knot) for knot in bends]
    return np.array(hats).reshape(len(hats), len(logs)).T
