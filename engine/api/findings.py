"""Analysing all the reviews or a slice of them, and keeping the findings."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.edits.mining import hypotheses, slice_query, stored_slice, with_analysis, without_slice
from ...kb.findings import Findings, Method
from ...kb.knowledge import Analysis, Knowledge
from ...kb.query.selection import chosen
from .queries import Queries

if TYPE_CHECKING:
    from ..analysis.tags import Tagged
    from ..nlp.tokens import Mask


class StoredFindings(Queries):
    """`where` is always a filter of the `reviews` query: `specialty=dentist and date>=2015`."""

    def analyze(self, method: Method = "default", seed: int = 0, where: str = "") -> Findings:
        """Finds the factors, network, triple rules, impacts and trends, and stores them.

        The findings of a slice are stored beside the overall ones.
        """
        from ..analysis.analysis import analyze

        knowledge, digest = self.knowledge, self.corpus().digest
        reviews = self._tagged(knowledge, where)
        findings = analyze(reviews.matrix, method, hypotheses(knowledge), seed)
        findings = replace(findings, notes=reviews.notes + findings.notes)
        analysis = Analysis(self.stamp(knowledge, digest, seed), findings, where.strip())
        self.store.update(lambda latest: with_analysis(latest, analysis))
        return findings

    def analysis(self, where: str = "") -> Analysis:
        """The stored analysis. A slice that has none yet is analysed now."""
        if where.strip() and not stored_slice(self.knowledge, where):
            self.analyze(where=where)
        knowledge = self.knowledge
        if found := stored_slice(knowledge, where) if where.strip() else knowledge.analysis:
            return found
        raise AspectryError('Nothing is measured yet. Run "aspectry analyze".')

    def changed_since(self, analysis: Analysis) -> str:
        """Why an analysis is stale, or "" if it is not."""
        return self.staleness(replace(self.knowledge, analysis=analysis)).analysis

    def unslice(self, where: str) -> None:
        """Forgets the stored findings of a slice."""
        if not stored_slice(knowledge := self.knowledge, where):
            remedy = did_you_mean(where, [each.where for each in knowledge.slices])
            raise AspectryError(f'No slice "{where}" is stored. {remedy}')
        self.store.update(lambda latest: without_slice(latest, where))

    def _tagged(self, knowledge: Knowledge, where: str = "") -> Tagged:
        from ..analysis.tags import tagged

        among = self._chosen(where) if where.strip() else None
        reviews = tagged(self.corpus(), self.annotation(knowledge), knowledge.rulebook, among)
        if among is not None and not len(reviews.matrix):
            raise AspectryError(f'No review that counts has "{where.strip()}". Widen the filter.')
        return reviews

    def _chosen(self, where: str) -> Mask:
        """Which of the stored reviews a filter chooses."""
        import numpy as np

        query = slice_query(where)
        source, rows = chosen(query, self.source(query))
        return np.bincount(np.array(rows, int), minlength=source.size) > 0
