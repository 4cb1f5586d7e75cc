"""The words and set phrases of a sample of reviews, and where each occurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..nlp.tokens import Floats, Ints, Mask, Tokens
from .word_classes import WordClasses

CONTENT = ("NOUN", "PROPN", "VERB", "ADJ")
NOUNS = ("NOUN", "PROPN")
LEAST_NPMI = 0.3


def having(tokens: Tokens, attribute: str, values: Iterable[str]) -> Mask:
    """The tokens whose attribute is any of some values."""
    wanted = frozenset(values)
    found = np.array([value in wanted for value in tokens.values[attribute]], bool)
    return found[tokens.codes[attribute]][tokens.form]


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """1 where a row and a column are paired, however often."""
    places = rows.astype(np.int32), columns.astype(np.int32)  # scikit-learn takes no wider
    table = csr_array((np.ones(len(rows), np.float32), places), shape)
    table.data[:] = 1
    return table


@dataclass(frozen=True, eq=False)
class Terms:
    """Terms in alphabetical order, and their uses in the order of the text. None overlap."""

    tokens: Tokens
    names: list[str]
    term: Ints  # for each use, a place in `names`
    start: Ints
    end: Ints
    head: Ints  # for each use, the token that heads it

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def review(self) -> Ints:
        return self.tokens.document_of(self.head)

    @cached_property
    def in_reviews(self) -> csr_array:
        return incidence(self.review, self.term, (self.tokens.documents, len(self)))

    @cached_property
    def reviews(self) -> Ints:
        """How many reviews use each term."""
        return np.bincount(self.in_reviews.indices, minlength=len(self))

    @cached_property
    def uses(self) -> Ints:
        return np.bincount(self.term, minlength=len(self))

    def presence(self, terms: Ints) -> Mask:
        """The reviews that use any of some terms."""
        wanted = np.zeros(len(self), np.float32)
        wanted[terms] = 1
        return self.in_reviews @ wanted > 0

    def spell(self, terms: Iterable[int]) -> tuple[str, ...]:
        """Some terms as an aspect's words. A plural beside its singular would find no more."""
        names = [self.names[term] for term in terms]
        return tuple(name for name in names if not (name[-1] == "s" and name[:-1] in names))

    def share(self, marked: Mask) -> Floats:
        """For each term, the share of its uses that a marked token heads."""
        return np.bincount(self.term, marked[self.head], len(self)) / self.uses

    def share_as(self, *parts: str) -> Floats:
        return self.share(having(self.tokens, "POS", parts))


def find_terms(tokens: Tokens, classes: WordClasses) -> Terms:
    """Content words by lemma, joined into phrases where they keep together."""
    words, word = lemmas(tokens)

    def where(test: Callable[[str], bool]) -> Mask:
        return np.fromiter(map(test, words), bool)[word]

    plain = where(lambda w: len(w) > 2 and w.replace("-", "").isalpha())
    vague = where(classes.vague.__contains__) | having(tokens, "LOWER", classes.vague)
    judging = where(classes.opinions.__contains__) | having(tokens, "LOWER", classes.opinions)
    single = plain & ~vague & having(tokens, "POS", CONTENT)
    adjective = having(tokens, "POS", ["ADJ"]) | having(tokens, "DEP", ["amod"])
    joinable = plain & ~((vague | judging) & adjective)
    particle = having(tokens, "DEP", ["prt"])
    least = max(3, round(tokens.documents**0.5 / 20))
    pairs = _collocations(tokens, word, joinable & having(tokens, "POS", CONTENT) | particle, least)

    size, term, free = single.astype(np.int8), word.copy(), np.ones(len(tokens), bool)
    for length, starts in _phrase_starts(tokens, joinable):
        starts = starts[single[starts] | single[starts + length - 1]]
        starts = starts[np.all([free[starts + step] for step in range(length)], axis=0)]
        starts = starts[np.isin(word[starts] << 32 | word[starts + length - 1], pairs)]
        starts = starts[np.diff(starts, prepend=-length) >= length]
        keys = word[starts] * len(words) + word[starts + length - 1]
        distinct, phrase = np.unique(keys, return_inverse=True)
        term[starts] = len(words) + phrase
        words += _spellings(tokens, starts, length, phrase, len(distinct))
        for step in range(length):
            size[starts + step], free[starts + step] = 0 if step else length, False

    start = np.flatnonzero(size)
    start = start[np.bincount(term[start])[term[start]] >= least]
    end = start + size[start]
    head = np.where((tokens.head[start] > start) & (tokens.head[start] < end), end - 1, start)
    used, term = np.unique(term[start], return_inverse=True)
    names, place = np.unique([words[each] for each in used], return_inverse=True)
    return Terms(tokens, names.tolist(), place[term], start, end, head)


