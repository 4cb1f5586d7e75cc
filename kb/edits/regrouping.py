"""Merges two aspects into one, and splits one in two."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.examples import mark, unmark
from ...dsl.formatter import format_text
from ...dsl.model import OWNED_KINDS, Aspect, Example, WordKind, fold_word
from ...dsl.printer import print_definition, print_example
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
    """Moves some of an aspect's words to a new one, which stands beside it. Their exceptions and
    examples go with them, and both aspects have the `good` and `bad` words."""
    check_new_name(name, "aspect", knowledge.rulebook.aspects)
    for word in (word for word in words if fold_word(word) not in aspect.owned):
        remedy = did_you_mean(word, aspect.owned)
        raise AspectryError(f'"{word}" is no word of {aspect.name}. {remedy}')
    moved = _find_any(words)
    following = [example for example in aspect.examples if _is_about(example, moved, aspect)]
    new = Aspect(
        name,
        parent=aspect.parent,
        good=aspect.good,
        bad=aspect.bad,
        exceptions=frozenset(filter(moved.search, aspect.exceptions)),
        examples=tuple(_keep_marks(example, moved.search) for example in following),
    )
    old = aspect.source
    trees = sorted(parse_source(aspect).find_data("example"), key=lambda tree: tree.meta.start_pos)
    for example, tree in reversed(list(zip(aspect.examples, trees, strict=True))):
        if example in following:
            rest = _keep_marks(example, lambda span: not moved.search(span))
            line = print_example(rest) if unmark(rest.text)[1] else ""
            old = f"{old[: tree.meta.start_pos].rstrip()}\n{line}{old[tree.meta.end_pos :]}"
    source = f"{format_text(old).rstrip() if following else old}\n\n{print_definition(new)}"
    return with_moved_words(with_sources(knowledge, {aspect.key: source}), words, name)


def _find_any(words: Iterable[str]) -> re.Pattern[str]:
    """Matches some words, with any short ending."""
    return re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, sorted(words)))})(?:e?s|e?d|ing)?\b")


def _is_about(example: Example, moved: re.Pattern[str], aspect: Aspect) -> bool:
    """Whether an example marks a moved word or, with no marks, holds one and no other."""
    text, spans = unmark(example.text)
    if spans:
        return any(moved.search(text[start:end]) for start, end in spans)
    others = _find_any(aspect.words(*OWNED_KINDS)).search(moved.sub("", text))
    return bool(moved.search(text)) and not others


def _keep_marks(example: Example, wanted: Callable[[str], object]) -> Example:
    text, spans = unmark(example.text)
    return replace(example, text=mark(text, [(a, b) for a, b in spans if wanted(text[a:b])]))


def add_lists(aspect: Aspect, more: Aspect, origin: str) -> str:
    """An aspect's text with the word lists of another, under a comment on where they are from."""
    lists = print_definition(more).partition("{")[2].rpartition("}")[0].strip()
    if not lists:
        return aspect.source
    source, tree = aspect.source, parse_source(aspect)
    examples = [example.meta.start_pos for example in tree.find_data("example")]
    at = min(examples, default=tree.meta.end_pos - 1)
    return format_text(f"{source[:at].rstrip()}\n# From {origin}:\n{lists}\n{source[at:]}").rstrip()
