"""Query sources over the stored findings."""

import shlex
from collections.abc import Callable, Iterable, Sequence

from ...dsl.printer import print_path
from ...kb.findings import AspectEffect, Edge, Findings, Impact, Trend, TripleMeasure
from ...kb.knowledge import AUDIT_FIELDS, Analysis, Knowledge
from ...kb.query.table import Row
from ..workspace import Workspace
from .schema import STALE, Field, Rows, Schema, aspect_names, fields_of

NOT_MEASURED = 'Nothing is measured yet. Run "aspectry analyze".'
NO_OPINIONS = (
    "Praise and complaints are not told apart, as there are no opinion rules."
    ' Run "aspectry pack opinion", then "aspectry analyze".'
)
NO_DATES = "Too few reviews have dates to show a trend. Dates are read with --date COLUMN."

Lister = Callable[[Findings, Knowledge], Iterable[Row]]


def stale_note(change: str, command: str = "", language: str = "en") -> str:
    """What has changed since a measurement, if anything, and the command that renews it."""
    if not change:
        return ""
    from ..reporting.translation import Translator

    translate = Translator(language)
    note = translate("notice.stale", translate(f"change.{change}"))
    return f"{note} {translate('notice.renew', command)}" if command else note


def stale_remark(analysis: Analysis, change: str, language: str = "en") -> str:
    return stale_note(change, f"analyze{where_option(analysis.where)}", language)


def where_option(where: str) -> str:
    """The option that names a slice in a command, if there is one."""
    return f" --where {shlex.quote(where.strip())}" if where.strip() else ""


def _schema(
    name: str,
    summary: str,
    fields: Sequence[Field],
    lister: Lister,
    brief: str = "",
    note: Callable[[Findings], str] = lambda _: "",
) -> Schema:
    """A source of findings. It says whether they are stale, or missing."""

    def load(workspace: Workspace, knowledge: Knowledge) -> Rows:
        if not (analysis := knowledge.analysis):
            rows = lister(Findings("default", 0, 0, 0, 0, 0), knowledge)
            return Rows.of(rows, [NOT_MEASURED])
        remark = stale_remark(analysis, workspace.changed_since(analysis, knowledge))
        rows = ({"stale": bool(remark)} | row for row in lister(analysis.findings, knowledge))
        return Rows.of(rows, [remark, note(analysis.findings)])

    return Schema(name, summary, [*fields, STALE], load, brief and f"{brief} stale", sliced=True)


def _describe(name: str, knowledge: Knowledge) -> Row:
    aspect = knowledge.rulebook.aspects.get(name)
    return {
        "aspect": name,
        "parent": aspect and aspect.parent,
        "keywords": sorted(aspect.keywords) if aspect else [],
        "clues": sorted(aspect.clues) if aspect else [],
    }


def _aspects(findings: Findings, knowledge: Knowledge) -> Iterable[Row]:
    measured = {effect.aspect: vars(effect) for effect in findings.aspects}
    audits = {audit.aspect: audit for audit in knowledge.audits}
    for name in knowledge.rulebook.aspects:
        row = _describe(name, knowledge) | measured.get(name, {"stale": False})
        if audit := audits.get(name):
            row |= audit.figures | (
                {"stale": True} if audit.stamp.rules != knowledge.rules_digest else {}
            )
        yield row


def _factors(findings: Findings, knowledge: Knowledge) -> Iterable[Row]:
    moving = [each for each in findings.aspects if each.effect != "none"]
    moving.sort(key=lambda each: (each.effect != "negative", -(each.coef or 0)))
    return (_describe(each.aspect, knowledge) | vars(each) for each in moving)


def _edge(edge: Edge) -> Row:
    return vars(edge) | {"aspects": [edge.source, edge.target]}


def _triple(measure: TripleMeasure) -> Row:
    return vars(measure) | {"aspects": list(measure.aspects), "path": print_path(measure.to_rule())}


