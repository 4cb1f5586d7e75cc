"""Gold data once parsed, with its spans aligned to tokens."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...dsl.diagnostics import AspectryError
from ..io.gold.texts import GoldCategory, GoldSet, GoldSpan, name_key
from ..matching.annotation import Annotator
from ..nlp.parsing import parse_texts
from ..nlp.spans import Spans
from ..nlp.splicing import select
from ..nlp.tokens import Ints, Mask, Tokens


@dataclass(frozen=True)
class UnalignedSpan:
    """A gold span that starts or ends inside a token. No rule can find it exactly."""

    document: int
    span: GoldSpan


@dataclass(frozen=True, eq=False)
class ParsedGold:
    """Document d of `tokens` is `gold.texts[d]`. `spans[i]` is the tokens of `terms[i]`.

    The spans are distinct and in order. A few may overlap.
    """

    gold: GoldSet
    tokens: Tokens
    spans: tuple[GoldSpan, ...]
    terms: Spans
    unaligned: tuple[UnalignedSpan, ...]

    @classmethod
    def parse(cls, gold: GoldSet, model: str) -> ParsedGold:
        return cls.align(gold, parse_texts((text.text for text in gold.texts), model))

    @classmethod
    def align(cls, gold: GoldSet, tokens: Tokens) -> ParsedGold:
        placed = [(d, span) for d, text in enumerate(gold.texts) for span in text.spans]
        table = np.array([(d, span.start, span.end) for d, span in placed], np.int64).reshape(-1, 3)
        every = np.arange(len(tokens))
        document = tokens.document_of(every).astype(np.int64) << 32
        fits, edges = np.ones(len(placed), bool), []
        for offsets, wanted in zip(tokens.characters(every, every + 1), table.T[1:], strict=True):
            known, keys = np.append(document | offsets, -1), table[:, 0] << 32 | wanted
            edges.append(np.searchsorted(known[:-1], keys))
            fits &= known[edges[-1]] == keys
        return cls(
            gold,
            tokens,
            tuple(placed[row][1] for row in np.flatnonzero(fits)),
            Spans(edges[0][fits], edges[1][fits] + 1),
            tuple(UnalignedSpan(*placed[row]) for row in np.flatnonzero(~fits)),
        )

    def __len__(self) -> int:
        return len(self.gold.texts)

    @property
    def marks_spans(self) -> bool:
        """False for a table of topics."""
        return bool(self.spans or self.unaligned or not self.labels)

    @cached_property
    def labels(self) -> dict[tuple[int, str], GoldCategory]:
        """The categories, by document and `name_key`. Of two alike, a named one stands."""
        listed = ((d, each) for d, text in enumerate(self.gold.texts) for each in text.categories)
        return {(d, name_key(c.aspect)): c for d, c in sorted(listed, key=lambda p: p[1].named)}

    @cached_property
    def implicit(self) -> Mask:
        return np.array([span.implicit for span in self.spans], bool)

    @cached_property
    def annotator(self) -> Annotator:
        """Shared, so that trying rules again runs only those that changed."""
        return Annotator(self.tokens)

    def holds(self, spans: Spans) -> Mask:
        """Which of these token spans are gold spans."""
        return spans.among(self.terms)

    def quote(self, spans: Spans) -> list[str]:
        """The text of some token spans."""
        start, end = spans.start, spans.end
        columns = self.tokens.document_of(start), *self.tokens.characters(start, end)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [self.gold.texts[document].text[a:b] for document, a, b in rows]

    def subset(self, documents: Ints) -> ParsedGold:
        """These documents, in this order, without parsing them again."""
        texts = tuple(self.gold.texts[document] for document in documents.tolist())
        return self.align(replace(self.gold, texts=texts), select(self.tokens, documents))

    def folds(self, count: int) -> Iterator[tuple[ParsedGold, ParsedGold]]:
        """Training and test parts. Contiguous folds keep a review in one piece."""
        if not 2 <= count <= len(self):
            raise AspectryError(
                f"Cannot make {count} folds of {len(self)} texts. Ask for 2 or more, and no more"
                " than there are texts."
            )
        every = np.arange(len(self))
        for low, high in pairwise(np.arange(count + 1) * len(self) // count):
            yield self.subset(np.delete(every, every[low:high])), self.subset(every[low:high])
