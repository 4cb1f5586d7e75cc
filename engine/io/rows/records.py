"""JSON, JSON Lines and lists of dictionaries."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ....dsl.diagnostics import AspectryError
from .. import limits
from .cells import cell_text
from .sheets import InputRow, IsName, Sheet, count_names, make_distinct

JSON = re.compile(r'\s*(\{\s*["“]|\[\s*[{"\]])')  # how a file of records opens
JSON_LINES = re.compile(r"\s*\{.*\}\s*\n\s*\{")


def read_json(name: str, text: str, is_name: IsName) -> Sheet:
    return read_records(name, find_records(name, parse_json(name, text), is_name))


def read_json_lines(name: str, lines: Callable[[], Iterable[str]]) -> Sheet:
    def records() -> Iterator[tuple[int, Any]]:
        numbered = enumerate(lines(), 1)
        return ((n, parse_json(name, line.rstrip(), n)) for n, line in numbered if line.strip())

    return _make_sheet(name, records, "line")


def read_records(name: str, records: list[Any]) -> Sheet:
    return _make_sheet(name, lambda: enumerate(records, 1), "item")


def parse_json(name: str, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        curly = text[error.pos : error.pos + 1] in ("“", "”")
        remedy = '\nUse straight quotes ("), not curly ones.' if curly else ""
        raise AspectryError(f"{name}, {place}: this is not JSON ({error.msg}).{remedy}") from error
    except (RecursionError, ValueError) as error:
        raise AspectryError(f"{name}, line {line}: the JSON is too deep or too large.") from error


def find_records(name: str, document: Any, is_name: IsName) -> list[Any]:
    """The list of records, which an export may wrap in an object, or pandas turn on its side."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if values and all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        return [{key: column.get(row) for key, column in document.items()} for row in values[0]]
    fields = _flatten(document)
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    known = {
        key: count_names(_flatten(value[0]), is_name)
        for key, value in lists.items()
        if isinstance(value[0], dict)
    }
    if not known and len(lists) == len(fields) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    best = [key for key in known if known[key] == max(known.values())]
    if len(best) > 1:
        raise AspectryError(f"{name} holds several lists: {', '.join(best)}. Keep only one.")
    return lists[best[0]] if best else [document]


def _make_sheet(name: str, records: Callable[[], Iterator[tuple[int, Any]]], unit: str) -> Sheet:
    """Reads the records twice, since any of them may bring a new key."""
    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(_flatten(record))
        limits.check(name, len(keys), limits.COLUMNS, "keys", "Give a list of reviews.")
    keys = keys or {"text": None}
    flat = ((number, _flatten(record)) for number, record in records())
    rows = (
        InputRow(number, [cell_text(fields.get(key)) for key in keys]) for number, fields in flat
    )
    return Sheet(make_distinct(keys), rows, unit)


def _flatten(record: Any, prefix: str = "") -> dict[str, Any]:
    """Nested objects become columns such as "doctor.name"."""
    if not isinstance(record, Mapping):
        return {"text": record}
    fields = {}
    for key, value in record.items():
        nested = isinstance(value, Mapping) and prefix.count(".") < 5
        fields |= _flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return fields
