"""A copy of what `kb.ttl` holds, as JSON that reads several times faster than Turtle.

It is named by a digest of that graph and of this program, so it is never out of date. One that is
missing, damaged or cannot be written costs only time.
"""

import json
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...dsl import model
from ...dsl.diagnostics import AspectryError
from ...dsl.model import Polarity
from ..knowledge import Knowledge
from ..rdf.vocabulary import CLASSES, properties
from .disk import delete_own, write_whole

NAME = r"graph-[0-9a-f]{32}\.json"
_KINDS = {kind.__name__: kind for kind in CLASSES}  # nothing else is ever built from a snapshot
_CONTAINERS = {"set": frozenset, "list": tuple, "numbers": tuple}


def load_snapshot(folder: Path, graph_hash: str) -> Knowledge | None:
    with suppress(OSError, ValueError, TypeError, LookupError):
        data = _locate(folder, graph_hash).read_bytes()
        knowledge, base, annotations, rules_digest = json.loads(data, object_pairs_hook=_unpack)
        knowledge = replace(knowledge, base=base, annotations=frozenset(map(tuple, annotations)))
        vars(knowledge)["rules_digest"] = rules_digest  # as its cached property would, more slowly
        return knowledge
    return None


def save_snapshot(folder: Path, graph_hash: str, knowledge: Knowledge) -> None:
    path = _locate(folder, graph_hash)
    parts = _pack(knowledge), knowledge.base, list(knowledge.annotations), knowledge.rules_digest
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


def _pack(value: Any) -> dict[str, list[Any]]:
    """The name of a value's class, and its fields in order."""
    packed = []
    for field in properties(type(value)):
        pack = _pack if field.nested else field.types[0]  # as in the graph, a float's 0 is 0.0
        if (content := getattr(value, field.field)) is not None:
            content = pack(content) if field.shape == "one" else list(map(pack, content))
        packed.append(content)
    return {type(value).__name__: packed}


def _unpack(pairs: list[tuple[str, list[Any]]]) -> Any:
    ((name, values),) = pairs
    kind, names, conversions = _get_recipe(name)
    for place, convert in conversions:
        if values[place] is not None:
            values[place] = convert(values[place])
    return kind(**dict(zip(names, values, strict=True)))


@cache
def _get_recipe(name: str) -> tuple[type, list[str], list[tuple[int, Any]]]:
    """A class, its fields' names, and how to restore those whose type JSON lacks."""
    found = properties(kind := _KINDS[name])
    converters = (_CONTAINERS.get(f.shape, Polarity in f.types and Polarity) for f in found)
    return kind, [f.field for f in found], [pair for pair in enumerate(converters) if pair[1]]
