"""Reads the words after a command's name, such as `Staff where date>=2020`, by repl.lark."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ...dsl.syntax import Mistake, extent

STRING = r'"(?:\\.|[^"\\\n])*"|[“”][^“”"\n]*[“”"]'
_SIGN = "[!<>]=|[=<>]"
_CLAUSE = re.compile(r"\b(where|contains|limit|order by|group by|not|desc)\b|[\"'(]|, ", re.I)


@cache
def phrase_parser(command: str) -> Lark:
    """Builds the tables of one command only, which is several times quicker than all."""
    return Lark.open_from_package(
        "aspectry.grammars",
        "repl.lark",
        parser="lalr",
        start=command.replace("-", "_"),
        keep_all_tokens=True,
        propagate_positions=True,
    )


def parse_phrase(command: str, phrase: str) -> dict[str, list[str]]:
    """The text of each part of a phrase, by the name of the grammar's rule for it."""
    try:
        tree = phrase_parser(command).parse(phrase)
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        raise Mistake(start, start + 1, f'unexpected "{phrase[start]}"') from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            last = (phrase.split() or [command])[-1]
            raise Mistake(len(phrase), len(phrase), f'something must follow "{last}"') from None
        start = extent(error.token)[0]
        word = phrase[start:].split()[0][:40]
        raise Mistake(start, start + len(word), f'unexpected "{word}"') from None
    parts = defaultdict(list)
    for part in (child for child in tree.children if isinstance(child, Tree)):
        text, (first, *more) = phrase[part.meta.start_pos : part.meta.end_pos], part.children
        whole = isinstance(first, Token) and first.type != "PATTERN" and not more
        parts[str(part.data)].append(unquote_text(text) if whole else text)
    return parts


def unquote_text(text: str) -> str:
    """Text as typed, less any quotes around the whole of it."""
    if re.fullmatch(r"""["“”].*["“”]|'.*'""", text, re.S):
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text


def requote_words(words: Sequence[str]) -> str:
    """Joins a shell's arguments, with the quotes that the shell took away put back."""
    return " ".join(
        _requote_comparison(word, before) or _quote(word) for before, word in pairwise(["", *words])
    )


def requote_query(words: Sequence[str]) -> list[str]:
    """The same for a query, where one argument may also be a whole clause."""

    def requote(before: str, word: str) -> str:
        is_value = re.fullmatch(r"contains|[!<>]?=|[<>]", before, re.I)
        is_one = is_value or not (_CLAUSE.search(word) or re.search(_SIGN, word))
        return _requote_comparison(word, before) or (_quote(word) if is_one else word)

    return [requote(before, word) for before, word in pairwise(["", *words])]


def _requote_comparison(word: str, before: str) -> str | None:
    """`"Class Name"=Dresses` reaches the program as one argument with no quotes."""
    sides = re.split(f"({_SIGN})", word)
    opens = before.lower() in ("where", "and", "or", "not", "with")
    if not opens or len(sides) != 3 or _CLAUSE.search(sides[0]) or re.search("[\"'()]", word):
        return None
    if re.search(r"\s(limit \d|(order|group) by\s|(and|or) .*\b(contains|in)\b)", sides[2], re.I):
        return None
    return _quote(sides[0].strip()) + sides[1] + _quote(sides[2].strip())


def _quote(word: str) -> str:
    if not re.search(r"\s", word) or word.startswith("{"):
        return word
    text = re.sub(r'["\\]', r"\\\g<0>", word.removesuffix(",")).replace("\n", " ")
    return f'"{text}"' + "," * word.endswith(",")
