"""What can be typed next: the grammar says which kinds of word fit, and then we name them."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from lark import Token, UnexpectedInput
from lark.grammar import Rule

from .check import PARTS_OF_SPEECH, Labels
from .model import DEFINITION_KEYWORDS, QUALIFIERS, SIDES, Attribute
from .printer import print_word, quote
from .rulebook import Rulebook
from .syntax import Mistake, parser

Fields = Mapping[str, Collection[str] | None]  # a source's fields, each with its values if known


@dataclass(frozen=True)
class _Place:
    """A place in a text, as the parser sees it."""

    tokens: list[Token]
    keywords: set[str]
    roles: set[str]  # the rules of the grammar that a word here could belong to


def rule_completions(text: str, book: Rulebook, labels: Labels | None) -> list[str]:
    """The words that complete the last, perhaps empty, word of some rule text."""
    done, partial = _split(text)
    deps = labels.deps if labels else ()
    if re.search(r"(^|[\s\]<])-([\w:]+\|)*$", done):
        return _starting(partial, deps)
    headers = re.finditer(rf"^({'|'.join(DEFINITION_KEYWORDS)})\b", done, re.M)
    done = done[max((header.start() for header in headers), default=0) :]
    if "#" in done.rpartition("\n")[2] or not (place := _place("rules", done)):
        return []
    nodes = re.findall(
        r"([^\W\d]\w*)\s*(?:\[|-|<|before|after|sibling|refers)|(?:>|- )\s*(\w+)", done
    )
    attribute = next((t for t in reversed(place.tokens) if t in get_args(Attribute)), "")
    values = {"pos": PARTS_OF_SPEECH, "dep": deps, "tag": labels.tags if labels else ()}
    names = {left or right for left, right in nodes} - {"just", *deps}
    words: dict[str, Iterable[str]] = {
        "lexicon_name": book.lexicon_names,
        "qualifier": QUALIFIERS,
        "aspect_name": book.aspects,
        "pattern_name": book.patterns,
        "node": names,
        "node_name": names,
        "attribute": get_args(Attribute),
        "label": [*deps, *SIDES],
        "value": map(print_word, values.get(attribute, ())),
    }
    return _starting(partial, place.keywords.union(*(words.get(r, ()) for r in place.roles)))


def query_completions(text: str, sources: Mapping[str, Callable[[], Fields]]) -> list[str]:
    """The words that complete the last, perhaps empty, word of a query."""
    done, partial = _split(text)
    if not (place := _place("query", done)):
        return []
    if not place.tokens:
        return _starting(partial, sources)
    fields = sources.get(place.tokens[0].lower(), dict)() if place.roles else {}
    words: Iterable[str] = (f if re.fullmatch(r"[\w.]+", f) else quote(f) for f in fields)
    if place.roles & {"_value"}:
        field = next((t.lower() for t in reversed(place.tokens) if t.lower() in fields), "")
        words = map(print_word, fields.get(field) or ())
    return _starting(partial, {*place.keywords, *words})


def _split(text: str) -> tuple[str, str]:
    partial = re.search(r"(\w+:)?\w*\Z", text[-200:])
    cut = len(text) - len(partial[0] if partial else "")
    return text[:cut], text[cut:]


def _starting(partial: str, words: Iterable[str]) -> list[str]:
    fitting = (word for word in words if word.strip('"').casefold().startswith(partial.casefold()))
    return sorted(set(fitting), key=lambda word: (word.casefold(), word))


def _place(grammar: str, text: str) -> _Place | None:
    lark = parser(grammar)
    state, tokens = lark.parse_interactive(text), []
    try:
        tokens.extend(state.iter_parse())
    except UnexpectedInput:
        return None
    except Mistake:  # a bracket is still open, as it would be
        pass
    accepted = state.accepts() - {"$END"}
    spellings = (lark.get_terminal(name).pattern.value for name in accepted)
    roles = set()
    if "WORD" in accepted:
        state.feed_token(Token("WORD", "word"))
        rules = (rule for _, rule in state.choices().values() if isinstance(rule, Rule))
        roles = {str(rule.origin.name) for rule in rules} or {"word"}
    return _Place(tokens, {word for word in spellings if word.isalpha()}, roles)
