"""A logistic model with so few parts that it can be written as rules.

A token has the points of its word's class. It gains some if any cue that favours a term holds, and
loses some if any cue that casts doubt does.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ...nlp.tokens import Floats, Ints, Mask

MOST_CUES = 20
CUE_COST = 0.75  # in right terms
SOFTNESS = 0.45  # in points: a token near the bar counts as partly taken, which steadies the choice
SIGNS = 1.0, -1.0  # the points expected of favour and of doubt
RIDGE = 2.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row for each token that may give a term."""

    word_class: Ints
    cues: sparse.csr_array
    right: Mask
    weight: Floats

    def __getitem__(self, rows: Mask) -> Evidence:
        return Evidence(self.word_class[rows], self.cues[rows], self.right[rows], self.weight[rows])


@dataclass(frozen=True, eq=False)
class Points:
    """Log-odds of giving a term. `signs` and `cues` are of favour, and then of doubt."""

    classes: Floats
    signs: Floats
    cues: tuple[list[int], list[int]]

    def find_signs(self, evidence: Evidence) -> Mask:
        return np.stack([evidence.cues[:, own].sum(axis=1) > 0 for own in self.cues], axis=1)

    def add_up(self, evidence: Evidence) -> Floats:
        return self.classes[evidence.word_class] + self.find_signs(evidence) @ self.signs


def fit_points(evidence: Evidence, chances: Floats, bar: float) -> Points:
    """Adds the cue that gains most, and fits the points again, while a cue is worth its cost.

    `chances` are those expected of the classes. A token is taken if its chance is over `bar`, and
    then it is worth 1 - bar if right, and -bar if wrong.
    """
    count, by_cue = len(chances), evidence.cues.T.tocsr()
    design = np.eye(count, count + len(SIGNS))[evidence.word_class]
    prior, shown, cues = np.append(logit(chances), SIGNS), design[:, count:], ([], [])
    worth = (evidence.weight * (evidence.right - bar))[:, None]
    points = _refit(design, evidence, prior, prior)
    for _ in range(MOST_CUES):
        margin = (design @ points - logit(bar))[:, None]
        moved = expit((margin + points[count:]) / SOFTNESS) - expit(margin / SOFTNESS)
        gains = by_cue @ (worth * moved * (1 - shown))
        if gains.max(initial=0) <= CUE_COST:
            break
        cue, sign = divmod(int(gains.round(2).argmax()), len(SIGNS))
        cues[sign].append(cue)
        shown[by_cue[[cue]].indices, sign] = 1
        points = _refit(design, evidence, points, prior)
    used = np.array([bool(own) for own in cues]) & (points[count:] * SIGNS > 0)
    return Points(points[:count], points[count:] * used, cues)


def _refit(design: Floats, evidence: Evidence, points: Floats, prior: Floats) -> Floats:
    """Two of Newton's steps, for a logistic regression whose weights are drawn toward a prior."""
    for _ in range(2):
        chance = expit(design @ points)
        slope = design.T @ (evidence.weight * (evidence.right - chance)) - RIDGE * (points - prior)
        curve = design.T * (evidence.weight * chance * (1 - chance)) @ design
        points = points + np.linalg.solve(curve + RIDGE * np.eye(len(prior)), slope).clip(-1, 1)
    return points
