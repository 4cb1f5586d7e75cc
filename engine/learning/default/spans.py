"""Token spans as the learner weighs them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...matching.index import distinct, joined
from ...matching.spans import ranks, winners
from ...nlp.tokens import Ints, Mask
from ..metrics import exact
from ..parsed import ParsedGold, span_keys


@dataclass(frozen=True, eq=False)
class Spans:
    start: Ints
    end: Ints

    @classmethod
    def of_keys(cls, keys: Ints) -> Spans:
        return cls(keys >> 32, keys & 0xFFFFFFFF)

    @classmethod
    def union(cls, parts: Iterable[Spans]) -> Spans:
        """Distinct, and in order."""
        return cls.of_keys(distinct(joined(part.keys for part in parts)))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Ints | Mask) -> Spans:
        return Spans(self.start[rows], self.end[rows])

    @property
    def keys(self) -> Ints:
        return span_keys(self.start, self.end)

    def among(self, others: Spans) -> Mask:
        return np.isin(self.keys, others.keys)

    def resolved(self) -> Spans:
        """Those that the engine keeps of spans of one priority: the longer, then the earlier."""
        spans = Spans.union([self])
        return spans[winners(spans.start, spans.end, ranks(spans.start - spans.end, spans.start))]

    def right(self, gold: ParsedGold) -> Mask:
        return gold.holds(self.start, self.end)

    def f1(self, gold: ParsedGold) -> float:
        return exact(gold, self.start, self.end).f1
