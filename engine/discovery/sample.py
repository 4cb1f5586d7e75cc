"""The reviews that discovery reads, with what is known of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.knowledge import Knowledge
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation, Annotator
from ..matching.mentions import NO_ASPECT
from ..matching.program import Program
from ..matching.spans import holder
from ..nlp.tokens import Ints, Mask, Tokens
from .terms import Terms, find_terms, having
from .usage import Usage, usage_of
from .wording import Wording, wording

MOST_TOKENS = 4_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """The usable reviews: all of them, or of a large corpus always the same few."""

    corpus: Corpus
    knowledge: Knowledge
    program: Program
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
        read, usable = len(self.reviews), self.corpus.usable.sum()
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
    def wording(self) -> Wording:
        return wording(self.knowledge)

    @cached_property
    def terms(self) -> Terms:
        return find_terms(self.tokens, self.wording)

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.terms, self.wording)

    @cached_property
    def groups(self) -> Ints | None:
        return None if self.corpus.groups is None else self.corpus.groups[self.reviews]

    @cached_property
    def complaints(self) -> Mask:
        """The negative reviews: by rating, or else by holding more blame than praise."""
        if (tags := self.corpus.tags[self.reviews]).any():
            return tags == 1
        opinions = self.wording.opinions
        blame = having(self.tokens, "LOWER", (word for word in opinions if opinions[word] < 0))
        balance = having(self.tokens, "LOWER", opinions) - 2 * blame
        return np.add.reduceat(balance, self.tokens.bounds[:-1]) < 0

    @cached_property
    def annotation(self) -> Annotation:
        return Annotator(self.tokens).annotate(self.program)

    @cached_property
    def owners(self) -> list[str | None]:
        """For each term, the aspect that lists it, or whose mentions hold most of its uses."""
        terms, aspects = self.terms, self.program.aspects
        if not aspects:
            return [None] * len(terms)
        mentions = self.annotation.mentions
        aspect_of = np.append(mentions.aspect, [NO_ASPECT])
        first, last = (
            aspect_of[holder(mentions.start, mentions.end, token)]
            for token in (terms.start, terms.end - 1)
        )
        counts = np.zeros((len(terms), len(aspects) + 1), int)  # NO_ASPECT is the last
        np.add.at(counts, (terms.term, np.where(last == NO_ASPECT, first, last)), 1)
        listed, commonest = self.knowledge.rulebook.owners, counts.argmax(axis=1)
        return [
            listed.get(name, (*aspects, None)[place])
            for name, place in zip(terms.names, commonest, strict=True)
        ]

    @cached_property
    def covered(self) -> Mask:
        """The terms that an aspect has."""
        return np.array([owner is not None for owner in self.owners], bool)

    def example(self, term: int) -> str:
        """The sentence of the most readable length that uses a term."""
        tokens = self.tokens
        sentences = tokens.sentence[self.terms.head[self.terms.term == term]]
        starts, ends = tokens.sentence_bounds[sentences], tokens.sentence_bounds[sentences + 1]
        best = [np.argmin(abs(ends - starts - 11))]
        (start,), (end,) = tokens.characters(starts[best], ends[best])
        (text,) = self.corpus.texts(self.reviews[tokens.document_of(starts[best])])
        return " ".join(text[start:end].split())
