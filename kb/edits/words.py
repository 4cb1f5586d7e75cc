"""Adds, moves and removes the words of aspects."""

from collections.abc import Collection, Iterable, Iterator

from lark import Token, Tree

from ...dsl.diagnostics import AspectryError, did_you_mean, require_choice
from ...dsl.model import (
    OWNED_KINDS,
    WORD_KINDS,
    Aspect,
    WordKind,
    fold_word,
)
from ...dsl.printer import WIDTH, print_word
from ...dsl.splicing import (
    cut_text,
    find_indent,
    insert_after,
    list_subtrees,
    parse_source,
)
from ...dsl.syntax import unquote
from ..knowledge import Knowledge
from .files import with_sources


def with_words(knowledge: Knowledge, name: str, kind: WordKind, words: Iterable[str]) -> Knowledge:
    """Adds words to one of an aspect's lists, and takes them from any other of its lists."""
    require_choice("kind", kind, WordKind)
    for word in words:
        aspect = knowledge.rulebook.find(name, Aspect)
        owner = knowledge.rulebook.owners.get(fold_word(word), aspect.name)
        if kind in OWNED_KINDS and owner != aspect.name:
            raise AspectryError(
                f'"{word}" belongs to {owner}. Use: move {print_word(word)} to {aspect.name}'
            )
        if kind not in _find_lists(aspect, word) or _is_weighted(aspect, word):
            knowledge = _without_word(knowledge, aspect, word)
            source = _append_word(knowledge.rulebook.aspects[aspect.name], kind, print_word(word))
            knowledge = with_sources(knowledge, {aspect.key: source})
    return knowledge


def with_moved_words(knowledge: Knowledge, words: Iterable[str], name: str) -> Knowledge:
    for word in words:
        owner = _find_holder(knowledge, word)
        if owner != knowledge.rulebook.find(name, Aspect):
            if _is_weighted(owner, word) and fold_word(word) not in knowledge.rulebook.owners:
                raise AspectryError(f'"{word}" has a weight in {owner.name}. Edit its rule file.')
            kind = _find_lists(owner, word)[0]
            lists = OWNED_KINDS if kind in OWNED_KINDS else WORD_KINDS  # good and bad may stay
            knowledge = with_words(_without_word(knowledge, owner, word, lists), name, kind, [word])
    return knowledge


def without_words(knowledge: Knowledge, words: Iterable[str], name: str | None = None) -> Knowledge:
    """Takes words from the aspects that they belong to, or from the one named."""
    for word in words:
        knowledge = _without_word(knowledge, _find_holder(knowledge, word, name), word)
    return knowledge


def _without_word(
    knowledge: Knowledge, aspect: Aspect, word: str, lists: Collection[WordKind] = WORD_KINDS
) -> Knowledge:
    for kind in lists:
        while kind in _find_lists(aspect, word):
            source = aspect.source
            for start, end in sorted(_find_cuts(aspect, word, kind), reverse=True):
                source = cut_text(source, start, end)
            knowledge = with_sources(knowledge, {aspect.key: source})
            aspect = knowledge.rulebook.aspects[aspect.name]
    return knowledge


def _find_lists(aspect: Aspect, word: str) -> list[WordKind]:
    """The lists of an aspect that hold a word."""
    plain: list[WordKind] = [
        kind for kind in WORD_KINDS if fold_word(word) in map(fold_word, aspect.words(kind))
    ]
    return [*plain, "clues"] if _is_weighted(aspect, word) else plain


def _is_weighted(aspect: Aspect, word: str) -> bool:
    return any(fold_word(entry.word) == fold_word(word) for entry in aspect.weights)


def _find_holder(knowledge: Knowledge, word: str, name: str | None = None) -> Aspect:
    """The aspect that a word belongs to, or else the only one that lists it."""
    book = knowledge.rulebook
    name = name or book.owners.get(fold_word(word))
    aspects = [book.find(name, Aspect)] if name else book.aspects.values()
    holders = [aspect for aspect in aspects if _find_lists(aspect, word)]
    if len(holders) > 1:
        names = ", ".join(aspect.name for aspect in holders)
        raise AspectryError(f'"{word}" is listed in {names}. Say which aspect to take it from.')
    if not holders:
        known = (each for aspect in aspects for each in aspect.words(*WORD_KINDS))
        where = f"word of {name}" if name else "keyword or clue"
        raise AspectryError(f'"{word}" is no {where}. {did_you_mean(word, known)}')
    return holders[0]


def _append_word(aspect: Aspect, kind: WordKind, word: str) -> str:
    """The aspect's text with one more word at the end of a list, which is started if need be."""
    source, parts = aspect.source, list_subtrees(parse_source(aspect))
    if lists := [part for part in parts if part.children[:1] == [kind]]:
        start, end = lists[-1].meta.start_pos, lists[-1].meta.end_pos
        full = end - source.rfind("\n", 0, end) + len(word) + 2 > WIDTH
        gap = f"\n{find_indent(source, start)}  " if full else " "
        return f"{source[:end]},{gap}{word}{source[end:]}"
    if heads := [part for part in parts[1:] if part.data != "example"] or parts[1:]:
        return insert_after(source, heads[-1], f"{kind} {word}")
    at = parse_source(aspect).meta.end_pos - 1
    return f"{source[:at]}{' ' * (source[at - 1] != ' ')}{kind} {word} {source[at:]}"


def _find_cuts(aspect: Aspect, word: str, kind: WordKind) -> Iterator[tuple[int, int]]:
    """What to cut to be rid of a word once: the word and a comma, or a list's opening word."""
    for part in list_subtrees(parse_source(aspect)):
        items = part.children if part.children[:1] == [kind] else []
        for index, item in enumerate(items):
            tokens = list(item.scan_values(bool)) if isinstance(item, Tree) else []
            if tokens and fold_word(unquote(tokens[0])) == fold_word(word):
                other = items[index + 1] if items[index + 1 :] else items[index - 1]
                assert isinstance(other, Token)
                yield from ((t.start_pos or 0, t.end_pos or 0) for t in (*tokens, other))
                return
