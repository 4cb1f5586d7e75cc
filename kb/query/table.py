"""The answer to a query: named columns, rows of plain values, and notes on how to read them."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]


@dataclass(frozen=True)
class Table(Sequence[Row]):
    """A sequence of rows, each a dictionary from column name to value."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    brief: tuple[str, ...] = ()  # the columns to show where there is no room for all

    @classmethod
    def of(cls, columns: str, rows: Iterable[Sequence[Any]], notes: Iterable[str] = ()) -> Table:
        """A table from space-separated column names and rows of values in that order."""
        names = tuple(columns.split())
        return cls(names, tuple(dict(zip(names, row, strict=True)) for row in rows), tuple(notes))

    @classmethod
    def of_records(
        cls, kind: type, records: Iterable[Any], notes: Iterable[str] = (), brief: str = ""
    ) -> Table:
        """A table with a column for each field of a dataclass."""
        names, rows = tuple(f.name for f in fields(kind)), tuple(dict(vars(r)) for r in records)
        return cls(names, rows, tuple(notes), tuple(brief.split()))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return self.rows[index]

    def to_json(self) -> str:
        return json.dumps(self.rows, ensure_ascii=False, indent=2, allow_nan=False)

    def to_csv(self, header: bool = True) -> str:
        """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

        def cell(value: Any) -> Any:
            value = "; ".join(map(str, value)) if isinstance(value, list | tuple) else value
            if not isinstance(value, str):
                return value
            risky = value.lstrip().startswith(("=", "+", "-", "@"))
            return "'" * risky + re.sub(r"\r\n?", "\n", value)  # a bare \r would go unquoted

        text = io.StringIO()
        rows = ([row[name] for name in self.columns] for row in self.rows)
        lines = [self.columns, *rows] if header else rows
        csv.writer(text, lineterminator="\n").writerows(map(cell, line) for line in lines)
        return text.getvalue()

    def to_pandas(self) -> DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows, columns=pd.Index(self.columns))

    def _repr_html_(self) -> str:
        from html import escape

        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return self.to_pandas().to_html(index=False, na_rep="", max_rows=200) + notes
