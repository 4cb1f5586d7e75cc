"""Where each word of a definition stands and what it is there, for diagnostics and editors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lark import Token

from .model import DEFINITION_KEYWORDS
from .syntax import extent, parse_tree, unquote

Role = Literal[
    "lexicon",
    "aspect",
    "pattern",
    "rule",
    "triple",
    "reasons",
    "node",
    "attribute",
    "label",
    "value",
    "text",
]

_ROLES: dict[str, Role] = {
    "lexicon_name": "lexicon",
    "aspect_name": "aspect",
    "pattern_name": "pattern",
    "node_name": "node",
    "node": "node",
    "attribute": "attribute",
    "label": "label",
    "value": "value",
}


@dataclass(frozen=True, order=True)
class Symbol:
    """A word at `start:end`. One that `defines` is the name at the head of a definition."""

    start: int
    end: int
    role: Role
    text: str
    defines: bool = False


def symbols(source: str) -> list[Symbol]:
    """The symbols of rule text that parses, in order."""
    return sorted(_symbols(source))


def _symbols(source: str) -> Iterator[Symbol]:
    for tree in parse_tree("rules", source).iter_subtrees():
        for role in DEFINITION_KEYWORDS:
            if tree.data == role:
                name = next(tree.scan_values(lambda value: isinstance(value, Token)))
                yield Symbol(*extent(name), role, str(name), defines=True)
        for token in tree.children:
            if not isinstance(token, Token):
                continue
            start, end = extent(token)
            if tree.data in _ROLES:
                yield Symbol(start, end, _ROLES[tree.data], unquote(token))
            elif token.type in ("STRING", "REGEX"):
                text = unquote(token) if token.type == "STRING" else token[1:-1]
                yield Symbol(start, end, "text", text)
            elif token.type == "ARROW":
                for label in re.finditer(r"[\w:]+", token):
                    yield Symbol(start + label.start(), start + label.end(), "label", label[0])
