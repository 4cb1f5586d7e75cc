"""What queries can ask of the knowledge alone, with no reviews and no language model."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, get_args

from ...dsl.model import Connection, Extract, Lexicon, Rule, Triple, Veto, shape
from ...dsl.printer import print_path
from ...dsl.rulebook import Rulebook
from ..findings import AspectEffect, Edge, Findings, TripleMeasure
from ..knowledge import Knowledge
from ..rdf.vocabulary import properties
from .selection import Column, Kind, Source

KINDS = ("learned", "poria", "triple", "custom")
_KINDS: dict[type, Kind] = {str: "text", int: "number", float: "number", bool: "flag"}


@dataclass(frozen=True)
class Staleness:
    """What has changed since each kind of measurement was made; empty if nothing has."""

    analysis: str = ""
    evaluation: str = ""


def rule_aspects(rule: Rule | Triple, book: Rulebook) -> list[str]:
    """The aspects that a rule names or whose words it extracts, and their ancestors."""
    if isinstance(rule, Triple):
        return list(rule.aspects)
    named = {a.aspect for a in rule.actions if isinstance(a, Extract | Veto) and a.aspect}
    open_nodes = {a.node for a in rule.actions if isinstance(a, Veto) and not a.aspect}
    open_nodes.update(*(a.nodes for a in rule.actions if isinstance(a, Extract) and not a.aspect))
    tests = [
        test
        for block in rule.body.walk()
        for node in block.nodes
        if node.name in open_nodes
        for condition in node.conditions
        for test in condition.tests
        if not test.negated and test.attribute in ("text", "lower", "lemma", "word")
    ]
    for test in tests:
        lists = [_words(book.lexicons[name]) for name in test.lexicons if name in book.lexicons]
        for words in ({value.lower() for value in test.values}, *lists):
            named |= {book.owners[word] for word in words.intersection(book.owners)}
    return sorted({ancestor for aspect in named for ancestor in book.lineage(aspect)})


@lru_cache(maxsize=256)
def _words(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(entry.word.lower() for entry in lexicon.entries)


def measure_of(triple: Triple, knowledge: Knowledge) -> TripleMeasure | None:
    measures = knowledge.analysis.findings.triples if knowledge.analysis else ()
    near = (measure for measure in measures if measure.middle == triple.middle)
    return next((measure for measure in near if shape(measure) == shape(triple)), None)


def columns_of(
    kind: type,
    records: Sequence[Any],
    aspects: Collection[str] = (),
    only: Iterable[str] | None = None,
) -> list[Column]:
    """A column for each plain field of a dataclass. A record that is None gives empty cells."""
    plain = {p.field: p for p in properties(kind) if p.shape == "one" and not p.nested}
    return [
        Column.of(
            name,
            _KINDS[plain[name].types[0]],
            [record and getattr(record, name) for record in records],
            aspects if plain[name].reference == "aspect/" else plain[name].choices or None,
        )
        for name in (plain if only is None else only)
    ]


def stale_notes(change: str, command: str) -> tuple[str, ...]:
    return (f'Stale: {change} since these were measured. Run "{command}".',) if change else ()


def _rules(knowledge: Knowledge, stale: Staleness) -> Source:
    book = knowledge.rulebook
    rules = [*book.rules.values(), *(d for d in book if isinstance(d, Triple))]
    triples = [rule if isinstance(rule, Triple) else None for rule in rules]
    measures = [triple and measure_of(triple, knowledge) for triple in triples]
    scored = {s.rule: s for s in knowledge.evaluation.scores.rules} if knowledge.evaluation else {}
    scores = [scored.get(rule.name) for rule in rules]
    outdated = [
        bool((measure and stale.analysis) or (score and stale.evaluation))
        for measure, score in zip(measures, scores, strict=True)
    ]
    origins = [knowledge.origin(rule) for rule in rules]
    measured = "polarity share reviews lift identified supported note"
    columns = [
        Column.of("name", "text", [rule.name for rule in rules]),
        Column.of("kind", "text", [knowledge.kind(rule) for rule in rules], KINDS),
        Column.of("aspects", "list", [rule_aspects(rule, book) for rule in rules], book.aspects),
        Column.of("path", "text", [triple and print_path(triple) for triple in triples]),
        Column.of(
            "connection", "text", [t and t.connection for t in triples], get_args(Connection)
        ),
        *columns_of(TripleMeasure, measures, only=measured.split()),
        Column.of("precision", "number", [score and score.precision for score in scores]),
        Column.of("support", "number", [score and score.hits for score in scores]),
        Column.of("errors", "number", [score and score.errors for score in scores]),
        Column.of("alone", "number", [score and score.alone for score in scores]),
        Column.of("off", "flag", [rule.off for rule in rules]),
        Column.of("origin", "text", [o and f"{o.maker} {o.method}" for o in origins]),
        Column.of("file", "text", [book.homes[rule.key].name for rule in rules]),
        Column.of("comment", "text", [rule.comment for rule in rules]),
        Column.of("stale", "flag", outdated),
    ]
    notes = stale_notes(stale.analysis if any(measures) else "", "aspectry analyze")
    notes += stale_notes(stale.evaluation if any(scores) else "", "aspectry evaluate")
    brief = "name kind aspects connection identified polarity share reviews lift precision support"
    brief += " off stale"
    return Source(len(rules), columns, notes, tuple(brief.split()))


def effects(
    findings: Findings | None, names: Sequence[str], book: Rulebook, change: str = ""
) -> Source:
    """The named aspects, with whatever `findings` say of them."""
    found = {effect.aspect: effect for effect in findings.aspects} if findings else {}
    rows = [found.get(name) for name in names]
    defined = [book.aspects.get(name) for name in names]
    known = {*book.aspects, *found}
    columns = [
        Column.of("aspect", "text", names, known),
        *columns_of(AspectEffect, rows)[1:],
        Column.of("parent", "text", [aspect and aspect.parent for aspect in defined], known),
        Column.of("keywords", "list", [sorted(a.keywords) if a else [] for a in defined]),
        Column.of("clues", "list", [sorted(a.clues) if a else [] for a in defined]),
        Column.of("stale", "flag", [bool(row and change) for row in rows]),
    ]
    brief = "aspect reviews frequency coef se p odds_ratio ci_low ci_high effect stale"
    return Source(len(names), columns, _findings_notes(findings, change), tuple(brief.split()))


def factors(findings: Findings | None, book: Rulebook, change: str = "") -> Source:
    """The aspects that move opinion, the most negative first."""
    moving = [each for each in findings.aspects if each.effect != "none"] if findings else []
    moving.sort(key=lambda each: (each.effect != "negative", -(each.coef or 0)))
    return effects(findings, [each.aspect for each in moving], book, change)


def edges(findings: Findings | None, book: Rulebook, change: str = "") -> Source:
    links = findings.edges if findings else ()
    known = {*book.aspects, *(each.aspect for each in (findings.aspects if findings else ()))}
    ends = Column.of("aspects", "list", [[edge.source, edge.target] for edge in links], known)
    columns = [
        *columns_of(Edge, links, known),
        replace(ends, shown=False),
        Column.of("stale", "flag", [bool(change)] * len(links)),
    ]
    return Source(len(links), columns, _findings_notes(findings, change))


def _findings_notes(findings: Findings | None, change: str) -> tuple[str, ...]:
    if findings is None:
        return ('Nothing is measured yet. Run "aspectry analyze".',)
    return stale_notes(change, "aspectry analyze")


def _lexicons(knowledge: Knowledge, stale: Staleness) -> Source:
    lexicons = list(knowledge.rulebook.lexicons.values())
    columns = [
        Column.of("name", "text", [lexicon.name for lexicon in lexicons]),
        Column.of("entries", "number", [len(lexicon.entries) for lexicon in lexicons]),
        Column.of("file", "text", [knowledge.rulebook.homes[each.key].name for each in lexicons]),
        replace(Column.of("words", "list", [sorted(_words(x)) for x in lexicons]), shown=False),
    ]
    return Source(len(lexicons), columns)


def _findings(knowledge: Knowledge) -> Findings | None:
    return knowledge.analysis and knowledge.analysis.findings


SOURCES: dict[str, Callable[[Knowledge, Staleness], Source]] = {
    "rules": _rules,
    "aspects": lambda k, stale: effects(
        _findings(k), list(k.rulebook.aspects), k.rulebook, stale.analysis
    ),
    "factors": lambda k, stale: factors(_findings(k), k.rulebook, stale.analysis),
    "edges": lambda k, stale: edges(_findings(k), k.rulebook, stale.analysis),
    "lexicons": _lexicons,
}
