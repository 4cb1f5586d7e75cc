"""Query sources over the definitions: rules and lexicons."""

from typing import get_args

from ...dsl.memo import cache_by_identity
from ...dsl.model import Aspect, Connection, Definition, Rule, Triple
from ...dsl.printer import print_path
from ...dsl.references import lexicon_words, rule_aspects, rule_lexicons
from ...kb.findings import TripleMeasure
from ...kb.knowledge import Knowledge, RuleKind
from ...kb.query.table import Row
from ...kb.usage import RuleUsage
from ..workspace import Workspace
from .findings import ASPECTS, stale_note
from .schema import STALE, Field, Rows, Schema, aspect_names, fields_of

TRAINED = (
    "Precision on training data flatters a learned rule."
    ' For a fair figure, run "aspectry evaluate" on other gold data.'
)


def _rules(workspace: Workspace, knowledge: Knowledge) -> Rows:
    rows: list[Row] = _describe_rules(knowledge)
    notes = {TRAINED for row in rows if row.get("trained")}
    for command, measurement in ("analyze", knowledge.analysis), ("evaluate", knowledge.evaluation):
        measured = [command in row["measured_by"] for row in rows]
        if any(measured) and (change := workspace.changed_since(measurement, knowledge)):
            notes.add(stale_note(change, command))
            rows = [r | {"stale": True} if m else r for r, m in zip(rows, measured, strict=True)]
    return Rows.of(rows, sorted(notes))


@cache_by_identity
def _describe_rules(knowledge: Knowledge) -> list[Row]:
    """All but what is stale, which depends on the reviews and the model too."""
    book, evaluation = knowledge.rulebook, knowledge.evaluation
    scores = {score.rule: score for score in evaluation.scores.rules} if evaluation else {}
    usage = {each.rule: each for each in knowledge.analysis.usage} if knowledge.analysis else {}

    def describe(rule: Rule | Triple) -> Row:
        aspect = book.aspects[rule.name.partition(".")[0]] if rule.name in book.word_lists else None
        origin, commands = knowledge.origin(aspect or rule), []
        row: Row = {
            "name": rule.name,
            "kind": "words" if aspect else knowledge.kind(rule),
            "aspects": sorted(book.lineage(aspect.name)) if aspect else rule_aspects(rule, book),
            "lexicons": rule_lexicons(rule, book) if isinstance(rule, Rule) and not aspect else [],
            "off": rule.off,
            "origin": origin and f"{origin.maker} {origin.method}",
            "file": book.homes[(aspect or rule).key].name,
            "comment": (aspect or rule).comment,
            "stale": False,
        }
        if isinstance(rule, Triple):
            row |= {"path": print_path(rule), "connection": rule.connection}
        if figures := knowledge.measure(rule) if isinstance(rule, Triple) else usage.get(rule.name):
            row = vars(figures) | row
            commands.append("analyze")
        if evaluation and (score := scores.get(rule.name)):
            gold = evaluation.scores.gold
            row["trained"] = trained = origin and (origin.maker, origin.used) == ("learn", gold)
            row |= {"precision": score.precision, "support": score.hits, "errors": score.errors}
            row |= {"alone": score.alone, "measured_on": gold + " (training data)" * bool(trained)}
            commands.append("evaluate")
        return row | {"measured_by": commands}

    triples = (definition for definition in book if isinstance(definition, Triple))
    return [describe(rule) for rule in (*book.rules.values(), *triples, *book.word_lists.values())]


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
    "The rules, word lists and triples, with what was measured of them",
    [
        Field("name"),
        Field("kind", choices=(*get_args(RuleKind), "words")),
        Field("aspects", "list", aspect_names),
        Field("path"),
        Field("connection", choices=get_args(Connection)),
        *fields_of(RuleUsage, "polarity share reviews mentions negative_share"),
        *fields_of(TripleMeasure, "lift added added_low added_high synergy held_out_share"),
        *fields_of(TripleMeasure, "identified supported note"),
        *(Field(name, "number") for name in ("precision", "support", "errors", "alone")),
        Field("measured_on"),
        Field("lexicons", "list", lambda knowledge: knowledge.rulebook.lexicon_names),
        Field("off", "flag"),
        Field("origin"),
        Field("file"),
        Field("comment"),
        STALE,
    ],
    _rules,
    "name kind path polarity share reviews mentions negative_share lift precision measured_on"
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
        schema, names = RULES, "polarity share reviews mentions negative_share lift identified"
        names += " supported note stale precision support errors alone measured_on"
    else:
        return {}
    rows = schema.read(workspace, knowledge)
    place = rows.take(schema.fields[0].name)(range(rows.size)).index(definition.name)
    cells = {name: rows.take(name)([place])[0] for name in names.split()}
    return {name: value for name, value in cells.items() if value is not None}
