"""Every stored review, as columns."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError, did_you_mean
from ..io.rows.cells import lookup
from ..nlp.splicing import concatenate, select
from ..nlp.tokens import Ints, Mask, Tokens
from .index import CorpusInfo, short_digest
from .parses import shard_bounds, split_rows
from .parts import CELL, END, FLAGS, numbers


class Corpus:
    """All corpora as one, or a subset of their reviews. Every column has an entry for each review,
    and review i is document i. Parses stay on disk until `tokens` is asked for."""

    def __init__(
        self,
        corpora: Sequence[CorpusInfo],
        tables: Sequence[pa.Table],
        read_shard: Callable[[int, int], Tokens],
        digest: str,
        copies: Mask,
        within: "tuple[Corpus, Ints] | None" = None,
    ) -> None:
        self.corpora = tuple(corpora)  # a name comes twice if two files were added under it
        self.digest = digest
        self.whole, self.places = within or (self, np.arange(len(copies)))
        self._tables, self._read_shard, self._copies = tables, read_shard, copies

    def __len__(self) -> int:
        return len(self._copies)

    def subset(self, reviews: Ints) -> "Corpus":
        """The reviews at some places, which must be distinct and in order."""
        if len(reviews) == len(self):
            return self
        infos, tables = [], []
        for number, _, rows in split_rows(np.cumsum([0, *map(len, self._tables)]), reviews):
            table, kept = self._tables[number][rows[0] : rows[-1] + 1], np.bincount(rows - rows[0])
            tables.append(table if kept.all() else table.filter(pa.array(kept > 0)))
            infos.append(self.corpora[number])
        digest = short_digest(self.digest.encode() + reviews.tobytes())
        within = self.whole, self.places[reviews]
        return Corpus(infos, tables, self._read_shard, digest, self._copies[reviews], within)

    def sample(self, size: int) -> "Corpus":
        """Up to `size` reviews, drawn by their hashes, so that adding others displaces few."""
        if len(self) <= size:
            return self
        return self.subset(np.sort(np.lexsort((self._numbers("row"), ~self.usable))[:size]))

    @cached_property
    def tokens(self) -> Tokens:
        """The parses, in which each token knows its text column."""
        bounds, pieces, layouts = shard_bounds(len(self.whole)), [], []
        for number, _, rows in split_rows(bounds, self.places):
            shard = self._read_shard(*bounds[number : number + 2])
            pieces.append(shard if len(rows) == shard.documents else select(shard, rows))
        for info, table in zip(self.corpora, self._tables, strict=True):
            ends = [numbers(table[END + name]) for name in info.columns.several[:-1]]
            layouts.append((info.columns.texts, np.array(ends, int).reshape(-1, len(table)).T))
        return (concatenate(pieces) if pieces[1:] else pieces[0]).with_fields(layouts)

    @cached_property
    def source(self) -> Ints:
        """An index into `corpora`."""
        return np.repeat(np.arange(len(self._tables)), [len(table) for table in self._tables])

    def texts(self, indices: Iterable[int] | Ints) -> list[str]:
        return [self._texts[int(index)].as_py() for index in indices]

    def ids_of(self, indices: Iterable[int] | Ints) -> list[str]:
        return [self._ids[int(index)].as_py() for index in indices]

    @cached_property
    def text_lengths(self) -> Ints:
        return np.array([len(text) for chunk in self._texts.chunks for text in chunk.to_pylist()])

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
        return self._strings("text")

    @cached_property
    def _ids(self) -> pa.ChunkedArray:
        return self._strings("id")

    def _strings(self, field: str) -> pa.ChunkedArray:
        return pa.chunked_array([chunk for table in self._tables for chunk in table[field].chunks])

    def _numbers(self, field: str) -> NDArray[Any]:
        return np.concatenate([numbers(table[field]) for table in self._tables])
