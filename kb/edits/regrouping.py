"""Merges two aspects into one, and splits one in two."""

from collections.abc import Sequence

from lark import Tree

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.formatter import format_text
from ...dsl.model import OWNED_KINDS, Aspect, Triple
from ...dsl.printer import print_definition
from ...dsl.symbols import symbols
from ...dsl.syntax import parse_tree
from ..knowledge import Knowledge
from .files import with_sources
from .renaming import check_new_name, find_uses
from .revisions import move_words

_LISTS = (*OWNED_KINDS, "good", "bad", "exceptions")


def merge_aspects(knowledge: Knowledge, source: Aspect, target: Aspect) -> Knowledge:
    """`target` takes the words, children and rules of `source`, which is removed."""
    book = knowledge.rulebook
    if source.name == target.name:
        raise AspectryError(f"{source.name} cannot be merged into itself. Name two aspects.")
    if source.name in book.lineage(target.name):
        raise AspectryError(
            f"{target.name} is a part of {source.name}. Use: merge {target.name} into {source.name}"
        )
    lists = {name: getattr(source, name) - getattr(target, name) for name in _LISTS}
    lists["good"], lists["bad"] = lists["good"] - target.bad, lists["bad"] - target.good
    reasons = tuple(reason for reason in source.reasons if reason.words)
    weighed = {entry.word.lower() for entry in target.weights}
    lists["weights"] = frozenset(e for e in source.weights if e.word.lower() not in weighed)
    more = Aspect("", reasons=reasons, **lists)
    sources = {source.key: "", target.key: add_lists(target, more, source.name)}
    for user in book:
        if not (isinstance(user, Triple) and knowledge.is_unedited(user, "analyze")):
            for symbol in reversed(
                [use for use in find_uses(user.source, source) if not use.defines]
            ):
                text = sources.get(user.key, user.source)
                sources[user.key] = text[: symbol.start] + target.name + text[symbol.end :]
    return with_sources(knowledge, sources)


def split_aspect(
    knowledge: Knowledge, aspect: Aspect, name: str, words: Sequence[str]
) -> Knowledge:
    """Moves some of an aspect's words to a new one, which stands beside it."""
    check_new_name(knowledge, aspect, symbols(f"aspect {aspect.name}_ {{}}")[0], name)
    own = {word.lower() for word in aspect.words(*OWNED_KINDS)}
    for word in (word for word in words if word.lower() not in own):
        raise AspectryError(f'"{word}" is no word of {aspect.name}. {did_you_mean(word, own)}')
    new = print_definition(Aspect(name, parent=aspect.parent))
    return move_words(
        with_sources(knowledge, {aspect.key: f"{aspect.source}\n\n{new}"}), words, name
    )


def add_lists(aspect: Aspect, more: Aspect, origin: str) -> str:
    """An aspect's text with the word lists of another, under a comment on where they are from."""
    lists = print_definition(more).partition("{")[2].rpartition("}")[0].strip()
    if not lists:
        return aspect.source
    (tree,) = parse_tree("rules", source := aspect.source).children
    assert isinstance(tree, Tree)
    examples = [example.meta.start_pos for example in tree.find_data("example")]
    at = min(examples, default=tree.meta.end_pos - 1)
    return format_text(f"{source[:at].rstrip()}\n# From {origin}:\n{lists}\n{source[at:]}").rstrip()
