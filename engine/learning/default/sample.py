"""The gold tokens in folds, and the lexicons that are made from them.

A word list is always right about the sentences that it came from. So each token is judged by lists
made without its fold, and rules meet the lists as they will on new reviews.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ....dsl.model import Entry, Lexicon, Test
from ....kb.edits.files import free_name
from ...io.gold.texts import name_key
from ...matching.words import Floats
from ...nlp.tokens import Ints, Mask
from ..lesson import Lesson
from .traits import Columns, Trait
from .vectors import regress, vectors_of

FOLDS = 10
WHOLE = -1  # in a table by folds, the row that leaves none out
TRUST = 0.6  # a guess from the vectors counts for this many occurrences


class Sample(Columns):
    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson.gold.tokens)
        self.lesson, self.gold = lesson, lesson.gold
        self.vectors = vectors_of(lesson.model)
        self.rows = self.vectors.rows(self.words)
        sentence = self.tokens.sentence.astype(np.intp)
        self.fold = sentence * FOLDS // (sentence.max(initial=0) + 1)
        self.term = np.full(len(sentence), -1)  # the gold span that holds each token
        for number, (start, end) in enumerate(zip(self.gold.start, self.gold.end, strict=True)):
            self.term[start:end] = number
        self.inside = self.term >= 0
        self.document = self.tokens.document_of(self.every)
        self.lexicons: dict[str, Lexicon] = {}
        self._taken = [definition.name for definition in lesson.given]
        self._listable = np.array([w.split() == [w] and w[0].isalnum() for w in self.words], bool)

    def about(self, aspect: str) -> Mask:
        """The tokens whose gold span has this aspect or, if it has none, whose text has."""
        of_span, listing = self._labels
        listed = np.zeros(len(self.gold), bool)
        listed[listing.get(key := name_key(aspect), [])] = True
        return np.where(
            (of_span == "")[self.term], listed[self.document], (of_span == key)[self.term]
        )

    @cached_property
    def _labels(self) -> tuple[NDArray[np.str_], dict[str, list[int]]]:
        """The aspect of each span and then of none, and the texts that list each category."""
        listing: dict[str, list[int]] = {}
        for document, text in enumerate(self.gold.gold.texts):
            for category in text.categories:
                listing.setdefault(name_key(category.aspect), []).append(document)
        keys = (name_key(span.aspect) if span.aspect else "" for span in self.gold.spans)
        return np.array([*keys, ""]), listing

    def name(self, wanted: str) -> str:
        """A name that no other definition has."""
        self._taken.append(free_name(wanted, self._taken))
        return self._taken[-1]

    def tally(self, tokens: Ints, amounts: Floats | Mask) -> Floats:
        """Sums by fold and written form. "Photo" may be a term less often than "photos" is."""
        return tally(self.fold[tokens], self.lower[tokens], amounts, len(self.words))

    def listed(self, table: Mask) -> Mask:
        """The tokens that `word in` a list finds, given the list's words by folds."""
        return table[self.fold, self.lower] | table[self.fold, self.lemma]

    def shelve(self, name: str, comment: str, words: Iterable[str]) -> Test:
        """Keeps a lexicon, in case a rule comes to use it."""
        name = self.name(name)
        self.lexicons[name] = Lexicon(name, frozenset(map(Entry, words)), comment=comment)
        return Test("word", lexicons=frozenset({name}))

    def listing(self, name: str, comment: str, table: Mask, more: Iterable[str] = ()) -> Trait:
        """Being in a new lexicon, which has the words of `table` by folds, and some more."""
        table = table & self._listable
        words = [*(self.words[word] for word in np.flatnonzero(table[WHOLE])), *more]
        tokens = self.listed(table) & bool(words)
        test = self.shelve(name, comment, words) if words else Test("word")
        return Trait(name.removesuffix("s"), test, tokens)


class Record:
    """How often each word did something, by folds: (hits + m * guess) / (seen + m).

    The guess comes from a regression on the vectors of the other words.
    """

    def __init__(
        self, sample: Sample, tokens: Ints, hits: Floats | Mask, weights: Floats | None = None
    ) -> None:
        weights = np.ones(len(tokens)) if weights is None else weights
        self.seen, self.hits = sample.tally(tokens, weights), sample.tally(tokens, weights * hits)
        known = np.flatnonzero(self.seen[WHOLE])
        seen, table = self.seen[WHOLE, known], sample.vectors.table
        rates, trust = self.hits[WHOLE, known] / seen, seen / (seen + 1)
        mean = rates @ trust / (trust.sum() + 1)
        others, slope = regress(table[sample.rows[known]], rates - mean, trust)
        self.guesses: Floats = mean + table @ slope  # for each row of the vectors
        guess = self.guesses[sample.rows]
        guess[known] = mean + others
        self.guess: Floats = guess  # for each word
        self.rate: Floats = (self.hits + TRUST * guess.clip(0, 1)) / (self.seen + TRUST)


def tally(folds: Ints, keys: Ints, amounts: Floats | Mask, size: int) -> Floats:
    """Row f sums the amounts by key without fold f. The last row sums them all."""
    own = np.bincount(folds * size + keys, amounts, (FOLDS + 1) * size).reshape(FOLDS + 1, size)
    return own.sum(axis=0) - own
