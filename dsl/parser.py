"""Cuts the text of a rule file into definitions, each with the text as it was typed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from lark import Token

from .builder import build_definition
from .diagnostics import Diagnostic, LocatedError
from .model import DEFINITION_KEYWORDS, Definition, RuleFile
from .syntax import Mistake, parse_tree

_HEADER = re.compile(rf"^[ \t]*({'|'.join(DEFINITION_KEYWORDS)})[ \t]+(\w+)\s*[{{(]", re.M)
_LINE_END = re.compile(r"[ \t]*#[^\n]*|")
_FILLER = re.compile(r"(\n[ \t]*(#[^\n]*)?)*+")


@dataclass(frozen=True)
class ParseResult:
    """As much of a file as could be read, and what is wrong with the rest."""

    file: RuleFile
    mistakes: tuple[Diagnostic, ...]
    unread: frozenset[str]  # names of the definitions that have a mistake


def parse_file(text: str, name: str = "<rules>", known: Iterable[Definition] = ()) -> RuleFile:
    """Like `read_file`, but raises the mistakes."""
    result = read_file(text, name, known)
    if result.mistakes:
        raise LocatedError(*result.mistakes)
    return result.file


def read_file(text: str, name: str, known: Iterable[Definition] = ()) -> ParseResult:
    """Reads one definition at a time, so that a mistake hides nothing after it.

    A `known` definition whose text is unchanged is not parsed again, and stays the same object.
    """
    earlier = {definition.key: definition for definition in known}
    definitions, mistakes, unread = [], [], set()
    cuts = {_above_comments(text, header.start()) for header in _HEADER.finditer(text)}
    done = 0
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        try:
            for at, definition in _definitions(text[start:end], earlier):
                if (preamble := text[done : start + at]) != definition.preamble:
                    definition = replace(definition, preamble=preamble)
                definitions.append(definition)
                done = start + at + len(definition.source)
        except Mistake as mistake:
            place = start + mistake.start, start + mistake.end
            mistakes.append(Diagnostic.at(name, text, *place, mistake.message, mistake.remedy))
            unread |= {header[2] for header in _HEADER.finditer(text, start, end)}
    file = RuleFile(name, tuple(definitions), text[done:])
    return ParseResult(file, tuple(mistakes), frozenset(unread))


def _definitions(text: str, earlier: Mapping[str, Definition]) -> Iterator[tuple[int, Definition]]:
    """Each definition with its place. Its source takes in the comments that touch it."""
    if _FILLER.fullmatch(f"\n{text}"):  # not worth building the parser for
        return
    header = _HEADER.search(text)
    same = header and earlier.get(f"{header[1]}/{header[2]}")
    if same and text.startswith(same.source) and _FILLER.fullmatch(text, len(same.source)):
        yield 0, same
        return
    done = 0
    for tree in parse_tree("rules", text).children:
        assert not isinstance(tree, Token)
        definition = build_definition(tree)
        start = max(done, _above_comments(text, tree.meta.start_pos))
        rest = _LINE_END.match(text, tree.meta.end_pos)
        done = rest.end() if rest else tree.meta.end_pos
        lines = map(str.strip, re.findall(r"#(.*)", text[start : tree.meta.start_pos]))
        yield start, replace(definition, source=text[start:done], comment="\n".join(lines))


def _above_comments(text: str, at: int) -> int:
    """The start of the line at `at`, or of the unbroken run of comment lines above it."""
    start = text.rfind("\n", 0, at) + 1
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if not text[above:start].lstrip(" \t").startswith("#"):
            break
        start = above
    return start
