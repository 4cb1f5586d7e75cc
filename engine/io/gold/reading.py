"""Reads a gold file in whichever format it turns out to have."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ....dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ....dsl.text import decode
from .. import limits
from .columns import read_columns
from .docbin import read_docbin
from .hu_liu import read_hu_liu
from .json_lines import read_json_lines
from .semeval import read_semeval
from .texts import Flaw, GoldSet, GoldText

LARGEST = 200 * 10**6  # bytes
ZLIB = (b"x\x01", b"x\x9c", b"x\xda")


def read_gold(path: str | Path, language: str) -> GoldSet:
    """IOB or CoNLL columns, SemEval XML, Hu and Liu's format, JSON Lines or a spaCy DocBin."""
    path = Path(path)
    data = file_bytes(path)
    binary = path.suffix == ".spacy" or data.startswith(ZLIB)
    content = "" if binary else file_text(data, path)
    with located(path, content):
        read = (
            read_docbin(data, str(path), language, LARGEST) if binary else _read(content, language)
        )
        texts = tuple(_bounded(text) for text in read if text.text)
    if not any(text.spans or text.categories for text in texts):
        raise AspectryError(f"{path} marks no aspect. Gold data is text with its aspects marked.")
    return GoldSet(path.name, texts, language)


def file_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            limits.check(str(path), path.stat().st_size, LARGEST, "bytes", "Split it.")
            return file.read()
    except OSError as error:
        raise AspectryError(f"Cannot read {path}: {error.strerror}.") from None


def file_text(data: bytes, path: Path) -> str:
    return re.sub(r"\r\n?", "\n", decode(data, path)) if data else ""


@contextmanager
def located(path: Path, content: str) -> Iterator[None]:
    """Turns a reader's flaw into an error that shows the line."""
    try:
        yield
    except Flaw as flaw:
        excerpt = "".join(content.split("\n")[flaw.line - 1 : flaw.line])
        place = str(path), flaw.line, flaw.column, 1
        raise LocatedError(Diagnostic(*place, flaw.message, flaw.remedy, excerpt)) from None


def _read(content: str, language: str) -> Iterator[GoldText]:
    if re.match(r"\s*<[?!\w]", content):
        return read_semeval(content)
    lines = content.split("\n")
    if re.match(r'\s*(\{\s*["“]|\[\s*\{)', content):
        return read_json_lines(lines)
    if 2 * sum("##" in line for line in lines) >= sum(x[:1] not in "*[" for x in lines) > 0:
        return read_hu_liu(lines)
    return read_columns(lines, language)


def _bounded(text: GoldText) -> GoldText:
    if len(text.text) > limits.REVIEW:
        limit = f"this text is over the limit of {limits.REVIEW:,} characters"
        raise Flaw(text.line, limit, "Split it. In columns, a blank line ends a sentence.")
    if max(map(len, text.text.split())) > limits.WORD:
        limit = f"a word here is over the limit of {limits.WORD:,} characters"
        raise Flaw(text.line, limit, "Remove it.")
    return text
