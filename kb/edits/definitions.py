"""Defines, rewrites, drops and switches definitions, as a person asks at the prompt."""

from ...dsl.diagnostics import AspectryError
from ...dsl.model import (
    Aspect,
    Definition,
    Lexicon,
    Rule,
    Triple,
)
from ...dsl.parser import parse_file
from ...dsl.references import find_users
from ...dsl.rulebook import BUILT_IN_LEXICONS
from ...dsl.splicing import (
    cut_text,
    find_separator,
    insert_after,
    list_subtrees,
    parse_source,
)
from ...dsl.text import normalize_text
from ..knowledge import Knowledge
from .files import append_sources, with_sources

CUSTOM = "rules/custom.rules"  # the home of what is defined at the prompt


def add_definitions(knowledge: Knowledge, text: str) -> Knowledge:
    """Adds the definitions in `text`. One that exists is replaced in place, under its comment."""
    known = {definition.key: definition for definition in knowledge.rulebook}
    sources, new = {}, []
    for definition in parse_file(normalize_text(text), "input").definitions:
        if (old := known.pop(definition.key, None)) is None:
            new.append(definition.preamble + definition.source)
        else:
            comment = old.source[: parse_source(old).meta.start_pos] * (not definition.comment)
            sources[old.key] = comment + definition.source
    return append_sources(with_sources(knowledge, sources), CUSTOM, new)


def rewrite_definition(knowledge: Knowledge, definition: Definition, text: str) -> Knowledge:
    """Puts `text` in place of a definition, unless somebody has changed that since it was read."""
    if not any(
        (d.key, d.source) == (definition.key, definition.source) for d in knowledge.rulebook
    ):
        raise AspectryError(f"{definition.name} was changed elsewhere meanwhile. Edit it afresh.")
    if not parse_file(text, "input").definitions:
        raise AspectryError(
            f'The text defines nothing. To remove it, use "drop {definition.name}".'
        )
    return with_sources(knowledge, {definition.key: text.strip("\r\n")})


def drop_definition(knowledge: Knowledge, definition: Definition) -> Knowledge:
    """Removes a definition that nothing needs. An aspect takes with it its mined triples, and the
    children and rules that came with it, unless a person has edited them."""
    if isinstance(definition, Lexicon) and definition.name in BUILT_IN_LEXICONS:
        return with_sources(knowledge, {definition.key: ""})  # its users get the built-in one
    doomed = [definition]
    for each in doomed:
        users = [u for u in find_users(each, knowledge.rulebook) if not knowledge.is_mined(u)]
        if kept := [
            user.name
            for user in users
            if not isinstance(each, Aspect)
            or not (knowledge.is_unedited(user, "discover") or knowledge.is_unedited(user, "pack"))
        ]:
            raise AspectryError(
                f"{each.name} is used by {', '.join(kept)}. Change or drop those first."
            )
        doomed += [user for user in users if user not in doomed]
    return with_sources(knowledge, {each.key: "" for each in doomed})


def switch_rule(knowledge: Knowledge, definition: Definition, off: bool) -> Knowledge:
    """Writes or removes the word `off` in a rule or a triple."""
    if not isinstance(definition, Rule | Triple):
        raise AspectryError(f"Only rules and triples can be switched off, not {definition.key}.")
    if definition.off == off:
        return knowledge
    source, parts = definition.source, list_subtrees(parse_source(definition))
    if not off:
        for part in reversed([part for part in parts if part.data == "off"]):
            source = cut_text(source, part.meta.start_pos, part.meta.end_pos)
    elif isinstance(definition, Triple):
        source = insert_after(source, parts[1], "off")
    else:
        at = parts[1].meta.start_pos
        source = f"{source[:at]}off{find_separator(source, at)}{source[at:]}"
    return with_sources(knowledge, {definition.key: source})
