"""What the default holds fixed: long reviews mention more, and reviews of one doctor are alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..nlp.tokens import Floats

Codes = NDArray[np.intp]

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


class Controls:
    """The lengths and groups of some reviews, in each form that a method needs."""

    def __init__(self, lengths: NDArray[np.integer], groups: NDArray[np.integer] | None) -> None:
        self._lengths, self._groups = lengths, groups

    @cached_property
    def length(self) -> Codes:
        """Each review's place among the distinct lengths."""
        return renumber(self._lengths)

    @cached_property
    def band(self) -> Codes:
        return length_bands(self._lengths)

    @cached_property
    def curve(self) -> Floats:
        return length_curve(self._lengths)

    @cached_property
    def group(self) -> Codes:
        groups = self._groups
        return np.arange(len(self._lengths)) if groups is None else number_groups(groups)

    @cached_property
    def grouping(self) -> Grouping:
        return plan_groups(self._groups)


def plan_groups(groups: NDArray[np.integer] | None) -> Grouping:
    """A group with over a tenth of the reviews is held fixed, as it would swamp the clusters."""
    if groups is None or not (known := groups >= 0).any():
        return Grouping()
    group = number_groups(groups)
    sizes = np.bincount(group)
    count, large = len(sizes) - int((~known).sum()), sizes * FEWEST_CLUSTERS > len(groups)
    if count - large.sum() < FEWEST_CLUSTERS:
        return Grouping(count, fixed=renumber(groups))
    clusters = renumber(np.where(large[group], -1 - np.arange(len(groups)), group))
    fixed = renumber(np.where(large[group], group, -1)) if large.any() else None
    return Grouping(count, clusters, fixed, effective_count(sizes[~large]) - 1)


def number_groups(groups: NDArray[np.integer]) -> Codes:
    """Each review's group, from zero. A review with no group is one by itself."""
    return renumber(np.where(groups >= 0, groups, -1 - np.arange(len(groups))))


def weigh_groups(sizes: Codes | Floats) -> Floats:
    """How many independent reviews each group is worth, at a typical intraclass correlation."""
    return sizes / (1 + (sizes - 1) * TYPICAL_ICC)


def renumber(codes: NDArray[np.integer]) -> Codes:
    """The same classes, numbered from zero with no gaps. Codes must leave room for a place in
    their 63 bits, since sorting numbers is many times quicker than sorting places by them."""
    bits = len(codes).bit_length()
    tagged = np.sort(codes.astype(np.int64) << bits | np.arange(len(codes)))
    numbers, ordered = np.empty(len(codes), np.intp), tagged >> bits
    numbers[tagged & 2**bits - 1] = (np.diff(ordered, prepend=ordered[:1]) > 0).cumsum()
    return numbers


def effective_count(weights: NDArray[np.number]) -> float:
    """How many equal units these unequal ones are worth (Kish)."""
    return float(weights.sum() ** 2 / np.square(weights, dtype=float).sum())


def length_bands(lengths: NDArray[np.integer], most: int = MOST_BANDS) -> Codes:
    """Each review's band, by k-means on log length: quantiles would leave the tails too wide."""
    count = int(np.clip(round(len(lengths) ** (1 / 3) / 1.5), 1, min(most, MOST_BANDS)))
    lengths_seen, weights = np.unique(lengths, return_counts=True)
    values = np.log1p(lengths_seen)
    band = (np.cumsum(weights) - weights) * count // len(lengths)
    for _ in range(50):
        last = band = renumber(band)
        centres = np.bincount(band, weights * values) / np.bincount(band, weights)
        band = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
        if np.array_equal(band, last):
            break
    return renumber(band)[renumber(lengths)]


def length_curve(lengths: NDArray[np.integer]) -> Floats:
    """A basis of broken lines in log length, zero at the median; more reviews, more bends.

    Each row is a line, with a value for each distinct length, shortest first.
    """
    pieces = 2 * int(np.clip(np.sqrt(len(lengths)) // 28, 1, 5))
    quantiles = np.quantile(np.log1p(lengths, dtype=float), np.linspace(0, 1, pieces + 1))
    knots, logs = np.unique(quantiles), np.log1p(np.unique(lengths), dtype=float)
    bends = knots[knots != quantiles[pieces // 2]]
    hats = [np.interp(logs, knots, knots == knot) for knot in bends]
    return np.array(hats).reshape(len(hats), len(logs))
