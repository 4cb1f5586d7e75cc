"""Lists of words and phrases, and where they occur."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from ...dsl.model import Entry
from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Mask
from .index import TYPED, Index, concatenate, distinct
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


class _Trie:
    """Sequences of numbered words. State 0 is the root, and the last number stands for no word."""

    def __init__(
        self, entries: dict[tuple[str, ...], float | None], numbers: dict[str, int]
    ) -> None:
        self.width = width = len(numbers) + 1
        moves: dict[int, int] = {}  # a state and a word, as one number -> the next state
        finals = []
        for words in entries:
            state = 0
            for word in words:
                state = moves.setdefault(state * width + numbers[word], len(moves) + 1)
            finals.append(state)
        keys, states = np.fromiter(moves, np.intp), np.arange(len(moves) + 1)
        self._targets = np.argsort(keys) + 1
        self._moves = keys.take(self._targets - 1)
        source, word = np.divmod(self._moves, width)
        self.final, self.inner = np.isin(states, finals), np.isin(states, source)
        self.scores = np.full(len(states), np.nan)
        self.scores[finals] = np.array(list(entries.values()), float)
        self.openings = np.zeros(width, np.intp)  # the state after each first word
        self.openings[word[source == 0]] = self._targets[source == 0]
        self._follows = np.bincount(word[source > 0], minlength=width) > 0

    def step(self, state: Ints, word: Ints, depth: int) -> tuple[Ints, Ints]:
        """The rows whose word leads on from their state, and the states that they reach."""
        if not depth:
            reached = self.openings.take(word)
            return (rows := np.flatnonzero(reached)), reached.take(rows)
        rows = np.flatnonzero(self._follows.take(word))
        moves = state.take(rows) * self.width + word.take(rows)
        places = np.searchsorted(self._moves, moves).clip(max=len(self._moves) - 1)
        known = self._moves.take(places) == moves
        return rows[known], self._targets.take(places[known])


class WordList:
    """Entries split into tokens, as a trie. Each token may match by any of some attributes."""

    def __init__(
        self, attributes: tuple[str, ...], entries: Collection[Entry], language: str
    ) -> None:
        self.attributes = attributes
        loose = len(attributes) > 1  # `word` takes inflections, and hyphens for spaces
        ordered = sorted(entries, key=lambda entry: (entry.word, entry.score or 0))
        scores = {words: e.score for e in ordered if loose for words in _hyphen_variants(e.word)}
        cased = attributes == ("ORTH",)
        scores |= {words: e.score for e in ordered for words in _readings(e.word, language, cased)}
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
        self._numbers, self._entries = numbers, scores

    @cached_property
    def pieces(self) -> list[Filter]:
        """For each attribute, the values of any token of an entry."""
        return self._filters(lambda table: table)

    @cached_property
    def singles(self) -> list[Filter]:
        """For each attribute, the values that are an entry by themselves."""
        alone = {self._numbers[words[0]] for words in self._entries if len(words) == 1}
        return self._filters(lambda table: [value for value, n in table.items() if n in alone])

    def _filters(self, choose: Callable[[dict[str, int]], Iterable[str]]) -> list[Filter]:
        return [
            Filter(name, frozenset().union(*(choose(t) for own, t in self._tables if own == name)))
            for name in self.attributes
        ]

    @cached_property
    def _trie(self) -> _Trie:
        return _Trie(self._entries, self._numbers)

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
            start[span], end[span], token[best], self._trie.scores[state[span]], len(index.form)
        )

    def find_entries(self, index: Index) -> tuple[Spans, Ints, Floats]:
        """Every occurrence, even inside another, with a number for its entry and its score."""
        start, end, state = self._spans(index)
        return Spans(start, end), state, self._trie.scores[state]

    def score_spans(self, index: Index, spans: Spans) -> Floats:
        """The scores of some spans, each of which is an entry."""
        start, end, state = self._spans(index, distinct(spans.start))
        keys = Spans(start, end).keys
        order = np.argsort(keys, kind="stable")
        return self._trie.scores[state[order[np.searchsorted(keys[order], spans.keys)]]]

    def _spans(self, index: Index, start: Ints | None = None) -> tuple[Ints, Ints, Ints]:
        """Walks the trie from every possible first word at once. Earlier attributes come first."""
        trie, words = self._trie, [self._by_form(index, *table) for table in self._tables]
        for earlier, later in combinations(words, 2):
            later[later == earlier] = len(self._numbers)
        words = [by_form for by_form in words if by_form.min(initial=trie.width) < trie.width - 1]
        if start is None:
            opening = np.zeros(len(index.tokens.codes["ORTH"]), bool)
            for by_form in words:
                opening |= trie.openings.take(by_form) > 0
            start = concatenate(index.members(index.selection(opening)))
        state, size = np.zeros(len(start), np.intp), 0
        sentence, found = index.tokens.sentence, []
        while len(start):
            forms = index.form.take(start + size)
            steps = [trie.step(state, by_form.take(forms), size) for by_form in words]
            start = start.take(concatenate(rows for rows, _ in steps))
            state, size = concatenate(states for _, states in steps), size + 1
            final = trie.final.take(state)
            found.append((start[final], start[final] + size, state[final]))
            room = trie.inner.take(state) & (start + size < len(sentence))
            room &= sentence.take(start + size, mode="clip") == sentence.take(start)
            start, state = start[room], state[room]
        starts, ends, states = (concatenate(part[column] for part in found) for column in range(3))
        return starts, ends, states

    def _by_form(self, index: Index, attribute: str, numbers: dict[str, int]) -> Ints:
        """Each form's number as a word of this list, or the last number if it is none."""
        lookup = index.lookup(attribute)
        shared = list(lookup.keys() & numbers.keys())
        by_value = np.full(len(lookup), len(self._numbers))
        by_value[[lookup[word] for word in shared]] = [numbers[word] for word in shared]
        return by_value.take(index.codes(attribute))


@lru_cache(maxsize=20_000)
def word_list(attributes: tuple[str, ...], language: str, *groups: frozenset[Entry]) -> WordList:
    """The same object for the same words, so that whatever was found for it is found once."""
    return WordList(attributes, frozenset().union(*groups), language)


def _lemmas(numbers: dict[str, int], entries: Collection[Entry], plurals: bool) -> dict[str, int]:
    """Models leave a word that they take for a name as its own lemma: Staff, STAFF, NURSES."""
    table = dict(numbers)
    for forms in ({f"{word}s": n for word, n in numbers.items() if plurals}, numbers):
        for case in (str.capitalize, str.upper):  # a word's own spelling outranks a plural
            table.update(zip(map(case, forms), forms.values(), strict=True))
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
