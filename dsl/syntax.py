"""The Lark parsers, and their failures put in plain words."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

MAX_NESTING = 32

DESCRIPTIONS = {
    "WORD": "a name or word",
    "STRING": "text in double quotes",
    "QUOTED": "text in double quotes",
    "NUMBER": "a number",
    "COUNT": "a whole number",
    "ARROW": "an arrow such as -> or -amod->",
    "REGEX": "a regular expression such as /^un/",
    "OPERATOR": "a comparison such as = or >=",
    "COMPARISON": "a comparison such as >=",
    "$END": "the end",
}


class Mistake(Exception):
    """A fault at `start:end` of the text in hand; its reader knows which file that is."""

    def __init__(self, start: int, end: int, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.start, self.end, self.message, self.remedy = start, end, message, remedy

    @classmethod
    def at(cls, token: Token, message: str, remedy: str = "") -> "Mistake":
        return cls(*extent(token), message, remedy)


class _Nesting(PostLex):
    """Refuses runaway brackets before anything recurses over them."""

    # With words always lexed whole, "rules" is never read as "rule" and "s".
    always_accept = ("WORD",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        opened: list[Token] = []
        negations = 0
        for token in stream:
            if token.type in ("LBRACE", "LPAR", "LSQB"):
                opened.append(token)
            elif token.type in ("RBRACE", "RPAR", "RSQB") and opened:
                opened.pop()
            negations = negations + 1 if token.type == "NOT" else 0
            if len(opened) + negations > MAX_NESTING:
                raise Mistake.at(token, f"nested more than {MAX_NESTING} deep", "Flatten it.")
            yield token
        if opened:
            closer = {"{": "}", "(": ")", "[": "]"}[opened[-1]]
            raise Mistake.at(opened[-1], f'this "{opened[-1]}" is never closed', f'Add "{closer}".')


@cache
def parser(grammar: str, all_tokens: bool = False) -> Lark:
    return Lark.open_from_package(
        "aspectry.grammars",
        f"{grammar}.lark",
        parser="lalr",
        postlex=_Nesting(),
        keep_all_tokens=all_tokens,
        propagate_positions=True,
    )


def parse_tree(grammar: str, text: str, all_tokens: bool = False) -> Tree[Token]:
    lark = parser(grammar, all_tokens)
    try:
        return lark.parse(text)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            start = end = len(text.rstrip())
        else:
            start, end = extent(error.token)
        raise _explain(lark, text, start, end, error.accepts or error.expected) from None
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        accepted = error.interactive_parser.accepts() if error.interactive_parser else set()
        raise _explain(lark, text, start, start + 1, accepted) from None


def _explain(lark: Lark, text: str, start: int, end: int, accepted: set[str]) -> Mistake:
    found, before = text[start:end], text[:start].rstrip()
    if marker := re.compile(r"^(<{7}|={7}|>{7})", re.M).match(text, start):
        return Mistake(*marker.span(), "git conflict marker", "Finish the merge in this file.")
    if found in ('"', "“", "”"):
        return Mistake(start, end, "this quote is never closed", "Close it on the same line.")
    if found in ("'", "‘", "’"):
        return Mistake(start, end, "single quote", 'Quote text with double quotes: "top notch".')
    choices = sorted(
        {
            DESCRIPTIONS.get(name) or f'"{lark.get_terminal(name).pattern.value}"'
            for name in accepted
        }
    )
    keywords = [choice.strip('"') for choice in choices if re.fullmatch(r'"\w+"', choice)]
    previous = re.search(r"\w{1,20}$", before[-20:])
    if near := get_close_matches(found.lower(), keywords, n=1, cutoff=0.7):
        remedy = f'Did you mean "{near[0]}"?'
    elif found[:1] in "-<>" and "ARROW" in accepted:
        remedy = "An arrow has no spaces inside: -> or -amod-> or <-amod-."
    elif previous and previous[0] in keywords and before[: -len(previous[0])].rstrip()[-1:] == ",":
        remedy = f'Remove the comma before "{previous[0]}".'
    elif "COMMA" in accepted and re.match(r'[\w"“]', found):
        remedy = "Put a comma between items, and double quotes around a phrase."
    else:
        *others, last = choices or ["something else"]
        remedy = f"Write {', '.join(others)}{' or ' if others else ''}{last} here."
    return Mistake(start, end, f'unexpected "{found[:40]}"' if found else "unfinished", remedy)


def extent(token: Token) -> tuple[int, int]:
    start = token.start_pos or 0
    return start, start + len(token)


def quote(text: str) -> str:
    """`text` as a string of the rule language, whatever it holds."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda c: f"\\x{ord(c[0]):02x}", escaped) + '"'


def unquote(token: Token) -> str:
    """The text that a word or a string stands for."""
    if token.type == "WORD":
        return str(token)
    escape = r'\\(["\\])|\\x([0-9a-f]{2})'
    return re.sub(escape, lambda m: m[1] or chr(int(m[2], 16)), token[1:-1])
