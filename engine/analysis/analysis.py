"""From an aspect-review matrix to findings: factors, network, triples, impacts and trends."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, get_args

import numpy as np

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import Triple
from ...kb.findings import Findings, Method
from .controls import grouping
from .factors import FEWEST_REVIEWS, find_factors
from .impacts import find_impacts
from .matrix import AspectMatrix
from .network import learn_network
from .parameters import fit_parameters
from .trends import find_trends
from .triples import measure_triples


def analyze(
    matrix: AspectMatrix,
    method: Method = "default",
    hypotheses: Sequence[Triple] = (),
    seed: int = 0,
) -> Findings:
    """Sections 5 to 7: to the letter under "paper"; by default, guarded against false findings."""
    _check(matrix, method, hypotheses, seed)
    factors = find_factors(matrix, method)
    edges, network_notes = (), ()
    if len(matrix) >= FEWEST_REVIEWS:
        network = learn_network(matrix, method, seed)
        edges, network_notes = network.edges, network.notes
    bands, tables = fit_parameters(matrix, edges, method) if len(matrix) else ((), ())
    triples, triple_notes = measure_triples(matrix, edges, factors.aspects, hypotheses, method)
    impacts, impact_notes = find_impacts(matrix, factors, method)
    unit, periods, trends = find_trends(matrix)
    negative, objective, positive = np.bincount(matrix.tags, minlength=4)[1:].tolist()
    findings = Findings(
        method,
        seed,
        len(matrix),
        negative,
        objective,
        positive,
        groups=grouping(matrix).count,
        concordance=factors.concordance,
        cut_points=factors.cut_points,
        aspects=tuple(sorted(factors.aspects, key=lambda each: each.aspect)),
        edges=edges,
        triples=triples,
        bands=bands,
        tables=tables,
        impacts=impacts,
        unit=unit,
        periods=periods,
        trends=trends,
        notes=(*factors.notes, *network_notes, *triple_notes, *impact_notes),
    )
    return _rounded(findings)


def _check(matrix: AspectMatrix, method: str, hypotheses: Sequence[Triple], seed: int) -> None:
    if method not in get_args(Method):
        raise AspectryError(f'Unknown method "{method}". {did_you_mean(method, get_args(Method))}')
    if seed < 0:
        raise AspectryError(f"The seed is {seed}. Give a whole number from 0 up.")
    for triple in hypotheses:
        for aspect in (triple.first, triple.middle, triple.last):
            if aspect not in matrix.aspects:
                remedy = did_you_mean(aspect, matrix.aspects)
                raise AspectryError(
                    f'Triple {triple.name} names an unknown aspect "{aspect}". {remedy}'
                )


def _rounded(value: Any) -> Any:
    """Ten significant digits, since the last ones vary with the linear-algebra library."""
    if isinstance(value, float):
        return float(f"{value:.10g}")
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _rounded(getattr(value, f.name)) for f in fields(value)})
    return value
