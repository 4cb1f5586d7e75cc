"""Knowledge to Turtle. The same knowledge gives the same bytes, with one fact a line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import MISSING
from functools import lru_cache
from typing import Any

from ...dsl.model import Aspect, Definition, Rule, Triple
from ...dsl.references import rule_aspects
from ..knowledge import Knowledge, Statement
from .vocabulary import FORMAT_VERSION, NAMES, PREFIXES, Property, classes, escaped, properties

_ESCAPED = re.compile(r'\\|"|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]')
MARL = {"negative": "marl:Negative", "objective": "marl:Neutral", "positive": "marl:Positive"}


def to_turtle(knowledge: Knowledge) -> str:
    return turtle(statements(knowledge))


def turtle(statements: Iterable[Statement]) -> str:
    facts = defaultdict(list)
    for subject, predicate, value in statements:
        facts[subject].append(f"  {predicate} {value} ;\n")
    header = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    return header + "".join(f"\n{s}\n{''.join(sorted(set(facts[s])))}  .\n" for s in sorted(facts))


def statements(knowledge: Knowledge) -> list[Statement]:
    found: list[Statement] = []
    _describe(knowledge, knowledge.base, knowledge.base, found)
    return [*found, *derived(knowledge), *knowledge.annotations]


def derived(knowledge: Knowledge) -> Iterator[Statement]:
    """Statements for other tools and for SPARQL, which follow from the rest."""
    base = knowledge.base
    yield f"<{base}>", "asp:formatVersion", literal(FORMAT_VERSION)
    for definition in knowledge.rulebook:
        subject = link(base, definition.key)
        if isinstance(definition, Aspect):
            yield subject, "skos:prefLabel", literal(definition.name)
            yield subject, "skos:inScheme", f"<{base}>"
        else:
            yield subject, "rdfs:label", literal(definition.name)
        if knowledge.origin(definition):
            yield subject, "prov:wasGeneratedBy", link(base, f"origin/{definition.key}")
        if isinstance(definition, Rule | Triple):
            yield subject, "asp:kind", literal(knowledge.kind(definition))
            for aspect in rule_aspects(definition, knowledge.rulebook):
                yield subject, "asp:involves", link(base, f"aspect/{aspect}")
    measures = knowledge.analysis.findings.triples if knowledge.analysis else ()
    opinions = {m: link(base, f"analysis/findings/triple/{n}") for n, m in enumerate(measures, 1)}
    for measure, opinion in opinions.items():
        yield opinion, "marl:opinionCount", literal(measure.reviews)
        if measure.polarity:
            yield opinion, "marl:hasPolarity", MARL[measure.polarity]
    for triple in knowledge.rulebook.triples.values():
        if measure := knowledge.measure(triple):
            yield link(base, triple.key), "marl:hasOpinion", opinions[measure]


def link(base: str, path: str) -> str:
    return f"<{base}{escaped(path)}>"


def literal(value: str | float | bool) -> str:
    if isinstance(value, str):
        text = _ESCAPED.sub(_escape, value)
        return f'"""{text}"""' if "\n" in text else f'"{text}"'
    if isinstance(value, float):
        return f'"{float(value)!r}"^^xsd:double'
    return str(value).lower()


def _escape(match: re.Match[str]) -> str:
    return f"\\{match[0]}" if match[0] in '\\"' else f"\\u{ord(match[0]):04X}"


def _describe(value: Any, iri: str, base: str, found: list[Statement]) -> None:
    subject, kind = f"<{iri}>", type(value)
    for name in classes(kind):
        found.append((subject, "a", name))
    for field in properties(kind):
        content = getattr(value, field.field)
        if not content and field.default is not MISSING and content == field.default:
            continue
        if field.shape == "numbers":
            found.append((subject, field.name, literal(" ".join(map(repr, map(float, content))))))
        elif field.shape == "one" and not field.nested:
            found.append((subject, field.name, _term(field, content, base)))
        else:
            folder = f"{iri}{'/' * (iri != base)}{field.name.partition(':')[2]}"
            for term in _parts(field, content, folder, base, found):
                found.append((subject, field.name, term))


def _parts(
    field: Property, content: Any, folder: str, base: str, found: list[Statement]
) -> Iterator[str]:
    """The term of each value of a field. What there is to say of them goes to `found`."""
    if field.shape == "one":
        _describe(content, folder, base, found)
        yield f"<{folder}>"
        return
    previous, nested, ordered = None, field.nested, field.shape == "list"
    for position, part in enumerate(content, 1):
        if isinstance(part, Definition):
            # Chained, not numbered, so that a new rule changes one line of its neighbour.
            term = link(base, part.key)
            found += _definition(part, part.source, part.preamble, base)
            found += [(term, "asp:follows", previous)] if previous else []
            previous = term
        elif nested or ordered:
            name = NAMES.get(type(part))
            term = f"<{folder}/{name(part) if name else position}>"
            if nested:
                _describe(part, term[1:-1], base, found)
            else:
                found.append((term, "asp:item", _term(field, part, base)))
            if ordered:
                found.append((term, "asp:position", str(position)))
        else:
            term = _term(field, part, base)
        yield term


@lru_cache(maxsize=20_000)
def _definition(definition: Definition, source: str, preamble: str, base: str) -> list[Statement]:
    """Remembered, as an edit leaves most definitions alone. Their equality ignores the text."""
    found: list[Statement] = []
    _describe(definition, link(base, definition.key)[1:-1], base, found)
    return found


def _term(field: Property, value: Any, base: str) -> str:
    if field.reference is not None:
        return link(base, field.reference + value)
    return literal(field.types[0](value))
