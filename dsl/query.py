"""Query text to the query model."""

from dataclasses import dataclass, field
from typing import Any

from lark import Token, Transformer, v_args

from .diagnostics import Diagnostic, LocatedError
from .names import fold_name
from .syntax import Mistake, extent, parse_tree, unquote

MAX_QUERY_CHARACTERS = 100_000


@dataclass(frozen=True)
class Word:
    """A name or value as typed, with its place in the query."""

    text: str
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Comparison:
    field: Word
    operator: str  # = != < <= > >= contains
    value: Word


@dataclass(frozen=True)
class Not:
    term: "Predicate"


@dataclass(frozen=True)
class AllOf:
    terms: tuple["Predicate", ...]


@dataclass(frozen=True)
class AnyOf:
    terms: tuple["Predicate", ...]


Predicate = Comparison | Not | AllOf | AnyOf


@dataclass(frozen=True)
class SortKey:
    field: Word
    descending: bool = False


@dataclass(frozen=True)
class Query:
    source: Word
    where: Predicate | None = None
    group: tuple[Word, ...] = ()
    order: tuple[SortKey, ...] = ()
    limit: int | None = None
    text: str = field(default="", compare=False)

    def compared_with(self, name: str) -> set[str]:
        """The values that the filter compares a field with, as `fold_name` gives them."""
        return {
            fold_name(each.value.text)
            for each in _comparisons(self.where)
            if each.field.text.casefold() == name
        }

    def error(self, word: Word, message: str, remedy: str) -> LocatedError:
        return LocatedError(
            Diagnostic.at("query", self.text, word.start, word.end, message, remedy)
        )


def _comparisons(term: Predicate | None) -> list[Comparison]:
    match term:
        case AllOf() | AnyOf():
            return [each for part in term.terms for each in _comparisons(part)]
        case Not():
            return _comparisons(term.term)
    return [term] if term else []


def parse_query(text: str) -> Query:
    try:
        if len(text) > MAX_QUERY_CHARACTERS:
            raise Mistake(0, 1, f"over {MAX_QUERY_CHARACTERS:,} characters long", "Shorten it.")
        source, *clauses = _Builder().transform(parse_tree("query", text)).children
    except Mistake as mistake:
        place = mistake.start, mistake.end
        diagnostic = Diagnostic.at("query", text, *place, mistake.message, mistake.remedy)
        raise LocatedError(diagnostic) from None
    return Query(_word(source), **dict(clauses), text=text)


def _word(token: Token) -> Word:
    return Word(unquote(token), *extent(token))


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def where(self, condition: Predicate) -> tuple[str, Predicate]:
        return "where", condition

    def group(self, *fields: Token) -> tuple[str, tuple[Word, ...]]:
        return "group", tuple(map(_word, fields))

    def order(self, *keys: SortKey) -> tuple[str, tuple[SortKey, ...]]:
        return "order", keys

    def key(self, name: Token, direction: str = "asc") -> SortKey:
        return SortKey(_word(name), direction.lower() == "desc")

    def limit(self, count: Token) -> tuple[str, int]:
        return "limit", int(count)

    def any_of(self, *terms: Predicate) -> Predicate:
        return AnyOf(terms) if terms[1:] else terms[0]

    def all_of(self, *terms: Predicate) -> Predicate:
        return AllOf(terms) if terms[1:] else terms[0]

    def negation(self, term: Predicate) -> Not:
        return Not(term)

    def comparison(self, name: Token, operator: Token, value: Token) -> Comparison:
        spelling = {"==": "=", "<>": "!="}.get(operator, operator.lower())
        return Comparison(_word(name), spelling, _word(value))

    def membership(self, name: Token, *tokens: Token) -> Predicate:
        values = [token for token in tokens if token.type != "NOT"]
        among = AnyOf(tuple(Comparison(_word(name), "=", _word(value)) for value in values))
        return among if len(values) == len(tokens) else Not(among)
