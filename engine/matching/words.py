"""Lists of words and phrases, and where they occur."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from ...dsl.model import Entry
from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, is_first
from .index import TYPED, Index, distinct
from .inflections import inflect
from .occurrences import Occurrences
from .patterns import Filters, any_filter
from .splitting import split_entry, splitter, vary_hyphens
from .tries import WordTrie

LONG_LIST = 1_000  # entries. Of a longer list, a short text expands only those that it can hold
_LONGEST = 2**15 - 1  # tokens in a phrase, for sorting by several keys as one number


class WordList:
    """Some entries, and `more` groups of them. A token may match by any of some attributes."""

    def __init__(
        self,
        attributes: tuple[str, ...],
        entries: Collection[Entry],
        language: str,
        *more: frozenset[Entry],
    ) -> None:
        self.attributes, self._language = attributes, language
        self._groups = frozenset(entries), *more

    @cached_property
    def has_phrases(self) -> bool:
        loose, cased = len(self.attributes) > 1, self.attributes == ("ORTH",)
        for entry in chain(*self._groups):
            longest = max(map(len, split_entry(entry.word, self._language, cased)))
            if longest > 1 or (loose and vary_hyphens(entry.word)):
                return True
        return False

    def admitting(self, index: Index | None) -> Filters:
        """Filters that pass any token of an entry: in the text of an index, or in any."""
        return any_filter(self._trie(index).pieces)

    def excluding(self, index: Index | None) -> Filters:
        """Filters that pass any token but those that are an entry by themselves."""
        return tuple(replace(each, negated=True) for each in self._trie(index).singles)

    def find(self, index: Index) -> Occurrences:
        start, end, _, score = self._trie(index).find(index, None)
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
        return Occurrences(start[span], end[span], token[best], score[span], len(index.form))

    def find_entries(self, index: Index, starts: Ints | None = None) -> tuple[Spans, Ints, Floats]:
        """Every occurrence in order, even inside another, with a number for its entry and its
        score. With `starts`, only those that begin at one of these tokens."""
        start, end, state, score = self._trie(index).find(index, starts)
        order = Spans(start, end).keys.argsort(kind="stable")
        return Spans(start, end)[order], state[order], score[order]

    def score_spans(self, index: Index, spans: Spans) -> Floats:
        """The scores of some spans, each of which is an entry."""
        found, _, scores = self.find_entries(index, distinct(spans.start))
        return scores.take(found.keys.searchsorted(spans.keys))

    def _trie(self, index: Index | None) -> WordTrie:
        size = sum(map(len, self._groups))
        fit = size >= LONG_LIST and self.attributes != ("ORTH",) and self.has_phrases
        if not (index and fit) or "_whole" in vars(self) or len(index.lookup("LOWER")) > size:
            return self._whole
        return index.recall(self._narrow)

    @cached_property
    def _whole(self) -> WordTrie:
        return WordTrie(self.attributes, frozenset().union(*self._groups), self._language)

    def _narrow(self, index: Index) -> WordTrie:
        stems, entries, tokens = index.recall(_list_stems), set[Entry](), set[str]()
        for group in (_open_group(each, self._language) for each in self._groups):
            tokens |= (own := group.find_tokens(stems))
            entries |= group.find_entries(own)
        return WordTrie(self.attributes, entries, self._language, tokens)


@lru_cache(maxsize=20_000)
def word_list(attributes: tuple[str, ...], language: str, *groups: frozenset[Entry]) -> WordList:
    """The same object for the same words, so that whatever was found for it is found once."""
    return WordList(attributes, groups[0], language, *groups[1:])


def list_tokens(entries: frozenset[Entry], language: str) -> frozenset[str]:
    """The tokens of a list's entries, in lower case, however they are split."""
    return _open_group(entries, language).tokens


class _Group:
    """Some entries, to look up by the words of a text."""

    def __init__(self, entries: frozenset[Entry], language: str) -> None:
        self._language, self._cased = language, {e for e in entries if e.word != e.word.lower()}
        self._opened: dict[str, list[tuple[tuple[str, ...], Entry]]] = defaultdict(list)
        for entry in entries:
            for tokens in (*split_entry(entry.word, language, False), *vary_hyphens(entry.word)):
                self._opened[tokens[0] if tokens else ""].append((tokens, entry))
        splitter(language).save()
        self.tokens = frozenset().union(*(t for each in self._opened.values() for t, _ in each))

    def find_tokens(self, stems: set[str]) -> set[str]:
        """Those that a text with these stems can hold, in any inflection."""
        words = (token for token in self.tokens if " " not in token)
        inflected = {w for w in words if not stems.isdisjoint(inflect(w, self._language))}
        return inflected | {token for token in self.tokens if token.casefold() in stems}

    def find_entries(self, tokens: set[str]) -> set[Entry]:
        """Those that are made of some tokens, and those with capitals, which affect others."""
        opened = (each for token in tokens for each in self._opened.get(token, ()))
        return self._cased | {entry for own, entry in opened if tokens.issuperset(own)}


_open_group = lru_cache(32)(_Group)


def _list_stems(index: Index) -> set[str]:
    """All that a text's tokens can be read as, but for their inflections."""
    values = {value for name in ("LOWER", TYPED, "LEMMA") for value in index.lookup(name)}
    folded = set(map(str.casefold, values))
    return values | folded | {each.removesuffix("s") for each in folded}
