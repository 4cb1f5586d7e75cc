"""A knowledge base on disk: `kb.ttl`, and the rule files that people edit beside it."""

import logging
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from glob import glob
from pathlib import Path

from ...dsl.check import Labels, check, refuse
from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ...dsl.model import RuleFile
from ...dsl.parser import ParseResult, read_file
from ...dsl.text import decode, normalize_text
from ..edits.files import tidy
from ..edits.provenance import record_dates, record_deletions
from ..knowledge import Knowledge
from ..rdf.labels import adopt_labels
from ..rdf.turtle import Document
from ..rdf.writing import list_passages
from .graph import GRAPH, GraphVersion
from .journal import PRIVATE, Journal, Outdated

log = logging.getLogger(__name__)

RULE_FILE = re.compile(r"rules/([^./][^/]*/)*[^./][^/]*\.rules")
MAX_FILE_MB = 10
MAX_FILE_BYTES = MAX_FILE_MB * 10**6
CLOCK_TICK_NS = 20_000_000  # a file that changes twice within it may keep its time
IGNORED = ["corpora/", f"{PRIVATE}/"]  # reviews can be personal

Contents = dict[str, bytes]
LabelSource = Callable[[Knowledge], Labels | None]


class Store:
    """Every read first takes in the rule files that changed, all or nothing."""

    def __init__(self, folder: Path, labels: LabelSource = lambda _: None) -> None:
        self.folder = folder
        self._labels = labels
        self._journal = Journal(folder)
        self._document = Document()  # as it was last written
        self._graph: GraphVersion | None = None
        self._graph_status: tuple[int, ...] | None = None  # of the file, when it was last read
        self._loaded: tuple[GraphVersion, Contents, bool, Knowledge] | None = None

    @property
    def exists(self) -> bool:
        return (self.folder / GRAPH).exists() or self._journal.unfinished

    def create(self, knowledge: Knowledge) -> None:
        """Starts a knowledge base. Rule files that are already in the folder join it."""
        knowledge = record_dates(Knowledge(knowledge.language, knowledge.model), knowledge)
        labels = self._labels(knowledge)
        refuse(problems := check(knowledge.rulebook, labels))
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._journal.locked():
            if self.exists:
                raise AspectryError(f"{self.folder} is already a knowledge base.")
            ignore = self.folder / ".gitignore"
            old = {ignore.name: ignore.read_bytes()} if ignore.exists() else {}
            lines = old.get(ignore.name, b"").splitlines()
            lines += [line.encode() for line in IGNORED if line.encode() not in lines]
            new = {ignore.name: b"\n".join([*lines, b""]), **self._render(knowledge, {})}
            for name in new.keys() & self._rule_files().keys():
                raise AspectryError(
                    f"{self.folder / name} is there already. To keep it, give --pack none."
                )
            (self.folder / "rules").mkdir(exist_ok=True)
            self._journal.commit(old, new)
            graph = self._keep_graph(new[GRAPH], knowledge)
            if not problems:
                graph.mark_clean(labels)

    def read(self) -> Knowledge:
        if not self._journal.unfinished:
            graph, files = self._read_graph(), self._rule_files()
            with suppress(LocatedError):  # perhaps half of another process's commit
                current = self._load(graph, files)
                damaged = graph.is_conflicted or (current.files and self._lost())
                if current is graph.knowledge and not damaged:
                    return current
        return self.update(lambda knowledge: knowledge)

    def update(self, change: Callable[[Knowledge], Knowledge], undoing: bool = False) -> Knowledge:
        """Applies `change` to the latest knowledge, again if an editor saved meanwhile.

        What it removes is recorded as a person's deletion, unless it is `undoing` an earlier one.
        """
        if not self._journal.unfinished:
            self.stored()  # refuses a folder that is no knowledge base before making a lock in it
        with self._journal.locked():
            while True:
                graph, files = self._read_graph(), self._rule_files()
                current = self._load(graph, files)
                restored = self._lost() and bool(graph.knowledge.files)
                changed = adopt_labels(change(current))
                changed = changed if undoing else record_deletions(current, changed)
                changed = record_dates(current, tidy(changed))
                sound = current.rulebook if changed.model == current.model else None
                if not sound or not _same(changed.files, current.files):
                    refuse(check(changed.rulebook, self._labels(changed), sound=sound))
                new = self._render(changed, files)
                try:
                    self._journal.commit({GRAPH: graph.content, **files}, new)
                except Outdated:
                    self._graph_status = None
                    continue
                self._keep_graph(new[GRAPH], changed)
                _announce(graph.knowledge, current, restored)
                return changed

    def stored(self) -> Knowledge:
        """What `kb.ttl` holds, whatever the state of the rule files."""
        return self._read_graph().knowledge

    def diagnose(self, unsaved: Mapping[str, str] = {}) -> tuple[Knowledge, list[Diagnostic]]:
        """As much as can be read of the rule files, or of an editor's text, and all problems."""
        graph = self._read_graph()
        files = self._rule_files() | {name: text.encode() for name, text in unsaved.items()}
        if not _is_in_step(graph, files):
            return self._parse(graph, files)
        knowledge, labels = graph.knowledge, self._labels(graph.knowledge)
        if graph.is_clean(labels):
            return knowledge, []
        if not (problems := check(knowledge.rulebook, labels)):
            graph.mark_clean(labels)
        return knowledge, problems

    def save_snapshot(self) -> None:
        """Lets the next process open the graph sooner, if this one has read or written it."""
        if self._graph:
            self._graph.save_snapshot()

    def _read_graph(self) -> GraphVersion:
        if not (path := self.folder / GRAPH).is_file():
            raise AspectryError(
                f"{self.folder.resolve()} is not a knowledge base: it has no {GRAPH}.\n"
                'Name one with --kb DIR, or start one with "aspectry init DIR --lang en".'
            )
        now, found = time.time_ns(), path.stat()
        status = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        if not self._graph or status != self._graph_status:
            content = path.read_bytes()
            if not self._graph or content != self._graph.content:
                self._graph = GraphVersion(self._journal, content)
            self._graph_status = status if now - found.st_mtime_ns > CLOCK_TICK_NS else None
        return self._graph

    def _keep_graph(self, content: bytes, knowledge: Knowledge) -> GraphVersion:
        self._graph, self._graph_status = GraphVersion(self._journal, content, knowledge), None
        self._graph.vouch()
        return self._graph

    def _rule_files(self) -> Contents:
        files = {}
        # Unlike Path's, this glob follows links to folders.
        for found in glob("rules/**/*.rules", root_dir=self.folder, recursive=True):  # noqa: PTH207
            name, path = found.replace(os.sep, "/"), self.folder / found
            if re.search("[\ud800-\udfff]", name):
                raise AspectryError(f"The name of {name!a} is in an unknown encoding. Rename it.")
            if RULE_FILE.fullmatch(name) and path.is_file():
                with suppress(FileNotFoundError):
                    if path.stat().st_size > MAX_FILE_BYTES:
                        raise AspectryError(f"{name} is over {MAX_FILE_MB} MB. Split it.")
                    files[name] = path.read_bytes()
        return files

    def _lost(self) -> bool:
        """Whether the folder of rules is gone, which is not the same as its files' deletion."""
        return not (self.folder / "rules").exists()

    def _load(self, graph: GraphVersion, files: Contents) -> Knowledge:
        """What `kb.ttl` should hold: the very object that it does hold, if nothing changed."""
        if _is_in_step(graph, files):
            return graph.knowledge
        if not self._loaded or self._loaded[:3] != (graph, files, self._lost()):
            current, problems = self._parse(graph, files, errors_only=True)
            refuse(problems)
            self._loaded = graph, files, self._lost(), current
        if not _same(self._loaded[3].files, graph.knowledge.files):
            return self._loaded[3]
        if not (graph.is_vouched or graph.is_conflicted):
            graph.vouch()
        return graph.knowledge

    def _parse(
        self, graph: GraphVersion, files: Contents, errors_only: bool = False
    ) -> tuple[Knowledge, list[Diagnostic]]:
        """The rule files, of which only what differs from a vouched graph is parsed."""
        stored = graph.knowledge
        if self._lost():
            files = {file.name: file.text.encode() for file in stored.files}
        known = {file.name: file for file in stored.files} if graph.is_vouched else {}
        readings = [_read_rules(files[name], name, known.get(name)) for name in sorted(files)]
        mistakes = [mistake for reading in readings for mistake in reading.mistakes]
        current = replace(stored, files=tuple(reading.file for reading in readings))
        current = current if mistakes else tidy(record_deletions(stored, current))
        unread = {name for reading in readings for name in reading.unread}
        labels = self._labels(current)
        is_sound = known and (errors_only or graph.is_clean(labels))
        problems = check(current.rulebook, labels, unread, stored.rulebook if is_sound else None)
        return current, sorted([*mistakes, *problems])

    def _render(self, knowledge: Knowledge, old: Contents) -> Contents:
        """The bytes of every file."""
        contents = {file.name: _encode(file, old.get(file.name)) for file in knowledge.files}
        document, self._document = self._document, Document()  # Ctrl-C may leave it half changed
        contents[GRAPH] = document.write(list_passages(knowledge))
        self._document = document
        return contents


