"""The edits that a person can ask for, each stored all or nothing and open to `undo`."""

from collections.abc import Callable, Sequence

from ...dsl.diagnostics import require_choice
from ...dsl.model import Aspect, Definition
from ...dsl.parser import parse_file
from ..edits import revisions
from ..edits.regrouping import merge_aspects, split_aspect
from ..edits.renaming import rename_definition
from ..knowledge import Knowledge
from .history import Edit, History
from .store import Store


def define(store: Store, text: str) -> Edit:
    known = store.read().rulebook.homes
    summary = ", ".join(
        f"{'redefined' if d.key in known else 'defined'} {d.keyword} {d.name}"
        for d in parse_file(text, "input").definitions
    )
    return History(store).edit(summary, lambda latest: revisions.add_definitions(latest, text))


def rewrite(store: Store, definition: Definition, text: str) -> Edit:
    summary = f"edited {definition.keyword} {definition.name}"
    return History(store).edit(summary, lambda k: revisions.rewrite_definition(k, definition, text))


def rename(store: Store, name: str, new_name: str) -> Edit:
    return _edit(
        store, f"renamed {{}} to {new_name}", name, lambda k, d: rename_definition(k, d, new_name)
    )


def switch(store: Store, name: str, off: bool) -> Edit:
    summary = "disabled {}" if off else "enabled {}"
    return _edit(store, summary, name, lambda k, d: revisions.switch_rule(k, d, off=off))


def drop(store: Store, name: str) -> Edit:
    return _edit(store, "dropped {}", name, revisions.drop_definition)


def add_words(store: Store, aspect: str, words: Sequence[str], kind: revisions.WordKind) -> Edit:
    require_choice("kind", kind, revisions.WordKind)
    summary = f"added {', '.join(words)} to the {kind} of {_aspect(store, aspect)}"
    return History(store).edit(summary, lambda k: revisions.with_words(k, aspect, kind, words))


def move_words(store: Store, words: Sequence[str], aspect: str) -> Edit:
    summary = f"moved {', '.join(words)} to {_aspect(store, aspect)}"
    return History(store).edit(summary, lambda latest: revisions.move_words(latest, words, aspect))


def remove_words(store: Store, words: Sequence[str], aspect: str | None) -> Edit:
    summary = f"removed {', '.join(words)}"
    return History(store).edit(
        summary, lambda latest: revisions.without_words(latest, words, aspect)
    )


def merge(store: Store, name: str, into: str) -> Edit:
    def change(latest: Knowledge) -> Knowledge:
        return merge_aspects(latest, *(latest.rulebook.find(each, Aspect) for each in (name, into)))

    return History(store).edit(f"merged {_aspect(store, name)} into {_aspect(store, into)}", change)


def split(store: Store, name: str, new_name: str, words: Sequence[str]) -> Edit:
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
