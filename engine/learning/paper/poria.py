"""Method 3: the poria pack, with clues taken from the training data."""

import re
from dataclasses import replace

from ....dsl.diagnostics import AspectryError
from ....dsl.model import Definition, Entry, Extract, Lexicon
from ....dsl.rulebook import Rulebook
from ....kb.edits.files import free_name
from ..lesson import Lesson
from .evidence import with_evidence

CLUES = re.compile(r"@poria_clues\b")


def learn(lesson: Lesson) -> list[Definition]:
    """A lexicon of the clues, and a copy of each of the pack's clue rules that reads it."""
    given = lesson.given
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
    if not (clues := training_clues(lesson)):
        return []
    name = free_name("training_clues", given.lexicons)
    lexicon = Lexicon(name, frozenset(map(Entry, clues)), comment="The clues of the training data.")
    copies = [
        replace(
            *Rulebook.parse(CLUES.sub(f"@{name}", rule.source)),
            name=free_name(f"{rule.name}_trained", [*given.rules, *given.triples]),
            comment=f"As {rule.name}, with the clues of the training data.",
            source="",
        )
        for rule in readers
    ]
    return with_evidence([lexicon, *copies], lesson)


def training_clues(lesson: Lesson) -> set[str]:
    """The implicit spans. Where none is marked, those that hold no noun stand in."""
    gold = lesson.gold
    implicit = gold.implicit
    if not implicit.any():
        spans = (slice(a, b) for a, b in zip(gold.start, gold.end, strict=True))
        implicit = [{"NOUN", "PROPN"}.isdisjoint(gold.tokens.strings("POS", s)) for s in spans]
    return {term.lower() for term in gold.written(gold.start[implicit], gold.end[implicit])}
