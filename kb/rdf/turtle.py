"""Terms and statements as Turtle: sorted, with one fact a line and exact numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import starmap
from typing import NamedTuple

from ..knowledge import Statement
from .vocabulary import PREFIXES, escape_path

_ESCAPED = re.compile(r'\\|"|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]')
MARL = {"negative": "marl:Negative", "objective": "marl:Neutral", "positive": "marl:Positive"}
_HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())


class Passage(NamedTuple):
    """The statements about one immutable value, not yet made."""

    describe: Callable[..., Iterable[Statement]]
    value: object
    context: tuple[Hashable, ...] = ()  # all else that they depend on

    def make_statements(self) -> Iterable[Statement]:
        return self.describe(self.value, *self.context)


class Document:
    """Turtle that is written again and again. Only new passages are described each time.

    A value counts as the same only if it is the same object. After an error, start a new document.
    """

    def __init__(self) -> None:
        self._passages: dict[Hashable, tuple[Passage, list[str]]] = {}  # with their subjects
        self._lines: dict[str, dict[int, list[str]]] = defaultdict(dict)  # by subject and passage
        self._paragraphs: dict[str, bytes] = {}  # in order of subject

    def write(self, passages: Iterable[Passage]) -> bytes:
        wanted = {(each.describe, id(each.value), each.context): each for each in passages}
        changed: set[str] = set()
        for key in self._passages.keys() - wanted.keys():
            passage, subjects = self._passages.pop(key)
            for subject in subjects:
                del self._lines[subject][id(passage)]
            changed.update(subjects)
        for key in wanted.keys() - self._passages.keys():
            grouped = _group_lines((passage := wanted[key]).make_statements())
            for subject, lines in grouped.items():
                self._lines[subject][id(passage)] = lines
            self._passages[key] = passage, list(grouped)
            changed.update(grouped)
        in_order = self._paragraphs.keys() >= changed
        for subject in changed:
            if parts := self._lines[subject].values():
                self._paragraphs[subject] = _write_paragraph(subject, *parts).encode()
            else:
                del self._paragraphs[subject], self._lines[subject]
        if not in_order:
            self._paragraphs = {each: self._paragraphs[each] for each in sorted(self._paragraphs)}
        return b"".join([_HEADER.encode(), *self._paragraphs.values()])


def turtle(statements: Iterable[Statement]) -> str:
    return _HEADER + "".join(starmap(_write_paragraph, sorted(_group_lines(statements).items())))


def _group_lines(statements: Iterable[Statement]) -> dict[str, list[str]]:
    lines = defaultdict(list)
    for subject, predicate, value in statements:
        lines[subject].append(f"  {predicate} {value} ;\n")
    return lines


def _write_paragraph(subject: str, *lines: list[str]) -> str:
    return f"\n{subject}\n{''.join(sorted(set().union(*lines)))}  .\n"


def link(base: str, path: str) -> str:
    return f"<{base}{escape_path(path)}>"


def literal(value: str | float | bool) -> str:
    if isinstance(value, str):
        text = _ESCAPED.sub(_escape, value)
        return f'"""{text}"""' if "\n" in text else f'"{text}"'
    if isinstance(value, float):
        return f'"{float(value)!r}"^^xsd:double'
    return str(value).lower()


def label(text: str, language: str) -> str:
    return f"{literal(text)}@{language}"


def _escape(match: re.Match[str]) -> str:
    return f"\\{match[0]}" if match[0] in '\\"' else f"\\u{ord(match[0]):04X}"
