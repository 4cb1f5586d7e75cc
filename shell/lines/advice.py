"""Verbs that analyse, advise, compare, and question the network."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from ...dsl.diagnostics import AspectryError
from ...engine.findings.network import NetworkFormat
from ...engine.knowledge_base import KnowledgeBase
from ...engine.tables.findings import stale_remark
from ...kb.findings import Method
from ...kb.query.table import Table
from ..group import write_output
from ..report.summary import show_advice, show_findings
from ..terminal import tell
from ..verbs import verb

if TYPE_CHECKING:
    from ..session import Session

_QUOTED = r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'"""


@verb("analyze [paper] [where FILTER]", "analyze where date>=2015")
def analyze(session: Session, line: str) -> Table | None:
    """Finds and stores the factors, network, triple rules and trends; of a slice, if named."""
    method, where = _sliced(line)
    findings = session.base.analyze(cast(Method, method.lower() or "default"), where=where)
    if session.format == "table":
        return show_findings(session.base, findings, where)
    return session.base.within(where, "aspects")


@verb("recommend [ASPECT] [where FILTER]", "recommend Diagnosis")
def recommend(session: Session, line: str) -> None:
    """Says what to improve first and what to keep, with quotes."""
    aspect, where = _sliced(line)
    show_advice(session.base, aspect or None, where, session.format)


@verb("within FILTER show QUERY", "within date>=2015 show factors where effect=negative")
def within(session: Session, line: str) -> Table:
    """Queries the findings of a slice, which is analysed first if it never was."""
    where, query = _split(line, "show")
    if not where:
        raise AspectryError("Name a slice, as in: within date>=2015 show factors")
    return session.base.within(where, query or "priorities")


@verb("unslice FILTER", "unslice date>=2015")
def unslice(session: Session, line: str) -> None:
    """Forgets the stored findings of a slice. The query "slices" lists them."""
    session.base.unslice(line)
    tell(f"Forgot the findings where {line}.")


@verb("compare FILTER [with FILTER]", "compare date>=2015 with date<2015")
def compare(session: Session, line: str) -> Table:
    """Compares two slices, or one with all the other reviews."""
    return session.base.compare(*_split(line, "with"))


@verb("peers [PROVIDER] [by COLUMN] [where FILTER]", "peers where date>=2015")
def peers(session: Session, line: str) -> Table:
    """Sets one provider against its peers, or ranks all. Small samples are shrunk to the mean."""
    rest, where = _sliced(line)
    provider, column = map(_bare, _split(rest, "by"))
    return session.base.peers(provider or None, where, column or "group")


@verb(
    "probability of ASPECT [given [not] ASPECT, ...] [where FILTER]",
    "probability of Knowledge given Diagnosis, Listener",
)
def probability(session: Session, line: str) -> Table:
    """The chance that a review mentions an aspect, given others that it does or does not."""
    return ask_probability(session.base, *_sliced(line))


@verb(
    "independent ASPECT, ASPECT [given ASPECT, ...] [where FILTER]",
    "independent Staff, Diagnosis given Kindness",
)
def independent(session: Session, line: str) -> Table:
    """Whether the network has one aspect tell nothing of another, once some others are known."""
    return ask_independent(session.base, *_sliced(line))


@verb("network [svg|dot|bif|FILE] [where FILTER]", "network dot")
def network(session: Session, line: str) -> None:
    """Prints the aspect network, or writes it to a file in the format of its extension."""
    name, where = _sliced(line)
    if "." in name:
        save_network(session.base, Path(_bare(name)).expanduser(), None, where)
    else:
        save_network(session.base, None, name.lower() or "dot", where)


@verb("report [FILE] [without quotes] [where FILTER]", "report report.html without quotes")
def report(session: Session, line: str) -> None:
    """Writes the findings as one self-contained HTML page."""
    rest, where = _sliced(line)
    name, left_out = _split(rest, "without")
    if left_out.lower() not in ("", "quotes") or "--no-quotes" in name:
        raise AspectryError('To leave quotes out, write "without quotes" after the file.')
    save_report(session.base, Path(_bare(name) or "report.html").expanduser(), not left_out, where)


def ask_probability(base: KnowledgeBase, question: str, where: str) -> Table:
    asked, given = _split(re.sub(r"(?i)^of\s+", "", question), "given")
    facts = [re.split(r"(?i)^not\s+", each) for each in _names(given)]
    stated = {fact[-1]: len(fact) == 1 for fact in facts}
    if len(_names(asked)) != 1 or len(stated) < len(facts):
        raise AspectryError(
            "Name each aspect once, as in: probability of Knowledge given Diagnosis, not Listener"
        )
    return base.probability(_names(asked)[0], stated, where)


def ask_independent(base: KnowledgeBase, question: str, where: str) -> Table:
    asked, given = _split(question, "given")
    pair = [name for name in " ".join(_names(asked)).split() if name not in ("of", "from")]
    if len(pair) != 2:
        raise AspectryError("Name two aspects, as in: independent Staff, Diagnosis given Kindness")
    return base.independent(pair[0], pair[1], _names(given), where)


def save_report(
    base: KnowledgeBase,
    path: Path,
    quotes: bool,
    where: str,
    title: str | None = None,
    language: str | None = None,
) -> None:
    from ..report.page import render_report

    write_output(base, path, render_report(base, quotes, where, title, language))
    _warn(base, where)


def save_network(base: KnowledgeBase, path: Path | None, format: str | None, where: str) -> None:
    suffix = path.suffix[1:].lower().replace("gv", "dot") if path else ""
    if suffix and not format and suffix not in get_args(NetworkFormat):
        raise AspectryError(f"Cannot write {path}. End its name in .svg, .dot or .bif.")
    format = format or suffix or "svg"
    write_output(base, path, base.network(cast(NetworkFormat, format), where))
    _warn(base, where)


def _warn(base: KnowledgeBase, where: str) -> None:
    analysis = base.analysis(where)
    if remark := stale_remark(analysis, base.changed_since(analysis)):
        tell(remark)


def _sliced(line: str) -> tuple[str, str]:
    return _split(line, "where")


def _split(line: str, keyword: str) -> tuple[str, str]:
    """The text before and after the first `keyword` that is not in quotes."""
    for found in re.finditer(rf"{_QUOTED}|(?<!\S)({keyword})(?![^\s(])", line, re.IGNORECASE):
        if found[1]:
            if not (after := line[found.end() :].strip()):
                raise AspectryError(f'Something must follow "{keyword}".')
            return line[: found.start()].strip(), after
    return line.strip(), ""


def _names(text: str) -> list[str]:
    parts = re.split(r"(?i),|\band\b", text.rstrip("?;"))
    return [part.strip() for part in parts if part.strip()]


def _bare(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text
