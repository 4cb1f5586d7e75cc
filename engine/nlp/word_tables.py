"""Tables worked out from a library's word lists, and kept in the cache folder.

They are SQLite files, so a command reads only the few entries that it asks for.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, TypeVar
from weakref import finalize

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import write_whole
from .cache import cache_folder

K = TypeVar("K", str, int)
V = TypeVar("V", str, int)

_version = cache(version)


def load_table(name: str, library: str, build: Callable[[], Mapping[K, V]]) -> Mapping[K, V]:
    """`name` must tell all that the table depends on, but for the library's version."""
    path = cache_folder() / "words" / f"{name}-{_version(library)}.sqlite"
    with suppress(sqlite3.Error):  # not there yet, or cut short
        return _StoredTable(path)
    table = build()
    with suppress(OSError, AspectryError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, _serialize(table))
    return table


class _StoredTable(Mapping[Any, Any]):
    def __init__(self, path: Path) -> None:
        address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"  # replaced, never changed
        self._path, self._lock = path, Lock()
        self._db = sqlite3.connect(address, uri=True, check_same_thread=False)
        finalize(self, self._db.close)
        ((self._size, self._numbered),) = self._db.execute("SELECT * FROM about")
        self.get = lru_cache(50_000)(self.get)

    def _select(self, query: str, *values: bytes) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            message = f"{self._path} is damaged. Delete it, and it will be made anew."
            raise AspectryError(message) from error

    def get(self, key: Any, default: Any = None) -> Any:
        rows = self._select("SELECT value FROM entries WHERE key = ?", _encode(key))
        return rows[0][0] if rows else default

    def __getitem__(self, key: Any) -> Any:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[Any]:
        keys = (key.decode() for (key,) in self._select("SELECT key FROM entries"))
        return map(int, keys) if self._numbered else keys

    def __len__(self) -> int:
        return self._size


def _serialize(table: Mapping[Any, Any]) -> bytes:
    rows = sorted(zip(map(_encode, table), table.values(), strict=True))
    with TemporaryDirectory() as folder:
        with closing(sqlite3.connect(path := Path(folder, "table"))) as db, db:
            db.execute("CREATE TABLE about (size, numbered)")
            db.execute("CREATE TABLE entries (key PRIMARY KEY, value) WITHOUT ROWID")
            db.execute("INSERT INTO about VALUES (?, ?)", [len(rows), int in map(type, table)])
            db.executemany("INSERT INTO entries VALUES (?, ?)", rows)
        return path.read_bytes()


def _encode(key: str | int) -> bytes:
    """Numbers too: spaCy's hashes do not fit SQLite's signed integers."""
    return str(key).encode(errors="surrogatepass")
