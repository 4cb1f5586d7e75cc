"""Fills the report's template from the stored findings."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...engine.knowledge_base import KnowledgeBase
from ...engine.reporting import charts, diagrams
from ...engine.reporting.recommendations import Adviser
from ...engine.reporting.wording import Wording

MOST_TIMELINES = 9


def render_report(
    base: KnowledgeBase,
    quotes: bool = True,
    where: str = "",
    title: str | None = None,
    language: str | None = None,
) -> str:
    """The report's HTML, by default in the knowledge base's language."""
    say = Wording(language or base.knowledge.language)
    advice = base.recommend(where=where, quotes=2 if quotes else 0, language=say.language)
    findings = advice.findings
    measure = "complaint" if findings.has_complaints else "mention"
    ranks = {each.aspect: each.rank or 0 for each in findings.ranking}
    common = {(e.aspect, e.measure) for e in findings.impacts if e.reviews >= len(findings.periods)}
    trends = [t for t in findings.trends if t.measure == measure and (t.aspect, measure) in common]
    trends.sort(key=lambda each: (ranks.get(each.aspect or "", len(trends) + 1), -sum(each.rates)))
    overall, trends = findings.trends[:1], trends[:MOST_TIMELINES]
    drawings = {
        "stakes": charts.stakes(findings, say),
        "forest": charts.forest(findings, say),
        "bars": charts.bars(findings, say),
        "network": diagrams.to_svg(findings, say) if findings.edges else "",
        "overall": charts.timelines(findings, overall, say),
        "trends": charts.timelines(findings, trends, say),
    }
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["number"] = say.number
    moving = [each for each in findings.trends if each.aspect and each.direction != "none"]
    moving.sort(key=lambda t: (charts.tone(t) != "negative", -abs(t.end_share - t.start_share)))
    return templates.get_template(
        "page.html"
    ).render(
        say=say,
        title=title or say("page.title"),
        advice=advice,
        findings=findings,
        measure=measure,
        charts={name: Markup(svg) for name, svg in drawings.items()},  # matplotlib escapes text
        trends=[Adviser(findings, say).trend(each) for each in (*overall, *moving[:4])],
        slices=[] if advice.where else [(s, base.changed_since(s)) for s in base.knowledge.slices],
    )
