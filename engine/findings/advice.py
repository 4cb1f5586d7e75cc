"""What to fix first, from the stored findings, with quotes from the reviews."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..reporting.recommendations import Adviser, Recommendations
from ..reporting.wording import Wording
from ..workspace import Workspace
from .analyses import get_analysis, select_reviews

if TYPE_CHECKING:
    from ..reporting.quotes import Quoter


def recommend(
    workspace: Workspace, aspect: str | None, where: str, quotes: int, language: str
) -> Recommendations:
    say, analysis = Wording(language), get_analysis(workspace, where)
    findings, change = analysis.findings, workspace.changed_since(analysis, workspace.knowledge)
    aspect = aspect and findings.find_aspect(aspect)
    stale = change and say(f"notice.stale{'_slice' * bool(analysis.where)}", say.note(change))
    absent = quotes > 0 and not workspace.corpora().list()
    quoter = _quoter(workspace, analysis.where, quotes) if quotes > 0 and not absent else None
    adviser = Adviser(findings, say, quoter)
    notes = [
        stale,
        absent and say("notice.no_reviews"),
        not findings.has_complaints and say("notice.no_opinions"),
        say("notice.association"),
    ]
    return Recommendations(
        findings,
        adviser.summary(),
        adviser.items(aspect),
        analysis.where,
        stale,
        tuple(note for note in notes if note),
    )


def _quoter(workspace: Workspace, where: str, most: int) -> Quoter:
    from ..matching.tags import review_tags
    from ..reporting.quotes import Quoter

    corpus, annotation = workspace.corpus(), workspace.annotation()
    tags = review_tags(corpus, annotation) * select_reviews(workspace, where)
    return Quoter(corpus, annotation, tags, most)
