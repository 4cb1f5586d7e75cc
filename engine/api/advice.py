"""What to fix first, and questions to the aspect network. All work from stored findings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, get_args

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Findings
from ...kb.knowledge import Analysis
from ...kb.query.table import Table
from ..analysis.listing import has_complaints, stale_remark
from .findings import StoredFindings

if TYPE_CHECKING:
    from ..reporting.quotes import Quoter
    from ..reporting.recommendations import Recommendations

NetworkFormat = Literal["svg", "dot", "bif"]


class Advice(StoredFindings):
    def recommend(
        self, aspect: str | None = None, where: str = "", quotes: int = 2, language: str = "en"
    ) -> Recommendations:
        """What to improve and to keep, and the triple rules, each with up to `quotes` quotes."""
        from ..reporting.recommendations import Adviser, Recommendations
        from ..reporting.wording import Wording

        say, analysis = Wording(language), self.analysis(where)
        findings, change = analysis.findings, self.changed_since(analysis)
        aspect = aspect and _named(aspect, findings)
        stale = change and say(f"notice.stale{'_slice' * bool(analysis.where)}", say.note(change))
        absent = quotes > 0 and not self.corpora().list()
        quoter = self._quoter(analysis, quotes) if quotes > 0 and not absent else None
        adviser = Adviser(findings, say, quoter)
        notes = [
            stale,
            absent and say("notice.no_reviews"),
            not has_complaints(findings) and say("notice.no_opinions"),
            say("notice.association"),
        ]
        return Recommendations(
            findings,
            adviser.summary(),
            adviser.items(aspect),
            analysis.where,
            stale,
            tuple(note for note in notes if note),
        )

    def probability(
        self, aspect: str, given: Mapping[str, bool] | Iterable[str] = (), where: str = ""
    ) -> Table:
        """The chance that a review mentions `aspect`, given aspects that it does or does not."""
        from ..analysis.inference import probability

        analysis = self.analysis(where)
        findings = analysis.findings
        stated = given if isinstance(given, Mapping) else dict.fromkeys(_each(given), True)
        facts = {_named(name, findings): bool(present) for name, present in stated.items()}
        if len(facts) < len(stated):
            raise AspectryError("An aspect is given twice. Name each aspect once.")
        aspect = _named(aspect, findings)
        row = {
            "aspect": aspect,
            "given": [name if present else f"not {name}" for name, present in facts.items()],
            "probability": round(probability(findings, aspect, facts), 10),
            "overall": round(probability(findings, aspect, {}), 10),
        }
        return self._answer(row, analysis)

    def independent(
        self, one: str, other: str, given: Iterable[str] = (), where: str = ""
    ) -> Table:
        """Whether the network d-separates two aspects, once it is known which of `given` occur."""
        from ..analysis.inference import independent

        analysis = self.analysis(where)
        one, other, *known = (_named(n, analysis.findings) for n in (one, other, *_each(given)))
        verdict = independent(analysis.findings, one, other, known)
        row = {"aspects": [one, other], "given": known, "independent": verdict}
        return self._answer(row, analysis)

    def network(self, format: NetworkFormat = "svg", where: str = "") -> str:
        """The aspect network as the text of an SVG, Graphviz DOT or BIF file."""
        if format not in get_args(NetworkFormat):
            remedy = did_you_mean(format, get_args(NetworkFormat))
            raise AspectryError(f'Unknown network format "{format}". {remedy}')
        analysis = self.analysis(where)
        change = self.changed_since(analysis)
        remark = change and f"Stale: {change} since this was measured."
        if format == "bif":
            from ..analysis.inference import to_bif

            return to_bif(analysis.findings, remark)
        from ..reporting.diagrams import to_dot, to_svg
        from ..reporting.wording import Wording

        if format == "dot":
            return to_dot(analysis.findings, remark)
        return to_svg(analysis.findings, Wording(self.knowledge.language), remark)

    def _answer(self, row: dict[str, object], analysis: Analysis) -> Table:
        remark = stale_remark(analysis, self.changed_since(analysis))
        return Table((*row, "stale"), (row | {"stale": bool(remark)},), (remark,) * bool(remark))

    def _quoter(self, analysis: Analysis, most: int) -> Quoter:
        from ..analysis.tags import review_tags
        from ..reporting.quotes import Quoter

        corpus, annotation = self.corpus(), self.annotation()
        chosen = self._chosen(analysis.where) if analysis.where else True
        return Quoter(corpus, annotation, review_tags(corpus, annotation) * chosen, most)


def _each(names: Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _named(name: str, findings: Findings) -> str:
    """An analysed aspect, by its name in any letter case."""
    known = [each.aspect for each in findings.aspects]
    for each in sorted(known, key=lambda each: each != name):
        if each.casefold() == name.casefold():
            return each
    raise AspectryError(
        f'The analysis has no aspect "{name}". {did_you_mean(name, known)}\n'
        'If it is new, run "aspectry analyze" first.'
    )
