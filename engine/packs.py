"""Lists, installs and updates packs in a stored knowledge base. `kb.packs` fits their text in."""

from collections.abc import Sequence

from ..dsl.rulebook import Rulebook
from ..kb.knowledge import Knowledge
from ..kb.packs.catalogue import find_pack, packs_of, shipped_file
from ..kb.packs.installing import installed_stems, with_packs, with_updated_packs
from ..kb.query.table import Table
from ..kb.store.disk import write_whole
from ..kb.store.store import Store
from ..kb.store.undo import Edit, History
from .rules import without_failing_examples


def install_packs(knowledge: Knowledge, names: Sequence[str]) -> Knowledge:
    """A pack of the library brings the opinion pack, without which nothing is a complaint."""
    if not any(find_pack(name, knowledge.language).library for name in names):
        return with_packs(knowledge, names)
    return without_failing_examples(with_packs(knowledge, [*names, "opinion"]), "pack")


def add_packs(store: Store, names: Sequence[str]) -> None:
    stored = store.stored()
    language, texts = stored.language, {file.name: file.text for file in stored.files}
    # Other rules may need a file that was just deleted, and nothing loads until it is back.
    for pack in [find_pack(name, language) for name in names]:
        for file in (shipped_file(language, stem) for stem in pack.stems):
            path = store.folder / file.name
            if file.name in texts and path.parent.exists() and not path.exists():
                # As shipped, a library file might claim words that other aspects have.
                write_whole(path, (texts[file.name] if pack.library else file.text).encode())
    store.update(lambda knowledge: install_packs(knowledge, names))


def update_packs(store: Store) -> Edit:
    def update(knowledge: Knowledge) -> Knowledge:
        updated = with_updated_packs(knowledge)
        updated = without_failing_examples(updated, "pack") if updated != knowledge else knowledge
        return knowledge if updated.files == knowledge.files else updated

    return History(store).edit("updated the packs", update)


def list_packs(store: Store, language: str | None) -> Table:
    knowledge = store.stored() if store.exists else Knowledge("en", "")
    language, rows = language or knowledge.language, []
    installed = installed_stems(knowledge) if language == knowledge.language else []
    for pack in packs_of(language).values():
        book = Rulebook(tuple(shipped_file(language, stem) for stem in pack.stems))
        rows.append((pack.name, pack.name in installed, len(book.aspects), pack.description))
    return Table.of("pack installed aspects description", rows)
