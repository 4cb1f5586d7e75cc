"""All that is known of one definition."""

from dataclasses import dataclass, replace
from typing import Any

from ...dsl.model import Aspect, Definition, Rule, Triple
from ...dsl.references import find_users
from ...dsl.word_lists import word_rules
from ...kb.knowledge import Knowledge
from ...kb.query.table import Row
from ..matching.compiler import Compiler, compile_rules, dependency_patterns
from ..matching.usage import WordCount


@dataclass(frozen=True)
class Profile:
    """`matches` counts a rule's matches in the stored reviews, as they are now."""

    definition: Definition
    file: str
    line: int
    provenance: str
    used_by: tuple[str, ...]
    measurements: Row
    stale: bool
    patterns: tuple[list[dict[str, Any]], ...]
    matches: int | None = None
    words: tuple[WordCount, ...] = ()  # an aspect's, in the stored reviews


def build_profile(definition: Definition, knowledge: Knowledge, measurements: Row) -> Profile:
    home = knowledge.rulebook.homes[definition.key]
    start = next(at for at, each in home.with_offsets() if each.key == definition.key)
    line = home.text.count("\n", 0, start) + 1
    row = dict(measurements)
    users = tuple(user.name for user in find_users(definition, knowledge.rulebook))
    stale = row.pop("stale", False)
    provenance, patterns = _provenance(definition, knowledge), _patterns(definition, knowledge)
    return Profile(definition, home.name, line, provenance, users, row, stale, patterns)


def _patterns(definition: Definition, knowledge: Knowledge) -> tuple[list[dict[str, Any]], ...]:
    """What a rule, an aspect's word lists or a triple compile to, even when switched off."""
    book, language = knowledge.rulebook, knowledge.language
    if isinstance(definition, Triple):
        book = book.plus([replace(definition, off=False)])
        return tuple(dependency_patterns(book, compile_rules(book, language))[definition.name])
    rules = word_rules(definition) if isinstance(definition, Aspect) else [definition]
    compiled = (Compiler(book, language).rule(rule) for rule in rules if isinstance(rule, Rule))
    return tuple(pattern for rule in compiled for pattern in rule.patterns())


def _provenance(definition: Definition, knowledge: Knowledge) -> str:
    if not (origin := knowledge.origin(definition)):
        return "written by hand"
    made = (
        f"copied from the {origin.method} pack"
        if origin.maker == "pack"
        else f"written by {origin.maker} ({origin.method})"
    )
    used = f" from {origin.used}" if origin.used else ""
    return made + used + ", and edited since" * (not origin.matches(definition))
