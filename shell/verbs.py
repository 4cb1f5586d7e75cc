"""The register of the REPL's verbs, from which help and completion are made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import cleandoc
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from ..kb.query.table import Table
from . import lines

if TYPE_CHECKING:
    from rich.console import RenderableType

    from .session import Session


@dataclass(frozen=True)
class View:
    """A result that has a drawing of its own for the table format."""

    table: Table
    draw: Callable[[], RenderableType]


# Takes the rest of the line. What it returns is shown in the session's format.
Handler = Callable[["Session", str], Table | View | str | None]


@dataclass(frozen=True)
class Verb:
    name: str
    usage: str
    example: str
    summary: str
    handler: Handler


_VERBS: dict[str, Verb] = {}


def verb(usage: str, example: str) -> Callable[[Handler], Handler]:
    """Registers a handler under the first word of `usage`. Its docstring is its help.

    Completion offers the lower-case words of `usage`, and names for RULE, ASPECT, LEXICON and NAME.
    """

    def register(handler: Handler) -> Handler:
        name = usage.split()[0]
        _VERBS[name] = Verb(name, usage, example, cleandoc(handler.__doc__ or ""), handler)
        return handler

    return register


@cache
def verbs() -> dict[str, Verb]:
    for module in iter_modules(lines.__path__):
        import_module(f"{lines.__name__}.{module.name}")
    return _VERBS
