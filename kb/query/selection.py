"""Runs a query's filter, grouping, order and limit over the columns of a source."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import compress, product
from typing import Any, Literal

from ...dsl.diagnostics import did_you_mean
from ...dsl.names import fold_name
from ...dsl.query import AllOf, AnyOf, Comparison, Not, Predicate, Query, Word
from .table import Table

# A cell is text from a user's file, which compares as a number where both sides are one.
# A date compares by as much as is typed: date<=2015 takes in all of that year.
ColumnKind = Literal["text", "number", "flag", "list", "cell", "date"]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d{1,3})?")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Column:
    """A field of a source. Values are fetched by row number, and only when they are needed."""

    name: str
    kind: ColumnKind
    take: Callable[[Sequence[int]], Sequence[Any]]
    choices: Collection[str] | None = None  # if given, any other value is a user's slip
    shown: bool = True

    @classmethod
    def of(
        cls,
        name: str,
        kind: ColumnKind,
        values: Sequence[Any],
        choices: Collection[str] | None = None,
    ) -> "Column":
        return cls(name, kind, lambda rows: [values[row] for row in rows], choices)


@dataclass(frozen=True)
class Source:
    """What a query selects from."""

    size: int
    columns: Sequence[Column]
    notes: tuple[str, ...] = ()
    brief: tuple[str, ...] = ()


def select_rows(query: Query, source: Source) -> tuple[Source, Sequence[int]]:
    """The rows that a query picks, in order: of `source`, or else of its groups."""
    rows: Sequence[int] = range(source.size)
    if query.where:
        rows = _filter_rows(query.where, rows, query, source)
    if query.group:
        source = _group_rows(rows, query, source)
        rows = range(source.size)
    for key in reversed(query.order):
        column = _column(key.field, query, source)
        cells = zip(rows, column.take(rows), strict=True)
        keys = {row: _sort_key(cell, column.kind) for row, cell in cells if cell not in (None, "")}
        filled = sorted(keys, key=keys.__getitem__, reverse=key.descending)
        rows = filled + [row for row in rows if row not in keys]
    return source, rows[: query.limit]


def select(query: Query, source: Source) -> Table:
    source, rows = select_rows(query, source)
    asked = {_column(key.field, query, source).name for key in query.order}
    columns = [column for column in source.columns if column.shown or column.name in asked]
    names = tuple(column.name for column in columns)
    taken = (map(list, c.take(rows)) if c.kind == "list" else c.take(rows) for c in columns)
    cells = zip(*taken, strict=True)
    brief = tuple(name for name in names if name in asked or name in (source.brief or names))
    return Table(names, tuple(dict(zip(names, r, strict=True)) for r in cells), source.notes, brief)


def _column(word: Word, query: Query, source: Source) -> Column:
    """A list answers to its name in the singular too: `aspect=Price` looks in `aspects`."""
    columns = {column.name.casefold(): column for column in source.columns}
    lists = {name.removesuffix("s"): c for name, c in columns.items() if c.kind == "list"}
    named = lists | columns
    loosely = {re.sub(r"[\W_]", "", name): column for name, column in named.items()}
    for name, known in (word.text, named), (re.sub(r"[\W_]", "", word.text), loosely):
        if column := known.get(name.casefold()):  # class_name is "Class Name" too
            return column
    remedy = did_you_mean(word.text, named)
    raise query.error(word, f'unknown field "{word.text}"', remedy)


def _filter_rows(
    term: Predicate, rows: Sequence[int], query: Query, source: Source
) -> Sequence[int]:
    match term:
        case AllOf():
            for each in term.terms:
                rows = _filter_rows(each, rows, query, source)
            return rows
        case AnyOf():
            return sorted(
                {r for each in term.terms for r in _filter_rows(each, rows, query, source)}
            )
        case Not():
            return sorted(set(rows).difference(_filter_rows(term.term, rows, query, source)))
        case Comparison(operator="!="):
            return _filter_rows(Not(replace(term, operator="=")), rows, query, source)
        case Comparison():
            column = _column(term.field, query, source)
            holds = _test(term.operator, _operand(term, column, query), column.kind)
            values = _values(column, rows)
            # Values repeat, so each is tested once.
            if column.kind == "list":
                passing = {items for items in set(values) if any(map(holds, items))}
            else:
                passing = {value for value in set(values) if value is not None and holds(value)}
                passing |= {None} if (term.operator, term.value.text) == ("=", "") else set()
            return list(compress(rows, map(passing.__contains__, values)))


def _values(column: Column, rows: Sequence[int]) -> Sequence[Any]:
    return list(map(tuple, column.take(rows))) if column.kind == "list" else column.take(rows)


def _test(sign: str, wanted: Any, kind: ColumnKind) -> Callable[[Any], bool]:
    compare = {**_ORDERINGS, "=": operator.eq, "contains": operator.contains}[sign]
    if kind == "date" and sign != "contains":
        return lambda value: compare(value[: len(wanted)], wanted)
    if kind == "cell" and sign != "contains" and (number := _number(wanted)) is not None:

        def holds(value: str) -> bool:
            if (own := _number(value)) is not None:
                return compare(own, number)
            # 2015-Q3 comes after 2015, but "n/a" is neither more nor less than a number.
            return value[:1].isdigit() and compare(value.casefold(), wanted)

        return holds
    if isinstance(wanted, str):
        return lambda value: (value != "" or not wanted) and compare(str(value).casefold(), wanted)
    return lambda value: compare(value, wanted)


def _number(text: str) -> Decimal | None:
    """Exact, since long ids differ in digits that a float drops."""
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _operand(term: Comparison, column: Column, query: Query) -> Any:
    word, text = term.value, term.value.text.casefold()
    if term.operator == "contains" and column.kind in ("number", "flag"):
        raise query.error(term.field, f"{column.name} is not text", "Compare it with = or >=.")
    if column.kind == "number":
        if (number := _number(text)) is not None:
            return float(number)
        raise query.error(word, f'"{word.text}" is not a number', "Write one such as 0.5.")
    if column.kind == "date" and not re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        remedy = "Write 2024, 2024-03 or 2024-03-31."
        raise query.error(word, f'"{word.text}" is not a date', remedy)
    choices = _FLAGS if column.kind == "flag" else column.choices
    if choices is not None and term.operator != "contains":
        text = "objective" if text == "neutral" and "objective" in choices else text
        known = list(map(str.casefold, choices))
        if text not in known:  # "Seats and comfort" is SeatsAndComfort
            text = next((each for each in known if fold_name(each) == fold_name(text)), text)
        if text not in known:
            what = column.name.removesuffix("s") if column.kind == "list" else column.name
            raise query.error(word, f'unknown {what} "{word.text}"', did_you_mean(text, choices))
    return _FLAGS[text] if column.kind == "flag" else text


def _group_rows(rows: Sequence[int], query: Query, source: Source) -> Source:
    """A row for each combination of values, commonest first. A list counts under each item."""
    columns = [_column(word, query, source) for word in query.group]
    counts: Counter[tuple[Any, ...]] = Counter()
    for row, size in Counter(zip(*(_values(each, rows) for each in columns), strict=True)).items():
        items = ((value or [None]) if isinstance(value, tuple) else [value] for value in row)
        counts.update(dict.fromkeys(product(*items), size))
    keys = sorted(counts, key=lambda key: (-counts[key], str(key)))
    grouped = [
        Column.of(column.name.removesuffix("s"), "text", [key[index] for key in keys])
        if column.kind == "list"
        else Column.of(column.name, column.kind, [key[index] for key in keys])
        for index, column in enumerate(columns)
    ]
    total = Column.of("count", "number", [counts[key] for key in keys])
    return Source(len(keys), [*grouped, total], source.notes)


def _sort_key(value: Any, kind: ColumnKind) -> Any:
    if not isinstance(value, str):
        return value
    number = _number(value) if kind == "cell" else None
    return number is None, number or 0, value.casefold()
