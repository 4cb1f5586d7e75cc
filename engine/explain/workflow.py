"""Runs the explaining tools on a knowledge base's rules, reviews and gold data."""

from dataclasses import replace

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import unmark
from ...dsl.model import Aspect, Definition, Extract, Rule
from ...kb.knowledge import Knowledge
from ...kb.query.table import Row
from ..learning.workflow import last_gold
from ..matching.compiler import Compiler
from ..workspace import Workspace, labels_of, program_of
from .concordance import Concordance, mentions_of, read_pattern
from .drafts import Draft, candidates, measured
from .effects import Effect, changes, f1
from .profiles import Profile, profile
from .trials import Trial
from .why import Verdict, rules_named, verdicts


def show(workspace: Workspace, definition: Definition, measurements: Row) -> Profile:
    found = profile(definition, workspace.knowledge, measurements)
    counted = isinstance(definition, Rule) and workspace.corpora().list()
    return replace(found, matches=len(find(workspace, definition.key))) if counted else found


def try_text(knowledge: Knowledge, text: str) -> Trial:
    return Trial(text, knowledge.model, program_of(knowledge))


def why(knowledge: Knowledge, name: str, text: str) -> list[Verdict]:
    return verdicts(rules_named(name, knowledge.rulebook), knowledge, try_text(knowledge, text))


def find(workspace: Workspace, pattern: str) -> Concordance:
    knowledge = workspace.knowledge
    if pattern in knowledge.rulebook.aspects:
        mentions = mentions_of(pattern, workspace.annotation(knowledge))
        return Concordance(workspace.corpus(), [mentions])
    block = read_pattern(pattern, knowledge.rulebook, labels_of(knowledge))
    plans = Compiler(knowledge.rulebook, knowledge.language).plans(block)
    return Concordance(workspace.corpus(), workspace.annotator().runner.run(plans))


def draft(workspace: Workspace, sentence: str, aspect: str | None, implicit: bool) -> list[Draft]:
    knowledge, (text, spans) = workspace.knowledge, unmark(sentence)
    if len(spans) != 1:
        raise AspectryError('Mark one term in square brackets: "The [battery] dies fast".')
    book = knowledge.rulebook
    action = Extract(("term",), (), (), aspect and book.find(aspect, Aspect).name, implicit)
    compiler, listed = Compiler(book, knowledge.language), workspace.corpora().list()
    stored = (workspace.corpus(), workspace.annotation(knowledge)) if listed else None
    rules = candidates(try_text(knowledge, text), spans[0], book, compiler, action)
    return measured(rules, compiler, stored, last_gold(workspace))


def measure_effect(workspace: Workspace, before: Knowledge, after: Knowledge) -> Effect:
    programs, found = (program_of(before), program_of(after)), None
    if workspace.corpora().list():
        found = tuple(changes(workspace.corpus(), *map(workspace.annotator().annotate, programs)))
    gold = last_gold(workspace)
    return Effect(found, *(f1(program, gold) for program in programs if gold))
