"""Method 3: the poria pack, with clues taken from the training data."""

import re
from dataclasses import replace

import numpy as np

from ....dsl.diagnostics import AspectryError
from ....dsl.model import Definition, Entry, Extract, Lexicon
from ....dsl.rulebook import Rulebook
from ....kb.edits.files import free_name
from ..task import LearningTask
from .evidence import add_evidence

CLUES = re.compile(r"@poria_clues\b")


def learn(task: LearningTask) -> list[Definition]:
    """A lexicon of the clues, and a copy of each of the pack's clue rules that reads it."""
    given = task.given
    readers = [
        rule
        for rule in given.rules.values()
        if CLUES.search(rule.source)
        and not rule.off
        and any(isinstance(action, Extract) and action.implicit for action in rule.actions)
    ]
    if not readers:
        raise AspectryError(
            "No rule that is on reads @poria_clues, which this method fills.\n"
            "Delete rules/poria.rules and learn again, to start from a fresh copy of the pack."
        )
    if not (clues := list_training_clues(task)):
        return []
    name = free_name("training_clues", given.lexicons)
    lexicon = Lexicon(name, frozenset(map(Entry, clues)), comment="The clues of the training data.")
    copies = [
        replace(
            Rulebook.parse(CLUES.sub(f"@{name}", rule.source)).rules[rule.name],
            name=free_name(f"{rule.name}_trained", [*given.rules, *given.triples]),
            comment=f"As {rule.name}, with the clues of the training data.",
            source="",
        )
        for rule in readers
    ]
    return add_evidence(task, copies, lexicon)


def list_training_clues(task: LearningTask) -> set[str]:
    """The implicit spans. Where none is marked, those that hold no noun stand in."""
    gold = task.gold
    implicit = gold.implicit
    if not implicit.any():
        spans = (slice(a, b) for a, b in zip(gold.terms.start, gold.terms.end, strict=True))
        implicit = [{"NOUN", "PROPN"}.isdisjoint(gold.tokens.strings("POS", s)) for s in spans]
    return {term.lower() for term in gold.quote(gold.terms[np.array(implicit)])}
