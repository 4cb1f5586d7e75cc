"""Fits shipped definitions in beside others, so that no name or word has two owners."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...dsl.model import (
    OWNED_KINDS,
    Aspect,
    Definition,
    Extract,
    Rule,
    Veto,
    fold_word,
)
from ...dsl.printer import print_definition
from ...dsl.references import find_references
from ...dsl.rulebook import BUILT_IN_LEXICONS
from ..knowledge import Knowledge, word_key


def fit(offered: Iterable[Definition], own: Collection[Definition]) -> list[Definition]:
    """What can join `own`, which always wins. Of two that are offered, the earlier wins."""
    return settle_words(settle_names(offered, own), own)


def settle_names(offered: Iterable[Definition], own: Collection[Definition]) -> list[Definition]:
    """Leaves out a definition whose name is taken, and whatever needs one that is missing.

    The rules of an aspect go with it, but its children join an aspect of the same name.
    """
    kept: dict[str, Definition] = {}
    namesakes: dict[str, str] = {}
    taken = {definition.unique_name: definition.name for definition in own}
    for definition in offered:
        if definition.unique_name not in taken:
            taken[definition.unique_name] = definition.name
            kept[definition.key] = definition
        elif isinstance(definition, Aspect):
            namesakes[definition.name] = taken[definition.unique_name]
    kept |= {key: retarget(d, namesakes) for key, d in kept.items() if isinstance(d, Aspect)}
    present = {each.key for each in own} | {f"lexicon/{name}" for name in BUILT_IN_LEXICONS}
    shadowed = {f"aspect/{name}" for name in namesakes}
    needs = {
        key: find_references(each) - (present - shadowed if isinstance(each, Rule) else present)
        for key, each in kept.items()
    }
    while orphans := [key for key in kept if not needs[key] <= kept.keys()]:
        kept = {key: definition for key, definition in kept.items() if key not in orphans}
    return list(kept.values())


def settle_words(offered: Iterable[Definition], own: Iterable[Definition]) -> list[Definition]:
    """Takes from each aspect the words that one of `own`, or an earlier one, has."""
    taken = set().union(*map(_owned_words, own))
    settled = []
    for definition in offered:
        settled.append(without_words(definition, taken))
        taken |= _owned_words(definition)
    return settled


def without_words(definition: Definition, words: Collection[str]) -> Definition:
    """An aspect that owns none of some words, which are in lower case."""
    if not isinstance(definition, Aspect):
        return definition
    lists = {
        kind: frozenset(word for word in definition.words(kind) if fold_word(word) not in words)
        for kind in OWNED_KINDS
    }
    return revise(definition, **lists)


def without_deleted(offered: Iterable[Definition], knowledge: Knowledge) -> list[Definition]:
    """Less the definitions and words that a person has removed."""
    deleted = knowledge.deleted
    return [
        without_words(each, {word for word in _owned_words(each) if word_key(word) in deleted})
        for each in offered
        if each.key not in deleted
    ]


def retarget(definition: Definition, names: Mapping[str, str]) -> Definition:
    """A child or a rule that has other aspects in place of some."""
    if isinstance(definition, Aspect) and definition.parent in names:
        return revise(definition, parent=names[definition.parent or ""])
    if not isinstance(definition, Rule):
        return definition
    actions = tuple(
        replace(action, aspect=names.get(action.aspect, action.aspect))
        if isinstance(action, Extract | Veto) and action.aspect
        else action
        for action in definition.actions
    )
    return revise(definition, actions=actions)


def revise(definition: Definition, **changes: Any) -> Any:
    """A definition with other fields. Its text is printed afresh only if they differ."""
    revised = replace(definition, **changes)
    return (
        definition if revised == definition else replace(revised, source=print_definition(revised))
    )


def _owned_words(definition: Definition) -> frozenset[str]:
    return definition.owned if isinstance(definition, Aspect) else frozenset()
