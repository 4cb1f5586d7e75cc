"""The review-by-aspect table in sparse form, with a row for each mention, and what it answers."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ...dsl.model import Polarity, Triple
from ..nlp.tokens import Ints, Mask
from .mentions import NO_ASPECT
from .program import Program


class MentionTable(ABC):
    """The mentions that a program finds in some documents, in order."""

    program: Program

    @cached_property
    @abstractmethod
    def size(self) -> int:
        """The number of documents."""

    @cached_property
    @abstractmethod
    def documents(self) -> Ints:
        """The document of each mention."""

    @cached_property
    @abstractmethod
    def mention_aspects(self) -> Ints:
        """For each mention, a place among the program's aspects, or NO_ASPECT."""

    @cached_property
    @abstractmethod
    def mention_tags(self) -> Ints:
        """For each mention: 1 negative, 2 objective, 3 positive."""

    def mentions_of(self, aspect: str, polarity: Polarity | None = None) -> Mask:
        """Which mentions count for an aspect: all, or those of one polarity."""
        counted = np.array([*(aspect in lineage for lineage in self.program.lineages), False])
        found = counted.take(self.mention_aspects)  # NO_ASPECT is the last
        return found & (self.mention_tags == Polarity(polarity).tag) if polarity else found

    def documents_with(self, mentions: Mask | Ints) -> Mask:
        """Which documents hold any of some mentions."""
        found = np.zeros(self.size, bool)
        found[self.documents[mentions]] = True
        return found

    def presence(self, polarity: Polarity | None = None) -> Mask:
        """Which documents mention which aspects, counting a mention for its ancestors too."""
        aspects, named = self.program.aspects, self.mention_aspects != NO_ASPECT
        if polarity:
            named &= self.mention_tags == polarity.tag
        present = np.zeros((self.size, len(aspects)), bool, order="F")
        present[self.documents[named], self.mention_aspects[named]] = True
        for column, lineage in enumerate(self.program.lineages):
            for ancestor in lineage[1:]:
                present[:, aspects.index(ancestor)] |= present[:, column]
        return present

    def fires(self, triple: Triple) -> Mask:
        """Which documents hold all three parts of a triple."""
        parts = map(self.mentions_of, triple.aspects, triple.polarities)
        return np.logical_and.reduce(list(map(self.documents_with, parts)))

    def parts_of(self, triple: Triple) -> Mask:
        """Which mentions are a part of a triple, in a document where it fires."""
        parts = list(map(self.mentions_of, triple.aspects, triple.polarities))
        return np.logical_or.reduce(parts) & self.fires(triple).take(self.documents)

    @cached_property
    def fired(self) -> list[tuple[str, ...]]:
        """The names of the triples that fire on each document."""
        names: list[tuple[str, ...]] = [()] * self.size
        for triple in self.program.triples:
            for document in np.flatnonzero(self.fires(triple)).tolist():
                names[document] += (triple.name,)
        return names
