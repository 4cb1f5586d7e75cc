"""The network as a pgmpy model: its tables, its arrows, and the questions that it answers."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Edge, Findings, LengthBand, Method, ProbabilityTable
from .matrix import AspectMatrix, distinct_rows

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # pgmpy imports its own deprecated modules
    from pgmpy.base import DAG
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

LENGTH = "review-length"  # no aspect can have this name
STATES = ["absent", "present"]


def find_compelled(arcs: Sequence[tuple[int, int]]) -> set[Any]:
    """The arcs that every equivalent graph shares: the only arrows that data can tell."""
    graph = DAG()
    graph.add_edges_from(arcs)  # the constructor would search for cycles
    return graph.to_pdag().directed_edges


def fit_tables(
    matrix: AspectMatrix, edges: Sequence[Edge], method: Method
) -> tuple[tuple[LengthBand, ...], tuple[ProbabilityTable, ...]]:
    """The length bands, which are a parent of every aspect by default, and each aspect's table
    (equation 1). By default, one imagined review at the overall rate fills in thin cells."""
    band = matrix.controls.band if method == "default" else np.zeros(len(matrix), np.intp)
    lengths = [matrix.lengths[band == each] for each in range(band.max() + 1)]
    bands = tuple(LengthBand(int(x.min()), int(x.max()), len(x) / len(matrix)) for x in lengths)
    states = dict.fromkeys(matrix.aspects, (0, 1)) | {LENGTH: tuple(range(len(bands)))}
    weight = 1.0 if method == "default" else 1e-12
    parents = {
        aspect: (
            *matrix.ancestors(aspect)[:1],
            *sorted(e.source for e in edges if e.target == aspect),
        )
        for aspect in sorted(matrix.aspects)
    }
    network = DiscreteBayesianNetwork([(p, a) for a in parents for p in (LENGTH, *parents[a])])
    imagined: dict[str, Any] = {LENGTH: np.zeros((len(bands), 1))}
    for aspect, given in parents.items():
        order = sorted([LENGTH, *given])  # as pgmpy lays a table out
        cells = np.indices([len(states[node]) for node in order]).reshape(len(order), -1)
        chance = np.full(cells.shape[1], matrix.count(aspect) / len(matrix))
        if broader := matrix.parents.get(aspect):  # a child never occurs without its parent
            chance *= cells[order.index(broader)] / (matrix.count(broader) / len(matrix) or 1)
        imagined[aspect] = weight * np.array([1 - chance, chance])
    rows = distinct_rows(matrix.present, band)
    data = pd.DataFrame(
        matrix.present[rows.examples].view(np.int8), columns=pd.Index(matrix.aspects)
    )
    estimator = DiscreteBayesianEstimator(states, "dirichlet", pseudo_counts=imagined)
    network.fit(data.assign(**{LENGTH: band[rows.examples]}), estimator, rows.counts)
    tables = []
    for aspect, given in parents.items():
        fitted: Any = network.get_cpds(aspect)
        axes = [fitted.variables.index(node) for node in (aspect, LENGTH, *given)]
        chances = fitted.values.transpose(axes)[1].round(10).ravel().tolist()
        tables.append(ProbabilityTable(aspect, given, tuple(chances)))
    return bands if len(bands) > 1 else (), tuple(tables)


def to_pgmpy(findings: Findings) -> DiscreteBayesianNetwork:
    """The network with its parameters. Under the default, `LENGTH` is a parent of every aspect."""
    states = {table.aspect: STATES for table in findings.tables}
    roots, tables = [], []
    if findings.bands:
        roots = [LENGTH]
        states[LENGTH] = [f"{band.shortest}-{band.longest}" for band in findings.bands]
        shares = [[band.share] for band in findings.bands]
        tables.append(TabularCPD(LENGTH, len(shares), shares, state_names={LENGTH: states[LENGTH]}))
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(states)
    for table in findings.tables:
        parents = [*roots, *table.parents]
        network.add_edges_from([(parent, table.aspect) for parent in parents])
        tables.append(
            TabularCPD(
                table.aspect,
                2,
                [[1 - p for p in table.probabilities], list(table.probabilities)],
                evidence=parents,
                evidence_card=[len(states[parent]) for parent in parents],
                state_names={node: states[node] for node in (table.aspect, *parents)},
            )
        )
    network.add_cpds(*tables)
    return network


def to_bif(findings: Findings, remark: str = "") -> str:
    """The network and its tables in the Bayesian Interchange Format."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.readwrite import BIFWriter

    network = to_pgmpy(findings)
    network.name = "aspects"
    return (f"// {remark}\n" if remark else "") + str(BIFWriter(network, round_values=10))


def probability(findings: Findings, aspect: str, given: Mapping[str, bool]) -> float:
    """The chance that a review mentions `aspect`, given others that it does or does not."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.inference import VariableElimination  # slow to import, and `analyze` needs none

    _check(findings, [aspect, *given])
    evidence: Any = {name: STATES[present] for name, present in given.items()}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # 0 / 0, caught below
        answer: Any = VariableElimination(to_pgmpy(findings)).query(
            [aspect], evidence, show_progress=False
        )
    chance = float(answer.values[1])
    if not 0 <= chance <= 1:
        raise AspectryError(f"No review can meet those conditions on {', '.join(given)}. Drop one.")
    return chance


def independent(findings: Findings, one: str, other: str, given: Iterable[str] = ()) -> bool:
    """Whether the network d-separates two aspects; by default, among reviews of like length."""
    observed = list(given)
    _check(findings, [one, other, *observed])
    observed += [LENGTH] if findings.bands else []
    return not to_pgmpy(findings).is_dconnected(one, other, observed)


def _check(findings: Findings, aspects: list[str]) -> None:
    known = [table.aspect for table in findings.tables]
    for aspect in aspects:
        if aspect not in known:
            raise AspectryError(
                f'The network has no aspect "{aspect}". {did_you_mean(aspect, known)}'
            )
        if aspects.count(aspect) > 1:
            raise AspectryError(f"{aspect} is in the question twice. Name each aspect once.")
