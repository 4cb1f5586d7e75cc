"""Questions to the stored aspect network, and the network as a file."""

from collections.abc import Iterable, Mapping
from typing import Literal

from ...dsl.diagnostics import AspectryError, require_choice
from ...kb.knowledge import Analysis
from ...kb.query.table import Row, Table
from ..tables.findings import stale_note, stale_remark
from ..workspace import Workspace
from .analyses import get_analysis

NetworkFormat = Literal["svg", "dot", "bif"]


def ask_probability(
    workspace: Workspace, aspect: str, given: Mapping[str, bool], where: str
) -> Table:
    from ..analysis.probabilities import probability

    analysis = get_analysis(workspace, where)
    findings = analysis.findings
    facts = {findings.find_aspect(name): bool(present) for name, present in given.items()}
    if len(facts) < len(given):
        raise AspectryError("An aspect is given twice. Name each aspect once.")
    aspect = findings.find_aspect(aspect)
    row = {
        "aspect": aspect,
        "given": [name if present else f"not {name}" for name, present in facts.items()],
        "probability": round(probability(findings, aspect, facts), 10),
        "overall": round(probability(findings, aspect, {}), 10),
    }
    return _answer(workspace, analysis, row)


def ask_independent(
    workspace: Workspace, one: str, other: str, given: Iterable[str], where: str
) -> Table:
    from ..analysis.probabilities import independent

    analysis = get_analysis(workspace, where)
    one, other, *known = map(analysis.findings.find_aspect, (one, other, *given))
    separated = independent(analysis.findings, one, other, known)
    row = {"aspects": [one, other], "given": known, "independent": separated}
    return _answer(workspace, analysis, row)


def write_network(workspace: Workspace, format: NetworkFormat, where: str) -> str:
    require_choice("network format", format, NetworkFormat)
    analysis, knowledge = get_analysis(workspace, where), workspace.knowledge
    remark = stale_note(workspace.changed_since(analysis, knowledge))
    if format == "bif":
        from ..analysis.probabilities import to_bif

        return to_bif(analysis.findings, remark)
    from ..reporting.diagrams import to_dot, to_svg
    from ..reporting.translation import Translator

    if format == "dot":
        return to_dot(analysis.findings, remark)
    return to_svg(analysis.findings, Translator(knowledge.language), remark)


def _answer(workspace: Workspace, analysis: Analysis, row: Row) -> Table:
    remark = stale_remark(analysis, workspace.changed_since(analysis, workspace.knowledge))
    return Table((*row, "stale"), (row | {"stale": bool(remark)},), (remark,) * bool(remark))
