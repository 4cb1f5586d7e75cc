"""Fits shipped definitions in beside others, so that no name or word has two owners."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import is_dataclass, replace
from typing import Any

from ...dsl.model import Aspect, Call, Definition, Extract, Opinion, Rule, Test, Triple, Veto
from ...dsl.printer import print_definition

OWNED_WORDS = ("keywords", "clues", "complaints", "praise")  # each belongs to one aspect


def fit(offered: Iterable[Definition], own: Collection[Definition]) -> list[Definition]:
    """What can join `own`, which always wins. Of two that are offered, the earlier wins."""
    return settle_words(settle_names(offered, own), own)


def settle_names(offered: Iterable[Definition], own: Collection[Definition]) -> list[Definition]:
    """Leaves out a definition whose name is taken, and whatever needs one that is missing.

    The rules of an aspect go with it, but its children join an aspect of the same name.
    """
    kept: dict[str, Definition] = {}
    shadowed = set()
    taken = {_namespace(definition): definition.name for definition in own}
    for definition in offered:
        if _namespace(definition) not in taken:
            taken[_namespace(definition)] = definition.name
            kept[definition.key] = definition
        elif isinstance(definition, Aspect):
            shadowed.add(definition.key)
    for key, child in kept.items():
        if isinstance(child, Aspect) and child.parent:
            parent = taken.get(_namespace(Aspect(child.parent)), child.parent)
            kept[key] = revise(child, parent=parent)
    present = {definition.key for definition in own}
    needs = {
        key: references(each) - (present - shadowed if isinstance(each, Rule) else present)
        for key, each in kept.items()
    }
    while orphans := [key for key in kept if not needs[key] <= kept.keys()]:
        kept = {key: definition for key, definition in kept.items() if key not in orphans}
    return list(kept.values())


def settle_words(offered: Iterable[Definition], own: Iterable[Definition]) -> list[Definition]:
    """Takes from each aspect the words that one of `own`, or an earlier one, has."""
    taken = {_folded(word) for each in own for word in owned_words(each)}
    settled = []
    for definition in offered:
        if isinstance(definition, Aspect):
            lists = {
                kind: frozenset(w for w in getattr(definition, kind) if _folded(w) not in taken)
                for kind in OWNED_WORDS
                if hasattr(definition, kind)
            }
            definition = revise(definition, **lists)
            taken.update(map(_folded, owned_words(definition)))
        settled.append(definition)
    return settled


def owned_words(definition: Definition) -> Iterator[str]:
    return (word for kind in OWNED_WORDS for word in getattr(definition, kind, ()))


def revise(definition: Definition, **changes: Any) -> Any:
    """A definition with other fields. Its text is printed afresh only if they differ."""
    revised = replace(definition, **changes)
    same = revised == definition and revised.comment == definition.comment
    return definition if same else replace(revised, source=print_definition(revised))


def references(definition: Definition) -> set[str]:
    """The keys of the lexicons, patterns and aspects that a definition names."""
    return set(_references(definition))


def _references(part: Any) -> Iterator[str]:
    match part:
        case Test(lexicons=names):
            yield from (f"lexicon/{name}" for name in names)
        case Opinion(lexicon=str(name)):
            yield f"lexicon/{name}"
        case Call(pattern=name):
            yield f"pattern/{name}"
        case Aspect(parent=str(name)) | Extract(aspect=str(name)) | Veto(aspect=str(name)):
            yield f"aspect/{name}"
    inner = part if isinstance(part, tuple) else vars(part).values() if is_dataclass(part) else ()
    for each in inner:
        yield from _references(each)


def _namespace(definition: Definition) -> tuple[str, str]:
    kind = "rule" if isinstance(definition, Rule | Triple) else definition.keyword
    return kind, definition.name.casefold()


def _folded(word: str) -> str:
    return " ".join(word.lower().split())
