"""Analyses all the reviews or a slice of them, and keeps the findings.

`where` is always a filter of the `reviews` query: `specialty=dentist and date>=2015`.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.query import parse_query
from ...kb.edits.analyses import find_slice, hypotheses, slice_query, with_analysis, without_slice
from ...kb.findings import Findings, Method
from ...kb.knowledge import Analysis, Knowledge
from ...kb.query.selection import select, select_rows
from ...kb.query.table import Table
from ..tables.findings import NOT_MEASURED
from ..tables.registry import SLICED, find_schema, open_source
from ..workspace import Workspace

if TYPE_CHECKING:
    from ..nlp.tokens import Mask
    from .matrix import Tagged

# The last slice that was only looked at. A report asks for it several times.
_unstored: WeakKeyDictionary[Workspace, tuple[Knowledge, Analysis]] = WeakKeyDictionary()


def analyze(
    workspace: Workspace,
    method: Method,
    seed: int,
    where: str,
    workers: int = 1,
    scheduler: str | None = None,
) -> Findings:
    from ..nlp.workers import check_workers

    check_workers(workers)
    knowledge = workspace.knowledge
    if workers > 1 or scheduler:
        workspace.results(knowledge).match(workers, scheduler)
    analysis = _measure(workspace, knowledge, method, seed, where)
    workspace.store.update(lambda latest: with_analysis(latest, analysis))
    if workspace.knowledge.audits:
        from ..audit.auditor import store_audits

        store_audits(workspace)
    return analysis.findings


def get_analysis(workspace: Workspace, where: str) -> Analysis:
    """The stored analysis. A slice that has none is analysed now, and not stored."""
    knowledge, where = workspace.knowledge, where.strip()
    if stored := find_slice(knowledge, where) if where else knowledge.analysis:
        return stored
    if not where:
        raise AspectryError(NOT_MEASURED)
    known, last = _unstored.get(workspace, (None, None))
    fits = last and known is knowledge and last.where == where
    if not last or not fits or workspace.changed_since(last, knowledge):
        last = _measure(workspace, knowledge, "default", 0, where)
        _unstored[workspace] = knowledge, last
    return last


def query_slice(workspace: Workspace, where: str, text: str) -> Table:
    query = parse_query(text)
    schema, analysis = find_schema(query, SLICED), get_analysis(workspace, where)
    knowledge = replace(workspace.knowledge, analysis=analysis)
    return select(query, schema.open(workspace, knowledge, query))


def forget_slice(workspace: Workspace, where: str) -> None:
    if not find_slice(knowledge := workspace.knowledge, where):
        remedy = did_you_mean(where, [each.where for each in knowledge.slices])
        raise AspectryError(f'No slice "{where}" is stored. {remedy}')
    workspace.store.update(lambda latest: without_slice(latest, where))


def tag_reviews(workspace: Workspace, knowledge: Knowledge, where: str = "") -> Tagged:
    """The reviews that count, among those that a filter chooses, as a matrix."""
    from .matrix import build_matrix

    among = select_reviews(workspace, where)
    reviews = build_matrix(workspace.results(knowledge), knowledge.rulebook, among)
    if where.strip() and not len(reviews.matrix):
        raise AspectryError(f'No review that counts has "{where.strip()}". Widen the filter.')
    return reviews


def select_reviews(workspace: Workspace, where: str) -> Mask:
    """Which of the stored reviews a filter chooses. An empty one chooses all."""
    import numpy as np

    if not where.strip():
        return np.ones(len(workspace.corpus()), bool)
    query = slice_query(where)
    source, rows = select_rows(query, open_source(workspace, query))
    return np.bincount(np.array(rows, int), minlength=source.size) > 0


def _measure(
    workspace: Workspace, knowledge: Knowledge, method: Method, seed: int, where: str
) -> Analysis:
    from ..analysis.analysis import analyze
    from ..matching.usage import describe_usage

    stamp = workspace.stamp(knowledge, workspace.corpus().digest, seed)
    reviews = tag_reviews(workspace, knowledge, where)
    findings = analyze(
        reviews.matrix, method, hypotheses(knowledge), seed, reviews.others, reviews.notes
    )
    results, usage = workspace.results(knowledge), ()
    if not where.strip():
        usage = describe_usage(results.program, reduce(add, results.read_each("rule_tallies")))
    return Analysis(stamp, findings, where.strip(), frozenset(usage))
