"""SPARQL over the knowledge. A query cannot reach outside."""

import re
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import Any

from rdflib import OWL, Graph, Literal, URIRef

from ...dsl.diagnostics import AspectryError
from ..knowledge import Knowledge
from ..query.table import Table
from .graph import build_graph, publish

MAX_CHARACTERS = 100_000
MAX_BRACKETS = 300  # the parser recurses, and would take the process down with it


def graph_of(knowledge: Knowledge) -> Graph:
    return _bind(build_graph(publish(knowledge), "Oxigraph"), knowledge.base)


def _bind(graph: Graph, base: str) -> Graph:
    kinds = ("aspect", "lexicon", "rule", "triple")
    for prefix, iri in ({"kb": base, "owl": OWL} | {k: f"{base}{k}/" for k in kinds}).items():
        graph.bind(prefix, iri)
    return graph


_warm_graph = lru_cache(maxsize=1)(graph_of)


def ask(knowledge: Knowledge, text: str) -> Table:
    graph, base = _warm_graph(knowledge), knowledge.base
    if len(text) > MAX_CHARACTERS or len(re.findall(r"[({\[!]|<<", text)) > MAX_BRACKETS:
        raise AspectryError(
            f"That query is too long, or has over {MAX_BRACKETS} brackets. Simplify it."
        )
    try:
        # Misspelt, "service" still parses inside a string or a name, but never as the keyword.
        _bind(build_graph((), "Oxigraph"), base).query(
            re.sub(r"(?i)(?<=ser)v(?=ice)|\\(?=u)", "x", text)
        )
        result = graph.query(text)
        if result.type == "ASK":
            return Table.of("answer", [[bool(result.askAnswer)]])
        names = " ".join(result.vars) if result.vars is not None else "subject predicate object"
        rows: Any = result if result.vars is not None else sorted(result.graph or ())
        spaces = sorted(graph.namespaces(), key=lambda space: -len(space[1]))
        return Table.of(names, ([_plain(term, spaces) for term in row] for row in rows))
    except (SyntaxError, RuntimeError, ValueError) as error:
        place = re.search(r"at (\d+:\d+)", str(error))
        raise AspectryError(
            f"sparql:{place[1] if place else '1:1'}: this is not a query that can run here.\n"
            "Check its syntax and prefixes. SELECT, ASK, CONSTRUCT and DESCRIBE work;"
            " SERVICE, LOAD and other updates do not."
        ) from None


def _plain(term: Any, spaces: list[tuple[str, URIRef]]) -> Any:
    """A number or truth value as such, and an IRI by its longest prefix."""
    if isinstance(term, Literal):
        value = term.toPython()
        if isinstance(value, float | Decimal) and isfinite(value):
            return float(value)
        return value if isinstance(value, int) else str(term)
    if isinstance(term, URIRef):
        short = (f"{prefix}:{term[len(iri) :]}" for prefix, iri in spaces if term.startswith(iri))
        return next(short, str(term))
    return term and str(term)
