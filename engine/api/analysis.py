"""Querying findings, and comparing slices and providers."""

from dataclasses import replace
from functools import partial

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.query import parse_query
from ...kb.query.selection import Source, select
from ...kb.query.sources import SOURCES, Staleness
from ...kb.query.table import Table
from ..analysis.listing import FINDING_SOURCES, slice_source, stale_remark, table_of
from .findings import StoredFindings
from .workspace import Sources

_FINDINGS = {name: SOURCES[name] for name in ("aspects", "factors", "edges")} | FINDING_SOURCES


class Analyses(StoredFindings):
    def within(self, where: str, text: str) -> Table:
        """Answers a query on a slice's findings, such as `factors where effect=negative`."""
        query = parse_query(text)
        if not (source := _FINDINGS.get(query.source.text.lower())):
            remedy = did_you_mean(query.source.text, _FINDINGS)
            raise query.error(query.source, f'a slice has no "{query.source.text}"', remedy)
        analysis = self.analysis(where)
        change = self.changed_since(analysis)
        table = select(query, source(replace(self.knowledge, analysis=analysis), Staleness(change)))
        return replace(table, notes=(stale_remark(analysis, change),)) if change else table

    def compare(self, first: str, second: str = "") -> Table:
        """Two slices side by side; with one, that slice against all the other reviews."""
        from ..analysis.comparisons import Difference, compare

        reviews = self._tagged(self.knowledge)
        one = self._chosen(first)[reviews.reviews]
        other = self._chosen(second)[reviews.reviews] if second.strip() else ~one
        one, other, both = one & ~other, other & ~one, int((one & other).sum())
        notes = [
            f"First: {first.strip()} ({one.sum():,} reviews)."
            f" Second: {second.strip() or 'all the others'} ({other.sum():,} reviews).",
            *([f"{both:,} reviews are in both slices, and are left out."] if both else []),
            "An aspect's share is called higher only if it is so among reviews of like length too.",
        ]
        brief = "aspect measure first_share second_share p_adjusted higher first_odds second_odds"
        return table_of(Difference, compare(reviews.matrix, one, other), notes, brief)

    def peers(self, provider: str | None = None, where: str = "", by: str = "group") -> Table:
        """One provider against its peers, or all ranked by their share of negative reviews.

        Column `by` names the providers, and `where` chooses the reviews of provider and peers.
        """
        from ..analysis.peers import Standing, standings

        if by == "group" and by not in map(str.lower, self.corpus().header):
            raise AspectryError(
                "The reviews do not say who is reviewed. Name the column with --by COLUMN, or add"
                " them again with --group COLUMN."
            )
        reviews = self._tagged(self.knowledge, where)
        rows = standings(reviews.matrix, self.corpus().column(by)[reviews.reviews], provider)
        note = "The share is shrunk toward the peers': the fewer the reviews, the more."
        return table_of(Standing, rows, [note])

    def sources(self) -> Sources:
        def source(name: str) -> Source:
            knowledge = self.knowledge
            return FINDING_SOURCES[name](knowledge, self.staleness(knowledge))

        found: Sources = {name: partial(source, name) for name in FINDING_SOURCES}
        found["slices"] = lambda: slice_source(self.knowledge.slices, self.changed_since)
        return found | super().sources()
