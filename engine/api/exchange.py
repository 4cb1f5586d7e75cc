"""RDF out and in, and SPARQL."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.query import Query, parse_query
from ...kb.knowledge import Knowledge, Statement
from ...kb.query.selection import chosen, select
from ...kb.query.table import Table
from ...kb.rdf.exporting import part, rebased
from ...kb.rdf.formats import convert, read_quads, syntax_of
from ...kb.rdf.importing import ImportReport, merged, read_knowledge
from ...kb.rdf.reading import Facts
from ...kb.rdf.writing import statements, turtle
from ..nlp.models import DEFAULT_MODELS
from .queries import Queries

if TYPE_CHECKING:
    from rdflib import Graph

log = logging.getLogger(__name__)


class Exchange(Queries):
    _graph: tuple[Knowledge, Graph] | None = None

    def export(
        self,
        format: str = "turtle",
        *,
        query: str | None = None,
        base: str | None = None,
        mentions: bool = False,
    ) -> str:
        """The whole graph, or a query's result, as turtle, ntriples, jsonld, xml or trig.

        Review text is in it only with `mentions`, or if `query` selects reviews.
        """
        syntax, knowledge = syntax_of(format), self.knowledge
        asked = parse_query(query) if query else None
        source = asked.source.text.lower() if asked else ""
        reviews = asked if source == "reviews" else parse_query("reviews") if mentions else None
        if asked and source != "reviews":
            knowledge = part(knowledge, source, select(asked, self.source(asked)))
        knowledge = rebased(knowledge, base) if base else knowledge
        quoted = self._nif(reviews, knowledge.base) if reviews else []
        return convert(turtle([*statements(knowledge), *quoted]), syntax)

    def _nif(self, query: Query, base: str) -> list[Statement]:
        import numpy as np

        from ..matching.nif import review_statements

        if query.group:
            raise AspectryError('Groups of reviews cannot be exported. Remove "group by".')
        corpus, rows = self.corpus(), chosen(query, self.source(query))[1]
        ids = [corpus.ids[row] for row in rows]
        reviews = self.annotation().reviews(corpus.texts(rows), ids, np.array(rows, np.intp))
        pairs = zip(reviews, rows, strict=True)
        return [each for review, row in pairs for each in review_statements(review, base, row + 1)]

    def import_rdf(
        self, path: str | Path, format: str | None = None, *, overwrite: bool = False
    ) -> ImportReport:
        """Takes in an export, a SKOS scheme or annotations, all or nothing.

        An export can also start a knowledge base, in a folder that has none.
        """
        path = Path(path)
        quads = read_quads(path, syntax_of(format, path))
        facts = Facts(quads)
        other = read_knowledge(quads, str(path)) if facts.roots else None
        if other and not self.store.exists:
            started, report = merged(_blank_for(other), other, overwrite)
            self.store.create(started)
            return report
        reports = []

        def change(own: Knowledge) -> Knowledge:
            from ...kb.rdf.skos import from_skos

            incoming = other or from_skos(facts.annotations(), own, path.stem)
            result, report = merged(own, incoming, overwrite)
            reports.append(report)
            return result

        self.store.update(change)
        return reports[-1]

    def graph(self) -> Graph:
        """A copy of the knowledge as an rdflib graph."""
        from ...kb.rdf.sparql import graph_of

        return graph_of(self.knowledge)

    def sparql(self, text: str) -> Table:
        """Answers a SPARQL query. The prefixes of the ontology are ready."""
        from ...kb.rdf.sparql import ask, graph_of

        knowledge = self.knowledge
        if not self._graph or self._graph[0] is not knowledge:
            self._graph = knowledge, graph_of(knowledge)
        return ask(self._graph[1], knowledge.base, text)


def _blank_for(other: Knowledge) -> Knowledge:
    """A file may name one of spaCy's own pipelines, but not a folder or a package to load."""
    if other.language not in DEFAULT_MODELS:
        raise AspectryError(f'That knowledge is for the unknown language "{other.language}".')
    model = other.model
    if not re.fullmatch(rf"{other.language}_core_(web|news)_(sm|md|lg|trf)", model):
        model = DEFAULT_MODELS[other.language]
        log.warning(
            'Using %s. To use the file\'s own, run "aspectry model %s".', model, other.model
        )
    return Knowledge(other.language, model)
