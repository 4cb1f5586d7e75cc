"""What is wrong with a line of gold data or of a word list, and how the user is told."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ...dsl.diagnostics import Diagnostic, LocatedError

T = TypeVar("T")


class Flaw(Exception):
    def __init__(self, line: int, message: str, remedy: str = "", column: int = 1) -> None:
        self.line, self.message, self.remedy, self.column = line, message, remedy, column


def read_each(read: Callable[..., T], rows: Iterable[tuple[Any, ...]]) -> Iterator[T | Flaw]:
    """What `read` makes of each row, or the flaw that it finds there."""
    for row in rows:
        try:
            yield read(*row)
        except Flaw as flaw:
            yield flaw


@contextmanager
def locate_flaws(path: Path, content: str) -> Iterator[None]:
    """Turns a flaw into an error that shows its file and line."""
    try:
        yield
    except Flaw as flaw:
        excerpt = "".join(content.split("\n")[flaw.line - 1 : flaw.line])
        place = str(path), flaw.line, flaw.column, 1
        raise LocatedError(Diagnostic(*place, flaw.message, flaw.remedy, excerpt)) from None
