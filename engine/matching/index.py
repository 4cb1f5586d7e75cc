"""Look-ups over token columns: which tokens pass some filters, and whose children are whose."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import and_, or_
from time import monotonic

import numpy as np

from ...dsl.diagnostics import AspectryError
from ..io.reviews.names import is_field
from ..nlp.tokens import FIELD, Ints, Mask, Tokens, is_first
from .occurrences import Findable, Occurrences
from .patterns import Deferred, Disjunction, Filter, Filters, Membership

CHUNK = 1 << 17  # rows in hand at once, which bounds memory and stays in the processor's cache
REGEX_SECONDS = 3
TYPED = "TYPED"  # a token as typed, in lower case. LOWER has its standard spelling: vc, você


@dataclass(frozen=True, eq=False)
class Selection:
    """The tokens that have some forms, and head an entry of all of some lists and of no other."""

    forms: Mask
    size: int  # with lists, an upper bound
    listed: tuple[Occurrences, ...] = ()  # the rarest first
    unlisted: tuple[Occurrences, ...] = ()


class Index:
    """Each part is built when it is first needed."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.form, self.head = np.asarray(tokens.form), np.asarray(tokens.head)
        self._counts = np.bincount(self.form, minlength=len(tokens.codes["ORTH"]))
        self.select = lru_cache(512)(self._select)
        self.passing = lru_cache(256)(self._passing)
        self.lookup = lru_cache(None)(self._lookup)
        self.codes = lru_cache(None)(self._codes)
        self.recall = lru_cache(64)(lambda function: function(self))  # what one of an index gives
        self.occurrences: Callable[[Findable], Occurrences] = lru_cache(256)(
            lambda words: words.find(self)
        )

    def _lookup(self, attribute: str) -> dict[str, int]:
        if attribute == TYPED:
            typed = dict.fromkeys(map(str.lower, self.tokens.values["ORTH"]))
            return {value: code for code, value in enumerate(typed)}
        return {value: code for code, value in enumerate(self.tokens.values[attribute])}

    def _codes(self, attribute: str) -> Ints:
        if attribute == TYPED:
            lookup, typed = self.lookup(TYPED), self.tokens.values["ORTH"]
            return np.array([lookup[each.lower()] for each in typed], np.intp)[self.codes("ORTH")]
        return np.asarray(self.tokens.codes[attribute], np.intp)

    def _passing(self, each: Filter | Disjunction | Deferred) -> Mask:
        if isinstance(each, Deferred):
            return self._passing_all(each.make(self))
        if isinstance(each, Disjunction):
            return reduce(or_, map(self._passing_all, each.options))
        passes = self._having(each.attribute, each.wanted)
        if each.attribute == "LOWER" and not each.is_regex:
            passes |= self._having(TYPED, each.wanted)
        return passes != each.negated

    def _having(self, attribute: str, wanted: frozenset[str] | str) -> Mask:
        if attribute == FIELD and FIELD not in self.tokens.values:
            return np.full(len(self._counts), "text" in wanted)
        lookup = self.lookup(attribute)
        if isinstance(wanted, str):
            found = _search(wanted, lookup)
        elif attribute == FIELD:
            found = [column for column in lookup if is_field(column, wanted)]
        else:
            found = (
                wanted.intersection(lookup) if len(lookup) < len(wanted) else lookup.keys() & wanted
            )
        passes = np.zeros(len(lookup), bool)
        passes[[lookup[value] for value in found]] = True
        return passes.take(self.codes(attribute))

    def _passing_all(self, filters: Filters) -> Mask:
        return reduce(and_, map(self.passing, filters), np.ones(len(self._counts), bool))

    def _select(self, filters: Filters) -> Selection:
        return self.selection(self._passing_all(filters))

    def selection(self, forms: Mask) -> Selection:
        return Selection(forms, int(self._counts.take(np.flatnonzero(forms)).sum()))

    def narrow(self, selection: Selection, memberships: tuple[Membership, ...]) -> Selection:
        if not memberships:
            return selection
        listed = sorted((self.occurrences(m.words) for m in memberships if not m.negated), key=len)
        unlisted = tuple(self.occurrences(m.words) for m in memberships if m.negated)
        size = min([selection.size, *map(len, listed)])
        return Selection(selection.forms, size, tuple(listed), unlisted)

    def admitted(self, selection: Selection, tokens: Ints) -> Ints:
        """The places among `tokens` of those in a selection."""
        rows = selection.forms.take(self.form.take(tokens)).nonzero()[0]
        for words in selection.listed:
            rows = rows.compress(words.heads(tokens.take(rows)))
        for words in selection.unlisted:
            rows = rows.compress(~words.heads(tokens.take(rows)))
        return rows

    def admits(self, selection: Selection, tokens: Ints) -> Mask:
        found = np.zeros(len(tokens), bool)
        found[self.admitted(selection, tokens)] = True
        return found

    def members(self, selection: Selection) -> Iterator[Ints]:
        """The tokens of a selection, in chunks."""
        for tokens in self._candidates(selection):
            exact = not (selection.listed or selection.unlisted)
            yield tokens if exact else tokens.take(self.admitted(selection, tokens))

    def _candidates(self, selection: Selection) -> Iterator[Ints]:
        if selection.listed and len(rarest := selection.listed[0].token) == selection.size:
            yield from (rarest[start : start + CHUNK] for start in range(0, len(rarest), CHUNK))
        elif selection.size * 8 > len(self.form):
            for start in range(0, len(self.form), CHUNK):
                yield start + np.flatnonzero(selection.forms.take(self.form[start : start + CHUNK]))
        elif selection.size:
            order, starts = self._postings
            forms = np.flatnonzero(selection.forms)
            for _, places in ranges(starts.take(forms), self._counts.take(forms)):
                yield order.take(places).astype(np.intp)

    def children(self, tokens: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a place in `tokens` and a child of that token, in chunks."""
        order, starts = self._families
        first = starts.take(tokens)
        for source, places in ranges(first, starts.take(tokens + 1) - first):
            yield source, order.take(places).astype(np.intp)

    @cached_property
    def _postings(self) -> tuple[Ints, Ints]:
        return _invert(self.form, len(self._counts))

    @cached_property
    def _families(self) -> tuple[Ints, Ints]:
        size = len(self.head)
        roots = self.head == np.arange(size, dtype=self.head.dtype)
        return _invert(np.where(roots, size, self.head), size + 1)


def _invert(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The places with key k are order[starts[k]:starts[k + 1]]."""
    if len(keys) < 2 * CHUNK:  # sorted sooner than scipy is imported
        counts = np.bincount(keys + 1, minlength=size + 1)
        return np.argsort(keys, kind="stable"), np.cumsum(counts)
    from scipy.sparse import csr_array

    rows = np.arange(len(keys) + 1, dtype=np.int32)
    # Transposing a sparse matrix is a counting sort, eight times faster than numpy's sorts.
    table = csr_array((np.ones(len(keys), bool), keys, rows), shape=(len(keys), size)).tocsc()
    return table.indices, table.indptr


def ranges(starts: Ints, sizes: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of i and each of the `sizes[i]` numbers from `starts[i]`, in chunks."""
    ends = sizes.cumsum()
    low = done = 0
    while low < len(ends):
        high = max(low + 1, int(ends.searchsorted(done + CHUNK, side="right")))
        source = np.arange(low, high).repeat(sizes[low:high])
        shift = starts[low:high] + sizes[low:high] - ends[low:high]
        yield source, np.arange(done, ends[high - 1]) + shift.take(source - low if low else source)
        low, done = high, int(ends[high - 1])


def concatenate(chunks: Iterable[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.intp), *chunks])


def distinct(numbers: Ints) -> Ints:
    """Sorted, without repeats. `np.unique` hashes, which is several times slower."""
    numbers = np.sort(numbers, kind="stable")  # quick on the sorted runs that matching gives
    return numbers.compress(is_first(numbers))


def _search(pattern: str, values: Iterable[str]) -> list[str]:
    import regex  # unlike `re`, it can be given a time limit

    search, deadline = regex.compile(pattern).search, monotonic() + REGEX_SECONDS
    found = []
    try:
        for value in values:
            deadline += 20e-6  # a large vocabulary earns its share of time
            if search(value, timeout=max(deadline - monotonic(), 1e-6)):
                found.append(value)
    except TimeoutError:
        raise AspectryError(
            f"the regular expression /{pattern}/ takes over {REGEX_SECONDS} seconds."
            " Remove repeats inside repeats, such as (a+)+."
        ) from None
    return found
