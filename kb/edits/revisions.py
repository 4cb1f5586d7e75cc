"""The edits that a person asks for at the prompt. Each leaves the text around it as it was."""

import re
from collections.abc import Iterable, Iterator

from lark import Token, Tree

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import (
    OWNED_KINDS,
    WORD_KINDS,
    Aspect,
    Definition,
    Lexicon,
    Rule,
    Triple,
    WordKind,
)
from ...dsl.parser import parse_file
from ...dsl.printer import WIDTH, print_word
from ...dsl.syntax import parse_tree, unquote
from ...dsl.text import normalize_text
from ..knowledge import Knowledge
from .files import append_sources, with_sources
from .renaming import find_uses

CUSTOM = "rules/custom.rules"  # the home of what is defined at the prompt


def add_definitions(knowledge: Knowledge, text: str) -> Knowledge:
    """Adds the definitions in `text`. One that exists is replaced in place, under its comment."""
    known = {definition.key: definition for definition in knowledge.rulebook}
    sources, new = {}, []
    for definition in parse_file(normalize_text(text), "input").definitions:
        if (old := known.pop(definition.key, None)) is None:
            new.append(definition.preamble + definition.source)
        else:
            comment = old.source[: _tree(old).meta.start_pos] * (not definition.comment)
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
    return with_sources(knowledge, {definition.key: normalize_text(text).strip("\n")})


def drop_definition(knowledge: Knowledge, definition: Definition) -> Knowledge:
    """Removes a definition that nothing needs. An aspect takes with it its mined triples, and the
    children and rules that came with it, unless a person has edited them."""
    doomed = [definition]
    for each in doomed:
        users = [user for user in find_users(knowledge, each) if not _mined(knowledge, user)]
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


def find_users(knowledge: Knowledge, definition: Definition) -> list[Definition]:
    others = (each for each in knowledge.rulebook if not isinstance(each, Lexicon))
    return [d for d in others if any(not use.defines for use in find_uses(d.source, definition))]


def switch_rule(knowledge: Knowledge, definition: Definition, off: bool) -> Knowledge:
    """Writes or removes the word `off` in a rule or a triple."""
    if not isinstance(definition, Rule | Triple):
        raise AspectryError(f"Only rules and triples can be switched off, not {definition.key}.")
    if definition.off == off:
        return knowledge
    source, parts = definition.source, _parts(_tree(definition))
    if not off:
        for part in reversed([part for part in parts if part.data == "off"]):
            source = _cut(source, part.meta.start_pos, part.meta.end_pos)
    elif isinstance(definition, Triple):
        source = _after(source, parts[1], "off")
    else:
        at = parts[1].meta.start_pos
        source = f"{source[:at]}off{_gap(source, at)}{source[at:]}"
    return with_sources(knowledge, {definition.key: source})


def with_words(knowledge: Knowledge, name: str, kind: WordKind, words: Iterable[str]) -> Knowledge:
    """Adds words to one of an aspect's lists, and takes them from any other of its lists."""
    if kind not in WORD_KINDS:
        raise AspectryError(f'Unknown kind "{kind}". {did_you_mean(kind, WORD_KINDS)}')
    for word in words:
        aspect = knowledge.rulebook.find(name, Aspect)
        owner = knowledge.rulebook.owners.get(word.lower(), aspect.name)
        if kind in OWNED_KINDS and owner != aspect.name:
            raise AspectryError(
                f'"{word}" belongs to {owner}. Use: move {print_word(word)} to {aspect.name}'
            )
        if kind not in _kinds(aspect, word) or _is_weighted(aspect, word):
            knowledge = _without_word(knowledge, aspect, word)
            source = _append_word(knowledge.rulebook.aspects[aspect.name], kind, print_word(word))
            knowledge = with_sources(knowledge, {aspect.key: source})
    return knowledge


def move_words(knowledge: Knowledge, words: Iterable[str], name: str) -> Knowledge:
    for word in words:
        owner = _owner(knowledge, word)
        if owner != knowledge.rulebook.find(name, Aspect):
            if _is_weighted(owner, word) and word.lower() not in knowledge.rulebook.owners:
                raise AspectryError(f'"{word}" has a weight in {owner.name}. Edit its rule file.')
            kind = _kinds(owner, word)[0]
            knowledge = with_words(_without_word(knowledge, owner, word), name, kind, [word])
    return knowledge


def without_words(knowledge: Knowledge, words: Iterable[str], name: str | None = None) -> Knowledge:
    """Takes words from the aspects that they belong to, or from the one named."""
    for word in words:
        knowledge = _without_word(knowledge, _owner(knowledge, word, name), word)
    return knowledge


