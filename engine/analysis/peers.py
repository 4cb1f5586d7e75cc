"""Providers against their peers. A beta-binomial prior shrinks small samples toward the mean."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Measure
from .bootstrap import ALPHA
from .matrix import AspectMatrix, Subject

STRONGEST_PRIOR = 1000  # in reviews; a few alike providers do not prove that all are the same


@dataclass(frozen=True)
class Standing:
    """One provider's share of reviews that a measure counts, raw and shrunk, beside its peers'."""

    provider: str
    aspect: str | None
    measure: Measure
    reviews: int
    raw_share: float
    share: float
    low_share: float  # the 95% credible interval of `share`
    high_share: float
    peer_share: float  # of a typical provider
    standing: str  # above, below or typical


def standings(
    matrix: AspectMatrix, providers: NDArray[np.object_], provider: str | None = None
) -> list[Standing]:
    """Every measure of one provider; or with none named, everyone's negative share, worst first."""
    named = providers != ""
    names, codes = np.unique(providers[named].astype(str), return_inverse=True)
    if len(names) < 2:
        raise AspectryError("Peers need two providers or more. Widen the slice.")
    columns, sizes = matrix.where(named).measures(), np.bincount(codes)

    def measured(subject: Subject, chosen: NDArray[np.intp]) -> list[Standing]:
        hits = np.bincount(codes[columns[subject]], minlength=len(names))
        mean, weight = _prior(hits, sizes)
        hits, n = hits[chosen], sizes[chosen]
        yes, no = hits + mean * weight, n - hits + (1 - mean) * weight
        low, high = (special.betaincinv(yes, no, tail) for tail in (ALPHA / 2, 1 - ALPHA / 2))
        verdict = np.select([low > mean, high < mean], ["above", "below"], "typical")
        shares = np.array([hits / n, yes / (yes + no), low, high, np.full(len(n), mean)]).round(6)
        rows = zip(n.tolist(), *shares.tolist(), verdict.tolist(), strict=True)
        return [
            Standing(str(each), *subject, *row)
            for each, row in zip(names[chosen], rows, strict=True)
        ]

    if provider is None:
        everyone = measured((None, "negative"), np.arange(len(names)))
        return sorted(everyone, key=lambda each: -each.share)
    place = np.array([_place(provider, names.tolist())])
    return [
        each for key, column in columns.items() if column.any() for each in measured(key, place)
    ]


def _place(provider: str, names: list[str]) -> int:
    for spellings, wanted in ((names, provider), ([n.lower() for n in names], provider.lower())):
        if wanted in spellings:
            return spellings.index(wanted)
    remedy = did_you_mean(provider, names)
    raise AspectryError(f'None of these reviews is of the provider "{provider}". {remedy}')


def _prior(hits: NDArray[np.intp], sizes: NDArray[np.intp]) -> tuple[float, float]:
    """The mean and the weight, in reviews, of the beta distribution that fits providers best."""
    (k, n), counts = np.unique([hits, sizes], axis=1, return_counts=True)

    def misfit(point: NDArray[np.float64]) -> float:
        a, b = special.expit([point[0], -point[0]]) * np.exp(point[1])
        return -float(counts @ (special.betaln(a + k, b + n - k) - special.betaln(a, b)))

    start = special.logit((hits.sum() + 0.5) / (sizes.sum() + 1))
    bounds = [(start - 4, start + 4), (np.log(2), np.log(STRONGEST_PRIOR))]
    mean, weight = optimize.minimize(misfit, [start, np.log(20)], bounds=bounds).x
    return float(special.expit(mean)), float(np.exp(weight))
