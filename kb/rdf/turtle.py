"""Terms and statements as Turtle: sorted, with one fact a line and exact numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..knowledge import Statement
from .vocabulary import PREFIXES, escape_path

_ESCAPED = re.compile(r'\\|"|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]')
MARL = {"negative": "marl:Negative", "objective": "marl:Neutral", "positive": "marl:Positive"}


def turtle(statements: Iterable[Statement]) -> str:
    facts = defaultdict(list)
    for subject, predicate, value in statements:
        facts[subject].append(f"  {predicate} {value} ;\n")
    header = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    return header + "".join(f"\n{s}\n{''.join(sorted(set(facts[s])))}  .\n" for s in sorted(facts))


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
