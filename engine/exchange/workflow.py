"""Exports a knowledge base or part of it, and imports RDF into one."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.query import Query, parse_query
from ...kb.knowledge import Knowledge, Statement
from ...kb.query.selection import select, select_rows
from ...kb.store.store import Store
from ..nlp.models import DEFAULT_MODELS
from ..tables.registry import open_source
from ..workspace import Workspace

if TYPE_CHECKING:
    from ...kb.rdf.importing import ImportReport

log = logging.getLogger(__name__)


def export(
    workspace: Workspace, format: str, query: str | None, base: str | None, mentions: bool
) -> str:
    from ...kb.rdf.exporting import extract_part, rebase
    from ...kb.rdf.formats import syntax_of
    from ...kb.rdf.graph import publish, serialize

    syntax, knowledge = syntax_of(format), workspace.knowledge
    asked = parse_query(query) if query else None
    source = asked.source.text.lower() if asked else ""
    reviews = asked if source == "reviews" else parse_query("reviews") if mentions else None
    if asked and source != "reviews":
        knowledge = extract_part(knowledge, source, select(asked, open_source(workspace, asked)))
    knowledge = rebase(knowledge, base) if base else knowledge
    quoted = _describe_reviews(workspace, reviews, knowledge) if reviews else ()
    return serialize(chain([publish(knowledge)], quoted), syntax)


def _describe_reviews(
    workspace: Workspace, query: Query, knowledge: Knowledge
) -> Iterable[list[Statement]]:
    from .nif import describe_reviews

    if query.group:
        raise AspectryError('Groups of reviews cannot be exported. Remove "group by".')
    rows = select_rows(query, open_source(workspace, query))[1]
    fresh = not workspace.changed_since(knowledge.analysis, workspace.knowledge)
    return describe_reviews(workspace.results(), rows, knowledge, fresh)


def import_rdf(store: Store, path: Path, format: str | None, overwrite: bool) -> ImportReport:
    from ...kb.rdf.formats import read_quads, syntax_of
    from ...kb.rdf.importing import merge_knowledge, read_knowledge
    from ...kb.rdf.reading import Facts

    quads = read_quads(path, syntax_of(format, path))
    facts = Facts(quads)
    other = read_knowledge(quads, str(path)) if facts.roots else None
    if other and not store.exists:
        started, report = merge_knowledge(_blank_for(other), other, overwrite)
        store.create(started)
        return report
    reports = []

    def change(own: Knowledge) -> Knowledge:
        from ...kb.rdf.taxonomies import read_taxonomy

        incoming = other or read_taxonomy(facts.annotations(), own, path.stem)
        result, report = merge_knowledge(own, incoming, overwrite)
        reports.append(report)
        return result

    store.update(change)
    return reports[-1]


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