def _without_word(knowledge: Knowledge, aspect: Aspect, word: str) -> Knowledge:
    while kinds := _kinds(aspect, word):
        source = aspect.source
        for start, end in sorted(_places(aspect, word, kinds[0]), reverse=True):
            source = _cut(source, start, end)
        knowledge = with_sources(knowledge, {aspect.key: source})
        aspect = knowledge.rulebook.aspects[aspect.name]
    return knowledge


def _kinds(aspect: Aspect, word: str) -> list[WordKind]:
    """The lists of an aspect that hold a word."""
    plain = [kind for kind in WORD_KINDS if word.lower() in map(str.lower, aspect.words(kind))]
    return [*plain, "clues"] if _is_weighted(aspect, word) else plain


def _is_weighted(aspect: Aspect, word: str) -> bool:
    return any(entry.word.lower() == word.lower() for entry in aspect.weights)


def _owner(knowledge: Knowledge, word: str, name: str | None = None) -> Aspect:
    """The aspect that a word belongs to, or else the only one that lists it."""
    book = knowledge.rulebook
    name = name or book.owners.get(word.lower())
    aspects = [book.find(name, Aspect)] if name else book.aspects.values()
    holders = [aspect for aspect in aspects if _kinds(aspect, word)]
    if len(holders) > 1:
        names = ", ".join(aspect.name for aspect in holders)
        raise AspectryError(f'"{word}" is listed in {names}. Say which aspect to take it from.')
    if not holders:
        known = (each for aspect in aspects for each in aspect.words(*WORD_KINDS))
        where = f"word of {name}" if name else "keyword or clue"
        raise AspectryError(f'"{word}" is no {where}. {did_you_mean(word, known)}')
    return holders[0]


def _mined(knowledge: Knowledge, definition: Definition) -> bool:
    return isinstance(definition, Triple) and knowledge.is_unedited(definition, "analyze")


def _tree(definition: Definition) -> Tree[Token]:
    return _parts(parse_tree("rules", definition.source, all_tokens=True))[0]


def _parts(tree: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _append_word(aspect: Aspect, kind: WordKind, word: str) -> str:
    """The aspect's text with one more word at the end of a list, which is started if need be."""
    source, parts = aspect.source, _parts(_tree(aspect))
    if lists := [part for part in parts if part.children[:1] == [kind]]:
        start, end = lists[-1].meta.start_pos, lists[-1].meta.end_pos
        full = end - source.rfind("\n", 0, end) + len(word) + 2 > WIDTH
        gap = f"\n{_indent(source, start)}  " if full else " "
        return f"{source[:end]},{gap}{word}{source[end:]}"
    if heads := [part for part in parts[1:] if part.data != "example"] or parts[1:]:
        return _after(source, heads[-1], f"{kind} {word}")
    at = _tree(aspect).meta.end_pos - 1
    return f"{source[:at]}{' ' * (source[at - 1] != ' ')}{kind} {word} {source[at:]}"


def _places(aspect: Aspect, word: str, kind: WordKind) -> Iterator[tuple[int, int]]:
    """What to cut to be rid of a word once: the word and a comma, or a list's opening word."""
    for part in _parts(_tree(aspect)):
        items = part.children if part.children[:1] == [kind] else []
        for index, item in enumerate(items):
            tokens = list(item.scan_values(bool)) if isinstance(item, Tree) else []
            if tokens and unquote(tokens[0]).lower() == word.lower():
                other = items[index + 1] if items[index + 1 :] else items[index - 1]
                assert isinstance(other, Token)
                yield from ((t.start_pos or 0, t.end_pos or 0) for t in (*tokens, other))
                return


def _indent(source: str, at: int) -> str:
    line = source[source.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _gap(source: str, at: int) -> str:
    """What parts the statement at `at` from a neighbour: a line of its own, if it has one."""
    return f"\n{_indent(source, at)}" if source[:at].rstrip(" \t").endswith("\n") else " "


def _after(source: str, part: Tree[Token], statement: str) -> str:
    gap, at = _gap(source, part.meta.start_pos), part.meta.end_pos
    if gap != " " and (comment := re.compile(r"[ \t]*#.*").match(source, at)):
        at = comment.end()
    return f"{source[:at]}{gap}{statement}{source[at:]}"


def _cut(source: str, start: int, end: int) -> str:
    """Removes some text, with the spaces or the line that it leaves empty."""
    before, after = source[:start].rstrip(" \t"), source[end:]
    if not before.endswith("\n"):
        return before + after
    after = after.lstrip(" \t")
    return before + after[1:] if after.startswith("\n") else source[:start] + after