def _periods(findings: Findings, knowledge: Knowledge) -> Iterable[Row]:
    for trend in findings.trends:
        for period, share in zip(findings.periods, trend.rates, strict=True):
            yield vars(trend) | {"period": period.name, "reviews": period.reviews, "share": share}


def _slices(workspace: Workspace, knowledge: Knowledge) -> Rows:
    slices = knowledge.slices
    remarks = [stale_remark(each, workspace.changed_since(each, knowledge)) for each in slices]
    rows = (
        {
            "slice": each.where,
            "method": each.findings.method,
            "reviews": each.findings.reviews,
            "negative_share": each.findings.negative / each.findings.reviews,
            "priorities": [impact.aspect for impact in each.findings.ranking[:3]],
            "stale": bool(remark),
        }
        for each, remark in zip(slices, remarks, strict=True)
    )
    return Rows.of(rows, remarks)


def _opinions_note(findings: Findings) -> str:
    return "" if findings.has_complaints else NO_OPINIONS


def _dates_note(findings: Findings) -> str:
    return "" if findings.trends else NO_DATES


_EFFECTS = [
    *fields_of(AspectEffect),
    Field("parent", choices=aspect_names),
    Field("keywords", "list"),
    Field("clues", "list"),
]
_EFFECTS_BRIEF = "aspect reviews frequency coef se p odds_ratio ci_low ci_high effect"

_ENDS = Field("aspects", "list", aspect_names, shown=False)

ASPECTS = _schema(
    "aspects",
    "The aspects, with their figures",
    [*_EFFECTS, *(Field(name, "number") for name in AUDIT_FIELDS)],
    _aspects,
    f"{_EFFECTS_BRIEF} precision recall",
)
SCHEMAS = [
    ASPECTS,
    _schema("factors", "The aspects that move opinion", _EFFECTS, _factors, _EFFECTS_BRIEF),
    _schema(
        "edges",
        "The links of the network of mentions",
        [*fields_of(Edge, "source target strength confidence directed sign"), _ENDS],
        lambda found, _: map(_edge, found.edges),
    ),
    _schema(
        "opinion_edges",
        "The links of the network of complaints and praise",
        [*fields_of(Edge), _ENDS],
        lambda found, _: map(_edge, found.opinion_edges),
        "source source_polarity target target_polarity strength directed sign",
        _opinions_note,
    ),
    _schema(
        "impacts",
        "What goes with complaints, praise and mentions of each aspect",
        fields_of(Impact),
        lambda found, _: map(vars, found.impacts),
        "aspect measure reviews odds_ratio effect change change_low change_high tied_share",
        _opinions_note,
    ),
    _schema(
        "priorities",
        "What to improve, first things first",
        fields_of(Impact),
        lambda found, _: map(vars, found.ranking),
        "rank aspect measure reviews negative_share effect change tied_share",
        _opinions_note,
    ),
    _schema(
        "trends",
        "What rises and falls over time",
        [*fields_of(Trend), Field("unit")],
        lambda found, _: (vars(trend) | {"unit": found.unit} for trend in found.trends),
        "aspect measure start_share end_share since p_adjusted direction",
        _dates_note,
    ),
    _schema(
        "periods",
        "Each trend's share in each period",
        [
            *fields_of(Trend, "aspect measure"),
            Field("period", "cell"),
            Field("reviews", "number"),
            Field("share", "number"),
        ],
        _periods,
        note=_dates_note,
    ),
    _schema(
        "triples",
        "The measured triples",
        [Field("aspects", "list", aspect_names), Field("path"), *fields_of(TripleMeasure)[3:]],
        lambda found, _: map(_triple, found.triples),
        "path reviews polarity share negative_share pair_share expected_share",
    ),
    Schema(
        "slices",
        "The slices whose findings are stored",
        [
            Field("slice"),
            *fields_of(Findings, "method reviews"),
            Field("negative_share", "number"),
            Field("priorities", "list"),
            STALE,
        ],
        _slices,
    ),
]
