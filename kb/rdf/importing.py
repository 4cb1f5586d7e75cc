"""Takes in RDF: another knowledge base, a SKOS scheme, or annotations."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

from pyoxigraph import Literal, Quad, RdfFormat, parse, serialize

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Definition, RuleFile
from ...dsl.parser import parse_file, read_file
from ...dsl.printer import print_definition
from ..edits.files import append_sources, tidy, with_sources, with_texts
from ..knowledge import Knowledge
from ..packs import is_shipped
from .exporting import rebase
from .labels import adopt_labels
from .reading import VERSION, Facts, from_turtle
from .turtle import link
from .vocabulary import FORMAT_VERSION, expand
from .writing import to_turtle

log = logging.getLogger(__name__)

MEASUREMENTS = ("analysis", "slices", "evaluation", "audits")


@dataclass(frozen=True)
class ImportReport:
    """Definitions by key, such as `rule/pricey`, and what became of them."""

    added: tuple[str, ...]
    replaced: tuple[str, ...]
    unchanged: tuple[str, ...]
    annotations: int  # triples of other vocabularies that are new


def read_knowledge(quads: Sequence[Quad], name: str) -> Knowledge:
    """An exported knowledge base, once it has passed the shapes."""
    knowledge = Facts(quads).knowledge(name, exported=True)
    _check_parents((map(str, quad.triple) for quad in quads), knowledge)
    _validate(
        quads if _is_current(quads) else list(parse(to_turtle(knowledge), RdfFormat.TURTLE)), name
    )
    reviews = f"<{knowledge.base}review/"
    kept = frozenset(s for s in knowledge.annotations if not s[0].startswith(reviews))
    if kept != knowledge.annotations:
        log.warning("The reviews and mentions in %s are left out: kb.ttl holds no review.", name)
    return replace(knowledge, files=tuple(map(_reconcile_text, knowledge.files)), annotations=kept)


def _is_current(quads: Sequence[Quad]) -> bool:
    versions = (quad.object for quad in quads if quad.predicate.value == VERSION)
    return any(isinstance(v, Literal) and v.value == str(FORMAT_VERSION) for v in versions)


def _check_parents(statements: Iterable[Iterable[str]], knowledge: Knowledge) -> None:
    aspects = {link(knowledge.base, a.key): a for a in knowledge.rulebook.aspects.values()}
    broader = f"<{expand('skos:broader')}>"
    for subject, predicate, value in statements:
        if predicate == broader and subject in aspects and value in aspects:
            child, parent = aspects[subject], aspects[value]
            if child.parent not in (None, parent.name):
                raise AspectryError(
                    f"{child.name} would have two parents, {child.parent} and {parent.name}, and an"
                    " aspect has one. Nothing was imported. Make one link skos:related."
                )


def _validate(quads: Sequence[Quad], name: str) -> None:
    from pyshacl import validate
    from rdflib import SH, Graph

    data = serialize((quad.triple for quad in quads), format=RdfFormat.N_TRIPLES)
    shapes = (files("aspectry.kb.rdf.ontology") / "shapes.ttl").read_bytes()
    graphs = (Graph().parse(data=each, format="ox-turtle") for each in (data, shapes))
    conforms, report, _ = validate(next(graphs), shacl_graph=next(graphs))
    if not conforms and isinstance(report, Graph):
        faults = sorted(
            f"<{report.value(result, SH.focusNode)}>: {message}"
            for result, message in report.subject_objects(SH.resultMessage)
        )
        raise AspectryError("\n".join([f"{name} does not fit the shapes:", *faults[:10]]))


def _reconcile_text(file: RuleFile) -> RuleFile:
    """Where another tool has changed a definition's structure, its text is written anew."""
    text = ""
    for definition in file.definitions:
        intact = _says(definition.source, [definition])
        source = definition.source if intact else print_definition(definition)
        text += (definition.preamble or "\n\n" * (bool(text) and not intact)) + source
    result = parse_file(text + file.tail, file.name)
    if [each.key for each in result.definitions] != [each.key for each in file.definitions]:
        raise AspectryError(f"The graph's text of {file.name} does not agree with its structure.")
    return result


def _says(source: str, definitions: list[Definition]) -> bool:
    reading = read_file(source, "")
    return not reading.mistakes and list(reading.file.definitions) == definitions


def merge_knowledge(
    own: Knowledge, other: Knowledge, overwrite: bool
) -> tuple[Knowledge, ImportReport]:
    if own.language != other.language:
        raise AspectryError(
            f'That knowledge is for "{other.language}", and this for "{own.language}".'
        )
    if not own.files and not own.annotations:
        own = replace(own, base=other.base)
    other = rebase(other, own.base)
    _check_parents(other.annotations, own)
    # A pack's file that is still as shipped gives way to the same file, edited or not.
    texts = {file.name: file.text for file in other.files}
    shipped = [
        f.name for f in own.files if texts.get(f.name, f.text) != f.text and is_shipped(f, own)
    ]
    own = tidy(with_texts(own, dict.fromkeys(shipped)))
    mine = {definition.key: definition for definition in own.rulebook}
    theirs = {definition.key: definition for definition in other.rulebook}
    added = [key for key in theirs if key not in mine]
    clashes = [key for key in theirs if key in mine and mine[key] != theirs[key]]
    if clashes and not overwrite:
        raise AspectryError(
            f"These are already defined, and differently: {', '.join(clashes)}.\n"
            "Nothing was imported. Rename yours, or replace them with --overwrite."
        )
    result = with_sources(own, {key: theirs[key].source for key in clashes})
    for file in other.files:
        result = _with_file(result, file, added)
    taken = {*added, *clashes}
    origins = {origin for origin in own.origins if origin.definition not in taken}
    origins |= {origin for origin in other.origins if origin.definition in taken}
    # A measurement says what it came from, so one that does not fit here shows as stale.
    measurements = {
        name: getattr(other, name)
        for name in MEASUREMENTS
        if getattr(other, name) and (overwrite or not getattr(own, name))
    }
    annotations = own.annotations | other.annotations
    result = replace(result, origins=frozenset(origins), annotations=annotations, **measurements)
    result = adopt_labels(replace(result, deletions=own.deletions | other.deletions))
    if annotations != own.annotations and from_turtle(to_turtle(result), "").files != result.files:
        raise AspectryError(
            "That graph sets keywords or other parts of rules. Edit the rule files."
        )
    unchanged = tuple(key for key in theirs if key not in taken)
    return result, ImportReport(
        tuple(added), tuple(clashes), unchanged, len(result.annotations - own.annotations)
    )


def _with_file(knowledge: Knowledge, file: RuleFile, keys: Collection[str]) -> Knowledge:
    new = [definition for definition in file.definitions if definition.key in keys]
    if len(new) == len(file.definitions) and all(f.name != file.name for f in knowledge.files):
        return with_texts(knowledge, {file.name: file.text})
    return append_sources(knowledge, file.name, (definition.source for definition in new))
