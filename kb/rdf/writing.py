"""Knowledge to Turtle. The same knowledge gives the same bytes, with one fact a line."""

from collections.abc import Iterator
from dataclasses import MISSING
from typing import Any, NamedTuple

from ...dsl.model import Definition
from ..knowledge import Knowledge, Statement
from .derived import derive_passages
from .turtle import Passage, label, link, literal, turtle
from .vocabulary import CLASSES, LABELS, NAMES, Property, properties

_Placed = tuple[Any, str]  # a value of the model, and its IRI


class _Scope(NamedTuple):
    base: str
    language: str


def to_turtle(knowledge: Knowledge) -> str:
    return turtle(statements(knowledge))


def statements(knowledge: Knowledge) -> list[Statement]:
    return [each for passage in list_passages(knowledge) for each in passage.make_statements()]


def list_passages(knowledge: Knowledge) -> list[Passage]:
    """All of `kb.ttl`, in parts that change apart: a definition, an origin, an analysis."""
    scope, root = _Scope(knowledge.base, knowledge.language), []
    parts = _describe_fields(knowledge, knowledge.base, scope, root)
    parts += ((each, link(scope.base, each.key)[1:-1]) for each in knowledge.rulebook)
    return [
        Passage(iter, root),
        Passage(iter, knowledge.annotations),
        *(Passage(_describe, part, (iri, scope)) for part, iri in parts),
        *derive_passages(knowledge),
    ]


def _describe(value: Any, iri: str, scope: _Scope) -> list[Statement]:
    """A value with all its parts, but for a file's definitions."""
    found: list[Statement] = []
    waiting = [(value, iri)]
    while waiting:
        waiting += _describe_fields(*waiting.pop(), scope, found)
    return found


def _describe_fields(value: Any, iri: str, scope: _Scope, found: list[Statement]) -> list[_Placed]:
    """Adds a value's own statements to `found`, and gives the parts that they link to."""
    subject, kind, parts = f"<{iri}>", type(value), []
    for name in CLASSES[kind]:
        found.append((subject, "a", name))
    for field in properties(kind):
        content = getattr(value, field.field)
        if not content and field.default is not MISSING and content == field.default:
            continue
        if field.shape == "numbers":
            found.append((subject, field.name, literal(" ".join(map(repr, map(float, content))))))
        elif field.shape == "one" and not field.nested:
            found.append((subject, field.name, _term(field, content, scope)))
        else:
            folder = f"{iri}{'/' * (iri != scope.base)}{field.name.partition(':')[2]}"
            for term, part in _place_items(field, content, folder, scope, found):
                found.append((subject, field.name, term))
                if field.nested and not isinstance(part, Definition):
                    parts.append((part, term[1:-1]))
    return parts


def _place_items(
    field: Property, content: Any, folder: str, scope: _Scope, found: list[Statement]
) -> Iterator[tuple[str, Any]]:
    """Each value of a field with its term. What gives their order goes to `found`."""
    if field.shape == "one":
        yield f"<{folder}>", content
        return
    previous, nested, ordered = None, field.nested, field.shape == "list"
    for position, part in enumerate(content, 1):
        if isinstance(part, Definition):
            # Chained, not numbered, so that a new rule changes one line of its neighbour.
            term = link(scope.base, part.key)
            found += [(term, "asp:follows", previous)] if previous else []
            previous = term
        elif nested or ordered:
            name = NAMES.get(type(part))
            term = f"<{folder}/{name(part) if name else position}>"
            if not nested:
                found.append((term, "asp:item", _term(field, part, scope)))
            if ordered:
                found.append((term, "asp:position", str(position)))
        else:
            term = _term(field, part, scope)
        yield term, part


def _term(field: Property, value: Any, scope: _Scope) -> str:
    if field.reference is not None:
        return link(scope.base, field.reference + value)
    if field.name in LABELS:
        return label(value, scope.language)
    return literal(field.types[0](value)) + "^^xsd:date" * (field.name == "dcterms:date")
