"""Every stored review, as columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError, did_you_mean
from ..io.rows.cells import lookup
from ..nlp.splicing import concatenate, select
from ..nlp.tokens import Ints, Mask, Tokens
from .columns import PartColumns
from .index import CorpusInfo, short_digest
from .parses import shard_bounds, split_rows
from .parts import CELL, END, FLAGS


@dataclass(frozen=True, eq=False)
class Corpus:
    """All corpora as one, or a subset of their reviews. Every column has an entry for each review,
    and review i is document i. Parses stay on disk until `tokens` is asked for."""

    corpora: Sequence[CorpusInfo]  # a name comes twice if two files were added under it
    _tables: Sequence[PartColumns]
    _read_shard: Callable[[int, int], Tokens]
    _model: str
    digest: str
    _copies: Mask
    _within: "tuple[Corpus, Ints] | None" = None

    def __len__(self) -> int:
        return len(self._copies)

    @property
    def whole(self) -> "Corpus":
        return self._within[0] if self._within else self

    @cached_property
    def places(self) -> Ints:
        """Of these reviews among those of the `whole`."""
        return self._within[1] if self._within else np.arange(len(self))

    def subset(self, reviews: Ints) -> "Corpus":
        """The reviews at some places, which must be distinct and in order."""
        if len(reviews) == len(self):
            return self
        digest = short_digest(self.digest.encode() + reviews.tobytes())
        within = self.whole, self.places[reviews]
        return replace(self, digest=digest, _copies=self._copies[reviews], _within=within)

    def sample(self, size: int, kept: Sequence[int] = ()) -> "Corpus":
        """Up to `size` reviews, drawn by their `hashes`, so that adding others displaces few, and
        none of those to be `kept`."""
        if len(self) <= size:
            return self
        order = np.lexsort(
            (self.hashes, ~np.isin(self.hashes, np.array(kept, np.uint64)), ~self.usable)
        )
        return self.subset(np.sort(order[:size]))

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Of each review's whole row."""
        return self._numbers("row")

    @cached_property
    def tokens(self) -> Tokens:
        """The parses, in which each token knows its text column."""
        bounds, pieces = shard_bounds(len(self.whole)), []
        for number, _, rows in split_rows(bounds, self.places):
            shard = self._read_shard(*bounds[number : number + 2])
            pieces.append(shard if len(rows) == shard.documents else select(shard, rows))
        return (concatenate(pieces) if pieces[1:] else pieces[0]).with_fields(self._layouts())

    @cached_property
    def tokens_digest(self) -> str:
        """Of all that `tokens` depend on. Other reviews, and these ones' ratings, do not count."""
        layouts = [(names, ends.shape, ends.tobytes()) for names, ends in self._layouts()]
        return short_digest(repr((self._model, layouts)).encode() + self._numbers("key").tobytes())

    @cached_property
    def source(self) -> Ints:
        """An index into `corpora`."""
        return np.searchsorted(self._bounds, self.places, side="right") - 1

    def texts(self, indices: Iterable[int] | Ints) -> list[str]:
        return self._strings("text", indices)

    def ids_of(self, indices: Iterable[int] | Ints) -> list[str]:
        return self._strings("id", indices)

    @cached_property
    def text_lengths(self) -> Ints:
        shards = np.split(np.arange(len(self)), shard_bounds(len(self))[1:-1])
        return np.array([len(text) for shard in shards for text in self.texts(shard)])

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
        names = (name for info in self.corpora for name in info.column_names)
        return tuple(dict.fromkeys([*names, "corpus"]))

    def column(self, name: str) -> NDArray[np.object_]:
        """Any column of the files, by its name in any letter case: strings, "" where missing."""
        if not (known := lookup(name, self.header)):
            raise AspectryError(
                f'The reviews have no column "{name}". {did_you_mean(name, self.header)}'
            )
        maps = (info.column_names for info in self.corpora)
        names = [own.get(lookup(known, own) or "") for own in maps]
        if not any(names):
            return np.array([info.name for info in self.corpora], object)[self.source]
        return np.array(self._cells(names), object)

    def _cells(self, names: Sequence[str | None]) -> list[str]:
        """From the column of each corpus that `names` gives."""
        cells = []
        for number, table, rows in self._split():
            columns, name = self.corpora[number].columns, names[number]
            if name in columns.several:
                edges = [0 * rows, *(table.numbers[END + each][rows] for each in columns.several)]
                starts, ends = edges[columns.several.index(name) :][:2]
                pieces = zip(table.strings("text", rows), starts, ends, strict=True)
                cells += [text[start:end].strip() for text, start, end in pieces]
            else:
                field = "text" if name == columns.text else f"{CELL}{name}"
                cells += table.strings(field, rows).tolist() if name else [""] * len(rows)
        return cells

    def _layouts(self) -> list[tuple[Sequence[str], Ints]]:
        """Each corpus's text columns, and where all but the last end in each of its texts."""
        layouts = []
        for number, table, rows in self._split():
            columns = self.corpora[number].columns
            ends = [table.numbers[END + name][rows] for name in columns.several[:-1]]
            layouts.append((columns.texts, np.array(ends, int).reshape(-1, len(rows)).T))
        return layouts

    def _strings(self, field: str, indices: Iterable[int] | Ints) -> list[str]:
        places = self.places[np.fromiter(indices, np.intp)]
        found = np.empty(len(places), object)
        for number, targets, rows in split_rows(self._bounds, places):
            found[targets] = self._tables[number].strings(field, rows)
        return found.tolist()

    def _numbers(self, field: str) -> NDArray[Any]:
        return np.concatenate([table.numbers[field][rows] for _, table, rows in self._split()])

    def _split(self) -> Iterator[tuple[int, PartColumns, Ints]]:
        """Each corpus that has any of these reviews, with its number and their rows in it."""
        pieces = np.split(self.places, np.searchsorted(self.places, self._bounds[1:-1]))
        for number, places in enumerate(pieces):
            if len(places):
                yield number, self._tables[number], places - self._bounds[number]

    @cached_property
    def _bounds(self) -> Ints:
        return np.cumsum([0, *map(len, self._tables)])
