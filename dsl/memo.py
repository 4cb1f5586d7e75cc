"""Remembers what was worked out from a definition, since an edit leaves most of them alone."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from weakref import ref

T = TypeVar("T")
R = TypeVar("R")


def cache_by_identity(function: Callable[[T], R]) -> Callable[[T], R]:
    """Keeps the result for an immutable value while that lives. The result must not refer to it.

    `functools.cache` would hash the whole of a rule, and confuse two that differ only in comments.
    """
    results: dict[int, tuple[R, Any]] = {}

    @wraps(function)
    def cached(value: T) -> R:
        if (key := id(value)) not in results:
            results[key] = function(value), ref(value, lambda _: results.pop(key, None))
        return results[key][0]

    return cached
