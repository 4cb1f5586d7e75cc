"""What a rule can ask of one token, with the answer for every token of a corpus."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ....dsl.model import Attribute, Condition, Node, Test
from ...nlp.tokens import Ints, Mask, Tokens

NOUNS = frozenset({"NOUN", "PROPN"})  # always together, as taggers tell them apart by letter case
CONTENT = NOUNS | {"ADJ", "VERB", "NUM", "X"}


@dataclass(frozen=True, eq=False)
class Trait:
    """A test, its part of a rule's name, and the tokens that pass it."""

    name: str
    test: Test
    tokens: Mask

    def __or__(self, other: Trait) -> Trait:
        """In either's lexicons, under the name of the second."""
        test = replace(self.test, lexicons=self.test.lexicons | other.test.lexicons)
        return Trait(other.name, test, self.tokens | other.tokens)

    def __invert__(self) -> Trait:
        test = replace(self.test, negated=not self.test.negated)
        return Trait(f"not_{self.name}", test, ~self.tokens)


def conditions(*traits: Trait) -> tuple[Condition, ...]:
    """Being outside an empty lexicon goes without saying."""
    return tuple(Condition((t.test,)) for t in traits if t.test.values or t.test.lexicons)


def node(name: str, *traits: Trait) -> Node:
    return Node(name, conditions(*traits))


class Columns:
    """For each token: its written form and lemma, as places in `words`, and its neighbours."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.every = tokens, np.arange(len(tokens))
        lemmas = [lemma.lower() for lemma in tokens.values["LEMMA"]]
        self.words = sorted({*tokens.values["LOWER"], *lemmas})
        self.number = {word: number for number, word in enumerate(self.words)}
        self.lower = self._numbers(tokens.values["LOWER"])[tokens.column("LOWER")]
        self.lemma = self._numbers(lemmas)[tokens.column("LEMMA")]
        self.noun = self.trait("pos", NOUNS, "noun")
        self.content = self.trait("pos", CONTENT, "word")
        self.previous, self.next = self.beside(-1), self.beside(1)

    def _numbers(self, words: Collection[str]) -> Ints:
        return np.array([self.number[word] for word in words], np.intp)

    def trait(self, attribute: Attribute, values: Collection[str], name: str = "") -> Trait:
        column = attribute.upper()
        wanted = np.array([value in values for value in self.tokens.values[column]], bool)
        test = Test(attribute, frozenset(values))
        return Trait(name or min(values).lower(), test, wanted[self.tokens.column(column)])

    def beside(self, step: int) -> Ints:
        """The token so many places to the right in the same sentence, or -1."""
        other, sentence = self.every + step, self.tokens.sentence
        inside = (other >= 0) & (other < len(other))
        return np.where(inside & (sentence.take(other, mode="clip") == sentence), other, -1)
