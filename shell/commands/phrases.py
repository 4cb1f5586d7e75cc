"""Reads the words after a command's name, such as `Staff where date>=2020`, by repl.lark."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ...dsl.syntax import Mistake, extent

STRING = r'"(?:\\.|[^"\\\n])*"|[“”][^“”"\n]*[“”"]'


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

    def quote(word: str) -> str:
        if not re.search(r"\s", word) or word.startswith("{"):
            return word
        text = re.sub(r'["\\]', r"\\\g<0>", word.removesuffix(",")).replace("\n", " ")
        return f'"{text}"' + "," * word.endswith(",")

    return " ".join(map(quote, words))
