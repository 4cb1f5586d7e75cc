"""The gold tokens in folds, and the lexicons that are made from them.

A word list is always right about the sentences that it came from. So each token is judged by lists
made without its fold, and the search sees the lists as they will do on new reviews.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....dsl.model import OWNED_KINDS, Attribute, Condition, Entry, Lexicon, Node, Test
from ....kb.edits.files import free_name
from ...nlp.embeddings import Vectors
from ...nlp.tokens import Floats, Ints, Mask
from ..task import LearningTask
from ..vocabulary import embed_centred, library_aspects

NOUNS = frozenset({"NOUN", "PROPN"})  # always together, as taggers tell them apart by letter case
CONTENT = NOUNS | {"ADJ", "VERB", "NUM", "X"}
FOLDS = 10
WHOLE = -1  # in a table by folds, the row that leaves none out
PRIOR = 0.6  # an estimate from the vectors counts for this many occurrences
RIDGE = 2.0
MOST_STORED = 2000  # words of the stored reviews that may be proposed


@dataclass(frozen=True, eq=False)
class TokenFeature:
    """A test of one token, what a token that passes is called, and the tokens that do."""

    name: str
    test: Test
    tokens: Mask

    def __or__(self, other: TokenFeature) -> TokenFeature:
        """In either's lexicons, under the name of the second."""
        test = replace(self.test, lexicons=self.test.lexicons | other.test.lexicons)
        return TokenFeature(other.name, test, self.tokens | other.tokens)

    def __invert__(self) -> TokenFeature:
        return TokenFeature(self.name, replace(self.test, negated=True), ~self.tokens)


def to_conditions(*features: TokenFeature) -> tuple[Condition, ...]:
    """Leaves out a test against an empty lexicon."""
    return tuple(Condition((f.test,)) for f in features if f.test.values or f.test.lexicons)


def to_node(name: str, *features: TokenFeature) -> Node:
    return Node(name, to_conditions(*features))


class FoldedGold:
    """Columns for the gold tokens, whose words are places in `words`, and the lexicons so far."""

    def __init__(self, task: LearningTask) -> None:
        self.task, self.gold, self.tokens = task, task.gold, task.gold.tokens
        self.every = np.arange(len(self.tokens))
        self.noun = self.feature("pos", NOUNS, "noun")
        self.content = self.feature("pos", CONTENT, "word")
        self.previous, self.next = self.neighbour(-1), self.neighbour(1)
        self.term = np.full(len(self.tokens), -1)  # the gold span that holds each token
        for number, edges in enumerate(
            zip(self.gold.terms.start, self.gold.terms.end, strict=True)
        ):
            self.term[slice(*edges)] = number
        self.inside = self.term >= 0
        self.fold = self.tokens.document_of(self.every) * FOLDS // len(self.gold)
        lower = self.tokens.strings("LOWER", self.every)
        lemma = [word.lower() for word in self.tokens.strings("LEMMA", self.every)]
        proposable = self._find_proposable({lemma[n] for n in np.flatnonzero(self.inside)})
        self.words = sorted({*lower, *lemma, *proposable})
        numbers = {word: number for number, word in enumerate(self.words)}
        self.lower, self.lemma = (np.array([numbers[w] for w in each]) for each in (lower, lemma))
        self.proposable = np.array([word in proposable for word in self.words])
        self.lexicons: dict[str, Lexicon] = {}
        self._taken = [definition.name for definition in task.given]
        self._listable = np.array([w.split() == [w] and w[0].isalpha() for w in self.words])

    def _find_proposable(self, in_terms: set[str]) -> set[str]:
        """The words of the library's aspects that gold terms use, and of the reviews."""
        lists = (each.words(*OWNED_KINDS) for each in library_aspects(self.task.language))
        words = {word for each in lists if len(each & in_terms) > 2 for word in each}
        if stored := self.task.unlabelled:
            nouns = np.isin(stored.values["POS"], ["NOUN", "ADJ"])[stored.column("POS")]
            counts = np.bincount(stored.column("LOWER")[nouns])
            common = np.argsort(-counts, kind="stable")[: min(MOST_STORED, (counts > 1).sum())]
            words.update(stored.values["LOWER"][int(code)] for code in common)
        return {word.lower() for word in words if word.isalpha()}

    @cached_property
    def vectors(self) -> Vectors:
        """Of each word. Those that are never content words have zeros."""
        rows = np.union1d(self.lower[self.content.tokens], np.flatnonzero(self.proposable))
        found = embed_centred([self.words[row] for row in rows], self.task.language)
        vectors = np.zeros((len(self.words), found.shape[1]), np.float32)
        vectors[rows] = found
        return vectors

    def feature(self, attribute: Attribute, values: Collection[str], name: str) -> TokenFeature:
        column = attribute.upper()
        wanted = np.array([value in values for value in self.tokens.values[column]], bool)
        test = Test(attribute, frozenset(values))
        return TokenFeature(name, test, wanted[self.tokens.column(column)])

    def neighbour(self, step: int) -> Ints:
        """The token so many places to the right in the same sentence, or -1."""
        other, sentence = self.every + step, self.tokens.sentence
        inside = (other >= 0) & (other < len(other))
        return np.where(inside & (sentence.take(other, mode="clip") == sentence), other, -1)

    def take_name(self, wanted: str) -> str:
        """A name that no other definition has."""
        self._taken.append(free_name(wanted, self._taken))
        return self._taken[-1]

    def sum_by_word(self, tokens: Ints, amounts: Floats | Mask) -> Floats:
        """By fold and written form: "photo" may be a term less often than "photos" is."""
        return sum_by_fold(self.fold[tokens], self.lower[tokens], amounts, len(self.words))

    def find_listed(self, table: Mask) -> Mask:
        """The tokens that `word in` a list finds, given the list's words by folds."""
        return table[self.fold, self.lower] | table[self.fold, self.lemma]

    def add_lexicon(self, name: str, comment: str, words: Iterable[str]) -> Test:
        """Keeps a lexicon, in case a rule comes to use it."""
        name = self.take_name(name)
        self.lexicons[name] = Lexicon(name, frozenset(map(Entry, words)), comment=comment)
        return Test("word", lexicons=frozenset({name}))

    def list_words(
        self, name: str, comment: str, table: Mask, worth: Floats, most: int
    ) -> TokenFeature:
        """Being in a new lexicon, which has the `most` worthiest words of a table by folds."""
        table = keep_best(table & self._listable, worth, most)
        words = [self.words[word] for word in np.flatnonzero(table[WHOLE])]
        test = self.add_lexicon(f"{name}s".replace(" ", "_"), comment, words)
        tokens = self.find_listed(table) & bool(words)
        return TokenFeature(name, test if words else Test("word"), tokens)


