"""Precision, recall and the share of complaints, from the answers on a stratified sample.

Each stratum is split again by what today's rules say, whose counts are known exactly. So the
answers stay valid after an edit, and what the edit changed shows as doubt until it is sampled.
"""

import numpy as np

from ...kb.scores import Estimate
from ..nlp.tokens import Floats, Ints
from .sampling import KINDS
from .sentences import COMPLAINT, UNRELATED

DRAWS = 4000
TAIL = 0.01  # of the posterior, on each side; with 0.025, as few as 88% of intervals held the truth
# Dirichlet priors over (unrelated, mention, complaint): for unmatched sentences by their stratum,
# and for matched ones by the rules' label. Each is worth about one answer.
UNMATCHED = np.array([[1, 0.1, 0.1], [1, 0.15, 0.15], [1, 0.25, 0.25], *[[1, 0.25, 0.25]] * 2])
MATCHED = np.array([[0, 0, 0], [0.4, 0.6, 0.4], [0.4, 0.4, 0.6]])


def estimate_scores(
    strata: Ints, labels: Ints, asked: Ints, answers: Ints
) -> tuple[Estimate | None, ...]:
    """Precision, recall and the complaints' share of the sentences about the aspect.

    Each is a post-stratified estimate, with a 95% interval from its posterior.
    """
    cells, cell, sizes = np.unique(strata * 3 + labels, return_inverse=True, return_counts=True)
    seen = np.zeros((len(cells), 3))
    np.add.at(seen, (cell[asked], answers), 1)
    matched = cells % 3 != UNRELATED
    prior = np.where(matched[:, None], MATCHED[cells % 3], UNMATCHED[cells // 3 % KINDS])
    unseen = (sizes - seen.sum(axis=1))[:, None]
    likeliest = np.where(seen.any(axis=1, keepdims=True), seen, prior)
    drawn = np.random.default_rng(0).gamma(seen + prior, size=(DRAWS, *seen.shape))

    def ratios(weights: Floats) -> Floats:
        counts = seen + unseen * weights / weights.sum(axis=-1, keepdims=True)
        about = counts[..., UNRELATED + 1 :].sum(axis=-1)
        found, total = about[..., matched].sum(axis=-1), about.sum(axis=-1)
        complaints = counts[..., COMPLAINT].sum(axis=-1)
        with np.errstate(invalid="ignore"):
            return np.array([found / sizes[matched].sum(), found / total, complaints / total])

    return tuple(map(_summarise, ratios(likeliest), ratios(drawn)))


def _summarise(value: float, draws: Floats) -> Estimate | None:
    if np.isnan(value):
        return None
    low, high = np.nanquantile(draws, [TAIL, 1 - TAIL])
    return Estimate(*np.round([value, min(low, value), max(high, value)], 4).tolist())
