"""Finding which aspects move opinion, and which travel together."""

from __future__ import annotations

from dataclasses import replace

from ...kb.findings import Findings, Method
from ...kb.knowledge import Analysis
from ...kb.mining import hypotheses, with_analysis
from .workspace import Workspace


class Analyses(Workspace):
    def analyze(self, method: Method = "default", seed: int = 0) -> Findings:
        """Finds the factors, the network and the triple rules of all reviews, and stores them."""
        from ..analysis.analysis import analyze
        from ..analysis.tags import tagged

        knowledge, corpus = self.knowledge, self.corpus()
        reviews = tagged(corpus, self.annotation(knowledge), knowledge.rulebook)
        findings = analyze(reviews.matrix, method, hypotheses(knowledge), seed)
        findings = replace(findings, notes=reviews.notes + findings.notes)
        analysis = Analysis(self.stamp(knowledge, corpus.digest, seed), findings)
        self.store.update(lambda latest: with_analysis(latest, analysis))
        return findings
