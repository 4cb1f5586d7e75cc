"""Segments, such as providers or years, against each other. Small samples are shrunk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special
from statsmodels.stats.multitest import fdrcorrection

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Measure, Verdict
from ..nlp.tokens import Floats
from .controls import Codes
from .matrix import NEGATIVE, AspectMatrix, Subject, distinct_rows
from .shares import ShareTests, indicators
from .significance import ALPHA
from .slopes import Slopes

MOST_EXPOSURE = 20
STRONGEST_PRIOR = 1000  # in reviews; a few alike segments do not prove that all are the same


@dataclass(frozen=True)
class Standing:
    """One segment's share of reviews that a measure counts, raw and shrunk, beside its peers'."""

    segment: str
    aspect: str | None
    measure: Measure
    verdict: Verdict
    reviews: int
    count: int  # those that the measure counts
    raw_share: float
    share: float
    low_share: float  # the 95% credible interval of `share`
    high_share: float
    peer_share: float  # of a typical segment
    standing: str  # above, below or typical


def judge(measure: Measure, sign: int) -> Verdict:
    """More complaints are worse, more praise is better, and more mentions are neither."""
    if not sign or measure == "mention":
        return "none"
    return "better" if (sign > 0) == (measure == "praise") else "worse"


def find_standings(
    matrix: AspectMatrix,
    segments: NDArray[np.object_],
    subjects: list[Subject],
    only: str | None = None,
    largest: int | None = None,
) -> list[Standing]:
    """Each subject in every segment, or in one. What stands out comes first, by its size.

    A standing needs a credible interval that excludes the peers' share, and a test that passes
    with the false discovery rate of all the rows held at 5%. Given `largest`, the segments that
    stand out in nothing are left out, but for that many.
    """
    codes, names = pd.factorize(segments[named := segments != ""], sort=True)
    if len(names) < 2:
        raise AspectryError("There must be two providers or segments, or more. Widen the slice.")
    matrix, sizes = matrix.where(named), np.bincount(codes)
    shown = np.arange(len(names)) if only is None else np.array([_place(only, names.tolist())])
    hits, signs, p = _test(matrix, codes, subjects)
    signs, p, n = signs[:, shown], p[:, shown], sizes[shown]
    families = np.array([matrix.family(subject) for subject in subjects])
    for family in (present := np.unique(families)):
        # Each cell's part of the level goes by its expected count: most cells are too thin to tell.
        expected = np.outer(hits[families == family].sum(axis=1) + 1, n)
        weighted = p[families == family] * expected.mean() / expected
        passed = fdrcorrection(weighted.ravel(), ALPHA / len(present))[0]
        signs[families == family] *= passed.reshape(-1, len(n))
    estimates = [_shrink(counts, sizes) for counts in hits]
    for sign, (shares, kind) in zip(signs, estimates, strict=True):
        _, _, low, high, mean = shares[kind[shown]].T
        sign *= np.where(sign > 0, low > mean, high < mean)
    kept = signs.any(axis=0)
    kept[np.argsort(-n, kind="stable")[:largest]] = True
    rows, shown = [], shown[kept]
    for subject, counts, sign, (shares, kind) in zip(subjects, hits, signs, estimates, strict=True):
        counted = np.array([sign[kept], sizes[shown], counts[shown]], int).T.tolist()
        for name, (side, size, count), figures in zip(
            names[shown].tolist(), counted, shares[kind[shown]].round(6).tolist(), strict=True
        ):
            verdict, standing = judge(subject[1], side), ("typical", "above", "below")[side]
            rows.append(Standing(name, *subject, verdict, size, count, *figures, standing=standing))
    return sorted(rows, key=_prominence)


def _test(matrix: AspectMatrix, codes: Codes, subjects: list[Subject]) -> Floats:
    """The counts, signs and p-values, each by subject and segment. A segment that rests on a few
    large groups has no design effect to trust, so it must pass as a comparison of slices."""
    tests = ShareTests(matrix, indicators(codes))
    lumpy = np.flatnonzero(tests.exposure > MOST_EXPOSURE)
    tests.exposure[lumpy] = 0
    results = [tests.test(matrix.column(*each), each != NEGATIVE) for each in subjects]
    _, signs, p = found = np.array(results).transpose(1, 0, 2)
    for code in lumpy:
        line = Slopes(matrix.controls, (codes == code).astype(float))
        for at in np.flatnonzero(p[:, code] < ALPHA):
            slope = line.fit(matrix.column(*subjects[at]), subjects[at] != NEGATIVE)
            p[at, code] = max(p[at, code], slope.p) if slope.sign == signs[at, code] else 1
    return found


def _prominence(row: Standing) -> tuple[bool, bool, float]:
    typical = row.standing == "typical"
    return row.verdict == "none", typical, 0 if typical else -abs(row.share - row.peer_share)


def _place(provider: str, names: list[str]) -> int:
    for spellings, wanted in ((names, provider), ([n.lower() for n in names], provider.lower())):
        if wanted in spellings:
            return spellings.index(wanted)
    remedy = did_you_mean(provider, names)
    raise AspectryError(f'None of these reviews is of the provider "{provider}". {remedy}')


def _shrink(hits: Floats, sizes: Codes) -> tuple[Floats, Codes]:
    """The shares of a `Standing` for each distinct count and size, and which is each segment's."""
    alike = distinct_rows(np.empty((len(sizes), 0), bool), hits.astype(int), sizes)
    k, n = hits[alike.examples], sizes[alike.examples]
    mean, weight = _fit_prior(k, n, alike.counts)
    yes, no = k + mean * weight, n - k + (1 - mean) * weight
    low, high = (special.betaincinv(yes, no, tail) for tail in (ALPHA / 2, 1 - ALPHA / 2))
    return np.array([k / n, yes / (yes + no), low, high, np.full(len(n), mean)]).T, alike.row


def _fit_prior(k: Floats, n: Codes, counts: Codes) -> tuple[float, float]:
    """The mean and the weight, in reviews, of the beta distribution that fits segments best.
    There are `counts` segments with `k` hits in `n` reviews."""

    def misfit(point: Floats) -> float:
        a, b = special.expit([point[0], -point[0]]) * np.exp(point[1])
        return -float(counts @ (special.betaln(a + k, b + n - k) - special.betaln(a, b)))

    start = special.logit((counts @ k + 0.5) / (counts @ n + 1))
    bounds = [(start - 4, start + 4), (np.log(2), np.log(STRONGEST_PRIOR))]
    mean, weight = optimize.minimize(misfit, [start, np.log(20)], bounds=bounds).x
    return float(special.expit(mean)), float(np.exp(weight))
