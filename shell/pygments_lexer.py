"""Highlighting of rules and queries, for the REPL, editors and anything that uses Pygments."""

import re
from importlib.resources import files
from typing import get_args

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from ..dsl.model import DEFINITION_KEYWORDS, Attribute


def _keywords(grammar: str) -> list[str]:
    text = (files("aspectry.grammars") / f"{grammar}.lark").read_text("utf-8")
    return re.findall(r'"([a-z]+)"', text)


class RulesLexer(RegexLexer):
    name = "Aspectry rules"
    aliases = ["aspectry", "rules"]  # noqa: RUF012
    filenames = ["*.rules"]  # noqa: RUF012

    tokens = {  # noqa: RUF012
        "root": [
            (r"\s+", Text.Whitespace),
            (r"#.*", Comment.Single),
            (r'"(\\.|[^"\\\n])*"?|“[^”\n]*”?', String.Double),
            (r"(!?~)(\s*)(/(?:\\.|[^/\\\n])+/)", bygroups(Operator, Text.Whitespace, String.Regex)),
            (
                rf"({'|'.join(DEFINITION_KEYWORDS)})(\s+)(\w+)(?=\s*[{{(])",
                bygroups(Keyword.Declaration, Text.Whitespace, Name.Class),
            ),
            (r"(-|<<?-)([\w:|]+)(->>?|-)", bygroups(Operator, Name.Label, Operator)),
            (r"[+-]?\d*\.?\d+(?!\w)", Number),
            (r"->>?|<<?-|[!<>]?=|[<>~+]", Operator),
            (r"@\w+", Name.Constant),
            (words(get_args(Attribute), suffix=r"(?=\s*(!?[=~]|in\b|not\b))"), Name.Attribute),
            (words(_keywords("rules") + _keywords("query"), suffix=r"(?![\w'’\[-])"), Keyword),
            (r"\w+(['’]\w+)*", Name),
            (r".", Punctuation),
        ]
    }
