"""A SKOS scheme or an OWL class hierarchy from elsewhere, as aspects."""

import logging
import re
import unicodedata
from dataclasses import replace

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Node, URIRef
from rdflib.paths import AlternativePath, InvPath, MulPath

from ...dsl.model import Aspect
from ...dsl.printer import print_definition
from ..edits.files import append_sources, free_name
from ..knowledge import Knowledge, Statement
from .exporting import rebase
from .graph import build_graph
from .turtle import link
from .vocabulary import PREFIXES, is_in_language

_ABOVE = AlternativePath(SKOS.broader, InvPath(SKOS.narrower), RDFS.subClassOf)
_NOT_TOPICS = ("urn:aspectry:", str(OWL), *PREFIXES.values())  # skolemised blank nodes too

log = logging.getLogger(__name__)


def read_taxonomy(statements: frozenset[Statement], own: Knowledge, stem: str) -> Knowledge:
    """Knowledge that holds `statements`, and an aspect for each of their concepts or classes."""
    given = rebase(Knowledge(own.language, own.model, annotations=statements), own.base)
    graph = build_graph(given.annotations, "Memory")
    concepts = _find_concepts(graph, own.base)

    def labels(concept: Node, *predicates: URIRef) -> list[str]:
        terms = (term for each in predicates for term in graph.objects(concept, each))
        texts = (t for t in terms if isinstance(t, Literal))
        fitting = (text for text in texts if is_in_language(text.language, own.language))
        return sorted(filter(None, map(_clean, fitting)))

    names: dict[Node, str] = {}
    titles: dict[Node, list[str]] = {}
    for concept in concepts:
        local = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.split(r"[/#:]", str(concept))[-1])
        titles[concept] = labels(concept, SKOS.prefLabel) or labels(concept, RDFS.label)
        words = re.findall(r"\w+", next(iter(titles[concept]), local))
        name = "".join(word[0].upper() + word[1:] for word in words)
        names[concept] = free_name(name[:90] or "Concept", names.values())
        if not titles[concept] and re.fullmatch(r"[^\W\d]+( [^\W\d]+)*", local):
            titles[concept] = [local]  # ontologies often name a class by its IRI alone

    owners = {w: name for w, name in own.rulebook.owners.items() if name not in names.values()}

    def claim(concept: Node, found: list[str]) -> frozenset[str]:
        words, name = {word.lower() for word in found}, names[concept]
        kept = {word for word in words if owners.setdefault(word, name) == name}
        for word in sorted(words - kept):
            log.warning('"%s" belongs to %s, so %s goes without it.', word, owners[word], name)
        return frozenset(kept)

    preferred = {concept: claim(concept, titles[concept]) for concept in concepts}
    aspects, links = [], set()
    for concept, name in names.items():
        subject = link(own.base, f"aspect/{name}")
        parent, *others = _find_parents(graph, concept, names) or [None]
        comment = " ".join(labels(concept, SKOS.definition) or labels(concept, RDFS.comment))
        if others:
            remark = f"It is under {' and '.join(map(str, others))} too, but counts for {parent}."
            log.warning("%s: %s An aspect has one parent; edit it to choose.", name, remark)
            comment = f"{comment}\n{remark}".strip()
            links |= {
                (subject, f"<{SKOS.broaderTransitive}>", link(own.base, f"aspect/{o}"))
                for o in others
            }
        keywords = preferred[concept] | claim(concept, labels(concept, SKOS.altLabel))
        clues = claim(concept, labels(concept, SKOS.hiddenLabel))
        aspects.append(Aspect(name, keywords, clues, parent, comment=comment))
        # A match would make a class a concept as well.
        is_class = any((concept, RDF.type, kind) in graph for kind in (OWL.Class, RDFS.Class))
        links.add((subject, f"<{RDFS.seeAlso if is_class else SKOS.exactMatch}>", f"<{concept}>"))
    file = f"rules/{re.sub(r'[^A-Za-z0-9_-]+', '_', stem)}.rules"
    written = append_sources(given, file, map(print_definition, aspects))
    return replace(written, annotations=given.annotations | links)


def _find_concepts(graph: Graph, base: str) -> list[Node]:
    """One that an aspect of ours is only mapped to is an annotation, and no new aspect."""
    mapped = {value for subject, _, value in graph if str(subject).startswith(base)}
    typed = {*graph.subjects(RDF.type, SKOS.Concept), *graph.subjects(SKOS.inScheme)}
    classes = {c for kind in (OWL.Class, RDFS.Class) for c in graph.subjects(RDF.type, kind)}
    # A class of concepts, or of schemes, describes the scheme and is no topic.
    described = {*typed, *graph.subjects(RDF.type, SKOS.ConceptScheme)}
    typed |= classes - {kind for each in described for kind in graph.objects(each, RDF.type)}
    return sorted(
        (c for c in typed - mapped if not str(c).startswith((base, *_NOT_TOPICS))), key=str
    )


def _find_parents(graph: Graph, concept: Node, names: dict[Node, str]) -> list[str]:
    """The nearest concepts above: one that is above another of them goes without saying."""
    above = set(graph.objects(concept, _ABOVE)) & names.keys() - {concept}
    further = {
        up for each in above for up in graph.objects(each, MulPath(_ABOVE, "+")) if up != each
    }
    return sorted(names[each] for each in above - further or above)


def _clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
