"""Renames a definition wherever it is named."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...dsl.builder import RESERVED
from ...dsl.diagnostics import AspectryError
from ...dsl.model import Definition
from ...dsl.symbols import Symbol, symbols
from ..knowledge import Knowledge
from ..rdf.turtle import link
from .files import refresh_fingerprints, with_sources


def find_uses(source: str, definition: Definition) -> Iterator[Symbol]:
    """Where some rule text names a definition."""
    if definition.name in source:
        wanted = definition.keyword, definition.name
        yield from (symbol for symbol in symbols(source) if (symbol.role, symbol.text) == wanted)


def replace_uses(users: Iterable[Definition], definition: Definition, name: str) -> dict[str, str]:
    """The new text, by key, of each of `users` that names the definition."""
    sources: dict[str, str] = {}
    for user in users:
        for symbol in reversed(list(find_uses(user.source, definition))):
            source = sources.get(user.key, user.source)
            sources[user.key] = source[: symbol.start] + name + source[symbol.end :]
    return sources


def check_new_name(name: str, role: str, taken: Iterable[str]) -> None:
    """Refuses a name that is no name, or that would make two things one."""
    if not re.fullmatch(r"\w+", name):
        raise AspectryError(f'"{name}" cannot be a name. Use letters, digits and underscores.')
    if name.casefold() in map(str.casefold, taken):
        raise AspectryError(f'The name "{name}" is taken by another {role}.')


def check_rename(knowledge: Knowledge, holder: Definition, symbol: Symbol, name: str) -> None:
    """Checks a new name for a definition, or for a node of `holder`."""
    book = knowledge.rulebook
    if symbol.role == "node":
        if "_" in (name, symbol.text) or RESERVED.fullmatch(name):
            raise AspectryError('Neither "_" nor a word of the language is the name of a node.')
        taken = {each.text for each in symbols(holder.source) if each.role == "node"}
    elif symbol.role in ("rule", "triple"):
        taken = {*book.rules, *book.triples}
    else:
        taken = {each.name for each in book if each.keyword == symbol.role}
        taken |= book.lexicon_names if symbol.role == "lexicon" else set()
    check_new_name(name, symbol.role, taken - {symbol.text})


def rename_definition(knowledge: Knowledge, definition: Definition, name: str) -> Knowledge:
    """The definition now counts as a person's. Those that merely refer to it stay as they were."""
    check_rename(knowledge, definition, symbols(definition.source)[0], name)
    sources = replace_uses(knowledge.rulebook, definition, name)
    unedited = {d.key for d in knowledge.rulebook if (o := knowledge.origin(d)) and o.matches(d)}
    result = refresh_fingerprints(with_sources(knowledge, sources), unedited)
    key, origin = replace(definition, name=name).key, knowledge.origin(definition)
    # The old name keeps its origin for now, and so is recorded as deleted.
    origins = result.origins | ({replace(origin, definition=key)} if origin else set())
    old, new = link(knowledge.base, definition.key), link(knowledge.base, key)
    annotations = frozenset(
        (new if subject == old else subject, predicate, new if value == old else value)
        for subject, predicate, value in knowledge.annotations
    )
    return replace(result, origins=origins, annotations=annotations)
