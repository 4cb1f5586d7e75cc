"""Every stored review, as columns."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError, did_you_mean
from ..io.rows.cells import lookup
from ..nlp.tokens import Ints, Mask, Tokens
from .index import CorpusInfo
from .parts import CELL, END, FLAGS, numbers


class Corpus:
    """All corpora as one. Every column has an entry for each review; review i is document i."""

    def __init__(
        self,
        corpora: Sequence[CorpusInfo],
        tables: Sequence[pa.Table],
        tokens: Tokens,
        digest: str,
        copies: Mask,
    ) -> None:
        self.corpora = tuple(corpora)  # a name comes twice if two files were added under it
        self._tokens = tokens
        self.digest = digest
        self._tables, self._copies = tables, copies

    def __len__(self) -> int:
        return self._tokens.documents

    @cached_property
    def tokens(self) -> Tokens:
        """The parses, in which each token knows its text column."""
        layouts = []
        for info, table in zip(self.corpora, self._tables, strict=True):
            ends = [numbers(table[END + name]) for name in info.columns.several[:-1]]
            layouts.append((info.columns.texts, np.array(ends, int).reshape(-1, len(table)).T))
        return self._tokens.with_fields(layouts)

    @cached_property
    def source(self) -> Ints:
        """An index into `corpora`."""
        return np.repeat(np.arange(len(self._tables)), [len(table) for table in self._tables])

    def texts(self, indices: Iterable[int] | Ints) -> list[str]:
        return [self._texts[int(index)].as_py() for index in indices]

    @cached_property
    def ids(self) -> list[str]:
        return [id for table in self._tables for id in table["id"].to_pylist()]

    @cached_property
    def tags(self) -> Ints:
        """0 none, 1 negative, 2 objective, 3 positive."""
        return self._numbers("tag")

    @cached_property
    def ratings(self) -> NDArray[np.float64]:
        """On each corpus's own scale; NaN where there is none, or it is off the scale."""
        return self._numbers("rating")

    @cached_property
    def dates(self) -> NDArray[np.datetime64]:
        """Days; NaT where there is none."""
        return self._numbers("day").view("datetime64[D]")

    @cached_property
    def usable(self) -> Mask:
        """The reviews that findings count: not empty, not a copy, not in another language."""
        return np.all([self._numbers(flag) == 0 for flag in FLAGS], axis=0) & ~self._copies

    @cached_property
    def groups(self) -> Ints | None:
        """Codes from 0, or None with no group column. A review without a group is its own."""
        if not any(info.columns.group for info in self.corpora):
            return None
        known: dict[str | int, int] = {}
        names = self._cells([info.columns.group for info in self.corpora])
        return np.array([known.setdefault(name or i, len(known)) for i, name in enumerate(names)])

    @cached_property
    def header(self) -> tuple[str, ...]:
        """The names that `column` knows."""
        names = [name for info in self.corpora for name in info.header]
        roles = [role for role in ("rating", "group", "date") if any(self._role(role))]
        return tuple(dict.fromkeys([*names, *roles, "corpus"]))

    def column(self, name: str) -> NDArray[np.object_]:
        """Any column of the files, by its name in any letter case: strings, "" where missing."""
        if not (known := lookup(name, self.header)):
            raise AspectryError(
                f'The reviews have no column "{name}". {did_you_mean(name, self.header)}'
            )
        names = [
            lookup(known, info.header) or by_role
            for info, by_role in zip(self.corpora, self._role(known), strict=True)
        ]
        if not any(names):
            return np.array([info.name for info in self.corpora], object)[self.source]
        return np.array(self._cells(names), object)

    def _role(self, role: str) -> list[str | None]:
        return [vars(info.columns).get(role) for info in self.corpora]

    def _cells(self, names: Sequence[str | None]) -> list[str]:
        cells = []
        for info, table, name in zip(self.corpora, self._tables, names, strict=True):
            if name in (several := info.columns.several):
                edges = [[0] * len(table), *(table[END + each].to_pylist() for each in several)]
                starts, ends = edges[several.index(name) :][:2]
                pieces = zip(table["text"].to_pylist(), starts, ends, strict=True)
                cells += [text[start:end].strip() for text, start, end in pieces]
            else:
                field = "text" if name == info.columns.text else f"{CELL}{name}"
                cells += table[field].to_pylist() if name else [""] * len(table)
        return cells

    @cached_property
    def _texts(self) -> pa.ChunkedArray:
        return pa.chunked_array([chunk for table in self._tables for chunk in table["text"].chunks])

    def _numbers(self, field: str) -> NDArray[Any]:
        return np.concatenate([numbers(table[field]) for table in self._tables])
