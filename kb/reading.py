"""RDF to knowledge. Triples that mean nothing here are kept as annotations."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ..dsl.errors import AspectryError, Diagnostic, LocatedError
from ..dsl.model import Definition
from .knowledge import Knowledge
from .vocabulary import FORMAT_VERSION, PREFIXES, Property, classes, expand, properties
from .writing import derived, turtle

ASP, TYPE = PREFIXES["asp"], expand("rdf:type")
_SCALARS: dict[type, Callable[[str], Any]] = {
    str: str,
    int: int,
    float: float,
    bool: lambda text: text in ("true", "1"),
}


def from_turtle(data: bytes | str, name: str) -> Knowledge:
    try:
        return from_quads(parse(data, RdfFormat.TURTLE), name)
    except SyntaxError as error:
        remedy = (
            "Restore it from git. After a merge conflict either side will do, as the rule files"
            " are loaded again."
        )
        message = f"not valid Turtle: {error.msg.partition(': ')[2]}"
        place = error.lineno or 1, error.offset or 1, 1
        raise LocatedError(Diagnostic(name, *place, message, remedy)) from None


def from_quads(quads: Iterable[Quad], name: str) -> Knowledge:
    graph = _Graph(quads)
    roots = [s for s, facts in graph.facts.items() if f"{ASP}formatVersion" in facts]
    try:
        if len(roots) != 1:
            raise ValueError(f"it describes {len(roots)} knowledge bases")
        graph.base = roots[0]
        version = max(int(term.value) for term in graph.facts[graph.base][f"{ASP}formatVersion"])
        if version > FORMAT_VERSION:
            raise AspectryError(
                f"{name} has format version {version}, and this aspectry reads up to"
                f" {FORMAT_VERSION}. Upgrade aspectry. Nothing was changed."
            )
        knowledge = replace(graph.read(graph.base, (Knowledge,)), base=graph.base)
    except (ValueError, TypeError, RecursionError) as error:
        raise AspectryError(f"{name} is damaged: {error}. Restore it from git.") from error
    for quad in parse(turtle(derived(knowledge)), RdfFormat.TURTLE):
        graph.take(quad.subject.value, quad.predicate.value, quad.object)  # type: ignore[union-attr]
    annotations = frozenset(
        (f"<{subject}>", f"<{predicate}>", str(term))
        for subject, facts in graph.facts.items()
        for predicate, terms in facts.items()
        for term in terms
        if not predicate.startswith(ASP) and not (predicate == TYPE and term.value.startswith(ASP))
    )
    return replace(knowledge, annotations=annotations)


@cache
def _types(kind: type) -> list[NamedNode]:
    return [NamedNode(expand(name)) for name in classes(kind)]


class _Graph:
    """Triples by subject and predicate. Reading a triple takes it out."""

    def __init__(self, quads: Iterable[Any]) -> None:
        self.base = ""
        self.facts: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        for subject, predicate, term, _ in quads:
            self.facts[subject.value].setdefault(predicate.value, []).append(term)

    def take(self, subject: str, predicate: str, term: Any) -> None:
        terms = self.facts[subject].get(predicate, [])
        terms[:] = [other for other in terms if other != term]

    def read(self, subject: str, kinds: tuple[type, ...]) -> Any:
        facts = self.facts[subject]
        stated = facts.pop(TYPE, ())
        for kind in kinds:
            if _types(kind)[0] in stated:
                break
        else:
            raise ValueError(f"<{subject}> is not of class {classes(kinds[0])[0]}")
        if stated != _types(kind):
            facts[TYPE] = [term for term in stated if term not in _types(kind)]
        values = {}
        for field in properties(kind):
            found = self.values(facts, field) if field.iri in facts else None
            if not found:
                if field.required:
                    raise ValueError(f"<{subject}> has no {field.name}")
                values[field.field] = field.default
            elif field.shape == "one":
                values[field.field] = found[0]
            elif field.shape == "numbers":
                values[field.field] = tuple(map(float, found[0].split()))
            else:
                values[field.field] = frozenset(found) if field.shape == "set" else tuple(found)
        return kind(**values)

    def values(self, facts: dict[str, list[Any]], field: Property) -> list[Any]:
        terms = facts.pop(field.iri)
        if len(terms) > 1:
            terms = list(dict.fromkeys(terms))
        if field.shape == "list":
            parts = self.in_order([term.value for term in terms], field)
            if field.nested:
                return [self.read(part, field.types) for part in parts]
            terms = [term for part in parts for term in self.facts[part].pop(f"{ASP}item", ())]
        elif field.nested:
            return [self.read(term.value, field.types) for term in terms]
        found = []
        for term in terms:
            if (value := self.scalar(term, field)) is None:
                facts.setdefault(field.iri, []).append(term)
            else:
                found.append(value)
        return found

    def scalar(self, term: Any, field: Property) -> Any:
        """None for a term that is not ours, such as a label in another language."""
        if field.reference is not None:
            prefix = self.base + field.reference
            return unquote(term.value[len(prefix) :]) if term.value.startswith(prefix) else None
        if type(term) is not Literal or term.language:
            return None
        if field.choices and term.value not in field.choices:
            raise ValueError(f"{term} is no value of {field.name}")
        return term.value if field.shape == "numbers" else _SCALARS[field.types[0]](term.value)

    def in_order(self, parts: list[str], field: Property) -> list[str]:
        def stated(part: str, predicate: str, otherwise: str) -> str:
            return min((t.value for t in self.facts[part].pop(predicate, ())), default=otherwise)

        if not issubclass(field.types[0], Definition):
            return sorted(parts, key=lambda part: (int(stated(part, f"{ASP}position", "0")), part))
        follower = {stated(part, f"{ASP}follows", ""): part for part in sorted(parts)}
        chain = [""]
        while chain[-1] in follower:
            chain.append(follower.pop(chain[-1]))
        # A line-by-line merge can fork the chain. The rule files put that right when they load.
        return chain[1:] + sorted(set(parts) - set(chain))
