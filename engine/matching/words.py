"""Lists of words and phrases, and where they occur."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from ...dsl.model import Entry
from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Mask
from .index import TYPED, Index, joined
from .inflections import inflect
from .patterns import Filter
from .splitting import splitter

_LONGEST = 2**15 - 1  # tokens in a phrase, for sorting by several keys as one number


@dataclass(frozen=True, eq=False)
class Occurrences(Spans):
    """For each token that heads an entry, in order: the longest such entry's span and score."""

    token: Ints
    score: Floats
    searched: int  # how many tokens

    def of(self, tokens: Ints) -> tuple[Mask, Ints]:
        """Which of `tokens` head an entry, and the rows here of those that do."""
        if len(self.token) * 200 > self.searched:
            rows = self._rows.take(tokens)
            return rows >= 0, rows[rows >= 0]
        rows = np.searchsorted(self.token, tokens)
        found = np.append(self.token, -1).take(rows) == tokens
        return found, rows[found]

    @cached_property
    def _rows(self) -> Ints:
        """A table that spares a common list its binary searches."""
        rows = np.full(self.searched, -1, np.int32)
        rows[self.token] = np.arange(len(self.token))
        return rows

    def score_of(self, spans: Spans) -> Floats:
        """The scores of some spans, all of which are here."""
        keys = self.keys
        order = np.argsort(keys, kind="stable")
        return self.score[order[np.searchsorted(keys[order], spans.keys)]]


class WordList:
    """Entries split into tokens, as a trie. Each token may match by any of some attributes."""

    def __init__(
        self, attributes: tuple[str, ...], entries: Collection[Entry], language: str
    ) -> None:
        self.attributes = attributes
        loose = len(attributes) > 1  # `word` takes inflections, and hyphens for spaces
        scores: dict[tuple[str, ...], float] = {}
        ordered = sorted(entries, key=lambda entry: (entry.word, entry.score or 0))
        readings = [_readings(entry.word, language, attributes == ("ORTH",)) for entry in ordered]
        for variants in (
            [_hyphen_variants(entry.word) for entry in ordered] if loose else [],
            readings,
        ):
            for entry, sequences in zip(ordered, variants, strict=False):
                scores |= dict.fromkeys(sequences, np.nan if entry.score is None else entry.score)
        splitter(language).save()
        self.has_phrases = any(len(words) > 1 for words in scores)
        numbers = {word: n for n, word in enumerate(sorted({w for ws in scores for w in ws}))}
        # An attribute, and the word that each of its values stands for. The first to match wins.
        self._tables = [
            (attribute, _lemmas(numbers, entries, loose) if attribute == "LEMMA" else numbers)
            for attribute in attributes
        ]
        if "LOWER" in attributes:
            self._tables.insert(1, (TYPED, numbers))
        if loose:
            forms = {form: n for word, n in numbers.items() for form in inflect(word, language)}
            self._tables.append(("LOWER", forms))
        self.pieces = self._filters(set(numbers.values()))
        self.singles = self._filters({numbers[words[0]] for words in scores if len(words) == 1})
        self._opens = np.zeros(len(numbers) + 1, bool)
        self._opens[[numbers[words[0]] for words in scores]] = True
        # A move is a state of the trie and a word, as one number. State 0 is the root.
        self._width = len(numbers) + 1
        moves: dict[int, int] = {}
        finals: dict[int, float] = {}
        for words, score in scores.items():
            state = 0
            for word in words:
                state = moves.setdefault(state * self._width + numbers[word], len(moves) + 1)
            finals[state] = score
        self._moves, self._targets = np.array(sorted(moves.items()) or [(-1, 0)]).T
        self._final = np.isin(np.arange(len(moves) + 1), list(finals))
        self._scores = np.array([finals.get(state, np.nan) for state in range(len(moves) + 1)])

    def _filters(self, words: set[int]) -> list[Filter]:
        values: dict[str, set[str]] = {attribute: set() for attribute in self.attributes}
        for attribute, table in self._tables:
            if attribute != TYPED:
                values[attribute].update(value for value, word in table.items() if word in words)
        return [Filter(attribute, frozenset(each)) for attribute, each in values.items()]

    def find(self, index: Index) -> Occurrences:
        start, end, state = self._spans(index)
        sizes = end - start
        span = np.repeat(np.arange(len(start)), sizes)
        token = np.arange(len(span)) + np.repeat(end - np.cumsum(sizes), sizes)
        head = index.head.take(token)
        heading = (head < start.take(span)) | (head >= end.take(span)) | (head == token)
        token, span = token[heading], span[heading]
        order = np.argsort(
            token << 32
            | (_LONGEST - sizes.take(span)) << 16
            | (start.take(span) - token + _LONGEST),
            kind="stable",
        )
        best = order[np.diff(token.take(order), prepend=-1) != 0]
        span = span.take(best)
        return Occurrences(
            start[span], end[span], token[best], self._scores[state[span]], len(index.form)
        )

    def find_entries(self, index: Index) -> tuple[Spans, Ints, Floats]:
        """Every occurrence, even inside another, with a number for its entry and its score."""
        start, end, state = self._spans(index)
        return Spans(start, end), state, self._scores[state]

    def _spans(self, index: Index) -> tuple[Ints, Ints, Ints]:
        """Walks the trie from every possible first word at once. Earlier attributes come first."""
        words = [self._by_form(index, *table) for table in self._tables]
        none = self._width - 1
        for earlier, later in combinations(words, 2):
            later[later == earlier] = none
        opening = np.logical_or.reduce([self._opens.take(by_form) for by_form in words])
        start = joined(index.members(index.selection(opening)))
        state, size = np.zeros(len(start), np.intp), 0
        sentence, found = index.tokens.sentence, []
        while len(start):
            forms = index.form.take(start + size)
            options = [by_form.take(forms) for by_form in words]
            rows = [np.flatnonzero(word != none) for word in options]
            moves = joined(
                state[r] * self._width + word[r] for r, word in zip(rows, options, strict=True)
            )
            places = np.searchsorted(self._moves, moves).clip(max=len(self._moves) - 1)
            known = self._moves.take(places) == moves
            start, state = start.take(joined(rows)[known]), self._targets.take(places[known])
            size += 1
            final = self._final.take(state)
            found.append((start[final], start[final] + size, state[final]))
            room = start + size < len(sentence)
            room &= sentence.take(start + size, mode="clip") == sentence.take(start)
            start, state = start[room], state[room]
        starts, ends, states = (joined(part[column] for part in found) for column in range(3))
        return starts, ends, states

    def _by_form(self, index: Index, attribute: str, numbers: dict[str, int]) -> Ints:
        """Each form's number as a word of this list, or the last number if it is none."""
        lookup = index.lookup(attribute)
        shared = list(lookup.keys() & numbers.keys())
        by_value = np.full(len(lookup), self._width - 1)
        by_value[[lookup[word] for word in shared]] = [numbers[word] for word in shared]
        return by_value.take(index.codes(attribute))


