"""Where a statement of the REPL ends, and what it starts with."""

import re
from collections.abc import Iterable, Iterator

from ...dsl.model import DEFINITION_KEYWORDS
from ..commands.phrases import STRING

DEFINITIONS = tuple(word for word in DEFINITION_KEYWORDS if word != "reasons")  # also a query

# Braces and comment signs mean nothing in a string, a regular expression or a SPARQL IRI.
_OPAQUE = rf"{STRING}|(?<!\w)'[^'\n]*'|~\s*/(?:\\.|[^/\\\n])+/|<\w+:[^\s<>]*>"
_COMMENTS = re.compile(r"(\s|#.*)*+")
_HEADER = re.compile(rf"({'|'.join(DEFINITION_KEYWORDS)}) \w+(\(.*\))? *\{{")


def first_word(statement: str) -> str:
    """In lower case, and past any comments. Empty if there are only comments."""
    return re.split(r'(?<=.)[\s{"“;]', _COMMENTS.sub("", statement, 1), maxsplit=1)[0].lower()


def is_definition(statement: str) -> bool:
    """Whether it has a definition's first word and a brace. Without one, `reasons` is a query."""
    text = re.sub(_OPAQUE, "", strip_comments(statement))
    return first_word(statement) in DEFINITION_KEYWORDS and "{" in text


def strip_comments(statement: str) -> str:
    """Without comments, the backslashes that join lines, or a closing semicolon."""
    text = re.sub(rf"({_OPAQUE})|#(?!\S).*", lambda m: m[1] or "", _COMMENTS.sub("", statement, 1))
    return re.sub(r"\\[ \t]*\n", "\n", text).strip().removesuffix(";")


def is_complete(statement: str) -> bool:
    first, bare = first_word(statement), re.sub(rf"{_OPAQUE}|#.*", "", statement)
    if not first or statement.rstrip(" \t").endswith("\\"):
        return False
    if first in (*DEFINITIONS, "sparql") and "{" not in bare:
        return len(bare.split()) != 2 if first in DEFINITIONS else not _opens_sparql(bare)
    return bare.count("{") <= bare.count("}") or first in ("try", "parse", "why", "draft")


def _opens_sparql(text: str) -> bool:
    return bool(re.match(r"\s*sparql\s+(prefix|select|ask|construct)\b", text, re.I)) and not (
        re.search(r"\bdescribe\b", text, re.I)
    )


def split_statements(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each statement of a script as soon as it is whole, with the number of its last line."""
    held: list[str] = []
    number = 0
    for number, line in enumerate(lines, 1):
        if _HEADER.match(line) and first_word("\n".join(held)):  # the one before was left open
            yield number - 1, "\n".join(held)
            held = []
        held.append(line.rstrip("\n"))
        if not (line.strip() or first_word("\n".join(held))):
            held = []
        elif (len(held) < 50 or "}" in line) and is_complete("\n".join(held)):
            yield number, "\n".join(held)
            held = []
    if first_word("\n".join(held)):
        yield number, "\n".join(held)
