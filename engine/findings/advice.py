"""Gathers what the recommendations and the report need: findings, evidence, segments and rises."""

from ...dsl.model import Triple
from ...kb.knowledge import Analysis
from ..reporting.evidence import ReviewEvidence
from ..reporting.recommendations import Adviser, Recommendation, Recommendations
from ..reporting.translation import Translator
from ..tables.findings import stale_remark
from ..workspace import Workspace
from .analyses import get_analysis, select_reviews


def recommend(
    workspace: Workspace, aspect: str | None, where: str, quotes: int, language: str | None
) -> Recommendations:
    analysis = get_analysis(workspace, where)
    aspect = aspect and analysis.findings.find_aspect(aspect)
    return advise(workspace, analysis, make_adviser(workspace, analysis, quotes, language), aspect)


def describe_triple(workspace: Workspace, name: str) -> Recommendation | None:
    knowledge = workspace.knowledge
    measure = knowledge.measure(knowledge.rulebook.find(name, Triple))
    if not (measure and knowledge.analysis):
        return None
    return make_adviser(workspace, knowledge.analysis, 1, None).describe_triple(measure)


def make_adviser(
    workspace: Workspace, analysis: Analysis, quotes: int, language: str | None
) -> Adviser:
    """Stale findings get no evidence: today's reasons would not add up to their totals."""
    knowledge, evidence = workspace.knowledge, None
    translate = Translator(language or knowledge.language)
    if workspace.corpora().list() and not workspace.changed_since(analysis, knowledge):
        results = workspace.results()
        evidence = ReviewEvidence(results, results.tags * select_reviews(workspace, analysis.where))
    children = {name for name, aspect in knowledge.rulebook.aspects.items() if aspect.parent}
    return Adviser(analysis.findings, translate, evidence, quotes, children)


def advise(
    workspace: Workspace, analysis: Analysis, adviser: Adviser, aspect: str | None = None
) -> Recommendations:
    translate, change = adviser.translate, workspace.changed_since(analysis, workspace.knowledge)
    stale = stale_remark(analysis, change, translate.language)
    notes = [stale] * bool(stale)
    if not adviser.evidence:
        key = "notice.withheld" if workspace.corpora().list() else "notice.no_reviews"
        notes.append(translate(key))
    notes += [translate("notice.no_opinions")] * (not analysis.findings.has_complaints)
    notes.append(translate("notice.association"))
    summary, items = adviser.summary(), adviser.items(aspect)
    return Recommendations(
        analysis.findings, summary, items, translate, analysis.where, stale, tuple(notes)
    )
