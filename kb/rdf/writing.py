"""Knowledge to Turtle. The same knowledge gives the same bytes, with one fact a line."""

from collections.abc import Iterator
from dataclasses import MISSING
from functools import lru_cache
from typing import Any, NamedTuple

from ...dsl.model import Definition
from ..knowledge import Knowledge, Statement
from .derived import derive_statements
from .turtle import Section, label, link, literal, turtle
from .vocabulary import CLASSES, LABELS, NAMES, Property, properties


class _Scope(NamedTuple):
    base: str
    language: str


def to_turtle(knowledge: Knowledge) -> str:
    scope = _Scope(knowledge.base, knowledge.language)
    sections = (_section(each, each.source, each.preamble, scope) for each in knowledge.rulebook)
    return turtle(_describe_the_rest(knowledge), sections)


def statements(knowledge: Knowledge) -> list[Statement]:
    scope = _Scope(knowledge.base, knowledge.language)
    defined = (fact for each in knowledge.rulebook for fact in _describe_definition(each, scope))
    return [*_describe_the_rest(knowledge), *defined]


def _describe_the_rest(knowledge: Knowledge) -> list[Statement]:
    """All but what the definitions hold."""
    found: list[Statement] = []
    _describe(knowledge, knowledge.base, _Scope(knowledge.base, knowledge.language), found)
    return [*found, *derive_statements(knowledge), *knowledge.annotations]


def _describe(value: Any, iri: str, scope: _Scope, found: list[Statement]) -> None:
    subject, kind = f"<{iri}>", type(value)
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
            for term in _parts(field, content, folder, scope, found):
                found.append((subject, field.name, term))


def _parts(
    field: Property, content: Any, folder: str, scope: _Scope, found: list[Statement]
) -> Iterator[str]:
    """The term of each value of a field. What there is to say of them goes to `found`."""
    if field.shape == "one":
        _describe(content, folder, scope, found)
        yield f"<{folder}>"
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
            if nested:
                _describe(part, term[1:-1], scope, found)
            else:
                found.append((term, "asp:item", _term(field, part, scope)))
            if ordered:
                found.append((term, "asp:position", str(position)))
        else:
            term = _term(field, part, scope)
        yield term


@lru_cache(maxsize=20_000)
def _section(definition: Definition, source: str, preamble: str, scope: _Scope) -> Section:
    """Remembered, as an edit leaves most definitions alone. Their equality ignores the text."""
    return Section(_describe_definition(definition, scope))


def _describe_definition(definition: Definition, scope: _Scope) -> list[Statement]:
    found: list[Statement] = []
    _describe(definition, link(scope.base, definition.key)[1:-1], scope, found)
    return found


def _term(field: Property, value: Any, scope: _Scope) -> str:
    if field.reference is not None:
        return link(scope.base, field.reference + value)
    if field.name in LABELS:
        return label(value, scope.language)
    return literal(field.types[0](value)) + "^^xsd:date" * (field.name == "dcterms:date")
