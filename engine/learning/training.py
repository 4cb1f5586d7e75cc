"""Runs a learning method on a knowledge base: once, or in folds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Definition
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import Knowledge
from ..matching.annotation import Annotation
from ..matching.compiler import compile_rules
from .methods import load_learner
from .metrics import score_exact
from .predictions import Predictions, pool_folds, predict
from .recording import LearnedRules, find_optional_rules, prepare, record
from .task import LearningTask


def train(knowledge: Knowledge, method: str, task: LearningTask) -> LearnedRules:
    """Learns without the packs' general rules, and then finds which of them do harm.

    The task's `given` is worked out here, from `knowledge`.
    """
    learn, gold = load_learner(method), task.gold
    if not gold.spans and not (gold.labels and method == "default"):
        remedy = "Use the default method." if gold.labels else "Mark more terms."
        raise AspectryError(f"{gold.gold.name} marks no whole word to learn from. {remedy}")
    knowledge = prepare(knowledge, method)
    book = knowledge.rulebook
    optional = [] if method == "poria" or not gold.spans else find_optional_rules(knowledge)
    # A learned rule that a person switched off counts as on, so that none is learned in its place.
    refused = [r for r in book.rules.values() if r.off and knowledge.kind(r) == "learned"]
    given = book.plus(replace(rule, off=not rule.off) for rule in (*optional, *refused))
    definitions: list[Definition] = learn(replace(task, given=given, deleted=knowledge.deleted))
    harmful = _find_harmful(book.plus(definitions), [rule.name for rule in optional], task)
    return LearnedRules(method, gold.gold.name, definitions, harmful)


def _find_harmful(book: Rulebook, optional: Sequence[str], task: LearningTask) -> list[str]:
    """From all off, switches on each rule that does not lower the training data's exact F1."""
    program = compile_rules(book, task.language)

    def f1(off: Collection[str]) -> float:
        rules = tuple(rule for rule in program.rules if rule.name not in off and not rule.weights)
        found = Annotation(task.gold.annotator, replace(program, rules=rules)).mentions
        return score_exact(task.gold, found).f1

    off, best = list(optional), f1(optional)
    for name in [*optional, *optional]:  # twice, as one rule can mend the false hits of another
        if name in off and (trial := f1(fewer := [each for each in off if each != name])) >= best:
            off, best = fewer, trial
    return off if best > f1(()) else []


def predict_folds(knowledge: Knowledge, method: str, task: LearningTask, folds: int) -> Predictions:
    """Each fold's mentions, by the rule files that `learn` would write from the other folds."""
    parts = []
    for training, test in task.gold.folds(folds):
        learned = record(knowledge, train(knowledge, method, replace(task, gold=training)))
        parts.append(predict(learned.rulebook, task.language, test))
    return pool_folds(parts)
