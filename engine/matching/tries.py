"""A list's entries as a trie of their tokens, which walks from many tokens of a text at once."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

import numpy as np

from ...dsl.model import Entry
from ..nlp.tokens import Floats, Ints
from .index import TYPED, Index, concatenate
from .inflections import inflect
from .patterns import Filter
from .splitting import split_entry, splitter, vary_hyphens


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


class WordTrie:
    """Each token may match by any of some attributes.

    Where `entries` are only a part of a list, `others` are more of its tokens.
    """

    def __init__(
        self,
        attributes: tuple[str, ...],
        entries: Collection[Entry],
        language: str,
        others: Iterable[str] = (),
    ) -> None:
        self.attributes = attributes
        loose = len(attributes) > 1  # `word` takes inflections, and hyphens for spaces
        ordered = sorted(entries, key=lambda entry: (entry.word, entry.score or 0))
        scores = {words: e.score for e in ordered if loose for words in vary_hyphens(e.word)}
        cased = attributes == ("ORTH",)
        scores |= {
            words: e.score for e in ordered for words in split_entry(e.word, language, cased)
        }
        splitter(language).save()
        numbers = {word: n for n, word in enumerate(sorted(set(others).union(*scores)))}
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

    def find(self, index: Index, starts: Ints | None) -> tuple[Ints, Ints, Ints, Floats]:
        """The start, end, final state and score of every entry, or of those at some `starts`.

        Of two that have one span, that by the earlier attribute comes first.
        """
        words = self._read_forms(index) if starts is None else index.recall(self._read_forms)
        if not words:
            return concatenate([]), concatenate([]), concatenate([]), np.empty(0)
        chunks = self._find_starts(index, words) if starts is None else [starts]
        found = [part for chunk in chunks for part in self._walk(index, words, chunk)]
        start, end, state = (concatenate(part[column] for part in found) for column in range(3))
        sentence = index.tokens.sentence
        whole = sentence.take(start) == sentence.take(end - 1, mode="clip")
        rows = (whole & (end <= len(sentence))).nonzero()[0]
        return start[rows], end[rows], state[rows], self._trie.scores[state[rows]]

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


def _lemmas(numbers: dict[str, int], entries: Collection[Entry], plurals: bool) -> dict[str, int]:
    """Models leave a word that they take for a name as its own lemma: Staff, STAFF, NURSES."""
    table = dict(numbers)
    for forms in ([f"{word}s" for word in numbers if plurals], numbers):
        for case in (str.capitalize, str.upper):  # a word's own spelling outranks a plural
            table.update(zip(map(case, forms), numbers.values(), strict=False))
    typed = " ".join([entry.word for entry in entries if not entry.word.islower()]).split()
    table |= {word: numbers[word.lower()] for word in typed if word.lower() in numbers}  # iPhone
    return table
