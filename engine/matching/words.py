"""Lists of words and phrases, and where they occur."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from operator import itemgetter

import numpy as np

from ...dsl.model import Entry
from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints
from .index import TYPED, Index, concatenate, distinct, is_first
from .inflections import inflect
from .occurrences import Occurrences
from .patterns import Filter
from .splitting import splitter

_LONGEST = 2**15 - 1  # tokens in a phrase, for sorting by several keys as one number


class _Trie:
    """Sequences of numbered words. State 0 is the root, and the last number stands for no word."""

    def __init__(
        self, entries: dict[tuple[str, ...], float | None], numbers: dict[str, int]
    ) -> None:
        self._width = width = len(numbers) + 1
        moves: dict[int, int] = {}  # a state and a word, as one number -> the next state
        finals = []
        for words in entries:
            state = 0
            for word in words:
                state = moves.setdefault(state * width + numbers[word], len(moves) + 1)
            finals.append(state)
        keys = np.fromiter(moves, np.intp)
        self._targets = keys.argsort() + 1
        self._moves = keys.take(self._targets - 1)
        source, word = np.divmod(self._moves, width)
        self.final, self.inner = np.zeros((2, len(moves) + 1), bool)
        self.final[finals] = self.inner[source] = True
        self.scores = np.full(len(moves) + 1, np.nan)
        self.scores[finals] = np.array(list(entries.values()), float)
        self.openings = np.zeros(width, np.intp)  # the state after each first word
        self.openings[word[source == 0]] = self._targets[source == 0]
        self.follows = np.bincount(word[source > 0], minlength=width) > 0
        self._sieve = np.zeros(32 << len(moves).bit_length(), bool)  # by a move's lowest bits
        self._sieve[keys & (len(self._sieve) - 1)] = True

    def step(self, state: Ints, word: Ints, depth: int) -> tuple[Ints, Ints]:
        """The rows whose word leads on from their state, and the states that they reach."""
        if not depth:
            reached = self.openings.take(word)
            return (rows := (reached > 0).nonzero()[0]), reached.take(rows)
        moves = state * self._width + word
        rows = self._sieve.take(moves & (len(self._sieve) - 1)).nonzero()[0]
        places = self._moves.searchsorted(moves := moves.take(rows))
        known = self._moves.take(places, mode="clip") == moves
        return rows.compress(known), self._targets.take(places.compress(known))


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
        if not len(start):
            return Occurrences(start, end, start, np.empty(0), len(index.form))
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
        best = order.compress(is_first(token.take(order)))
        span = span.take(best)
        return Occurrences(
            start[span], end[span], token[best], self._trie.scores[state[span]], len(index.form)
        )

    def find_entries(self, index: Index, starts: Ints | None = None) -> tuple[Spans, Ints, Floats]:
        """Every occurrence in order, even inside another, with a number for its entry and its
        score. With `starts`, only those that begin at one of these tokens."""
        start, end, state = self._spans(index, starts)
        order = Spans(start, end).keys.argsort(kind="stable")
        return Spans(start, end)[order], state[order], self._trie.scores[state[order]]

    def score_spans(self, index: Index, spans: Spans) -> Floats:
        """The scores of some spans, each of which is an entry."""
        found, _, scores = self.find_entries(index, distinct(spans.start))
        return scores.take(found.keys.searchsorted(spans.keys))

    def _spans(self, index: Index, starts: Ints | None = None) -> tuple[Ints, Ints, Ints]:
        """Walks the trie from every possible first word at once. Earlier attributes come first."""
        if not (words := index.recall(self._read_forms)):
            return concatenate([]), concatenate([]), concatenate([])
        chunks = self._find_starts(index, words) if starts is None else [starts]
        found = [part for chunk in chunks for part in self._walk(index, words, chunk)]
        start, end, state = (concatenate(part[column] for part in found) for column in range(3))
        sentence = index.tokens.sentence
        whole = (sentence.take(start) == sentence.take(end - 1, mode="clip")) & (
            end <= len(sentence)
        )
        return start.compress(whole), end.compress(whole), state.compress(whole)

    def _walk(
        self, index: Index, words: list[Ints], start: Ints
    ) -> Iterator[tuple[Ints, Ints, Ints]]:
        trie, state, size = self._trie, np.zeros(len(start), np.intp), 0
        while len(start):
            forms = index.form.take(start + size, mode="clip").astype(np.intp)
            steps = [trie.step(state, by_form.take(forms), size) for by_form in words]
            rows, state = map(np.concatenate, zip(*steps, strict=True))
            start, size, final = start.take(rows), size + 1, trie.final.take(state)
            yield (ended := start.compress(final)), ended + size, state.compress(final)
            inner = trie.inner.take(state)
            start, state = start.compress(inner), state.compress(inner)

    def _find_starts(self, index: Index, words: list[Ints]) -> Iterator[Ints]:
        """The tokens that are an entry, or that could open one together with the next token."""
        trie = self._trie
        alone, opening, following = np.zeros((3, len(index.tokens.codes["ORTH"])), bool)
        for by_form in words:
            forms = np.flatnonzero(by_form < len(self._numbers))
            state = trie.openings.take(word := by_form.take(forms))
            opening[forms[state > 0]] = alone[forms[trie.final.take(state)]] = True
            following[forms[trie.follows.take(word)]] = True
        yield from index.members(index.selection(alone))
        if not following.any():
            return
        first, second = index.selection(opening & ~alone), index.selection(following)
        rarer, other, side = (first, second, 1) if first.size < second.size else (second, first, -1)
        for tokens in index.members(rarer):
            paired = other.forms.take(index.form.take(tokens + side, mode="clip"))
            yield tokens.compress(paired & (tokens + side >= 0)) + min(side, 0)

    def _read_forms(self, index: Index) -> list[Ints]:
        """Columns with the words of this list that each form can be, the best reading first.

        The last number stands for no word. Most forms have one reading, so columns are few.
        """
        none, columns = len(self._numbers), []
        for attribute, numbers in self._tables:
            lookup = index.lookup(attribute)
            if not (shared := list(lookup.keys() & numbers.keys())):
                continue
            by_value = np.full(len(lookup), none, np.int32)
            by_value[[lookup[word] for word in shared]] = [numbers[word] for word in shared]
            by_form = by_value.take(index.codes(attribute))
            forms = np.flatnonzero(by_form < none)
            for column in columns:
                free = forms[column.take(forms) == none]
                column[free] = by_form.take(free)
                forms = forms[column.take(forms) != by_form.take(forms)]
            if len(forms):
                columns.append(np.full_like(by_form, none))
                columns[-1][forms] = by_form.take(forms)
        return columns


@lru_cache(maxsize=16)
def list_tokens(entries: frozenset[Entry], language: str) -> frozenset[str]:
    """The tokens of a list's entries, in lower case, however they are split."""
    readings = (_readings(e.word, language, False) | _hyphen_variants(e.word) for e in entries)
    return frozenset(token for each in readings for tokens in each for token in tokens)


@lru_cache(maxsize=20_000)
def word_list(attributes: tuple[str, ...], language: str, *groups: frozenset[Entry]) -> WordList:
    """The same object for the same words, so that whatever was found for it is found once."""
    return WordList(attributes, frozenset().union(*groups), language)


def _lemmas(numbers: dict[str, int], entries: Collection[Entry], plurals: bool) -> dict[str, int]:
    """Models leave a word that they take for a name as its own lemma: Staff, STAFF, NURSES."""
    table, spellings = dict(numbers), list(map(_spell_as_name, numbers))
    for column in range(0 if plurals else 2, 4):  # a word's own spelling outranks a plural
        table.update(zip(map(itemgetter(column), spellings), numbers.values(), strict=True))
    typed = " ".join([entry.word for entry in entries if not entry.word.islower()]).split()
    table |= {word: numbers[word.lower()] for word in typed if word.lower() in numbers}  # iPhone
    return table


@lru_cache(maxsize=100_000)
def _spell_as_name(word: str) -> tuple[str, str, str, str]:
    return f"{word}s".capitalize(), f"{word}s".upper(), word.capitalize(), word.upper()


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
