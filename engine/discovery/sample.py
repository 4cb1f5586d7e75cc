"""The reviews that discovery reads, with what is known of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.knowledge import Knowledge
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotator
from ..nlp.tokens import Ints, Mask, Tokens
from .terms import Terms, find_terms, having
from .usage import Usage, measure_usage
from .word_classes import WordClasses, word_classes_of

MOST_TOKENS = 4_000_000
DISCOVERY_TOKENS = 400_000  # more would find the same aspects


@dataclass(frozen=True, eq=False)
class ReviewSample:
    """The usable reviews: all of them, or of a large corpus always the same few."""

    corpus: Corpus
    knowledge: Knowledge
    most_tokens: int = MOST_TOKENS

    @cached_property
    def reviews(self) -> Ints:
        """Places in the corpus."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.corpus.usable))
        if not len(order):
            raise AspectryError(
                "Every review is empty, repeated or in another language.\n"
                'Add others with "aspectry add FILE".'
            )
        sizes = np.diff(self.corpus.tokens.bounds)[order]
        return np.sort(order[np.cumsum(sizes) - sizes < self.most_tokens])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        read, usable = len(self.reviews), self.corpus.whole.usable.sum()
        return (f"Counts are of a sample: {read:,} of {usable:,} reviews.",) * int(read < usable)

    @cached_property
    def tokens(self) -> Tokens:
        whole = self.corpus.tokens
        sizes = np.diff(whole.bounds)[self.reviews]
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        shift = np.repeat(whole.bounds[self.reviews] - bounds[:-1], sizes)
        kept = np.arange(bounds[-1]) + shift
        columns = whole.form[kept], whole.head[kept] - shift, whole.offset[kept]
        return Tokens(whole.values, whole.codes, *columns, bounds)

    @cached_property
    def classes(self) -> WordClasses:
        return word_classes_of(self.knowledge)

    @cached_property
    def terms(self) -> Terms:
        return find_terms(self.tokens, self.classes)

    @cached_property
    def usage(self) -> Usage:
        return measure_usage(self.terms, self.classes)

    @cached_property
    def groups(self) -> Ints | None:
        return None if self.corpus.groups is None else self.corpus.groups[self.reviews]

    @cached_property
    def complaints(self) -> Mask:
        """The negative reviews: by rating, or else by holding more blame than praise."""
        if (tags := self.corpus.tags[self.reviews]).any():
            return tags == 1
        opinions = self.classes.opinions
        blame = having(self.tokens, "LOWER", (word for word in opinions if opinions[word] < 0))
        balance = having(self.tokens, "LOWER", opinions) - 2 * blame
        return np.add.reduceat(balance, self.tokens.bounds[:-1]) < 0

    @cached_property
    def generic(self) -> Mask:
        """The terms that say nothing of what is judged: mere verdicts, who reviews, and the thing
        reviewed, which is what "this" most often points at."""
        share, listed = self.usage.pointed, np.isin(self.terms.names, list(self.classes.generic))
        pointed = share * self.terms.uses
        common = self.terms.reviews > self.terms.reviews.max(initial=0) / 2
        often = np.where(common, 4, len(self.reviews) / 40)
        return listed | (share > 0.2) | (pointed > np.maximum(pointed.max(initial=0) / 2, often))

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator(self.tokens)

    def example(self, term: int) -> str:
        """The sentence of the most readable length that uses a term."""
        tokens = self.tokens
        sentences = tokens.sentence[self.terms.head[self.terms.term == term]]
        sizes = np.diff(tokens.sentence_bounds)[sentences]
        return self.sentences(sentences[[np.argmin(abs(sizes - 11))]])[0]

    def sentences(self, numbers: Ints) -> list[str]:
        """The text of some sentences."""
        tokens = self.tokens
        first, last = tokens.sentence_bounds[numbers], tokens.sentence_bounds[numbers + 1]
        texts = self.corpus.texts(self.reviews[tokens.document_of(first)])
        spans = zip(texts, *tokens.characters(first, last), strict=True)
        return [" ".join(text[start:end].split()) for text, start, end in spans]
