"""Merges two aspects into one, and splits one in two."""

from collections.abc import Sequence
from dataclasses import replace

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.formatter import format_text
from ...dsl.model import OWNED_KINDS, Aspect, WordKind, fold_word
from ...dsl.printer import print_definition
from ...dsl.references import find_users
from ...dsl.splicing import parse_source
from ..knowledge import Knowledge
from .files import with_sources
from .renaming import check_new_name, replace_uses
from .words import with_moved_words


def merge_aspects(knowledge: Knowledge, source: Aspect, target: Aspect) -> Knowledge:
    """`target` takes the words, children and rules of `source`, which is removed."""
    book = knowledge.rulebook
    if source.name == target.name:
        raise AspectryError(f"{source.name} cannot be merged into itself. Name two aspects.")
    if source.name in book.lineage(target.name):
        raise AspectryError(
            f"{target.name} is a part of {source.name}. Use: merge {target.name} into {source.name}"
        )
    more = _find_transfers(source, target)
    if not (knowledge.is_unedited(source, "pack") or knowledge.is_unedited(source, "discover")):
        more = replace(more, examples=tuple(each for each in source.examples if each.expected))
    sources = {source.key: "", target.key: add_lists(target, more, source.name)}
    users = (user for user in find_users(source, book) if not knowledge.is_mined(user))
    return with_sources(knowledge, sources | replace_uses(users, source, target.name))


def _find_transfers(source: Aspect, target: Aspect) -> Aspect:
    """The words that `target` gains. Where the two disagree on a word, `target` wins."""

    def subtract(kind: WordKind, *opposed: WordKind) -> frozenset[str]:
        held = set(map(fold_word, target.words(kind, *opposed)))
        return frozenset(word for word in source.words(kind) if fold_word(word) not in held)

    weighted = {fold_word(entry.word) for entry in target.weights}
    pinned = {(r.polarity, fold_word(word)) for r in target.reasons for word in r.words}
    reasons = (
        replace(r, words=frozenset(w for w in r.words if (r.polarity, fold_word(w)) not in pinned))
        for r in source.reasons
    )
    return Aspect(
        "",
        keywords=subtract("keywords"),
        clues=subtract("clues"),
        complaints=subtract("complaints", "praise", "good"),
        praise=subtract("praise", "complaints", "bad"),
        good=subtract("good", "complaints", "bad"),
        bad=subtract("bad", "praise", "good"),
        exceptions=subtract("except"),
        reasons=tuple(reason for reason in reasons if reason.words),
        weights=frozenset(e for e in source.weights if fold_word(e.word) not in weighted),
    )


def split_aspect(
    knowledge: Knowledge, aspect: Aspect, name: str, words: Sequence[str]
) -> Knowledge:
    """Moves some of an aspect's words to a new one, which stands beside it."""
    check_new_name(name, "aspect", knowledge.rulebook.aspects)
    own = {word.lower() for word in aspect.words(*OWNED_KINDS)}
    for word in (word for word in words if word.lower() not in own):
        raise AspectryError(f'"{word}" is no word of {aspect.name}. {did_you_mean(word, own)}')
    new = print_definition(Aspect(name, parent=aspect.parent))
    knowledge = with_sources(knowledge, {aspect.key: f"{aspect.source}\n\n{new}"})
    return with_moved_words(knowledge, words, name)


def add_lists(aspect: Aspect, more: Aspect, origin: str) -> str:
    """An aspect's text with the word lists of another, under a comment on where they are from."""
    lists = print_definition(more).partition("{")[2].rpartition("}")[0].strip()
    if not lists:
        return aspect.source
    source, tree = aspect.source, parse_source(aspect)
    examples = [example.meta.start_pos for example in tree.find_data("example")]
    at = min(examples, default=tree.meta.end_pos - 1)
    return format_text(f"{source[:at].rstrip()}\n# From {origin}:\n{lists}\n{source[at:]}").rstrip()
