"""Runs a learning method on a knowledge base: once, or in folds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...dsl.diagnostics import AspectryError
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import Knowledge
from ..matching.annotation import Annotation
from ..matching.compiler import compile_rules
from .lesson import Lesson
from .methods import learner
from .metrics import exact
from .polarity import learn_polarity
from .predictions import Predictions, predict
from .recording import Outcome, dispensable, prepared, with_outcome


def train(knowledge: Knowledge, method: str, lesson: Lesson) -> Outcome:
    """Learns without the packs' general rules, and then finds which of them do harm.

    The lesson's `given` is worked out here, from `knowledge`.
    """
    learn, gold = learner(method), lesson.gold
    if not gold.spans:
        raise AspectryError(f"{gold.gold.name} marks no whole word to learn from. Mark more terms.")
    knowledge = prepared(knowledge, method)
    book = knowledge.rulebook
    spare = [] if method == "poria" else dispensable(knowledge)
    # A learned rule that a person switched off counts as on, so that none is learned in its place.
    shunned = [r for r in book.rules.values() if r.off and knowledge.kind(r) == "learned"]
    given = book.plus(replace(rule, off=not rule.off) for rule in (*spare, *shunned))
    definitions = learn(replace(lesson, given=given))
    if method == "default":
        definitions += learn_polarity(replace(lesson, given=given))
    needless = _needless(book.plus(definitions), [rule.name for rule in spare], lesson)
    return Outcome(method, gold.gold.name, definitions, needless)


def _needless(book: Rulebook, spare: Sequence[str], lesson: Lesson) -> list[str]:
    """From all off, switches on each rule that does not lower the training data's exact F1."""
    program = compile_rules(book, lesson.language)

    def f1(off: Collection[str]) -> float:
        rules = tuple(rule for rule in program.rules if rule.name not in off)
        found = Annotation(lesson.gold.annotator, replace(program, rules=rules)).mentions
        return exact(lesson.gold, found.start, found.end).f1

    off, best = list(spare), f1(spare)
    for name in [*spare, *spare]:  # twice, as one rule can mend the false hits of another
        if name in off and (trial := f1(fewer := [each for each in off if each != name])) >= best:
            off, best = fewer, trial
    return off if best > f1(()) else []


def cross_validate(knowledge: Knowledge, method: str, lesson: Lesson, folds: int) -> Predictions:
    """Each fold's mentions, by the rule files that `learn` would write from the other folds."""
    parts = []
    for training, test in lesson.gold.folds(folds):
        learned = with_outcome(knowledge, train(knowledge, method, replace(lesson, gold=training)))
        parts.append(predict(learned.rulebook, lesson.language, test))
    return Predictions.pooled(parts)
