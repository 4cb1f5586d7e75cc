"""The aspect-review matrix (the paper's Table 1): all that the statistics know of a corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ...kb.findings import Polarity

POLARITIES: tuple[Polarity, ...] = ("negative", "objective", "positive")  # tags 1, 2 and 3


@dataclass(frozen=True, eq=False)
class AspectMatrix:
    """Which reviews mention which aspects. A review that has a child aspect has its parent too."""

    aspects: tuple[str, ...]
    present: NDArray[np.bool_]  # reviews by aspects
    tags: NDArray[np.integer]  # 1 negative, 2 objective, 3 positive
    lengths: NDArray[np.integer]  # in words
    groups: NDArray[np.integer] | None = None  # who is reviewed; below zero where unknown
    parents: Mapping[str, str] = field(default_factory=dict)  # child -> parent

    def __len__(self) -> int:
        return len(self.tags)

    def column(self, aspect: str) -> NDArray[np.bool_]:
        """Whether each review mentions the aspect."""
        return self.present[:, self.aspects.index(aspect)]

    def where(self, reviews: NDArray[np.bool_]) -> "AspectMatrix":
        """A slice: the chosen reviews alone."""
        return replace(
            self,
            present=self.present[reviews],
            tags=self.tags[reviews],
            lengths=self.lengths[reviews],
            groups=None if self.groups is None else self.groups[reviews],
        )

    def ancestors(self, aspect: str) -> tuple[str, ...]:
        """The aspects that this one implies, nearest first."""
        parent = self.parents.get(aspect)
        return () if parent is None else (parent, *self.ancestors(parent))

    def nested(self, one: str, other: str) -> bool:
        """Whether one aspect is part of the other, so that their link is mere logic."""
        return one in self.ancestors(other) or other in self.ancestors(one)
