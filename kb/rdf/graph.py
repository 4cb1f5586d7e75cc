"""Statements as an rdflib graph, and that graph in each RDF syntax."""

import logging
import re
from collections.abc import Iterable
from itertools import chain

from rdflib import Graph

from ..knowledge import Knowledge, Statement
from .derived import derive_forms
from .formats import Syntax
from .turtle import turtle
from .vocabulary import PREFIXES
from .writing import statements

_SERIALIZERS = {"jsonld": "ox-json-ld"}  # the rest are "ox-" and their name
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A parser would change the first, and the terminal's guard would spell out the rest.
_FRAGILE = re.compile(r"[\r\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

log = logging.getLogger(__name__)


def publish(knowledge: Knowledge) -> list[Statement]:
    """All that `kb.ttl` says, and what only other tools need."""
    return [*statements(knowledge), *derive_forms(knowledge)]


def build_graph(found: Iterable[Statement], store: str = "SimpleMemory") -> Graph:
    """The default store keeps order and datatypes. "Oxigraph" does not, but answers SPARQL fast."""
    graph = Graph(store, bind_namespaces="none")
    for prefix, iri in PREFIXES.items():
        graph.bind(prefix, iri)
    return graph.parse(data=turtle(found), format="ox-turtle")


def serialize(parts: Iterable[Iterable[Statement]], syntax: Syntax) -> str:
    """Where a syntax allows, the parts are written one after another, which bounds memory."""
    whole = syntax in ("jsonld", "xml")
    graphs = map(build_graph, [chain.from_iterable(parts)] if whole else parts)
    text = "".join(g.serialize(format=_SERIALIZERS.get(syntax, f"ox-{syntax}")) for g in graphs)
    if syntax == "xml":
        text, replaced = _NOT_XML.subn("\ufffd", text)  # one for one, so that offsets hold
        if replaced:
            log.warning("XML cannot hold control characters, so %d became U+FFFD.", replaced)
        return _FRAGILE.sub(lambda match: f"&#{ord(match[0])};", text)
    return text
