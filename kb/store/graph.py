"""One version of `kb.ttl`, and what this machine remembers of it."""

from contextlib import suppress
from pathlib import Path

from ...dsl.check import Labels
from ..knowledge import Knowledge, digest
from .conflicts import is_conflicted, read_graph
from .journal import Journal
from .snapshots import identify_program, load_snapshot, save_snapshot

GRAPH = "kb.ttl"


class GraphVersion:
    """The file runs to megabytes, so each thing is worked out once, and only if it is needed."""

    def __init__(self, journal: Journal, content: bytes, written: Knowledge | None = None) -> None:
        """`written` is the knowledge that this process has just stored as `content`."""
        self.content, self._knowledge, self._has_snapshot = content, written, False
        self._path, self._private = journal.folder / GRAPH, journal.private
        self._hash = journal.hash(GRAPH, content)
        self.is_conflicted = not (written or self.is_vouched) and is_conflicted(content)

    @property
    def knowledge(self) -> Knowledge:
        if not self._knowledge:
            snapshot = load_snapshot(self._private, self._hash)
            self._has_snapshot = bool(snapshot)
            self._knowledge = snapshot or read_graph(self.content, str(self._path))
        return self._knowledge

    def save_snapshot(self) -> None:
        if self._knowledge and not self._has_snapshot:
            save_snapshot(self._private, self._hash, self._knowledge)

    @property
    def is_vouched(self) -> bool:
        """Whether it was written or checked here. One that was merged or edited elsewhere may
        disagree with the rule text that it holds."""
        return _holds(self._private / "checked", bytes.fromhex(self._hash))

    def vouch(self) -> None:
        _write(self._private / "checked", bytes.fromhex(self._hash))

    def is_clean(self, labels: Labels | None) -> bool:
        """Whether this program has found nothing to warn of in its rules, with these labels."""
        return _holds(self._private / "clean", self._identify_check(labels))

    def mark_clean(self, labels: Labels | None) -> None:
        _write(self._private / "clean", self._identify_check(labels))

    def _identify_check(self, labels: Labels | None) -> bytes:
        known = labels and [sorted(each) for each in vars(labels).values()]
        return digest(f"{self._hash} {known} {identify_program()}").encode()


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.read_bytes() == content
    return False


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):  # a read-only knowledge base still answers queries
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
