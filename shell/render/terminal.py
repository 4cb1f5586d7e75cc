"""What the user sees: results on standard output, and progress and notices on standard error."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from ...dsl.diagnostics import AspectryError

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
USER_ERRORS = AspectryError, OSError, UnicodeEncodeError  # shown without a traceback
POLARITY_COLOURS: dict[str | None, str] = {"negative": "red", "positive": "green"}


class PlainLines(list[str]):
    """A drawing that has no colour and never wraps. By itself it is printed without rich."""

    def __rich_console__(self, console: Console, options: object) -> Iterator[RenderableType]:
        from rich.segment import Segment, Segments

        yield Segments(map(Segment, self), new_lines=True)


def escape_controls(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def echo(text: object) -> None:
    """Prints a result."""
    click.echo(escape_controls(str(text)))


def notify(text: object) -> None:
    """Prints a notice or an error, which stays out of piped results."""
    click.echo(escape_controls(str(text)), err=True)


def describe_error(error: Exception) -> str:
    """One of `USER_ERRORS`, in a user's words."""
    if isinstance(error, UnicodeEncodeError):  # Python keeps bytes that it could not decode
        near = error.object[max(0, error.start - 20) : error.end + 20]
        return f"{near!a} is not text in {error.encoding}. Set the terminal to UTF-8."
    if isinstance(error, OSError):
        return f"{error.filename or 'Error'}: {error.strerror or error}"
    return str(error)


def console(stderr: bool = False) -> Console:
    """Takes no text for markup. Piped output is not wrapped."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def display(drawing: RenderableType, paged: bool = False, stderr: bool = False) -> None:
    """Prints with no spaces at the ends of lines. If `paged`, what is too long goes to a pager."""
    if isinstance(drawing, PlainLines) and not paged:
        click.echo("\n".join(line.rstrip(" ") for line in drawing), err=stderr)
        return
    screen = console(stderr)
    with screen.capture() as capture:
        screen.print(drawing, crop=False)
    lines = [line.rstrip(" ") for line in capture.get().removesuffix("\n").split("\n")]
    if paged and sys.stdout.isatty() and len(lines) >= screen.height:
        os.environ.setdefault("LESS", "-FRX")  # keeps the colours, and the text once it ends
        click.echo_via_pager("\n".join(lines), color=True)
    else:
        click.echo("\n".join(lines), err=stderr, color=screen.is_terminal)


def colour_text(text: str) -> Text:
    """A polarity (with any share) in its colour, or other text with bracketed spans in bold."""
    from rich.text import Text

    drawing = Text()
    drawing.append(text, POLARITY_COLOURS.get(re.sub(r" \d+%$", "", text)))
    if "[" in text:
        drawing.highlight_regex(r"(?<!\w)\[[^][]+\]", "bold")
    return drawing


def format_count(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


@contextmanager
def progress_bar(label: str = "Reviews") -> Iterator[Callable[[int, int], None]]:
    """Gives a callback. The bar appears with its first call, and only on a terminal."""
    bars = []

    def advance(done: int, total: int) -> None:
        if not bars and done >= total:
            return
        if not bars:
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            bars.append(Progress(*columns, console=console(stderr=True), transient=True))
            bars[0].add_task(label)
            bars[0].start()
        bars[0].update(bars[0].task_ids[0], completed=done, total=total)
        if done >= total:
            bars.pop().stop()

    try:
        yield advance if sys.stderr.isatty() else lambda done, total: None
    finally:
        for bar in bars:
            bar.stop()


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage())


def show_notices() -> None:
    logger = logging.getLogger("aspectry")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
    # It logs a traceback for each literal that is not of its stated type, and carries on.
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
