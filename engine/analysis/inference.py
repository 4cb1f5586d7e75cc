"""The stored network as a pgmpy model, and the questions that it answers."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Findings

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # pgmpy imports its own deprecated modules
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.readwrite import BIFWriter

LENGTH = "review-length"  # no aspect can have this name
STATES = ["absent", "present"]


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
    network = to_pgmpy(findings)
    network.name = "aspects"
    return (f"// {remark}\n" if remark else "") + str(BIFWriter(network, round_values=10))


def probability(findings: Findings, aspect: str, given: Mapping[str, bool]) -> float:
    """The chance that a review mentions `aspect`, given others that it does or does not."""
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
