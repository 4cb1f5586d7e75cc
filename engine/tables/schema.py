"""A query source: its fields, known without any data, and how to load its rows."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...dsl.query import Query, parse_query
from ...kb.knowledge import Knowledge
from ...kb.query.selection import Column, ColumnKind, Source
from ...kb.rdf.vocabulary import properties
from ..workspace import Workspace

Take = Callable[[Sequence[int]], Sequence[Any]]  # a column's values in some rows
Choices = Collection[str] | Callable[[Knowledge], Collection[str]]

_KINDS: dict[type, ColumnKind] = {int: "number", float: "number", bool: "flag"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: ColumnKind = "text"
    choices: Choices | None = None  # if given, any other value in a filter is a slip
    shown: bool = True  # otherwise it serves only to filter, group and order

    def values(self, knowledge: Knowledge) -> Collection[str] | None:
        return self.choices(knowledge) if callable(self.choices) else self.choices


@dataclass(frozen=True)
class Rows:
    """A source's data. `take` gives a field's values by its name, only when a query needs them."""

    size: int
    take: Callable[[str], Take]
    notes: tuple[str, ...] = ()
    extra: Sequence[Column] = ()  # the columns of the user's own files

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]], notes: Iterable[str] = ()) -> "Rows":
        """From a mapping for each row. A field that one lacks is empty there."""
        listed = list(records)
        return cls(
            len(listed),
            lambda name: lambda rows: [listed[row].get(name) for row in rows],
            tuple(filter(None, notes)),
        )


@dataclass(frozen=True)
class Schema:
    name: str
    summary: str
    fields: Sequence[Field]
    # It gives a function of the query where some rows are listed only on request.
    load: Callable[[Workspace, Knowledge], Rows | Callable[[Query], Rows]]
    brief: str = ""  # the fields to show where there is no room for all
    sliced: bool = False  # it lists findings, so a slice has one too
    own_columns: bool = False  # it has the columns of the user's files as well

    def read(self, workspace: Workspace, knowledge: Knowledge, query: Query | None = None) -> Rows:
        rows = self.load(workspace, knowledge)
        return rows if isinstance(rows, Rows) else rows(query or parse_query(self.name))

    def open(
        self, workspace: Workspace, knowledge: Knowledge, query: Query | None = None
    ) -> Source:
        rows = self.read(workspace, knowledge, query)
        columns = [
            Column(
                field.name, field.kind, rows.take(field.name), field.values(knowledge), field.shown
            )
            for field in self.fields
        ]
        return Source(rows.size, [*columns, *rows.extra], rows.notes, tuple(self.brief.split()))


STALE = Field("stale", "flag")


def aspect_names(knowledge: Knowledge) -> set[str]:
    """Those that are defined, and those that the last analysis measured."""
    measured = knowledge.analysis.findings.aspects if knowledge.analysis else ()
    return {*knowledge.rulebook.aspects, *(each.aspect for each in measured)}


def fields_of(kind: type, only: str = "") -> list[Field]:
    """A field for each plain attribute of a stored dataclass, or for those named in `only`."""
    plain = {p.field: p for p in properties(kind) if p.shape == "one" and not p.nested}
    return [
        Field(
            name,
            _KINDS.get(plain[name].types[0], "text"),
            aspect_names if plain[name].reference == "aspect/" else plain[name].choices or None,
        )
        for name in only.split() or plain
    ]
