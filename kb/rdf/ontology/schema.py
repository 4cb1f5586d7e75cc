"""The ontology and the shapes that the model's classes imply."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator

from ....dsl.model import Polarity
from ...knowledge import Statement
from ..turtle import label, literal, turtle
from ..vocabulary import CLASSES, FORMAT_VERSION, PREFIXES, Property, properties

_DATATYPES = {str: "xsd:string", int: "xsd:integer", float: "xsd:double", bool: "xsd:boolean"}
_DATATYPES[Polarity] = "xsd:string"
_TARGETS = {"aspect/": "asp:Aspect", "lexicon/": "asp:Lexicon", "pattern/": "asp:Pattern"}
_OWL = "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
_SHACL = "@prefix sh: <http://www.w3.org/ns/shacl#> .\n"

# Terms that no field of the model stands for.
_OTHERS = {
    "asp:formatVersion": ("owl:DatatypeProperty", "The version of the stored format."),
    "asp:follows": ("owl:ObjectProperty", "The definition above this one in its file."),
    "asp:position": ("owl:DatatypeProperty", "A part's place in its list, from 1."),
    "asp:item": ("rdf:Property", "The value at one place of a list."),
    "asp:kind": ("owl:DatatypeProperty", "A rule's kind: learned, poria, triple or custom."),
    "asp:involves": ("owl:ObjectProperty", "An aspect that a rule names or extracts."),
    "asp:WordList": ("owl:Class", "One of an aspect's lists of words, which runs as a rule."),
    "asp:rating": ("owl:DatatypeProperty", "A review's rating, on its own file's scale."),
    "asp:group": ("owl:DatatypeProperty", "Who or what a review is of."),
    "asp:opinionWord": ("owl:ObjectProperty", "A scored word behind a mention's polarity."),
    "asp:reasonGiven": ("owl:DatatypeProperty", "The reason of a complaint, or of praise."),
    "asp:evidence": ("owl:ObjectProperty", "A review that a finding counts."),
    "asp:ExplicitMention": ("owl:Class", "A term that names its aspect."),
    "asp:ImplicitMention": ("owl:Class", "A clue that implies its aspect."),
}


def documents() -> dict[str, str]:
    return {"ontology.ttl": _OWL + turtle(_ontology()), "shapes.ttl": _SHACL + turtle(_shapes())}


def _ontology() -> Iterator[Statement]:
    itself = f"<{PREFIXES['asp'].removesuffix('#')}>"
    yield itself, "a", "owl:Ontology"
    yield itself, "rdfs:label", label("The aspectry ontology", "en")
    yield itself, "owl:versionInfo", literal(FORMAT_VERSION)
    for name, (kind, comment) in _OTHERS.items():
        yield from ((name, "a", kind), (name, "rdfs:comment", label(comment, "en")))
    uses: dict[str, list[tuple[type, Property]]] = defaultdict(list)
    for kind in CLASSES:
        name, *parents = CLASSES[kind]
        if name.startswith("asp:"):
            yield name, "a", "owl:Class"
            yield name, "rdfs:comment", label(inspect.getdoc(kind) or "", "en")
            yield from ((name, "rdfs:subClassOf", parent) for parent in parents)
        for field in properties(kind):
            uses[field.name].append((kind, field))
    for name in (name for name in uses if name.startswith("asp:") and name not in _OTHERS):
        links = {_links(field) for _, field in uses[name]}
        kind = "owl:ObjectProperty" if all(links) else "owl:DatatypeProperty"
        yield name, "a", "rdf:Property" if len(links) > 1 else kind
        yield from ((name, "rdfs:comment", label(_remark(*use), "en")) for use in uses[name])
        domains = {CLASSES[kind][0] for kind, _ in uses[name]}
        ranges = {_range(field) for _, field in uses[name]}
        for predicate, found in ("rdfs:domain", domains), ("rdfs:range", ranges):
            if len(found) == 1 and (only := found.pop()):
                yield name, predicate, only


def _range(field: Property) -> str | None:
    """None where the values are of several classes, or are the places of a list."""
    if field.nested:
        return CLASSES[field.types[0]][0] if len(field.types) == 1 else None
    if field.shape == "list":
        return None
    if field.reference is not None:
        return _TARGETS.get(field.reference)
    return _DATATYPES[str if field.shape == "numbers" else field.types[0]]


def _links(field: Property) -> bool:
    return field.nested or field.shape == "list" or field.reference is not None


def _remark(kind: type, field: Property) -> str:
    """Says whose field it is, with the comment that the model has beside it."""
    comment = re.search(rf"^    {field.field}: .*  # (.*)", inspect.getsource(kind), re.M)
    words = field.field.replace("_", " ")
    return f"The {words} of {CLASSES[kind][0]}{': ' + comment[1] if comment else ''}."


def _shapes() -> Iterator[Statement]:
    for kind in CLASSES:
        shape = f"asp:{CLASSES[kind][0].partition(':')[2]}Shape"
        for field in properties(kind):
            if constraints := list(_constraints(field)):
                yield shape, "a", "sh:NodeShape"
                yield shape, "sh:targetClass", CLASSES[kind][0]
                yield shape, "sh:property", f"[ sh:path {field.name} ; {' ; '.join(constraints)} ]"


def _constraints(field: Property) -> Iterator[str]:
    if not field.name.startswith("asp:"):
        return  # users may say more with these, such as labels in other languages
    if field.required:
        yield "sh:minCount 1"
    if field.shape in ("one", "numbers"):
        yield "sh:maxCount 1"
    if field.nested and len(field.types) == 1:
        yield f"sh:class {CLASSES[field.types[0]][0]}"
    elif _links(field):
        yield "sh:nodeKind sh:IRI"
    elif field.choices:
        yield f"sh:in ({' '.join(map(literal, field.choices))})"
    else:
        yield f"sh:datatype {_range(field)}"
