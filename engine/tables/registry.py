"""Every query source by name, and running a query on one."""

from collections.abc import Mapping

from ...dsl.completion import Fields
from ...dsl.diagnostics import did_you_mean
from ...dsl.query import Query, parse_query
from ...kb.knowledge import Knowledge
from ...kb.query.selection import Source, select
from ...kb.query.table import Table
from ..workspace import Workspace
from . import findings, reviews, rules
from .schema import Schema

SCHEMAS = {each.name: each for module in (rules, findings, reviews) for each in module.SCHEMAS}
SLICED = {name: schema for name, schema in SCHEMAS.items() if schema.sliced}


def find_schema(query: Query, among: Mapping[str, Schema] = SCHEMAS) -> Schema:
    name = query.source.text
    if name.lower() in among:
        return among[name.lower()]
    message = f'a slice has no "{name}"' if among is SLICED else f'unknown query "{name}"'
    raise query.error(query.source, message, did_you_mean(name, among))


def open_source(workspace: Workspace, query: Query) -> Source:
    return find_schema(query).open(workspace, workspace.knowledge, query)


def run_query(workspace: Workspace, text: str) -> Table:
    query = parse_query(text)
    return select(query, open_source(workspace, query))


def list_fields(workspace: Workspace, schema: Schema, knowledge: Knowledge) -> Fields:
    """A source's fields with their known values. A list goes by its singular: `aspect=Price`."""
    own = (name for info in workspace.corpora().list() for name in info.header)
    fields = {
        field.name.removesuffix("s") if field.kind == "list" else field.name: (
            ("true", "false") if field.kind == "flag" else field.values(knowledge)
        )
        for field in schema.fields
    }
    return fields | {name: None for name in own if schema.own_columns and name not in fields}
