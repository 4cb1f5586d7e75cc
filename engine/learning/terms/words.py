"""The words that a lexicon may list: the gold texts', the library's and the stored reviews'."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

import numpy as np

from ....dsl.model import Test
from ...nlp.tokens import Floats, Ints, Mask, Tokens
from .chances import ChanceModel, Chances
from .folds import WHOLE, FoldedGold, TokenFeature, measure_entries, sum_by_fold
from .library import offer_entries

RECURS = 0.6  # a word met n times is expected n less this many times in as much new text
MOST_STORED = 2000
TAGS = {("NOUN", "PROPN"): 0.6, ("ADJ",): 0.2, ("VERB",): 0.2}  # and a new word's chance of each


class Words:
    """Entry 0 stands for every word that cannot be listed. Tables are by folds and entries."""

    def __init__(self, data: FoldedGold) -> None:
        self._data, content = data, np.flatnonzero(data.content)
        lower = data.tokens.strings("LOWER", data.every)
        lemma = [word.lower() for word in data.tokens.strings("LEMMA", data.every)]
        self.offers = offer_entries(data.task.language, {*lower, *lemma})
        bases = {word: word for word in self.offers}
        for word, base, expected in _offer_stored(data.task.unlabelled, len(lower)):
            bases[word], self.offers[word] = base, max(self.offers.get(word, 0), expected)
        bases |= {lemma[n]: lemma[n] for n in content} | {lower[n]: lemma[n] for n in content}
        self.entries = ["", *sorted(word for word in bases if word.split() == [word])]
        self.sizes = measure_entries(self.entries)
        numbers = defaultdict(int, {word: number for number, word in enumerate(self.entries)})
        self.lower, self.lemma = (np.array([numbers[w] for w in each]) for each in (lower, lemma))
        lemmas = [bases.get(word, word) for word in self.entries]
        self.base = np.array([numbers[word] for word in lemmas])  # of each entry, its lemma's

        self.uses, offered = self._count(content), [self.offers.get(w, 0) for w in self.entries]
        listable = [word[:1].isalpha() for word in self.entries]
        self.expected = np.maximum(self.uses - RECURS, offered) * listable
        tagged = (np.flatnonzero(data.feature("pos", tags, "").tokens) for tags in TAGS)
        usual = np.array(list(TAGS.values()))
        counts = np.stack([self._count(each) for each in tagged], axis=2)
        shares = (counts + usual / 4) / (self.uses[..., None] + 1 / 4)
        self.nouns = shares[..., 0]  # the share of its uses in which each is a noun
        self._model = ChanceModel(data, self.entries, lemmas, shares[WHOLE] - usual)

    def _count(self, tokens: Ints) -> Floats:
        folds, ones = self._data.fold[tokens], np.ones(len(tokens))
        return sum_by_fold(folds, self.lower[tokens], ones, len(self.entries))

    def estimate(self, tokens: Ints, hits: Floats | Mask, hint: Floats | None = None) -> Chances:
        """By written form: "photo" may be a term less often than "photos" is."""
        return self._model.estimate(tokens, self.lower[tokens], hits, hint)

    def find(self, table: Mask, attribute: Literal["word", "lower"] = "word") -> Mask:
        """The tokens that a list finds, given its words by folds."""
        found = table[self._data.fold, self.lower]
        return found | table[self._data.fold, self.lemma] if attribute == "word" else found

    def add_lexicon(
        self, name: str, comment: str, table: Mask, attribute: Literal["word", "lower"] = "word"
    ) -> TokenFeature:
        """Being in a new lexicon. It leaves out the inflections that it matches anyway."""
        if attribute == "word":
            roots = table & (self.base == np.arange(len(self.base)))
            table = roots | table & ~roots[:, self.base]
        words = (self.entries[number] for number in np.flatnonzero(table[WHOLE]))
        names = self._data.add_lexicon(name, comment, words)
        tokens = self.find(table, attribute) & bool(names)
        return TokenFeature(name, Test(attribute, lexicons=names), tokens)


def _offer_stored(stored: Tokens | None, size: int) -> Iterator[tuple[str, str, float]]:
    """Words that recur and are no names, their lemmas, and how often `size` tokens have each."""
    if not stored:
        return
    _, first, sizes = np.unique(stored.form, return_index=True, return_counts=True)
    columns = (stored.strings(name, first) for name in ("LOWER", "LEMMA", "POS"))
    counts = Counter[tuple[str, str]]()
    for word, lemma, tag, count in zip(*columns, sizes.tolist(), strict=True):
        if tag in ("NOUN", "ADJ", "VERB") and word.isalpha():
            counts[word, lemma.lower()] += count
    for (word, lemma), count in sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:MOST_STORED]:
        if count > 1:
            yield word, lemma, (count - RECURS) * min(1, size / len(stored))