@lru_cache(maxsize=20_000)
def word_list(attributes: tuple[str, ...], language: str, *groups: frozenset[Entry]) -> WordList:
    """The same object for the same words, so that whatever was found for it is found once."""
    return WordList(attributes, frozenset().union(*groups), language)


def _lemmas(numbers: dict[str, int], entries: Collection[Entry], plurals: bool) -> dict[str, int]:
    """Models leave a word that they take for a name as its own lemma: Staff, STAFF, NURSES."""
    table = dict(numbers)
    for word in sorted(numbers, key=len):  # a word's own spelling outranks another's plural
        for form in (word, f"{word}s") if plurals else (word,):
            table[form.capitalize()] = table[form.upper()] = numbers[word]
    typed = (word for entry in entries for word in entry.word.split())  # iPhone
    return table | {word: numbers[word.lower()] for word in typed if word.lower() in numbers}


@lru_cache(maxsize=100_000)
def _hyphen_variants(entry: str) -> set[tuple[str, ...]]:
    """A short phrase with spaces and with hyphens: well made, well-made."""
    words = re.split(r"[ -]", entry.lower())
    if not (1 < len(words) <= 3 and all(map(str.isalpha, words))):
        return set()
    return {tuple(words), tuple(" - ".join(words).split()), ("-".join(words),)}


@lru_cache(maxsize=100_000)
def _readings(word: str, language: str, keep_case: bool) -> set[tuple[str, ...]]:
    """An entry as one token, and as the tokens that it falls into, with either apostrophe."""
    word = " ".join((word if keep_case else word.lower()).split())
    spellings = {word.replace("’", "'"), word.replace("'", "’")}
    return {tokens for each in spellings for tokens in ((each,), splitter(language)(each))}
