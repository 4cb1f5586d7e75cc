"""Stored impacts, trends, triples and slices, as sources that queries can select from."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from ...kb.findings import Findings, Impact, Trend, TripleMeasure
from ...kb.knowledge import Analysis, Knowledge
from ...kb.query.selection import Column, Source
from ...kb.query.sources import Staleness, columns_of, stale_notes
from ...kb.query.table import Table

NO_OPINIONS = (
    "Praise and complaints are not told apart, as there are no opinion rules."
    ' Run "aspectry pack opinion", then "aspectry analyze".'
)
NO_DATES = "Too few reviews have dates to show a trend. Dates are read with --date COLUMN."
_NOTHING = Findings("default", 0, 0, 0, 0, 0)

# From findings, and the names that a filter may give as an aspect.
Listing = Callable[[Findings, set[str]], Source]


def table_of(kind: type, rows: Iterable[Any], notes: Iterable[str], brief: str = "") -> Table:
    """Dataclasses of one kind as a table."""
    names = tuple(field.name for field in fields(kind))
    return Table(names, tuple(dict(vars(row)) for row in rows), tuple(notes), tuple(brief.split()))


def stale_remark(analysis: Analysis, change: str) -> str:
    return "".join(stale_notes(change, f"aspectry analyze{scope(analysis.where)}"))


def scope(where: str) -> str:
    """The option that names a slice in a command, if there is one."""
    return f" --where {shlex.quote(where.strip())}" if where.strip() else ""


def has_complaints(findings: Findings) -> bool:
    return any(each.measure == "complaint" for each in findings.impacts)


def slice_source(slices: Sequence[Analysis], changed_since: Callable[[Analysis], str]) -> Source:
    findings = [each.findings for each in slices]
    changes = [changed_since(each) for each in slices]
    columns = [
        Column.of("slice", "text", [each.where for each in slices]),
        *columns_of(Findings, findings, only=["method", "reviews"]),
        Column.of("negative_share", "number", [f.negative / f.reviews for f in findings]),
        Column.of("priorities", "list", [[i.aspect for i in f.ranking[:3]] for f in findings]),
        Column.of("stale", "flag", list(map(bool, changes))),
    ]
    return Source(len(slices), columns, tuple(filter(None, map(stale_remark, slices, changes))))


def _impacts(findings: Findings, known: set[str], rows: Sequence[Impact], brief: str) -> Source:
    notes = () if has_complaints(findings) else (NO_OPINIONS,)
    return Source(len(rows), columns_of(Impact, rows, known), notes, tuple(brief.split()))


def _all_impacts(findings: Findings, known: set[str]) -> Source:
    brief = "aspect measure reviews odds_ratio effect change change_low change_high tied_share"
    return _impacts(findings, known, findings.impacts, brief)


def _priorities(findings: Findings, known: set[str]) -> Source:
    brief = "rank aspect measure reviews negative_share effect change tied_share"
    return _impacts(findings, known, findings.ranking, brief)


def _trends(findings: Findings, known: set[str]) -> Source:
    trends = findings.trends
    columns = [
        *columns_of(Trend, trends, known),
        Column.of("unit", "text", [findings.unit] * len(trends)),
    ]
    brief = "aspect measure start_share end_share p_adjusted direction"
    return Source(len(trends), columns, () if trends else (NO_DATES,), tuple(brief.split()))


def _periods(findings: Findings, known: set[str]) -> Source:
    trends = [trend for trend in findings.trends for _ in findings.periods]
    periods = findings.periods * len(findings.trends)
    columns = [
        *columns_of(Trend, trends, known, only=["aspect", "measure"]),
        Column.of("period", "cell", [period.name for period in periods]),
        Column.of("reviews", "number", [period.reviews for period in periods]),
        Column.of("share", "number", [rate for each in findings.trends for rate in each.rates]),
    ]
    return Source(len(trends), columns, () if trends else (NO_DATES,))


def _triples(findings: Findings, known: set[str]) -> Source:
    triples = findings.triples
    aspects = Column.of("aspects", "list", [[t.first, t.middle, t.last] for t in triples], known)
    brief = "aspects connection identified reviews polarity share negative_share positive_links"
    columns = [aspects, *columns_of(TripleMeasure, triples)[3:]]
    return Source(len(triples), columns, brief=tuple(brief.split()))


def _marked(listing: Listing) -> Callable[[Knowledge, Staleness], Source]:
    """Adds to a listing whether its findings are stale, or missing."""

    def source(knowledge: Knowledge, stale: Staleness) -> Source:
        findings = knowledge.analysis.findings if knowledge.analysis else _NOTHING
        known = {*knowledge.rulebook.aspects, *(each.aspect for each in findings.aspects)}
        plain = listing(findings, known)
        flag = Column.of("stale", "flag", [bool(stale.analysis)] * plain.size)
        notes = stale_notes(stale.analysis, "aspectry analyze") + plain.notes
        return replace(
            plain,
            columns=[*plain.columns, flag],
            notes=notes
            if knowledge.analysis
            else ('Nothing is measured yet. Run "aspectry analyze".',),
            brief=plain.brief and (*plain.brief, "stale"),
        )

    return source


FINDING_SOURCES = {
    "impacts": _marked(_all_impacts),
    "priorities": _marked(_priorities),
    "trends": _marked(_trends),
    "periods": _marked(_periods),
    "triples": _marked(_triples),
}
