"""The aspect-review matrix (the paper's Table 1): all that the statistics know of a corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Measure

Floats = NDArray[np.float64]
Subject = tuple[str | None, Measure]  # an aspect, or None for whole reviews


@dataclass(frozen=True, eq=False)
class AspectMatrix:
    """Which reviews mention which aspects. A review that has a child aspect has its parent too."""

    aspects: tuple[str, ...]
    present: NDArray[np.bool_]  # reviews by aspects
    tags: NDArray[np.integer]  # 1 negative, 2 objective, 3 positive
    lengths: NDArray[np.integer]  # in words
    groups: NDArray[np.integer] | None = None  # who is reviewed; below zero where unknown
    parents: Mapping[str, str] = field(default_factory=dict)  # child -> parent
    complaints: NDArray[np.bool_] | None = None  # like `present`; None with no opinion rules
    praise: NDArray[np.bool_] | None = None
    dates: NDArray[np.datetime64] | None = None
    rated: bool = True  # else the tags come from the same opinion words as the complaints

    def __len__(self) -> int:
        return len(self.tags)

    def column(self, aspect: str) -> NDArray[np.bool_]:
        """Whether each review mentions the aspect."""
        return self.present[:, self.aspects.index(aspect)]

    def where(self, reviews: NDArray[np.bool_]) -> "AspectMatrix":
        """A slice: the chosen reviews alone."""
        arrays = {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: array[reviews] for name, array in arrays.items()})

    def measures(self) -> dict[Subject, NDArray[np.bool_]]:
        """All that can be counted: negative reviews, then complaints, praise and mentions."""
        kinds: dict[Measure, NDArray[np.bool_] | None] = {
            "complaint": self.complaints,
            "praise": self.praise,
            "mention": self.present,
        }
        columns: dict[Subject, NDArray[np.bool_]] = {(None, "negative"): self.tags == 1}
        for measure, table in kinds.items():
            for aspect in sorted(self.aspects) if table is not None else ():
                columns[aspect, measure] = np.asarray(table)[:, self.aspects.index(aspect)]
        return columns

    def ancestors(self, aspect: str) -> tuple[str, ...]:
        """The aspects that this one implies, nearest first."""
        parent = self.parents.get(aspect)
        return () if parent is None else (parent, *self.ancestors(parent))

    def nested(self, one: str, other: str) -> bool:
        """Whether one aspect is part of the other, so that their link is mere logic."""
        return one in self.ancestors(other) or other in self.ancestors(one)


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Reviews that look alike to a model, counted once: all the speed of the statistics."""

    examples: NDArray[np.intp]  # a review for each row
    row: NDArray[np.intp]  # the row of each review
    counts: NDArray[np.intp]


def distinct_rows(present: NDArray[np.bool_], *codes: NDArray[np.integer]) -> DistinctRows:
    """Rows with the same codes and aspects, sorted by the first code."""
    key = np.zeros(len(present), np.int64)
    for part in (*codes, *np.packbits(present, axis=1).T):
        size = int(part.max()) + 1
        if int(key.max()) * size >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
        key = key * size + part.astype(np.int64)
    _, row, counts = np.unique(key, return_inverse=True, return_counts=True)
    examples = np.empty(len(counts), np.intp)
    examples[row] = np.arange(len(row))
    return DistinctRows(examples, row, counts)
