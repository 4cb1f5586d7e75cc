"""Errors that a user can act on: where, what, and what to do."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, get_args


class AspectryError(Exception):
    """A fault in the user's input or set-up, shown without a traceback."""


@dataclass(frozen=True, order=True)
class Diagnostic:
    """One problem at one place in a text. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    width: int
    message: str
    remedy: str = ""
    excerpt: str = ""
    warning: bool = False

    @classmethod
    def at(
        cls,
        file: str,
        text: str,
        start: int,
        end: int,
        message: str,
        remedy: str = "",
        warning: bool = False,
    ) -> "Diagnostic":
        """The problem with `text[start:end]`."""
        line_start = text.rfind("\n", 0, start) + 1
        excerpt = text[line_start:].partition("\n")[0].rstrip("\r")
        column = start - line_start + 1
        width = max(1, min(end - start, len(excerpt) - column + 1))
        line = text.count("\n", 0, start) + 1
        return cls(file, line, column, width, message, remedy, excerpt, warning)

    def __str__(self) -> str:
        level = "warning: " if self.warning else ""
        lines = [f"{self.file}:{self.line}:{self.column}: {level}{self.message}"]
        if self.excerpt.strip():
            skip = max(0, self.column - 80)  # keeps the caret in sight on a very long line
            lines.append(self.excerpt[skip : skip + 120].replace("\t", " "))
            lines.append(" " * (self.column - 1 - skip) + "^" * min(self.width, 40))
        return "\n".join([*lines, self.remedy]).rstrip()


class LocatedError(AspectryError):
    """Every problem found in one pass over rules or a query."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A remedy that offers the nearest known word, or else lists the choices."""
    spellings = {name.casefold(): name for name in sorted(known)}
    if near := get_close_matches(word.casefold(), spellings, n=1):
        return f'Did you mean "{spellings[near[0]]}"?'
    if not spellings:
        return "There is none yet."
    choices = list(spellings.values())
    return f"Choose from: {', '.join(choices[:20])}{', ...' if choices[20:] else '.'}"


def require_choice(what: str, value: object, choices: Any) -> None:
    """Refuses a value that is not in a collection, or in a `Literal` type."""
    if value not in (known := list(get_args(choices) or choices)):
        raise AspectryError(f'Unknown {what} "{value}". {did_you_mean(str(value), known)}')
