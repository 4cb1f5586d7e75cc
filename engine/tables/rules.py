"""Query sources over the definitions: rules and lexicons."""

from typing import get_args

from ...dsl.model import Aspect, Connection, Definition, Rule, Triple
from ...dsl.printer import print_path
from ...dsl.references import lexicon_words, rule_aspects
from ...kb.findings import TripleMeasure
from ...kb.knowledge import Knowledge, RuleKind
from ...kb.query.table import Row
from ..workspace import Workspace
from .findings import ASPECTS, stale_note
from .schema import STALE, Field, Rows, Schema, aspect_names, fields_of


def _rules(workspace: Workspace, knowledge: Knowledge) -> Rows:
    book, evaluation = knowledge.rulebook, knowledge.evaluation
    scores = {score.rule: score for score in evaluation.scores.rules} if evaluation else {}
    notes: set[str] = set()
    analysis_note = stale_note(workspace.changed_since(knowledge.analysis, knowledge), "analyze")
    evaluation_note = stale_note(workspace.changed_since(evaluation, knowledge), "evaluate")

    def describe(rule: Rule | Triple) -> Row:
        origin = knowledge.origin(rule)
        row: Row = {
            "name": rule.name,
            "kind": knowledge.kind(rule),
            "aspects": rule_aspects(rule, book),
            "off": rule.off,
            "origin": origin and f"{origin.maker} {origin.method}",
            "file": book.homes[rule.key].name,
            "comment": rule.comment,
            "stale": False,
        }
        if isinstance(rule, Triple):
            row |= {"path": print_path(rule), "connection": rule.connection}
            if measure := knowledge.measure(rule):
                row = vars(measure) | row | {"stale": bool(analysis_note)}
                notes.add(analysis_note)
        elif score := scores.get(rule.name):
            row |= {"precision": score.precision, "support": score.hits}
            row |= {"errors": score.errors, "alone": score.alone, "stale": bool(evaluation_note)}
            notes.add(evaluation_note)
        return row

    rows = [
        describe(rule)
        for rule in (*book.rules.values(), *(d for d in book if isinstance(d, Triple)))
    ]
    return Rows.of(rows, sorted(notes))


def _lexicons(workspace: Workspace, knowledge: Knowledge) -> Rows:
    return Rows.of(
        {
            "name": lexicon.name,
            "entries": len(lexicon.entries),
            "file": knowledge.rulebook.homes[lexicon.key].name,
            "words": sorted(lexicon_words(lexicon)),
        }
        for lexicon in knowledge.rulebook.lexicons.values()
    )


RULES = Schema(
    "rules",
    "The rules and triples, with what was measured of them",
    [
        Field("name"),
        Field("kind", choices=get_args(RuleKind)),
        Field("aspects", "list", aspect_names),
        Field("path"),
        Field("connection", choices=get_args(Connection)),
        *fields_of(TripleMeasure, "polarity share reviews lift identified supported note"),
        *(Field(name, "number") for name in ("precision", "support", "errors", "alone")),
        Field("off", "flag"),
        Field("origin"),
        Field("file"),
        Field("comment"),
        STALE,
    ],
    _rules,
    "name kind aspects connection identified polarity share reviews lift precision support"
    " off stale",
)
LEXICONS = Schema(
    "lexicons",
    "The word lists",
    [Field("name"), Field("entries", "number"), Field("file"), Field("words", "list", shown=False)],
    _lexicons,
)
SCHEMAS = [RULES, LEXICONS]


def measurements_of(workspace: Workspace, knowledge: Knowledge, definition: Definition) -> Row:
    """The figures in a definition's row of `rules` or `aspects`."""
    if isinstance(definition, Aspect):
        schema, names = ASPECTS, "reviews frequency odds_ratio ci_low ci_high p effect note stale"
    elif isinstance(definition, Rule | Triple):
        schema, names = RULES, "polarity share reviews lift identified supported note stale"
        names += " precision support errors alone"
    else:
        return {}
    rows = schema.load(workspace, knowledge)
    place = rows.take(schema.fields[0].name)(range(rows.size)).index(definition.name)
    cells = {name: rows.take(name)([place])[0] for name in names.split()}
    return {name: value for name, value in cells.items() if value is not None}