def folder_of(path: Path) -> Path | None:
    """The knowledge base that a rule file belongs to."""
    homes = (folder.parent for folder in path.absolute().parents if folder.name == "rules")
    return next((home for home in homes if (home / GRAPH).is_file()), None)


def _is_in_step(graph: GraphVersion, files: Contents) -> bool:
    return files == {f.name: f.text.encode() for f in graph.knowledge.files} and graph.is_vouched


def _read_rules(content: bytes, name: str, known: RuleFile | None) -> ParseResult:
    if known and content == known.text.encode():
        return ParseResult(known, (), frozenset())
    return read_file(
        normalize_text(decode(content, name)), name, known.definitions if known else ()
    )


def _same(files: tuple[RuleFile, ...], others: tuple[RuleFile, ...]) -> bool:
    return files == others and all(a.text == b.text for a, b in zip(files, others, strict=True))


def _encode(file: RuleFile, before: bytes | None) -> bytes:
    """A file whose text is unchanged keeps its encoding, and any file its line ends."""
    if not RULE_FILE.fullmatch(file.name):
        raise AspectryError(f'"{file.name}" cannot be a rule file. Use rules/NAME.rules.')
    content = file.text.encode()
    if before == content or (before and normalize_text(decode(before, file.name)) == file.text):
        return before or content
    if len(content) + content.count(b"\n") > MAX_FILE_BYTES:
        raise AspectryError(f"{file.name} would be too large to load again. Split it.")
    return content.replace(b"\n", b"\r\n") if before and b"\r\n" in before else content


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
