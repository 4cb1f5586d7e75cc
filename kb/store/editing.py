"""The edits that a person can ask for, each stored all or nothing and open to `undo`."""

from collections.abc import Callable, Sequence

from ...dsl.model import Aspect, Definition, WordKind
from ...dsl.parser import parse_file
from ..edits.definitions import add_definitions, drop_definition, rewrite_definition, switch_rule
from ..edits.words import with_moved_words, with_words, without_words
from ..knowledge import Knowledge
from .store import Store
from .undo import Edit, History


def define(store: Store, text: str) -> Edit:
    known = store.read().rulebook.homes
    summary = ", ".join(
        f"{'redefined' if d.key in known else 'defined'} {d.keyword} {d.name}"
        for d in parse_file(text, "input").definitions
    )
    return History(store).edit(summary, lambda latest: add_definitions(latest, text))


def rewrite(store: Store, definition: Definition, text: str) -> Edit:
    summary = f"edited {definition.keyword} {definition.name}"
    return History(store).edit(summary, lambda k: rewrite_definition(k, definition, text))


def rename(store: Store, name: str, new_name: str) -> Edit:
    from ..edits.renaming import rename_definition

    return _edit(
        store, f"renamed {{}} to {new_name}", name, lambda k, d: rename_definition(k, d, new_name)
    )


def switch(store: Store, name: str, off: bool) -> Edit:
    summary = "disabled {}" if off else "enabled {}"
    return _edit(store, summary, name, lambda k, d: switch_rule(k, d, off=off))


def drop(store: Store, name: str) -> Edit:
    return _edit(store, "dropped {}", name, drop_definition)


def add_words(store: Store, aspect: str, words: Sequence[str], kind: WordKind) -> Edit:
    summary = f"added {', '.join(words)} to the {kind} of {_aspect(store, aspect)}"
    return History(store).edit(summary, lambda k: with_words(k, aspect, kind, words))


def move_words(store: Store, words: Sequence[str], aspect: str) -> Edit:
    summary = f"moved {', '.join(words)} to {_aspect(store, aspect)}"
    return History(store).edit(summary, lambda latest: with_moved_words(latest, words, aspect))


def remove_words(store: Store, words: Sequence[str], aspect: str | None) -> Edit:
    summary = f"removed {', '.join(words)}"
    return History(store).edit(summary, lambda latest: without_words(latest, words, aspect))


def merge(store: Store, name: str, into: str) -> Edit:
    from ..edits.regrouping import merge_aspects

    def change(latest: Knowledge) -> Knowledge:
        return merge_aspects(latest, *(latest.rulebook.find(each, Aspect) for each in (name, into)))

    return History(store).edit(f"merged {_aspect(store, name)} into {_aspect(store, into)}", change)


def split(store: Store, name: str, new_name: str, words: Sequence[str]) -> Edit:
    from ..edits.regrouping import split_aspect

    def change(latest: Knowledge) -> Knowledge:
        return split_aspect(latest, latest.rulebook.find(name, Aspect), new_name, words)

    return History(store).edit(f"split {new_name} from {_aspect(store, name)}", change)


def _aspect(store: Store, name: str) -> str:
    return store.read().rulebook.find(name, Aspect).name


def _edit(
    store: Store, summary: str, name: str, change: Callable[[Knowledge, Definition], Knowledge]
) -> Edit:
    """Edits one definition. `{}` in the summary stands for it."""
    found = store.read().rulebook.find(name)
    summary = summary.replace("{}", f"{found.keyword} {found.name}", 1)
    return History(store).edit(summary, lambda k: change(k, k.rulebook.find(found.key)))
