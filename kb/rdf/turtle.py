"""Terms and statements as Turtle: sorted, with one fact a line and exact numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..knowledge import Statement
from .vocabulary import PREFIXES, escape_path

_ESCAPED = re.compile(r'\\|"|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]')
MARL = {"negative": "marl:Negative", "objective": "marl:Neutral", "positive": "marl:Positive"}


class Section:
    """Statements by subject, with each subject's Turtle ready for use again."""

    def __init__(self, statements: Iterable[Statement], known: Mapping[str, set[str]] = {}) -> None:
        """A subject of `statements` also has what is `known` of it."""
        self.facts: dict[str, set[str]] = defaultdict(set)  # the lines about each subject
        for subject, predicate, value in statements:
            self.facts[subject].add(f"  {predicate} {value} ;\n")
        self.paragraphs = {
            subject: f"\n{subject}\n{''.join(sorted(lines.union(known.get(subject, ()))))}  .\n"
            for subject, lines in self.facts.items()
        }


def turtle(statements: Iterable[Statement], sections: Iterable[Section] = ()) -> str:
    """No two of the `sections` may have a subject in common."""
    known, paragraphs = {}, {}
    for section in sections:
        known.update(section.facts)
        paragraphs.update(section.paragraphs)
    paragraphs.update(Section(statements, known).paragraphs)
    header = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    return header + "".join(map(paragraphs.__getitem__, sorted(paragraphs)))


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
