"""Sentences with spans marked in square brackets, as `expect` and `reject` lines have them."""

import re
from collections.abc import Iterable

Span = tuple[int, int]


def unmark(marked: str) -> tuple[str, list[Span]]:
    """The plain sentence and its marked spans. `[[` and `]]` are brackets of the sentence."""
    text, spans, start = "", [], None
    for piece in re.split(r"(\[\[|\]\]|\[|\])", marked):
        if piece == "[":
            start = len(text)
        elif piece == "]" and start is not None:
            spans.append((start, len(text)))
            start = None
        else:
            text += piece[0] if piece in ("[[", "]]") else piece
    return text, spans


def mark(text: str, spans: Iterable[Span]) -> str:
    """The reverse of `unmark`, for spans that do not overlap."""
    marked, done = "", 0
    for start, end in sorted(spans):
        marked += f"{_escape(text[done:start])}[{_escape(text[start:end])}]"
        done = end
    return marked + _escape(text[done:])


def _escape(text: str) -> str:
    return text.replace("[", "[[").replace("]", "]]")
