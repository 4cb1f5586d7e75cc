"""Where the entries of a list occur in some tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Occurrences(Spans):
    """For each token that heads an entry, in order: the longest such entry's span and score."""

    token: Ints
    score: Floats
    searched: int  # how many tokens

    def heads(self, tokens: Ints) -> Mask:
        """Which of `tokens` head an entry."""
        if len(self) * 200 > self.searched:
            return self._heads.take(tokens)
        if not len(self):
            return np.zeros(len(tokens), bool)
        return self.token.take(self.token.searchsorted(tokens), mode="clip") == tokens

    @cached_property
    def _heads(self) -> Mask:
        """A table that spares a common list its binary searches."""
        heads = np.zeros(self.searched, bool)
        heads[self.token] = True
        return heads


class Findable(Protocol):
    """A list of words, or of numerals, that can be sought through an index."""

    def find(self, index: Any) -> Occurrences: ...
