"""What the report shows, ready for its template."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, log2

import numpy as np

from ...dsl.model import QUALIFIERS
from ...kb.findings import Findings, Measure, Polarity, Trend
from ...kb.knowledge import Analysis, Audit
from ..analysis.rising import Rise
from ..analysis.segments import Standing
from ..analysis.trends import name_periods
from . import charts, diagrams
from .drilldown import Drilldown
from .evidence import Criterion
from .recommendations import Adviser, ReasonCount, Recommendations

MOST_SEGMENTS, MOST_TOPICS = 12, 6  # rows and columns of a heat map
MOST_TIMELINES = 8


@dataclass(frozen=True)
class HeatMap:
    """A column's segments against negative reviews and the first topics."""

    column: str
    rows: tuple[tuple[Standing, ...], ...]  # a segment's cells; the first is of negative reviews
    segments: int  # in all
    worst: tuple[Standing, ...]  # what stands out most, once for each segment

    @classmethod
    def of(
        cls, column: str, standings: Sequence[Standing], segments: int, topics: Sequence[str]
    ) -> "HeatMap":
        """`standings` come with what stands out first, and need hold only that and the largest."""
        subjects = [None, *topics[:MOST_TOPICS]]
        cells = {(s.segment, s.aspect): s for s in standings if s.aspect in subjects}
        clear = [each for each in cells.values() if each.standing != "typical"]
        largest = sorted((s for s in cells.values() if not s.aspect), key=lambda s: -s.reviews)
        names = list(dict.fromkeys(each.segment for each in clear))[: MOST_SEGMENTS - 2]
        others = [s.segment for s in largest if s.segment not in names and s.reviews >= 10]
        names += others[: MOST_SEGMENTS if segments <= MOST_SEGMENTS else max(2, 8 - len(names))]
        names = sorted(names, key=lambda name: -cells[name, None].share)
        rows = tuple(tuple(cells[n, s] for s in subjects if (n, s) in cells) for n in names)
        worse = [each for each in clear if each.standing == "above" and each.segment in names]
        worst = {each.segment: each for each in reversed(worse)}.values()
        return cls(column, rows, segments, tuple(sorted(worst, key=worse.index))[:3])

    @property
    def reach(self) -> int:
        """The reviews of the segments that stand out."""
        clear = (row for row in self.rows if any(cell.standing != "typical" for cell in row))
        return sum(row[0].reviews for row in clear)

    @staticmethod
    def heat(cell: Standing) -> int:
        """The strength of a cell's colour, in percent. Only what is clear is strong."""
        distance = abs(log2(max(cell.share, 1e-3) / max(cell.peer_share, 1e-3)))
        return round(
            min(14, 20 * distance) if cell.standing == "typical" else min(55, 25 + 20 * distance)
        )


@dataclass(frozen=True)
class TopicRow:
    aspect: str
    counts: dict[str, int]  # reviews, by measure
    tied_share: float | None
    reasons: tuple[ReasonCount, ...]


@dataclass(frozen=True)
class Report:
    """`drilldown` is None where the reviews are not in the folder."""

    advice: Recommendations
    adviser: Adviser
    drilldown: Drilldown | None
    heat_maps: tuple[HeatMap, ...]
    rises: tuple[Rise, ...]
    slices: tuple[tuple[Analysis, bool], ...]  # each with whether it is stale
    audits: tuple[tuple[Audit, bool], ...]  # likewise

    @property
    def findings(self) -> Findings:
        return self.advice.findings

    @property
    def measure(self) -> Measure:
        return "complaint" if self.findings.has_complaints else "mention"

    @cached_property
    def topics(self) -> list[TopicRow]:
        """In the order to fix them, and then by how much they are complained about."""
        rows, ranks = [], {each.aspect: each.rank for each in self.findings.ranking}
        for topic in self.adviser.topics:
            impacts = {i.measure: i for i in self.findings.impacts if i.aspect == topic.aspect}
            counts = {measure: i.reviews for measure, i in impacts.items()}
            own = impacts.get(self.measure)
            tied = own.tied_share if own and own.effect == "negative" else None
            reasons = self.adviser.find_reasons(Criterion(topic.aspect, Polarity.NEGATIVE))
            rows.append(TopicRow(topic.aspect, counts | {"mention": topic.reviews}, tied, reasons))
        rows.sort(key=lambda r: (ranks.get(r.aspect) or inf, -r.counts.get(self.measure, 0)))
        return [row for row in rows if row.counts["mention"]]

    @cached_property
    def trends(self) -> list[Trend]:
        """That of negative reviews, then topics': those that move, and the first to fix."""
        ranks = {row.aspect: place for place, row in enumerate(self.topics)}
        own = [t for t in self.findings.trends if t.measure == self.measure and t.aspect in ranks]
        own.sort(
            key=lambda t: (t.direction != "rising", t.direction == "none", ranks[t.aspect or ""])
        )
        return [*self.findings.trends[:1], *own][:MOST_TIMELINES]

    def timeline(self, trend: Trend) -> str:
        return charts.draw_timeline(self.findings, trend, self.advice.translate)

    def forest(self) -> str:
        return charts.draw_forest(self.adviser.topics, self.advice.translate)

    def network(self) -> str:
        return diagrams.to_svg(self.findings, self.advice.translate) if self.findings.edges else ""

    # The sets of reviews behind the counts, by their numbers in the drill-down.

    def overall_set(self, name: str) -> int | None:
        """Of all `reviews`, the `negative` or `positive` ones, or the negative ones that are
        `covered` or `uncovered` by a complaint."""
        if not self.drilldown:
            return None
        evidence = self.drilldown.evidence
        among = {"reviews": evidence.tags > 0, "positive": evidence.tags == 3}
        among["negative"] = negative = evidence.tags == 1
        among["covered"] = negative & evidence.complaining
        among["uncovered"] = negative & ~evidence.complaining
        return self.drilldown.add_set(self.advice.translate(f"set.{name}"), (), among[name])

    def topic_set(self, aspect: str | None, measure: Measure) -> int | None:
        if aspect is None:
            return self.overall_set("negative")
        return self.criteria_set([Criterion(aspect, QUALIFIERS.get(measure))])

    def criteria_set(self, criteria: Sequence[Criterion]) -> int | None:
        return self.drilldown and self.drilldown.add_set(self._title(criteria), criteria)

    def rise_set(self, rise: Rise) -> int | None:
        if not (self.drilldown and self.findings.unit):
            return None
        evidence = self.drilldown.evidence
        reasons = evidence.results.reasons
        keys = list(zip(reasons.topics, reasons.names, reasons.polarities, strict=True))
        code = keys.index((rise.aspect, rise.reason, Polarity.NEGATIVE))
        criteria = [Criterion(rise.aspect, Polarity.NEGATIVE, code)]
        later = [each.name for each in self.findings.periods if each.name >= rise.since]
        among = np.isin(name_periods(evidence.corpus.dates, self.findings.unit), later)
        title = self.advice.translate("set.since", self._title(criteria), rise.since)
        return self.drilldown.add_set(title, criteria, among)

    def _title(self, criteria: Sequence[Criterion]) -> str:
        title = self.advice.translate("set.criteria", self.adviser.triples.phrase(criteria))
        if (code := criteria[0].reason) is not None and self.drilldown:
            return f"{title}: {self.drilldown.evidence.results.reasons.names[code]}"
        return title
