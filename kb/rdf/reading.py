"""RDF to knowledge. Triples that mean nothing here are kept as annotations."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse

from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ...dsl.model import Definition, Polarity
from ..knowledge import Knowledge, Statement, digest
from .derived import derive_forms, derive_statements
from .migration import migrate
from .turtle import turtle
from .vocabulary import (
    CLASSES,
    FORMAT_VERSION,
    PREFIXES,
    Property,
    expand,
    is_in_language,
    properties,
)

ASP, TYPE, VERSION = PREFIXES["asp"], expand("rdf:type"), expand("asp:formatVersion")
_SCALARS: dict[type, Callable[[str], Any]] = {
    str: str,
    Polarity: Polarity,
    int: int,
    float: float,
    bool: {"true": True, "1": True, "false": False, "0": False}.__getitem__,
}


def from_turtle(data: bytes | str, name: str) -> Knowledge:
    try:
        return Facts(parse(data, RdfFormat.TURTLE)).knowledge(name)
    except SyntaxError as error:
        remedy = "Restore it from git. The rule files will be loaded again."
        raise locate_syntax_error(error, name, "Turtle", remedy) from None


def locate_syntax_error(error: SyntaxError, name: str, syntax: str, remedy: str) -> LocatedError:
    message = f"not valid {syntax}: {re.sub(r'^Parser error .*?: ', '', error.msg)[:300]}"
    return LocatedError(Diagnostic(name, error.lineno or 1, error.offset or 1, 1, message, remedy))


@cache
def _types(kind: type) -> list[NamedNode]:
    return [NamedNode(expand(name)) for name in CLASSES[kind]]


def _skolemize(triples: list[tuple[Any, Any, Any]]) -> list[list[Any]]:
    """Gives blank nodes IRIs: the same ones whenever the same triples are read."""
    blanks = (term for triple in triples for term in triple if type(term) is BlankNode)
    numbers = {blank: number for number, blank in enumerate(dict.fromkeys(blanks))}
    if any(type(term) is Triple for triple in triples for term in triple):
        raise AspectryError("The graph has triples as terms (RDF 1.2), which cannot be kept.")
    salt = digest(str([[numbers.get(term, term) for term in triple] for triple in triples]))
    names = {blank: NamedNode(f"urn:aspectry:blank/{salt}/{n}") for blank, n in numbers.items()}
    return [[names.get(term, term) for term in triple] for triple in triples]


class Facts:
    """Triples by subject and predicate. Reading a triple takes it out."""

    def __init__(self, quads: Iterable[Any]) -> None:
        self.base = self.language = ""
        self.facts: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        blank = []
        for subject, predicate, term, _ in quads:
            if type(subject) is NamedNode and type(term) in (NamedNode, Literal):
                self.facts[subject.value].setdefault(predicate.value, []).append(term)
            else:
                blank.append((subject, predicate, term))
        for subject, predicate, term in _skolemize(blank):
            self.facts[subject.value].setdefault(predicate.value, []).append(term)

    @property
    def roots(self) -> list[str]:
        return [subject for subject, facts in self.facts.items() if VERSION in facts]

    def knowledge(self, name: str, exported: bool = False) -> Knowledge:
        try:
            if len(roots := self.roots) != 1:
                raise ValueError(f"it describes {len(roots)} knowledge bases")
            self.base = roots[0]
            version = max(int(term.value) for term in self.facts[self.base][VERSION])
            if version > FORMAT_VERSION:
                raise AspectryError(
                    f"{name} has format version {version}, and this aspectry reads up to"
                    f" {FORMAT_VERSION}. Upgrade aspectry. Nothing was changed."
                )
            migrate(self.facts, self.base, max(version, 1))
            # In format 1 a tagged label was an annotation. Storing it makes it a keyword.
            self.language = self.facts[self.base][f"{ASP}language"][0].value * (version > 1)
            knowledge = replace(self.read(self.base, (Knowledge,)), base=self.base)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            remedy = "Correct it, or export it again." if exported else "Restore it from git."
            raise AspectryError(f"{name} is damaged: {error}. {remedy}") from error
        derived = [*derive_statements(knowledge), *(derive_forms(knowledge) if exported else ())]
        implied: Iterable[Any] = parse(turtle(derived), RdfFormat.TURTLE)
        for subject, predicate, term, _ in implied:
            if term in (terms := self.facts[subject.value].get(predicate.value, [])):
                terms[:] = [other for other in terms if other != term]
        return replace(knowledge, annotations=self.annotations())

    def annotations(self) -> frozenset[Statement]:
        """What has not been read, less any leftovers of our own vocabulary."""
        return frozenset(
            (f"<{subject}>", f"<{predicate}>", str(term))
            for subject, facts in self.facts.items()
            for predicate, terms in facts.items()
            if not predicate.startswith(ASP)
            for term in terms
            if not (predicate == TYPE and term.value.startswith(ASP))
        )

    def read(self, subject: str, kinds: tuple[type, ...]) -> Any:
        facts = self.facts[subject]
        stated = facts.pop(TYPE, ())
        for kind in kinds:
            if _types(kind)[0] in stated:
                break
        else:
            raise ValueError(f"<{subject}> is not of class {CLASSES[kinds[0]][0]}")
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
        if type(term) is not Literal or not is_in_language(term.language, self.language):
            return None
        if not field.choices or term.value in field.choices:
            with suppress(ValueError, KeyError):
                return _SCALARS[str if field.shape == "numbers" else field.types[0]](term.value)
        raise ValueError(f"{term.value[:80]!r} is no value of {field.name}")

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
