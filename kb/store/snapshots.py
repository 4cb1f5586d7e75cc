"""A copy of what `kb.ttl` holds, as JSON that reads several times faster than Turtle.

It is named by a digest of that graph and of this program, so it is never out of date. One that is
missing, damaged or cannot be written costs only time.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache
from hashlib import sha256
from itertools import chain, islice, repeat
from operator import attrgetter
from pathlib import Path
from types import NoneType
from typing import Any

from ...dsl import model
from ...dsl.diagnostics import AspectryError
from ..knowledge import Knowledge
from ..rdf.vocabulary import CLASSES, Property, properties
from .disk import delete_own, write_whole

NAME = r"graph-[0-9a-f]{32}\.json"
_KINDS = {kind.__name__: kind for kind in CLASSES}  # nothing else is ever built from a snapshot


def load_snapshot(folder: Path, graph_hash: str) -> Knowledge | None:
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError, StopIteration):
        data = _locate(folder, graph_hash).read_bytes()
        packed, base, annotations, rules_digest = json.loads(data)
        (knowledge,) = _unpack(*packed)
        knowledge = replace(knowledge, base=base, annotations=frozenset(map(tuple, annotations)))
        vars(knowledge)["rules_digest"] = rules_digest  # as its cached property would, more slowly
        return knowledge
    return None


def save_snapshot(folder: Path, graph_hash: str, knowledge: Knowledge) -> None:
    path = _locate(folder, graph_hash)
    parts = _pack([knowledge]), knowledge.base, list(knowledge.annotations), knowledge.rules_digest
    with suppress(AspectryError):
        write_whole(path, json.dumps(parts, check_circular=False).encode(), durable=False)
        delete_own(folder, NAME, keep=[path])


@cache
def identify_program() -> str:
    """Changes with the stored classes, and whenever the code that reads or checks them does."""
    layout = [(name, [each.name for each in fields(kind)]) for name, kind in _KINDS.items()]
    sources = __file__, *Path(model.__file__).parent.glob("*.py")
    return f"{layout} {max(Path(each).stat().st_mtime_ns for each in sources)}"


def _locate(folder: Path, graph_hash: str) -> Path:
    identity = sha256(f"{graph_hash} {identify_program()}".encode())
    return folder / f"graph-{identity.hexdigest()[:32]}.json"


def _pack(values: list[Any]) -> tuple[list[int], dict[str, list[Any]]]:
    """Values as a table of columns for each class, which is far quicker than one at a time.

    First comes the number of each value's table.
    """
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(map(type, values)))}
    tables = {}
    for kind in numbers:
        own = [value for value in values if type(value) is kind]
        found = () if kind is NoneType else properties(kind)
        tables[kind.__name__] = [_pack_column(f, [*map(attrgetter(f.field), own)]) for f in found]
    return [numbers[type(value)] for value in values], tables


def _pack_column(field: Property, column: list[Any]) -> tuple[list[int], Any]:
    """The length of each collection, and all their items."""
    lengths = [] if field.shape == "one" else list(map(len, column))
    items = column if field.shape == "one" else list(chain.from_iterable(column))
    if field.nested:
        return lengths, _pack(items)
    # As in the graph, a float's 0 is 0.0.
    return lengths, [None if item is None else field.types[0](item) for item in items]


def _unpack(numbers: list[int], tables: dict[str, list[Any]]) -> list[Any]:
    values = [_unpack_table(name, columns) for name, columns in tables.items()]
    return [next(values[number]) for number in numbers]


def _unpack_table(name: str, packed: list[Any]) -> Iterator[Any]:
    if name == "NoneType":
        return repeat(None)
    found = properties(kind := _KINDS[name])
    columns = {f.field: _unpack_column(f, *each) for f, each in zip(found, packed, strict=True)}
    if vars(kind)["__match_args__"] == tuple(columns):  # its fields can be given by position
        return map(kind, *columns.values())
    rows = zip(*columns.values(), strict=True)
    return (kind(**dict(zip(columns, row, strict=True))) for row in rows)


def _unpack_column(field: Property, lengths: list[int], items: Any) -> list[Any]:
    if field.nested:
        items = _unpack(*items)
    elif model.Polarity in field.types:
        items = [item and model.Polarity(item) for item in items]
    if field.shape == "one":
        return items
    collect, rest = frozenset if field.shape == "set" else tuple, iter(items)
    return [collect(islice(rest, length)) for length in lengths]
