"""From an aspect-review matrix to findings: factors, network, triples, impacts and trends."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ...dsl.diagnostics import AspectryError, did_you_mean, require_choice
from ...dsl.model import Triple
from ...kb.findings import Findings, Measure, Method
from ...kb.notes import Note
from .factors import FEWEST_REVIEWS, Factors, find_factors
from .impacts import find_impacts
from .matrix import OPINIONS, AspectMatrix, Indicator
from .mining import find_triples
from .network import learn_network
from .probabilities import fit_tables
from .trends import find_periods, find_trends
from .triples import FEWEST_TOGETHER


@threadpool_limits.wrap(1)  # on so many small products, more threads only wait for each other
def analyze(
    matrix: AspectMatrix,
    method: Method = "default",
    hypotheses: Sequence[Triple] = (),
    seed: int = 0,
    others: AspectMatrix | None = None,
    notes: Sequence[Note] = (),
) -> Findings:
    """Sections 5 to 7: to the letter under "paper"; by default, guarded against false findings.

    A slice borrows strength from the `others` outside it, if they are more. `notes` come first.
    """
    _check(matrix, method, hypotheses, seed)
    if others is not None and (method == "paper" or len(others) <= len(matrix)):
        others = None

    def fit(*measures: Measure) -> Factors:
        prior = None if others is None else find_factors(others, method, measures)
        return find_factors(matrix, method, measures, prior)

    opinionated = matrix.complaints is not None
    models = [fit(*OPINIONS), fit("mention")] if opinionated else [fit("mention")]
    mentions = models[-1]
    remarks = [*notes, *mentions.notes, *[Note("circular")] * (opinionated and not matrix.rated)]
    if others is not None and mentions.models:
        remarks.append(Note("borrowed", count=len(others)))
    edges = opinion_edges = ()
    if len(matrix) >= FEWEST_REVIEWS:
        network = learn_network(matrix, method, seed)
        edges, remarks = network.edges, [*remarks, *network.notes]
        parts: list[Indicator] = [
            (topic, measure) for topic in matrix.topics for measure in OPINIONS
        ]
        common = [part for part in parts if matrix.count(*part) >= FEWEST_TOGETHER]
        if method == "default" and common:
            opinion_edges = learn_network(matrix, method, seed, common).edges
    effects = {part: each for model in models for part, each in model.effects.items()}
    triples, more = find_triples(matrix, edges, opinion_edges, effects, hypotheses, method, seed)
    remarks += more
    bands, tables = fit_tables(matrix, edges, method) if matrix.present.size else ((), ())
    calendar = find_periods(matrix.dates)
    findings = Findings(
        method,
        seed,
        len(matrix),
        *np.bincount(matrix.tags, minlength=4)[1:].tolist(),
        groups=matrix.controls.grouping.count,
        concordance=mentions.concordance,
        cut_points=mentions.cut_points,
        aspects=tuple(sorted(mentions.aspects, key=lambda each: each.aspect)),
        edges=edges,
        opinion_edges=opinion_edges,
        triples=triples,
        bands=bands,
        tables=tables,
        impacts=find_impacts(matrix, models, method),
        unit=calendar and calendar.unit,
        periods=calendar.periods if calendar else (),
        trends=find_trends(matrix, calendar) if calendar else (),
        notes=tuple(str(note) for note in remarks if not note.aspect),
        remarks=tuple(remarks),
        rated=matrix.rated,
    )
    return _round(findings)


def _check(matrix: AspectMatrix, method: str, hypotheses: Sequence[Triple], seed: int) -> None:
    require_choice("method", method, Method)
    if seed < 0:
        raise AspectryError(f"The seed is {seed}. Give a whole number from 0 up.")
    for triple in hypotheses:
        for aspect in triple.aspects:
            if aspect not in matrix.aspects:
                remedy = did_you_mean(aspect, matrix.aspects)
                raise AspectryError(
                    f'Triple {triple.name} names an unknown aspect "{aspect}". {remedy}'
                )


def _round(value: Any) -> Any:
    """Ten significant digits, since the last ones vary with the linear-algebra library."""
    if isinstance(value, float):
        return float(f"{value:.10g}")
    if isinstance(value, tuple):
        return tuple(map(_round, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _round(getattr(value, f.name)) for f in fields(value)})
    return value
