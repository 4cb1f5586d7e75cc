"""The edits made at the prompt, kept on disk so that any later process can undo them."""

import json
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from itertools import starmap, zip_longest
from pathlib import Path

from ...dsl.diagnostics import AspectryError
from ...dsl.parser import parse_file
from ..edits.files import append_sources, with_sources, with_texts
from ..knowledge import Deletion, Knowledge, Origin
from .disk import find_own, write_whole
from .journal import PRIVATE
from .store import Store

DEPTH = 100  # edits that can be undone


@dataclass(frozen=True)
class Edit:
    """A change to the rules, with the knowledge on either side of it."""

    summary: str
    before: Knowledge
    after: Knowledge

    @property
    def files(self) -> dict[str, tuple[str | None, str | None]]:
        """The earlier and later text of each file that changed."""
        old, new = ({file.name: file.text for file in k.files} for k in (self.before, self.after))
        names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
        return {name: (old.get(name), new.get(name)) for name in names}

    def __str__(self) -> str:
        files = ", ".join(self.files)
        return (
            f"{self.summary[:1].upper()}{self.summary[1:]} ({files})."
            if files
            else "Nothing changed."
        )


class History:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder / PRIVATE / "undo"

    def edit(self, summary: str, change: Callable[[Knowledge], Knowledge]) -> Edit:
        """Makes a change, all or nothing, and records how to take it back."""
        edit = self._apply(summary, change)
        if edit.files:
            record = {"summary": summary, "files": edit.files}
            for side, one, other in (
                ("removed", edit.before, edit.after),
                ("added", edit.after, edit.before),
            ):
                record[side] = {
                    "origins": [astuple(origin) for origin in one.origins - other.origins],
                    "deletions": [astuple(each) for each in one.deletions - other.deletions],
                    "annotations": list(one.annotations - other.annotations),
                }
            self._folder.mkdir(exist_ok=True)
            records = self._records()
            number = max([time.time_ns(), *(int(path.stem) + 1 for path in records[-1:])])
            write_whole(self._folder / f"{number}.json", json.dumps(record).encode())
            for path in records[: 1 - DEPTH]:
                path.unlink(missing_ok=True)
        return edit

    def undo(self) -> Edit:
        """Takes back the last edit, unless what it wrote has been changed since."""
        self._store.read()
        if not (records := self._records()):
            raise AspectryError("There is nothing to undo.")
        try:
            record = json.loads(records[-1].read_bytes())
        except ValueError:
            raise AspectryError(f"{records[-1]} is damaged. Delete it.") from None

        def revert(knowledge: Knowledge) -> Knowledge:
            for name, (before, after) in record["files"].items():
                knowledge = _revert_file(knowledge, name, before, after)
            added, removed = record["added"], record["removed"]
            origins = knowledge.origins - {Origin(*each) for each in added["origins"]}
            taken = {origin.definition for origin in origins}
            origins |= {Origin(*each) for each in removed["origins"] if each[0] not in taken}
            annotations = knowledge.annotations - set(map(tuple, added["annotations"]))
            annotations |= set(map(tuple, removed["annotations"]))
            made, lifted = ({*starmap(Deletion, s.get("deletions", ()))} for s in (added, removed))
            deletions = knowledge.deletions - made | lifted
            return replace(knowledge, origins=origins, deletions=deletions, annotations=annotations)

        edit = self._apply(f"undone: {record['summary']}", revert, undoing=True)
        records[-1].unlink(missing_ok=True)
        return edit

    def _apply(
        self, summary: str, change: Callable[[Knowledge], Knowledge], undoing: bool = False
    ) -> Edit:
        before = self._store.stored()

        def remember(latest: Knowledge) -> Knowledge:
            nonlocal before
            return change(before := latest)

        after = self._store.update(remember, undoing)
        return Edit(summary, before, after)

    def _records(self) -> list[Path]:
        return find_own(self._folder, r"\d{19}\.json")  # named by the time, in nanoseconds


def _revert_file(
    knowledge: Knowledge, name: str, before: str | None, after: str | None
) -> Knowledge:
    """A file that has changed since gets back only the definitions that the edit touched."""
    if next((file.text for file in knowledge.files if file.name == name), None) == after:
        return with_texts(knowledge, {name: before})
    old, new = (_by_key(name, text) for text in (before, after))
    now = {definition.key: definition.source for definition in knowledge.rulebook}
    touched = [key for key in old | new if old.get(key) != new.get(key)]
    touched = [key for key in touched if now.get(key) != old.get(key)]
    if later := [key for key in touched if now.get(key) != new.get(key)]:
        raise AspectryError(
            f"Cannot undo: {later[0].replace('/', ' ')} has been changed since, and that would be"
            f" lost. Change it back in {name} first."
        )
    sources = {key: old[key] for key in touched if key in old and key in new}
    came, went = ([key for key in touched if key not in side] for side in (old, new))
    # A renamed definition takes its old name back where it stands.
    sources |= {key: old.get(was, "") for key, was in zip_longest(came, went) if key}
    return append_sources(
        with_sources(knowledge, sources), name, (old[k] for k in went[len(came) :])
    )


def _by_key(name: str, text: str | None) -> dict[str, str]:
    return {d.key: d.source for d in parse_file(text or "", name).definitions}
