"""Token spans as columns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .tokens import Ints, Mask


@dataclass(frozen=True, eq=False)
class Spans:
    """Span i is the tokens from start[i] up to end[i]."""

    start: Ints
    end: Ints

    @staticmethod
    def of_keys(keys: Ints) -> Spans:
        return Spans(keys >> 32, keys & 0xFFFFFFFF)

    @staticmethod
    def union(parts: Iterable[Spans]) -> Spans:
        """Distinct, and in order."""
        keys = np.sort(
            np.concatenate([np.empty(0, np.int64), *(part.keys for part in parts)]), kind="stable"
        )
        return Spans.of_keys(keys[np.diff(keys, prepend=-1) != 0])

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Ints | Mask) -> Spans:
        return Spans(self.start[rows], self.end[rows])

    @property
    def keys(self) -> Ints:
        """One number for each span, which sorts as the spans do."""
        return self.start.astype(np.int64) << 32 | self.end

    def among(self, others: Spans) -> Mask:
        return np.isin(self.keys, others.keys)

    def touches(self, others: Spans) -> Mask:
        """Which spans share a token with one of the others."""
        begun = np.searchsorted(np.sort(others.start), self.end)
        return begun > np.searchsorted(np.sort(others.end), self.start, side="right")

    def holding(self, tokens: Ints) -> Ints:
        """Which span holds each token, or -1. The spans must be in order and must not overlap."""
        if not len(self):
            return np.full(len(tokens), -1)
        if len(tokens) * 20 > self.start[-1] or "_holders" in vars(self):
            return self._holders.take(tokens + 1, mode="clip").astype(np.intp)
        span = self.start.searchsorted(tokens, side="right") - 1
        return np.where(tokens < self.end.take(span), span, -1)

    @cached_property
    def _holders(self) -> Ints:
        """`holding` for each token from -1 to the first after the spans. It spares searches."""
        holders = np.full(2 * len(self) + 1, -1, np.int32)
        holders[1::2] = np.arange(len(self))
        edges = np.column_stack([self.start, self.end]).ravel()
        return holders.repeat(np.diff(edges, prepend=-1, append=edges[-1] + 1))
