"""The aspect-review matrix (the paper's Table 1): all that the statistics know of a corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Measure
from ..nlp.tokens import Mask
from .controls import Codes, Controls, renumber

Subject = tuple[str | None, Measure]  # an aspect, or None for whole reviews
Indicator = tuple[str, Measure]  # an aspect's mentions, complaints or praise

NEGATIVE: Subject = (None, "negative")
OPINIONS: tuple[Measure, ...] = ("complaint", "praise")


@dataclass(frozen=True, eq=False)
class AspectMatrix:
    """Which reviews mention which aspects. A review that has a child aspect has its parent too."""

    aspects: tuple[str, ...]
    present: Mask  # reviews by aspects
    tags: NDArray[np.integer]  # 1 negative, 2 objective, 3 positive
    lengths: NDArray[np.integer]  # in words
    groups: NDArray[np.integer] | None = None  # who is reviewed; below zero where unknown
    parents: Mapping[str, str] = field(default_factory=dict)  # child -> parent
    complaints: Mask | None = None  # like `present`; None with no opinion rules
    praise: Mask | None = None
    dates: NDArray[np.datetime64] | None = None
    rated: bool = True  # else the tags come from the same opinion words as the complaints
    verdicts: NDArray[np.integer] | None = None  # tags from sentences about no aspect; 0 for none

    def __len__(self) -> int:
        return len(self.tags)

    def column(self, aspect: str | None, measure: Measure = "mention") -> Mask:
        """Whether each review mentions, complains of or praises an aspect, or else is negative."""
        if aspect is None:
            return self.tags == 1
        table = {"complaint": self.complaints, "praise": self.praise}.get(measure, self.present)
        return np.zeros(len(self), bool) if table is None else table[:, self.aspects.index(aspect)]

    def count(self, aspect: str | None, measure: Measure = "mention") -> int:
        return int(np.count_nonzero(self.column(aspect, measure)))

    def stack(self, subjects: Iterable[Subject]) -> Mask:
        """A table of reviews by subjects."""
        columns = [self.column(*subject) for subject in subjects]
        return np.array(columns, bool).reshape(len(columns), len(self)).T

    def where(self, reviews: Mask) -> "AspectMatrix":
        """A slice: the chosen reviews alone."""
        return self if reviews.all() else self.take(np.flatnonzero(reviews))

    def take(self, rows: Codes | slice) -> "AspectMatrix":
        """Some reviews by their places. Tables stay stored by column, as they are read."""
        arrays = {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        if isinstance(rows, slice):
            return replace(self, **{name: v[rows] for name, v in arrays.items()})
        return replace(self, **{name: v.T.take(rows, -1).T for name, v in arrays.items()})

    @cached_property
    def controls(self) -> Controls:
        return Controls(self.lengths, self.groups)

    @property
    def topics(self) -> list[str]:
        """The aspects with no parent, by name. If one aspect holds all others, its children."""
        roots = [aspect for aspect in self.aspects if aspect not in self.parents]
        below = [child for child, parent in self.parents.items() if [parent] == roots]
        return sorted(below or roots)

    def subjects(self, fewest: int) -> list[Subject]:
        """Negative reviews, then complaints, praise and mentions: of every topic, and of other
        aspects where `fewest` reviews have them."""
        topics = self.topics
        measures: tuple[Measure, ...] = (*OPINIONS * (self.complaints is not None), "mention")
        parts: list[Indicator] = [(aspect, m) for m in measures for aspect in sorted(self.aspects)]
        return [NEGATIVE, *(p for p in parts if p[0] in topics or self.count(*p) >= fewest)]

    def family(self, subject: Subject) -> int:
        """Tests of whole reviews, of topics and of children are corrected apart."""
        return 0 if subject[0] is None else 1 + (subject[0] in self.parents)

    def ancestors(self, aspect: str) -> tuple[str, ...]:
        """The aspects that this one implies, nearest first."""
        parent = self.parents.get(aspect)
        return () if parent is None else (parent, *self.ancestors(parent))

    def nested(self, one: str, other: str) -> bool:
        """Whether one aspect is the other or its ancestor, so that they co-occur by definition."""
        return one == other or one in self.ancestors(other) or other in self.ancestors(one)


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Reviews that look alike to a model, as one weighted row. This makes the statistics fast."""

    examples: Codes  # a review for each row
    row: Codes  # the row of each review
    counts: Codes


def distinct_rows(present: Mask, *codes: NDArray[np.integer]) -> DistinctRows:
    """Rows with the same codes and aspects, sorted by the first code."""
    key = np.zeros(len(present), np.int64)
    for part in (*codes, *_pack(present)):
        size = int(part.max()) + 1
        if (int(key.max()) + 1) * size * len(key) >= 2**62:
            key = renumber(key)
        key *= size
        key += part
    counts = np.bincount(row := renumber(key))
    examples = np.empty(len(counts), np.intp)
    examples[row] = np.arange(len(row))
    return DistinctRows(examples, row, counts)


def _pack(present: Mask) -> Iterator[NDArray[np.uint8]]:
    """Each eight columns as one of bytes. `np.packbits` is slow on a table stored by column."""
    bits = np.array([128, 64, 32, 16, 8, 4, 2, 1], np.uint8)
    for start in range(0, present.shape[1], 8):
        block = present.T[start : start + 8].view(np.uint8)
        yield np.einsum("i,ij->j", bits[: len(block)], block)
