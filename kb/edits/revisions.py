"""The edits that a person asks for at the prompt. Each leaves the text around it as it was."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from lark import Token, Tree

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import Aspect, Definition, Lexicon, Rule, Triple
from ...dsl.parser import parse_file
from ...dsl.printer import WIDTH, print_word
from ...dsl.syntax import parse_tree, unquote
from ...dsl.text import normalised
from ..knowledge import Knowledge
from .files import appended, with_sources
from .renaming import uses

CUSTOM = "rules/custom.rules"  # the home of what is defined at the prompt

WordKind = Literal["keywords", "clues"]


def defined(knowledge: Knowledge, text: str) -> Knowledge:
    """Adds the definitions in `text`. One that exists is replaced in place, under its comment."""
    known = {definition.key: definition for definition in knowledge.rulebook}
    sources, new = {}, []
    for definition in parse_file(normalised(text), "input").definitions:
        if (old := known.pop(definition.key, None)) is None:
            new.append(definition.preamble + definition.source)
        else:
            comment = old.source[: _tree(old).meta.start_pos] * (not definition.comment)
            sources[old.key] = comment + definition.source
    return appended(with_sources(knowledge, sources), CUSTOM, new)


def rewritten(knowledge: Knowledge, definition: Definition, text: str) -> Knowledge:
    """Puts `text` in place of a definition, unless somebody has changed that since it was read."""
    if not any(
        (d.key, d.source) == (definition.key, definition.source) for d in knowledge.rulebook
    ):
        raise AspectryError(f"{definition.name} was changed elsewhere meanwhile. Edit it afresh.")
    if not parse_file(text, "input").definitions:
        raise AspectryError(
            f'The text defines nothing. To remove it, use "drop {definition.name}".'
        )
    return with_sources(knowledge, {definition.key: normalised(text).strip("\n")})


def dropped(knowledge: Knowledge, definition: Definition) -> Knowledge:
    """Removes a definition that nothing needs. Mined triples go with their aspect."""
    if users := [d.name for d in users_of(knowledge, definition) if not _mined(knowledge, d)]:
        raise AspectryError(
            f"{definition.name} is used by {', '.join(users)}. Change or drop those first."
        )
    return with_sources(knowledge, {definition.key: ""})


def users_of(knowledge: Knowledge, definition: Definition) -> list[Definition]:
    others = (each for each in knowledge.rulebook if not isinstance(each, Lexicon))
    return [d for d in others if any(not use.defines for use in uses(d.source, definition))]


def switched(knowledge: Knowledge, definition: Definition, off: bool) -> Knowledge:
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
    """Makes words keywords or clues of an aspect. A keyword may become its clue, and back."""
    for word in words:
        aspect = knowledge.rulebook.find(name, Aspect)
        if (owner := knowledge.rulebook.owners.get(word.lower())) not in (None, aspect.name):
            raise AspectryError(
                f'"{word}" belongs to {owner}. Use: move {print_word(word)} to {aspect.name}'
            )
        if word.lower() not in map(str.lower, getattr(aspect, kind)):
            knowledge = without_words(knowledge, [word] if owner else [])
            source = _listing(knowledge.rulebook.aspects[aspect.name], kind, print_word(word))
            knowledge = with_sources(knowledge, {aspect.key: source})
    return knowledge


def moved(knowledge: Knowledge, words: Iterable[str], name: str) -> Knowledge:
    for word in words:
        owner = _owner(knowledge, word)
        if owner != knowledge.rulebook.find(name, Aspect):
            kind = "keywords" if word.lower() in map(str.lower, owner.keywords) else "clues"
            knowledge = with_words(without_words(knowledge, [word]), name, kind, [word])
    return knowledge


def without_words(knowledge: Knowledge, words: Iterable[str]) -> Knowledge:
    """Takes keywords and clues from their aspects."""
    for word in words:
        owner = _owner(knowledge, word).name
        while knowledge.rulebook.owners.get(word.lower()) == owner:
            aspect = knowledge.rulebook.aspects[owner]
            source = aspect.source
            for start, end in sorted(_places(aspect, word), reverse=True):
                source = _cut(source, start, end)
            knowledge = with_sources(knowledge, {aspect.key: source})
    return knowledge


def _owner(knowledge: Knowledge, word: str) -> Aspect:
    book = knowledge.rulebook
    if word.lower() not in book.owners:
        raise AspectryError(f'"{word}" is no keyword or clue. {did_you_mean(word, book.owners)}')
    return book.aspects[book.owners[word.lower()]]


def _mined(knowledge: Knowledge, definition: Definition) -> bool:
    return isinstance(definition, Triple) and knowledge.untouched(definition, "analyze")


def _tree(definition: Definition) -> Tree[Token]:
    return _parts(parse_tree("rules", definition.source, all_tokens=True))[0]


def _parts(tree: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _listing(aspect: Aspect, kind: WordKind, word: str) -> str:
    """The aspect's text with one more word at the end of a list, which is started if need be."""
    source, parts = aspect.source, _parts(_tree(aspect))
    if lists := [part for part in parts if part.data == kind]:
        start, end = lists[-1].meta.start_pos, lists[-1].meta.end_pos
        full = end - source.rfind("\n", 0, end) + len(word) + 2 > WIDTH
        gap = f"\n{_indent(source, start)}  " if full else " "
        return f"{source[:end]},{gap}{word}{source[end:]}"
    if heads := [part for part in parts[1:] if part.data != "example"] or parts[1:]:
        return _after(source, heads[-1], f"{kind} {word}")
    at = _tree(aspect).meta.end_pos - 1
    return f"{source[:at]}{' ' * (source[at - 1] != ' ')}{kind} {word} {source[at:]}"


def _places(aspect: Aspect, word: str) -> Iterator[tuple[int, int]]:
    """What to cut to be rid of a word once: the word and a comma, or a list's opening word."""
    for part in _parts(_tree(aspect)):
        items = part.children if part.data in ("keywords", "clues") else []
        for index, item in enumerate(items):
            token = item.children[0] if isinstance(item, Tree) else None
            if isinstance(token, Token) and unquote(token).lower() == word.lower():
                other = items[index + 1] if items[index + 1 :] else items[index - 1]
                assert isinstance(other, Token)
                yield from ((t.start_pos or 0, t.end_pos or 0) for t in (token, other))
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
