"""The probability tables of the averaged network (equation 1)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Edge, LengthBand, Method, ProbabilityTable
from .controls import length_bands
from .matrix import AspectMatrix


def fit_parameters(
    matrix: AspectMatrix, edges: Sequence[Edge], method: Method
) -> tuple[tuple[LengthBand, ...], tuple[ProbabilityTable, ...]]:
    """The length bands, which are a parent of every aspect by default, and each aspect's table."""
    band = length_bands(matrix.lengths) if method == "default" else np.zeros(len(matrix), np.intp)
    lengths = [matrix.lengths[band == each] for each in range(band.max() + 1)]
    bands = tuple(LengthBand(int(x.min()), int(x.max()), len(x) / len(matrix)) for x in lengths)
    # One imagined review at the rate over all lengths fills in the thin cells.
    prior = 1.0 if method == "default" else 1e-12
    tables = tuple(_table(matrix, aspect, edges, band, prior) for aspect in sorted(matrix.aspects))
    return bands if len(bands) > 1 else (), tables


def _table(
    matrix: AspectMatrix, aspect: str, edges: Sequence[Edge], band: NDArray[np.intp], prior: float
) -> ProbabilityTable:
    implied = matrix.ancestors(aspect)[:1]
    parents = (*implied, *sorted(edge.source for edge in edges if edge.target == aspect))
    state = band
    for parent in parents:
        state = state * 2 + matrix.column(parent)
    column = matrix.column(aspect)
    shape = (int(band.max()) + 1, 2 ** len(parents))
    total = np.bincount(state, minlength=shape[0] * shape[1]).reshape(shape)
    present = np.bincount(state[column], minlength=total.size).reshape(shape)
    pooled = (present.sum(axis=0) + prior * column.mean()) / (total.sum(axis=0) + prior)
    table = (present + prior * pooled) / (total + prior)
    if implied:
        table[:, : shape[1] // 2] = 0
    return ProbabilityTable(aspect, parents, tuple(table.round(10).ravel().tolist()))