def lemmas(tokens: Tokens) -> tuple[list[str], Ints]:
    """Each token's lemma in lower case; or its written form, where nobody writes that lemma."""
    roots, lowers = (
        np.array([value.lower() for value in tokens.values[name]], object)[tokens.codes[name]]
        for name in ("LEMMA", "LOWER")
    )
    written = set(lowers)
    chosen = [a if a in written else b for a, b in zip(roots, lowers, strict=True)]
    numbers = {word: number for number, word in enumerate(sorted(set(chosen)))}
    return list(numbers), np.array([numbers[word] for word in chosen], np.int64)[tokens.form]


def _phrase_starts(tokens: Tokens, plain: Mask) -> list[tuple[int, Ints]]:
    """Where a phrase of each length may start: "prazo de entrega", "front desk", "follow up"."""
    noun = plain & having(tokens, "POS", NOUNS)
    modifier = plain & having(tokens, "DEP", ("compound", "amod", "nmod", "appos", "flat"))
    of = having(tokens, "LOWER", ("of", "de", "do", "da", "-"))
    particle = having(tokens, "DEP", ("prt",))
    head, at = tokens.head, np.arange(max(len(tokens) - 2, 0))
    joined = tokens.sentence[at] == tokens.sentence[at + 2]
    before = modifier[at] & noun[at + 1] & (head[at] == at + 1)
    inner = np.roll(having(tokens, "DEP", ["compound"]), 1)  # "side manner" in "bed side manner"
    before &= ~inner[at]
    after = (noun[at] & modifier[at + 1] | plain[at] & particle[at + 1]) & (head[at + 1] == at)
    return [(2, at[before | after]), (3, at[noun[at] & of[at + 1] & noun[at + 2] & joined])]


def _collocations(tokens: Tokens, word: Ints, content: Mask, least: int) -> Ints:
    """Pairs of content words that are frequent, and far more so than by chance, as gensim finds
    them by normalised PMI. A pair is one number; "of" or a hyphen between the two is skipped."""
    from gensim.models.phrases import Phrases

    places = np.flatnonzero(content)
    runs = np.split(word[places].astype(str), np.flatnonzero(np.diff(places) > 2) + 1)
    phrases = Phrases((run.tolist() for run in runs), least, LEAST_NPMI, scoring="npmi")
    pairs = (pair.split("_") for pair in phrases.export_phrases())
    return np.array([int(first) << 32 | int(last) for first, last in pairs], np.int64)


def _spellings(tokens: Tokens, starts: Ints, length: int, phrase: Ints, count: int) -> list[str]:
    """How each phrase is written most often."""
    parts = [tokens.strings("LOWER", starts + step) for step in range(length)]
    texts = (" ".join(words).replace(" - ", "-") for words in zip(*parts, strict=True))
    counted = Counter(zip(phrase.tolist(), texts, strict=True))
    best = dict(sorted(counted, key=lambda key: (counted[key], key)))
    return [best[number] for number in range(count)]
