"""Asking the knowledge base and the stored reviews."""

from dataclasses import replace
from functools import partial

from ...dsl.diagnostics import did_you_mean
from ...dsl.query import Query, parse_query
from ...kb.query.selection import Column, Source, select
from ...kb.query.sources import SOURCES
from ...kb.query.table import Table
from .workspace import Sources, Workspace


class Queries(Workspace):
    def query(self, text: str) -> Table:
        """Answers a query such as `rules where aspect=Diagnosis`."""
        query = parse_query(text)
        return select(query, self.source(query))

    def source(self, query: Query) -> Source:
        name, sources = query.source.text, self.sources()
        if name.lower() not in sources:
            raise query.error(query.source, f'unknown query "{name}"', did_you_mean(name, sources))
        return sources[name.lower()]()

    def sources(self) -> Sources:
        known: Sources = {name: partial(self._known, name) for name in SOURCES}
        stored = {"reviews": self._reviews, "mentions": self._mentions, "corpora": self._corpora}
        return known | stored | super().sources()

    def _known(self, name: str) -> Source:
        knowledge = self.knowledge
        return SOURCES[name](knowledge, self.staleness(knowledge))

    def _reviews(self) -> Source:
        from ..analysis.tags import review_tags
        from ..matching.listing import review_source

        corpus, annotation = self.corpus(), self.annotation()
        if not (corpus.tags.any() or annotation.program.has_opinions):
            source = review_source(corpus, annotation, lambda: corpus.tags)
            return replace(
                source, notes=("With no ratings or opinion rules, there is no polarity.",)
            )
        return review_source(corpus, annotation, lambda: review_tags(corpus, annotation))

    def _mentions(self) -> Source:
        from ..matching.listing import mention_source

        return mention_source(self.corpus(), self.annotation())

    def _corpora(self) -> Source:
        listed = self.corpora().list()
        columns = [
            Column.of("name", "text", [info.name for info in listed]),
            Column.of("reviews", "number", [info.reviews for info in listed]),
            Column.of("scale", "text", [info.scale and str(info.scale) for info in listed]),
            Column.of("columns", "text", [str(info.columns) for info in listed]),
        ]
        return Source(len(listed), columns)
