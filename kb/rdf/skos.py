"""A SKOS scheme from elsewhere, as aspects."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from rdflib import RDF, SKOS, Graph, Literal, Node, URIRef
from rdflib.paths import AlternativePath, InvPath

from ...dsl.model import Aspect
from ...dsl.printer import print_definition
from ..edits.files import appended, free_name
from ..knowledge import Knowledge, Statement
from .writing import link, turtle

_ABOVE = AlternativePath(SKOS.broader, InvPath(SKOS.narrower))

log = logging.getLogger(__name__)


def from_skos(statements: frozenset[Statement], own: Knowledge, stem: str) -> Knowledge:
    """Knowledge that holds `statements`, and an aspect for each of their concepts."""
    graph = Graph().parse(data=turtle(statements), format="ox-turtle")

    def labels(concept: Node, predicate: URIRef) -> list[str]:
        found = (each for each in graph.objects(concept, predicate) if isinstance(each, Literal))
        fitting = (t for t in found if (t.language or own.language).split("-")[0] == own.language)
        return sorted(filter(None, (_clean(text) for text in fitting)))

    # A concept that one of ours is only mapped to is an annotation, not a new aspect.
    mapped = {value for subject, _, value in graph if str(subject).startswith(own.base)}
    typed = {*graph.subjects(RDF.type, SKOS.Concept), *graph.subjects(SKOS.inScheme)}
    concepts = sorted((c for c in typed - mapped if not str(c).startswith(own.base)), key=str)
    names: dict[Node, str] = {}
    for concept in concepts:
        title = next(iter(labels(concept, SKOS.prefLabel)), re.split(r"[/#:]", str(concept))[-1])
        name = "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", title))
        names[concept] = free_name(name[:90] or "Concept", names.values())

    owners = {w: name for w, name in own.rulebook.owners.items() if name not in names.values()}

    def claimed(concept: Node, predicate: URIRef) -> frozenset[str]:
        words = {word.lower() for word in labels(concept, predicate)}
        kept = {word for word in words if owners.setdefault(word, names[concept]) == names[concept]}
        for word in sorted(words - kept):
            log.warning(
                '"%s" belongs to %s, so %s goes without it.', word, owners[word], names[concept]
            )
        return frozenset(kept)

    preferred = {concept: claimed(concept, SKOS.prefLabel) for concept in concepts}
    aspects = [
        Aspect(
            names[concept],
            preferred[concept] | claimed(concept, SKOS.altLabel),
            claimed(concept, SKOS.hiddenLabel),
            _first(names.get(each) for each in graph.objects(concept, _ABOVE)),
            comment=" ".join(labels(concept, SKOS.definition)),
        )
        for concept in concepts
    ]
    matches = {
        (link(own.base, f"aspect/{name}"), f"<{SKOS.exactMatch}>", f"<{concept}>")
        for concept, name in names.items()
    }
    empty = Knowledge(own.language, own.model, base=own.base)
    file = f"rules/{re.sub(r'[^A-Za-z0-9_-]+', '_', stem)}.rules"
    return replace(
        appended(empty, file, map(print_definition, aspects)), annotations=statements | matches
    )


def _clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _first(names: Iterable[str | None]) -> str | None:
    return min(filter(None, names), default=None)
