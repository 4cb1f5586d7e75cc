"""JSON, JSON Lines and lists of dictionaries."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ....dsl.diagnostics import AspectryError
from . import limits
from .cells import cell_text
from .tables import Row, Table


def read_json(name: str, text: str) -> Table:
    return read_records(name, _json_records(name, _json(name, text)))


def read_json_lines(name: str, lines: Callable[[], Iterable[str]]) -> Table:
    return _records(name, lambda: _json_lines(name, lines()))


def read_records(name: str, records: list[Any]) -> Table:
    return _records(name, lambda: ((f"item {n}", record) for n, record in enumerate(records, 1)))


def _json(name: str, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise AspectryError(f"{name}, {place}: this is not JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise AspectryError(f"{name}, line {line}: the JSON is too deep or too large.") from error


def _json_lines(name: str, lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"line {number}", _json(name, line.rstrip(), number)


def _json_records(name: str, document: Any) -> list[Any]:
    """The list of reviews, which an export may wrap in an object, or pandas turn on its side."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if values and all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        return [{key: column.get(row) for key, column in document.items()} for row in values[0]]
    fields = _flat(document)
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    tables = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
    if not tables and len(lists) == len(fields) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if len(tables) > 1:
        raise AspectryError(f"{name} holds several lists: {', '.join(tables)}. Keep only one.")
    return next(iter(tables.values()), [document])


def _records(name: str, records: Callable[[], Iterator[tuple[str, Any]]]) -> Table:
    """Read twice, since any record may bring a new key."""
    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(_flat(record))
        limits.check(name, len(keys), limits.COLUMNS, "keys", "Give a list of reviews.")
    keys = keys or {"text": None}
    flat = ((place, _flat(record)) for place, record in records())
    rows = (Row(place, [cell_text(fields.get(key)) for key in keys]) for place, fields in flat)
    return Table(Table.of(keys, ()).header, rows)


def _flat(record: Any, prefix: str = "") -> dict[str, Any]:
    """Nested objects become columns such as "doctor.name"."""
    if not isinstance(record, Mapping):
        return {"text": record}
    fields = {}
    for key, value in record.items():
        nested = isinstance(value, Mapping) and prefix.count(".") < 5
        fields |= _flat(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return fields
