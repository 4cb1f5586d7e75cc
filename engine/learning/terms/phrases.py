"""Lexicons of whole terms: the plain dictionary, and the phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from ....dsl.model import Entry, Test, fold_word
from ...matching.compiler import WORD_ATTRIBUTES
from ...matching.words import WordList
from ...nlp.spans import Spans
from ...nlp.tokens import Floats, Ints, Mask
from .chances import ChanceModel
from .folds import WHOLE, FoldedGold, keep_best, measure_entries, sum_by_fold
from .words import RECURS, Words

LEAST = 0.4  # the chance that a phrase needs
GROWN = 0.2  # what a phrase is still worth where its head grows into it anyway
SHARE = 0.16  # of the room


@dataclass(frozen=True, eq=False)
class TermList:
    """A lexicon of whole terms. On held-out texts, token head[i] heads its match spans[i]."""

    test: Test
    head: Ints
    spans: Spans


class _Occurrences:
    """Token head[i] heads spans[i], which is an occurrence of entries[entry[i]]."""

    def __init__(
        self, data: FoldedGold, entries: Sequence[str], attribute: Literal["word", "lower"]
    ) -> None:
        self._data, self._entries, self._test = data, entries, Test(attribute)
        numbered = [Entry(text, number) for number, text in enumerate(entries)]
        words = WordList(WORD_ATTRIBUTES[attribute], numbered, data.task.language)
        self.spans, _, numbers = words.find_entries(data.gold.annotator.runner.index)
        self.entry, self.head = numbers.astype(np.intp), self.spans.end - 1
        for _ in range((self.spans.end - self.spans.start).max(initial=1) - 1):
            above = data.tokens.head[self.head]
            inside = (self.spans.start <= above) & (above < self.spans.end)
            self.head = np.where(inside, above, self.head)
        self.fold = data.fold[self.head]

    def sum(self, amounts: Floats | Mask) -> Floats:
        return sum_by_fold(self.fold, self.entry, amounts, len(self._entries))

    def add_lexicon(self, name: str, comment: str, worth: Floats, room: float) -> TermList:
        table = keep_best(worth, measure_entries(self._entries), room)
        listed = compress(self._entries, table[WHOLE])
        names = self._data.add_lexicon(name, comment, listed)
        held = table[self.fold, self.entry] & bool(names)
        test = Test(self._test.attribute, lexicons=names)
        return TermList(test, self.head[held], self.spans[held])


def list_dictionary(data: FoldedGold) -> TermList:
    """The terms, as written, that are marked at half of their occurrences or more."""
    entries = sorted(set(map(fold_word, data.gold.quote(data.gold.terms))))
    found = _Occurrences(data, entries, "lower")
    worth = found.sum(np.where(data.gold.holds(found.spans), 1.001, -1))
    comment = "The gold terms that are marked at half of their occurrences or more."
    return found.add_lexicon("marked term", comment, worth, data.room)


class Phrases:
    """The gold terms of several words, and the library's phrases."""

    def __init__(self, data: FoldedGold, words: Words) -> None:
        self._data, terms = data, data.gold.terms
        marked = map(fold_word, data.gold.quote(terms[terms.end - terms.start > 1]))
        entries = sorted({*marked, *(each for each in words.offers if " " in each)})
        found = self._found = _Occurrences(data, entries, "word")
        term, right = data.term[found.spans.start], data.gold.holds(found.spans)
        told = right | (term < 0) | (term != data.term[found.spans.end - 1])  # not in a longer term
        offered = np.array([words.offers.get(each, 0) for each in entries])
        # A gold phrase is here for having been right, which must not flatter the library's.
        model = ChanceModel(data, entries, entries, 2.0 * (offered == 0)[:, None])
        rates = model.estimate(found.head[told], found.entry[told], right[told])
        expected = np.maximum(rates.seen - RECURS, offered) * ((rates.hits > 0) | (rates.seen == 0))
        self._worth = expected * (rates.chance - LEAST)
        held = self._worth[found.fold, found.entry] > 0
        self.likely = TermList(Test("word"), found.head[held], found.spans[held])

    def add_lexicon(self, grown: Spans) -> TermList:
        """The most useful of the likely ones, given the spans that single words grow into."""
        found = self._found
        seen, needed = found.sum(np.ones(len(found.head))), found.sum(~found.spans.among(grown))
        worth = self._worth * np.where(seen, (needed + GROWN) / (seen + GROWN), 0.5)
        comment = "Terms of several words, from the gold data and the library."
        return found.add_lexicon("known phrase", comment, worth, SHARE * self._data.room)