class WordRates:
    """How often each word did something, by folds: (hits + m * prior) / (seen + m).

    A word's prior is its leave-one-out estimate by ridge regression on the words' vectors.
    """

    def __init__(
        self, data: FoldedGold, tokens: Ints, hits: Floats | Mask, weights: Floats | None = None
    ) -> None:
        weights = np.ones(len(tokens)) if weights is None else weights
        self.seen = data.sum_by_word(tokens, weights)
        self.hits = data.sum_by_word(tokens, weights * hits)
        known = np.flatnonzero(self.seen[WHOLE])
        seen, points = self.seen[WHOLE, known], data.vectors[known]
        rates, trust = self.hits[WHOLE, known] / seen, seen / (seen + 1)
        mean, scaled = rates @ trust / (trust.sum() + 1), points * trust[:, None].astype("f")
        inverse = np.linalg.inv(scaled.T @ points + RIDGE * np.eye(points.shape[1], dtype="f"))
        leverage = ((points @ inverse) * scaled).sum(axis=1)
        prior = data.vectors @ (inverse @ (scaled.T @ (rates - mean)))
        prior[known] = (prior[known] - leverage * (rates - mean)) / (1 - leverage)
        self.rate: Floats = (self.hits + PRIOR * (mean + prior).clip(0, 1)) / (self.seen + PRIOR)


def sum_by_fold(folds: Ints, keys: Ints, amounts: Floats | Mask, size: int) -> Floats:
    """Row f sums the amounts by key without fold f. The last row sums them all."""
    own = np.bincount(folds * size + keys, amounts, (FOLDS + 1) * size).reshape(FOLDS + 1, size)
    return own.sum(axis=0) - own


def keep_best(table: Mask, worth: Floats, most: int) -> Mask:
    """Leaves at most so many cells in each row, those of the highest worth."""
    order = np.argsort(np.where(table, -worth.round(4), np.inf), kind="stable")
    return table & (np.argsort(order) < most)
