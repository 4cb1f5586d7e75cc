"""Small changes to a definition's text, which leave the layout and comments around them."""

import re

from lark import Token, Tree

from .model import Definition
from .syntax import parse_tree


def parse_source(definition: Definition) -> Tree[Token]:
    """The definition's parse tree, with every token and its place in `source`."""
    return list_subtrees(parse_tree("rules", definition.source, all_tokens=True))[0]


def list_subtrees(tree: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in tree.children if isinstance(child, Tree)]


def find_indent(source: str, at: int) -> str:
    line = source[source.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def find_separator(source: str, at: int) -> str:
    """What to put between the statement at `at` and a new one: a line break, or a space."""
    return f"\n{find_indent(source, at)}" if source[:at].rstrip(" \t").endswith("\n") else " "


def insert_after(source: str, part: Tree[Token], statement: str) -> str:
    gap, at = find_separator(source, part.meta.start_pos), part.meta.end_pos
    if gap != " " and (comment := re.compile(r"[ \t]*#.*").match(source, at)):
        at = comment.end()
    return f"{source[:at]}{gap}{statement}{source[at:]}"


def cut_text(source: str, start: int, end: int) -> str:
    """Removes some text, with the spaces or the line that it leaves empty."""
    before, after = source[:start].rstrip(" \t"), source[end:]
    if not before.endswith("\n"):
        would_join = bool(re.fullmatch(r"\w\w", before[-1:] + after[:1]))
        return before + " " * would_join + after
    after = after.lstrip(" \t")
    return before + after[1:] if after.startswith("\n") else source[:start] + after
