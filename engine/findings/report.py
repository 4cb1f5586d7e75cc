"""Gathers the report: the advice, the segments that differ, and the reasons that are rising."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ..reporting.drilldown import Drilldown
from ..reporting.evidence import ReviewEvidence
from ..reporting.report import MOST_SEGMENTS, HeatMap, Report
from ..workspace import Workspace
from .advice import advise, make_adviser
from .analyses import get_analysis, tag_reviews
from .comparisons import find_rising, name_segments, rank_segments

MOST_TRIED, MOST_SHOWN = 5, 2  # of the columns, where none is named
_FLAGS = ("yes", "no", "y", "n", "true", "false", "sim", "não")


def build_report(
    workspace: Workspace, quotes: bool, where: str, language: str | None, by: Sequence[str]
) -> Report:
    analysis, knowledge = get_analysis(workspace, where), workspace.knowledge
    adviser = make_adviser(workspace, analysis, 3 * quotes, language)
    advice = advise(workspace, analysis, adviser)
    stored = () if analysis.where else knowledge.slices
    slices = tuple((each, bool(workspace.changed_since(each, knowledge))) for each in stored)
    rules = knowledge.rules_digest
    audits = tuple((each, each.stamp.rules != rules) for each in knowledge.audits if each.precision)
    if not (evidence := adviser.evidence):
        return Report(advice, adviser, None, (), (), slices, audits)
    kept = {item.title for item in advice.of("keep")}
    topics = [item.title for item in advice.of("improve") if item.title not in kept] or [
        each.aspect for each in sorted(adviser.topics, key=lambda each: -each.reviews)
    ]
    reviews, maps, cells = tag_reviews(workspace, knowledge, where), [], {}
    for column in by or list(_segment_columns(evidence))[:MOST_TRIED]:
        cells[column] = segments = name_segments(evidence.corpus, column)
        standings = rank_segments(reviews, segments, largest=MOST_SEGMENTS)
        count = len(set(segments[reviews.reviews]) - {""})
        maps.append(HeatMap.of(column, standings, count, topics))
    maps = maps if by else sorted(maps, key=lambda each: -each.reach)
    drilldown = Drilldown(evidence, adviser.translate, quotes)
    for each in maps:
        shown = [row[0].segment for row in each.rows]
        drilldown.add_column(each.column, cells[each.column], shown)
    maps = [each for each in maps if each.rows]
    maps = maps if by else ([each for each in maps if each.worst] or maps[:1])[:MOST_SHOWN]
    rises = find_rising(reviews, evidence.results) if analysis.findings.has_complaints else ()
    return Report(advice, adviser, drilldown, tuple(maps), tuple(rises), slices, audits)


def _segment_columns(evidence: ReviewEvidence) -> Iterator[str]:
    """The group's column, then others in which many reviews hold a few common names."""
    corpus = evidence.corpus
    groups = [info.columns.group for info in corpus.corpora if info.columns.group][:1]
    roles = (role for info in corpus.corpora for role in vars(info.columns).items())
    taken = {name for role, n in roles for name in (role, *(n if isinstance(n, tuple) else [n]))}
    for column in (*groups, *(name for name in corpus.header if name not in taken)):
        counts = Counter(filter(None, cells := corpus.column(column)[evidence.tags > 0]))
        common = [count for _, count in counts.most_common(MOST_SEGMENTS) if count >= 20]
        fitting = len(common) > 1 and sum(common) >= len(cells) / 4
        if len(counts) > 1 and (column in groups or (fitting and _are_names(counts))):
            yield column


def _are_names(values: Collection[str]) -> bool:
    """Numbers and yes or no are mostly other ratings, and long values are text."""
    return not any(len(value) > 80 for value in values) and any(
        value.lower() not in _FLAGS and any(map(str.isalpha, value[:10])) for value in values
    )
