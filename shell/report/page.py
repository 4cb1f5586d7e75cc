"""Fills the report's template."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...engine.knowledge_base import KnowledgeBase

HERE = Path(__file__).parent


def render_report(
    base: KnowledgeBase,
    quotes: bool = True,
    where: str = "",
    title: str | None = None,
    language: str | None = None,
    by: Sequence[str] = (),
) -> str:
    """The report's HTML, by default in the knowledge base's language.

    `by` names the columns whose segments it compares. By default it chooses.
    """
    report = base.report(quotes, where, language, by)
    translate, script = report.advice.translate, (HERE / "page.js").read_text("utf-8")
    templates = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters |= {"number": translate.number, "name": translate.name}
    return templates.get_template("page.html").render(
        t=translate,
        title=title or translate("page.title"),
        report=report,
        advice=report.advice,
        findings=report.findings,
        drilldown=report.drilldown,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
