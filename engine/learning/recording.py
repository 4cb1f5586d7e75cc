"""Writes what was learned into a knowledge base, and takes it out again."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...dsl.model import Definition, Extract, Rule
from ...kb.edits.files import (
    record_origins,
    with_sources,
    with_texts,
    without_generated,
    write_generated,
)
from ...kb.knowledge import Knowledge
from ...kb.packs import with_packs

FILE = "rules/learned.rules"
HEADER = """Written by "aspectry learn", with each rule's figures on the training data.
Learning again replaces these. Whatever you edit stays, and is taken as given."""
OFF = '\n  off  # by "aspectry learn". Delete this line to keep the rule on for good.'
_OPENING = re.compile(r"^rule\s+\S+\s*\{", re.MULTILINE)
_OFF = re.compile(r"\s+".join(["", *map(re.escape, OFF.split())]))


@dataclass(frozen=True)
class LearnedRules:
    """What a method made of a gold file: new definitions, and pack rules to do without."""

    method: str
    gold: str
    definitions: Sequence[Definition]
    harmful: Collection[str]


def undo_learning(knowledge: Knowledge) -> Knowledge:
    """Undoes the last run of `learn`, but for whatever a person has edited since."""
    knowledge = without_generated(knowledge, "learn")
    for file in knowledge.files:
        if file.name == FILE and file.text.replace("# ", "").strip() == HEADER:
            knowledge = with_texts(knowledge, {FILE: None})
    rules = (r for r in knowledge.rulebook.rules.values() if knowledge.is_unedited(r, "pack"))
    return _rewrite(knowledge, {rule: _OFF.sub("", rule.source) for rule in rules if rule.off})


def prepare(knowledge: Knowledge, method: str) -> Knowledge:
    """What a method starts from."""
    return with_packs(undo_learning(knowledge), ["poria"] if method == "poria" else [])


def find_optional_rules(knowledge: Knowledge) -> list[Rule]:
    """The unedited pack rules that only find terms. Those that name aspects feed the analysis."""
    return [
        rule
        for rule in knowledge.rulebook.rules.values()
        if knowledge.is_unedited(rule, "pack")
        and not rule.off
        and all(isinstance(action, Extract) and not action.aspect for action in rule.actions)
    ]


def record(knowledge: Knowledge, outcome: LearnedRules) -> Knowledge:
    knowledge = prepare(knowledge, outcome.method)
    off = {
        rule: _OPENING.sub(lambda opening: opening[0] + OFF, rule.source, count=1)
        for rule in find_optional_rules(knowledge)
        if rule.name in outcome.harmful
    }
    return write_generated(
        _rewrite(knowledge, off),
        FILE,
        outcome.definitions,
        "learn",
        outcome.method,
        header=HEADER,
        used=outcome.gold,
    )


def _rewrite(knowledge: Knowledge, sources: Mapping[Rule, str]) -> Knowledge:
    """Gives pack rules new text, which does not count as a person's edit."""
    packs = {rule.key: origin.method for rule in sources if (origin := knowledge.origin(rule))}
    knowledge = with_sources(knowledge, {rule.key: source for rule, source in sources.items()})
    for pack in set(packs.values()):
        knowledge = record_origins(
            knowledge, [key for key in packs if packs[key] == pack], "pack", pack
        )
    return knowledge
