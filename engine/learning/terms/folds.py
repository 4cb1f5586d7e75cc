"""The gold tokens in folds, and the names and lexicons that the learner has made so far.

A word list is always right about the sentences that it came from. So each token is judged by lists
made without its fold, and every choice sees the lists as they will do on new reviews.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ....dsl.model import Attribute, Condition, Entry, Lexicon, Node, Test, fold_word
from ....dsl.printer import print_word
from ....kb.edits.files import free_name
from ...nlp.tokens import Floats, Ints, Mask
from ..task import LearningTask

NOUNS = frozenset({"NOUN", "PROPN"})  # always together, as taggers tell them apart by letter case
MODIFIERS = frozenset({"ADJ", "VERB", "NUM", "X"})
FOLDS = 8
ROOM = 13_500  # bytes for the lexicons
SHARED_ROOM = 9_000  # where the file must also hold the aspects of categories
WHOLE = -1  # in a table by folds, the row that leaves none out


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
    """Columns for the gold tokens. A fold is a run of texts, and the repeats of those texts."""

    def __init__(self, task: LearningTask) -> None:
        self.task, self.gold, self.tokens = task, task.gold, task.gold.tokens
        self.every = np.arange(len(self.tokens))
        self.noun = self.feature("pos", NOUNS, "noun")
        self.modifier = self.feature("pos", MODIFIERS, "modifier")
        self.content = self.noun.tokens | self.modifier.tokens
        self.previous, self.next = self.neighbour(-1), self.neighbour(1)
        self.term = np.full(len(self.tokens), -1)  # the gold span that holds each token
        terms = self.gold.terms
        for number, edges in enumerate(zip(terms.start, terms.end, strict=True)):
            self.term[slice(*edges)] = number
        self.inside = self.term >= 0
        texts = [fold_word(each.text) for each in self.gold.gold.texts]
        distinct = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        folds = np.array([distinct[text] for text in texts]) * FOLDS // len(distinct)
        self.fold: Ints = folds[self.tokens.document_of(self.every)]
        scored = task.given.lexicons.get("sentiment")
        self.opinion_words = frozenset(entry.word for entry in (scored.entries if scored else ()))
        self.room = SHARED_ROOM if self.gold.labels else ROOM
        self.lexicons: dict[str, Lexicon] = {}
        self._taken = [definition.name for definition in task.given]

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

    def pair_up(self, distance: int) -> tuple[Ints, Ints]:
        """Each token with each one that follows it in its sentence by at most so many places."""
        later = np.array([self.neighbour(step + 1) for step in range(distance)])
        return np.nonzero(later >= 0)[1], later[later >= 0]

    def take_name(self, wanted: str) -> str:
        """A name that no other definition has."""
        self._taken.append(free_name(wanted, self._taken))
        return self._taken[-1]

    def add_lexicon(self, name: str, comment: str, words: Iterable[str]) -> frozenset[str]:
        """Keeps a lexicon, in case a rule comes to use it. Returns its name, unless it is empty."""
        if not (entries := frozenset(map(Entry, words))):
            return frozenset()
        name = self.take_name(f"{name}s".replace(" ", "_"))
        self.lexicons[name] = Lexicon(name, entries, comment=comment)
        return frozenset({name})


def sum_by_fold(folds: Ints, keys: Ints, amounts: Floats | Mask, size: int) -> Floats:
    """Row f sums the amounts by key without fold f. The last row sums them all."""
    own = np.bincount(folds * size + keys, amounts, (FOLDS + 1) * size).reshape(FOLDS + 1, size)
    return (own.sum(axis=0) - own).astype(float)


def measure_entries(entries: Iterable[str]) -> Ints:
    """The bytes that each takes in a lexicon."""
    return np.array([len(print_word(entry).encode()) + 2 for entry in entries], np.intp)


def keep_best(worth: Floats, sizes: Ints, room: float) -> Mask:
    """In each row, the entries that are worth most for their size in bytes, while they fit."""
    order = np.argsort(-(worth / sizes).round(5), kind="stable")
    fits = np.take_along_axis(sizes[order].cumsum(axis=1) <= room, np.argsort(order), axis=1)
    return fits & (worth > 1e-9)
