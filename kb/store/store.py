"""A knowledge base on disk: `kb.ttl`, and the rule files that people edit beside it."""

import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from glob import glob
from hashlib import sha256
from pathlib import Path

from ...dsl.check import Labels, check, refuse
from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ...dsl.model import RuleFile
from ...dsl.parser import read_file
from ...dsl.rulebook import Rulebook
from ...dsl.text import decode, normalize_text
from ..edits.files import tidy
from ..edits.provenance import record_dates, record_deletions
from ..knowledge import Knowledge
from ..rdf.labels import adopt_labels
from ..rdf.writing import to_turtle
from .conflicts import is_conflicted, read_graph
from .journal import PRIVATE, Journal, Outdated
from .snapshots import load_snapshot, save_snapshot

log = logging.getLogger(__name__)

GRAPH = "kb.ttl"
RULE_FILE = re.compile(r"rules/([^./][^/]*/)*[^./][^/]*\.rules")
MAX_FILE_BYTES = 10_000_000
IGNORED = ["corpora/", f"{PRIVATE}/"]  # reviews can be personal

Contents = dict[str, bytes]
LabelSource = Callable[[Knowledge], Labels | None]


class Store:
    """Every read first takes in the rule files that changed, all or nothing."""

    def __init__(self, folder: Path, labels: LabelSource = lambda _: None) -> None:
        self.folder = folder
        self._labels = labels
        self._journal = Journal(folder)
        self._last: tuple[bytes, Knowledge] | None = None
        self._snapshot: Knowledge | None = None  # the last that was read from a snapshot
        self._hashed: tuple[bytes | None, bytes] = None, b""
        self._loaded: tuple[Contents, bool, Knowledge] | None = None

    @property
    def exists(self) -> bool:
        return (self.folder / GRAPH).exists() or self._journal.unfinished

    def create(self, knowledge: Knowledge) -> None:
        """Starts a knowledge base. Rule files that are already in the folder join it."""
        knowledge = record_dates(Knowledge(knowledge.language, knowledge.model), knowledge)
        self._validate(knowledge)
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._journal.locked():
            if self.exists:
                raise AspectryError(f"{self.folder} is already a knowledge base.")
            ignore = self.folder / ".gitignore"
            old = {ignore.name: ignore.read_bytes()} if ignore.exists() else {}
            lines = old.get(ignore.name, b"").splitlines()
            lines += [line.encode() for line in IGNORED if line.encode() not in lines]
            new = {ignore.name: b"\n".join([*lines, b""]), **_render(knowledge, {})}
            for name in new.keys() & self._rule_files().keys():
                raise AspectryError(
                    f"{self.folder / name} is there already. To keep it, give --pack none."
                )
            (self.folder / "rules").mkdir(exist_ok=True)
            self._journal.commit(old, new)
            self._remember(new[GRAPH])

    def read(self) -> Knowledge:
        if not self._journal.unfinished:
            contents = self._contents()
            with suppress(LocatedError):  # perhaps half of another process's commit
                stored, current = self._load(contents)
                damaged = is_conflicted(contents[GRAPH]) or (stored.files and self._lost())
                if current is stored and not damaged:
                    return stored
        return self.update(lambda knowledge: knowledge)

    def update(self, change: Callable[[Knowledge], Knowledge]) -> Knowledge:
        """Applies `change` to the latest knowledge, again if an editor saved meanwhile."""
        if not self._journal.unfinished:
            self.stored()  # refuses a folder that is no knowledge base before making a lock in it
        with self._journal.locked():
            while True:
                contents = self._contents()
                stored, current = self._load(contents)
                restored = self._lost() and bool(stored.files)
                changed = adopt_labels(change(current))
                changed = record_dates(current, tidy(record_deletions(current, changed)))
                if not _same(changed.files, current.files) or changed.model != current.model:
                    self._validate(changed, current.rulebook)
                new = _render(changed, contents)
                try:
                    self._journal.commit(contents, new)
                except Outdated:
                    continue
                self._remember(new[GRAPH])
                self._last = new[GRAPH], changed
                _announce(stored, current, restored)
                return changed

    def stored(self) -> Knowledge:
        """What `kb.ttl` holds, whatever the state of the rule files."""
        return self._stored(self._contents()[GRAPH])

    def diagnose(self, unsaved: Mapping[str, str] = {}) -> tuple[Knowledge, list[Diagnostic]]:
        """As much as can be read of the rule files, or of an editor's text, and all problems."""
        contents = self._contents() | {name: text.encode() for name, text in unsaved.items()}
        return self._parse(self._stored(contents[GRAPH]), contents)

    def save_snapshot(self) -> None:
        """Lets the next process open the graph sooner, if this one has read or written it."""
        if self._last and self._last[1] is not self._snapshot:
            save_snapshot(self._journal.private, *self._last)

    def _contents(self) -> Contents:
        if not (self.folder / GRAPH).is_file():
            raise AspectryError(
                f"{self.folder.resolve()} is not a knowledge base: it has no {GRAPH}.\n"
                'Name one with --kb DIR, or start one with "aspectry init DIR --lang en".'
            )
        return {GRAPH: (self.folder / GRAPH).read_bytes(), **self._rule_files()}

    def _rule_files(self) -> Contents:
        files = {}
        # Unlike Path's, this glob follows links to folders.
        for found in glob("rules/**/*.rules", root_dir=self.folder, recursive=True):  # noqa: PTH207
            name, path = Path(found).as_posix(), self.folder / found
            if re.search("[\ud800-\udfff]", name):
                raise AspectryError(f"The name of {name!a} is in an unknown encoding. Rename it.")
            if RULE_FILE.fullmatch(name) and path.is_file():
                with suppress(FileNotFoundError), path.open("rb") as file:
                    files[name] = file.read(MAX_FILE_BYTES + 1)
        return files

    def _lost(self) -> bool:
        """Whether the folder of rules is gone, which is not the same as its files' deletion."""
        return not (self.folder / "rules").exists()

    def _stored(self, graph: bytes) -> Knowledge:
        if not self._last or self._last[0] != graph:
            self._snapshot = load_snapshot(self._journal.private, graph)
            self._last = graph, self._snapshot or read_graph(graph, str(self.folder / GRAPH))
        return self._last[1]

    def _load(self, contents: Contents) -> tuple[Knowledge, Knowledge]:
        """What `kb.ttl` holds, and what it should hold: the same object if nothing changed."""
        stored = self._stored(contents[GRAPH])
        texts = {file.name: file.text.encode() for file in stored.files}
        if self._vouched(contents[GRAPH]) and contents == {GRAPH: contents[GRAPH], **texts}:
            return stored, stored
        if not self._loaded or self._loaded[:2] != (contents, self._lost()):
            current, problems = self._parse(stored, contents)
            refuse(problems)
            self._loaded = contents, self._lost(), current
        if not _same(self._loaded[2].files, stored.files):
            return stored, self._loaded[2]
        self._remember(contents[GRAPH])
        return stored, stored

    def _parse(self, stored: Knowledge, contents: Contents) -> tuple[Knowledge, list[Diagnostic]]:
        texts = {name: _text(data, name) for name, data in contents.items() if name != GRAPH}
        if self._lost():
            texts = {file.name: file.text for file in stored.files}
        known = list(stored.rulebook) if self._vouched(contents[GRAPH]) else []
        readings = [read_file(texts[name], name, known) for name in sorted(texts)]
        mistakes = [mistake for reading in readings for mistake in reading.mistakes]
        current = replace(stored, files=tuple(reading.file for reading in readings))
        current = current if mistakes else tidy(record_deletions(stored, current))
        unread = {name for reading in readings for name in reading.unread}
        return current, sorted([*mistakes, *check(current.rulebook, self._labels(current), unread)])

    def _validate(self, knowledge: Knowledge, sound: Rulebook | None = None) -> None:
        refuse(check(knowledge.rulebook, self._labels(knowledge), sound=sound))

    # A graph that was merged or edited elsewhere may disagree with the rule text that it holds.
    # So the rule files are parsed afresh unless this very graph was written or checked here.

    def _vouched(self, graph: bytes) -> bool:
        with suppress(OSError):
            return (self._journal.private / "checked").read_bytes() == self._hash(graph)
        return False

    def _remember(self, graph: bytes) -> None:
        with suppress(OSError):  # a read-only knowledge base still answers queries
            self._journal.private.mkdir(exist_ok=True)
            (self._journal.private / "checked").write_bytes(self._hash(graph))

    def _hash(self, graph: bytes) -> bytes:
        if self._hashed[0] != graph:  # comparing is far quicker, and one edit asks several times
            self._hashed = graph, sha256(graph).digest()
        return self._hashed[1]


