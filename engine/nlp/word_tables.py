"""Tables worked out from a library's word lists, and kept as JSON in the cache folder."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import TypeVar

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import write_whole
from .models import cache_folder

T = TypeVar("T")


def load_table(name: str, library: str, build: Callable[[], T]) -> T:
    """`name` must tell all that the table depends on, but for the library's version."""
    path = cache_folder() / "words" / f"{name}-{version(library)}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    table = build()
    with suppress(OSError, AspectryError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(table, ensure_ascii=False).encode())
    return table
