"""The RDF names of the model's classes and fields.

Each class needs its row in `CLASSES`, so that renaming it in Python changes no stored file. A field
is `asp:` and its name in camel case unless `PROPERTIES` says otherwise, and a test holds released
names fixed. Reading, writing, the ontology and the shapes all follow this one schema.
"""

import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints
from urllib.parse import quote

from ...dsl import model
from .. import findings, knowledge, notes, scores, usage

FORMAT_VERSION = 2

PREFIXES = {
    "asp": "urn:aspectry:ontology#",
    "dcterms": "http://purl.org/dc/terms/",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "lime": "http://www.w3.org/ns/lemon/lime#",
    "marl": "http://www.gsi.upm.es/ontologies/marl/ns#",
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

# The first class of each is the one that a resource is read by.
CLASSES: dict[type, tuple[str, ...]] = {
    knowledge.Knowledge: ("asp:KnowledgeBase", "skos:ConceptScheme"),
    knowledge.Origin: ("asp:Origin", "prov:Activity"),
    model.Aspect: ("asp:Aspect", "skos:Concept"),
    model.Lexicon: ("asp:Lexicon", "lime:Lexicon"),
    model.Entry: ("ontolex:LexicalEntry",),
    model.Triple: ("asp:TripleRule",),
    findings.TripleMeasure: ("asp:TripleMeasure", "marl:AggregatedOpinion"),
    knowledge.Stamp: ("asp:Stamp", "prov:Activity"),
    model.RuleFile: ("asp:RuleFile",),
    model.Pattern: ("asp:Pattern",),
    model.Rule: ("asp:Rule",),
    model.Example: ("asp:Example",),
    model.Reason: ("asp:Reason",),
    model.Reasons: ("asp:ReasonList",),
    model.Block: ("asp:Block",),
    model.Node: ("asp:Node",),
    model.Link: ("asp:Link",),
    model.Call: ("asp:Call",),
    model.Choice: ("asp:Choice",),
    model.Condition: ("asp:Condition",),
    model.Test: ("asp:Test",),
    model.Growth: ("asp:Growth",),
    model.Extract: ("asp:Extract",),
    model.Veto: ("asp:Veto",),
    model.Opinion: ("asp:Opinion",),
    model.Scale: ("asp:Scale",),
    knowledge.Analysis: ("asp:Analysis",),
    knowledge.Evaluation: ("asp:Evaluation",),
    knowledge.Audit: ("asp:Audit",),
    scores.Estimate: ("asp:Estimate",),
    knowledge.Deletion: ("asp:Deletion",),
    findings.Findings: ("asp:Findings",),
    findings.CutPoint: ("asp:CutPoint",),
    findings.AspectEffect: ("asp:AspectEffect",),
    findings.Edge: ("asp:Edge",),
    findings.LengthBand: ("asp:LengthBand",),
    findings.ProbabilityTable: ("asp:ProbabilityTable",),
    findings.Impact: ("asp:Impact",),
    findings.Period: ("asp:Period",),
    findings.Trend: ("asp:Trend",),
    notes.Note: ("asp:Note",),
    usage.RuleUsage: ("asp:RuleUsage",),
    scores.Scores: ("asp:Scores",),
    scores.RuleScore: ("asp:RuleScore",),
    scores.PRFScore: ("asp:Measure",),
    scores.Rate: ("asp:Rate",),
}

# By "Class.field" with the class's name in RDF, or by the field's name in any class.
PROPERTIES = {
    "Aspect.keywords": "skos:altLabel",
    "Aspect.clues": "skos:hiddenLabel",
    "Aspect.complaints": "asp:complaintWord",
    "Aspect.praise": "asp:praiseWord",
    "Aspect.good": "asp:goodWord",
    "Aspect.bad": "asp:badWord",
    "Aspect.exceptions": "asp:exceptPhrase",
    "Aspect.weights": "asp:weightedClue",
    "Reason.label": "asp:reasonLabel",
    "Reason.words": "asp:reasonWord",
    "Aspect.parent": "skos:broader",
    "Lexicon.entries": "lime:entry",
    "LexicalEntry.word": "rdfs:label",
    "Link.source": "asp:fromNode",
    "Link.target": "asp:toNode",
    "Edge.source": "asp:fromAspect",
    "Edge.target": "asp:toAspect",
    "Extract.nodes": "asp:spannedNode",
    "Findings.aspects": "asp:aspectEffect",
    "Findings.groups": "asp:groups",
    "Origin.definition": "asp:wrote",
    "Scores.rules": "asp:ruleScore",
    "Stamp.rules": "asp:rulesDigest",
    "Stamp.corpus": "asp:corpusDigest",
    "Audit.precision": "asp:auditedPrecision",
    "Audit.recall": "asp:auditedRecall",
    "Audit.complaints": "asp:auditedComplaints",
    "Estimate.value": "asp:estimate",
    "date": "dcterms:date",
    "node": "asp:nodeName",
    "source": "asp:sourceText",
    "branches": "asp:branch",
    "probabilities": "asp:probabilities",
    "unless": "asp:unless",
}

# Fields that hold a definition's name. In RDF they link to it, at the base IRI plus this.
REFERENCES = {
    **dict.fromkeys(["aspect", "first", "middle", "last", "parent", "parents"], "aspect/"),
    **dict.fromkeys(["Edge.source", "Edge.target"], "aspect/"),
    **dict.fromkeys(["lexicon", "lexicons"], "lexicon/"),
    "pattern": "pattern/",
    "rule": "rule/",
    "Origin.definition": "",
}


LABELS = {"rdfs:label", "skos:altLabel", "skos:hiddenLabel"}  # these carry a language tag
_UNSAFE = re.compile(r"[^\w/~.-]")


def escape_path(path: str) -> str:
    """A path as part of an IRI. Letters of any script stay as they are."""
    return _UNSAFE.sub(lambda match: quote(match[0]), path)


def escape_segment(text: str) -> str:
    """Any text as one step of an IRI's path."""
    path = escape_path(text).replace("/", "%2F")
    return f"%2E{path[1:]}" if path.startswith(".") else path


# Parts that have a name of their own keep their IRI when their neighbours come and go.
NAMES: dict[type, Callable[[Any], str]] = {
    model.RuleFile: lambda file: escape_segment(file.name.removeprefix("rules/")),
    model.Entry: lambda entry: escape_segment(entry.word),
    model.Node: lambda node: escape_segment(node.name),
    knowledge.Origin: lambda origin: escape_path(origin.definition),
    knowledge.Audit: lambda audit: escape_segment(audit.aspect),
    knowledge.Deletion: lambda deletion: escape_path(deletion.key),
    findings.AspectEffect: lambda effect: escape_segment(effect.aspect),
    findings.Edge: lambda edge: escape_segment(
        "-".join(
            filter(None, (edge.source, edge.source_polarity, edge.target, edge.target_polarity))
        )
    ),
    findings.Impact: lambda impact: escape_segment(f"{impact.aspect}-{impact.measure}"),
    findings.Trend: lambda trend: escape_segment(f"{trend.aspect or ''}-{trend.measure}"),
    findings.Period: lambda period: escape_segment(period.name),
    knowledge.Analysis: lambda analysis: knowledge.digest(analysis.where or ""),
    usage.RuleUsage: lambda each: escape_segment(each.rule),
    scores.RuleScore: lambda score: escape_segment(score.rule),
}

_APART = {"Knowledge.base", "Knowledge.annotations"}  # the root's IRI, and all other triples


@dataclass(frozen=True)
class Property:
    """How one field of a class stands in RDF."""

    field: str
    name: str  # such as asp:label
    iri: str
    shape: Literal["one", "set", "list", "numbers"]
    types: tuple[type, ...]  # one scalar type, or the classes that a value may have
    choices: tuple[str, ...]
    reference: str | None
    default: Any

    @cached_property
    def nested(self) -> bool:
        return is_dataclass(self.types[0])

    @cached_property
    def required(self) -> bool:
        return self.default is MISSING


def expand(name: str) -> str:
    prefix, _, local = name.partition(":")
    return PREFIXES[prefix] + local


def is_in_language(tag: str | None, language: str) -> bool:
    """Whether a literal's language tag, such as pt-BR, fits. No tag fits any language."""
    return not tag or tag.lower().partition("-")[0] == language


@cache
def properties(kind: type) -> tuple[Property, ...]:
    hints = get_type_hints(kind)
    return tuple(
        _property(kind, field.name, hints[field.name], field.default)
        for field in fields(kind)
        if f"{kind.__name__}.{field.name}" not in _APART
    )


def _property(owner: type, field: str, hint: Any, default: Any) -> Property:
    shape: Literal["one", "set", "list", "numbers"] = "one"
    if get_origin(hint) in (frozenset, tuple):
        shape, hint = "set" if get_origin(hint) is frozenset else "list", get_args(hint)[0]
        shape = "numbers" if hint is float else shape
        default = () if default is MISSING else default
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if NoneType in members and default is MISSING:
        default = None
    types = tuple(member for member in members if member is not NoneType)
    choices = get_args(types[0]) if get_origin(types[0]) is Literal else ()
    choices = tuple(map(str, model.Polarity)) if types[0] is model.Polarity else choices
    if types == (model.Definition,):
        types = tuple(model.Definition.__subclasses__())
    qualified = f"{CLASSES[owner][0].partition(':')[2]}.{field}"
    singular = field if shape == "one" else field.removesuffix("s")
    camel = re.sub(r"_(.)", lambda match: match[1].upper(), singular)
    name = PROPERTIES.get(qualified) or PROPERTIES.get(field) or f"asp:{camel}"
    reference = REFERENCES.get(qualified, REFERENCES.get(field))
    types = (str,) if choices and types[0] is not model.Polarity else types
    return Property(field, name, expand(name), shape, types, choices, reference, default)