def folder_of(path: Path) -> Path | None:
    """The knowledge base that a rule file belongs to."""
    homes = (folder.parent for folder in path.absolute().parents if folder.name == "rules")
    return next((home for home in homes if (home / GRAPH).is_file()), None)


def _text(content: bytes, name: str) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise AspectryError(f"{name} is over {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return normalize_text(decode(content, name))


def _same(files: tuple[RuleFile, ...], others: tuple[RuleFile, ...]) -> bool:
    return files == others and all(a.text == b.text for a, b in zip(files, others, strict=True))


def _render(knowledge: Knowledge, old: Contents) -> Contents:
    """The bytes of every file. One whose text is unchanged keeps its encoding and line ends."""
    contents = {GRAPH: to_turtle(knowledge).encode()}
    for file in knowledge.files:
        if not RULE_FILE.fullmatch(file.name):
            raise AspectryError(f'"{file.name}" cannot be a rule file. Use rules/NAME.rules.')
        before, content = old.get(file.name), file.text.encode()
        if len(content) + content.count(b"\n") > MAX_FILE_BYTES and content != before:
            raise AspectryError(f"{file.name} would be too large to load again. Split it.")
        if before is not None and before != content and _text(before, file.name) == file.text:
            content = before
        elif before and b"\r\n" in before:
            content = content.replace(b"\n", b"\r\n")
        contents[file.name] = content
    return contents


def _announce(stored: Knowledge, current: Knowledge, restored: bool) -> None:
    if restored:
        log.warning("The rules folder was missing, and is written again from %s.", GRAPH)
    names, keys = {file.name for file in current.files}, current.rulebook.homes
    for file in stored.files:
        if file.name not in names and (
            gone := [d.name for d in file.definitions if d.key not in keys]
        ):
            listed = ", ".join(gone[:8]) + (f" and {len(gone) - 8} more" if gone[8:] else "")
            log.warning("%s was deleted, which removes %s.", file.name, listed)
    if mined := [
        t
        for t in stored.rulebook.triples.values()
        if t.key not in keys and not current.rulebook.aspects.keys() >= set(t.aspects)
    ]:
        log.warning("%d triples went with their aspects.", len(mined))
