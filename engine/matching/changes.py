"""Where two versions of a rule can disagree, so that an edit costs what it touches.

No rule sees past the end of a document. When only some entries of its lists change, it finds what
it found before in every document that holds none of them.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from ...dsl.model import Entry
from ..nlp.splicing import select
from ..nlp.tokens import Ints, Mask, Tokens, is_first
from .claims import Claim, claims_of
from .index import Index, concatenate, ranges
from .matchers import ColumnMatcher
from .plans import Runner
from .program import CompiledRule
from .words import list_tokens, word_list

_WAYS = ("LOWER", "LEMMA"), ("ORTH",)  # between them, all that a list can match


class Subset:
    """Some documents of a corpus, in order."""

    def __init__(self, tokens: Tokens, documents: Ints) -> None:
        self._tokens, self.documents = tokens, documents
        self._edges = tokens.bounds[np.stack([documents, documents + 1])].astype(np.int32)
        self._restricted: dict[CompiledRule, list[Claim]] = {}

    @property
    def is_small(self) -> bool:
        """Whether working on these documents alone is quicker than working on all."""
        return 2 * len(self.documents) < self._tokens.documents

    @cached_property
    def places(self) -> Ints:
        """Of their tokens, among those of the corpus."""
        return self._inside.nonzero()[0]

    def restrict(self, rule: CompiledRule, claims: Iterable[Claim]) -> list[Claim]:
        """What a rule's claims say of these documents."""
        if rule not in self._restricted:
            found = ((claim, self._find_rows(claim)) for claim in claims)
            self._restricted[rule] = [claim.where(rows) for claim, rows in found if len(rows)]
        return self._restricted[rule]

    def revise(self, rule: CompiledRule, earlier: list[Claim]) -> list[Claim]:
        """A rule's claims, given those of a version that agrees with it outside these documents."""
        fresh, own = claims_of(rule, self._runner), self._runner.index.tokens
        shifts, revised = (self._edges[0] - own.bounds[:-1]).astype(np.int32), []
        for place, effect in enumerate(rule.effects):
            first = second = np.empty(0, np.int32)
            if old := _find_claim(earlier, place):
                rows = self._find_rows(old)
                first, second = np.delete(old.first, rows), np.delete(old.second, rows)
            if new := _find_claim(fresh, place):
                shift = shifts.take(own.document_of(new.first))
                rows = first.searchsorted(new.first + shift)
                first = np.insert(first, rows, new.first + shift)
                second = np.insert(second, rows, new.second + shift)
            revised += [Claim(rule, effect, first, second)] if len(first) else []
        return revised

    def _find_rows(self, claim: Claim) -> Ints:
        if len(claim.first) < 20 * len(self.documents):
            return self._inside.take(claim.first).nonzero()[0]
        low, high = claim.first.searchsorted(self._edges)
        return concatenate(rows for _, rows in ranges(low, high - low))

    @cached_property
    def _inside(self) -> Mask:
        """For each token of the corpus, whether it is in one of these documents."""
        chosen = np.bincount(self.documents, minlength=self._tokens.documents) > 0
        return chosen.repeat(np.diff(self._tokens.bounds))

    @cached_property
    def _runner(self) -> Runner:
        return Runner(ColumnMatcher(select(self._tokens, self.documents)))


def find_changed_entries(
    index: Index, old: frozenset[Entry], new: frozenset[Entry], language: str
) -> Iterator[Ints]:
    """Chunks of tokens, with some from every document where two lists can match differently.

    Those are where an entry of just one list occurs, or a token of just one. Such a token can
    change how another is read: "Nurses" is no longer a plural once "nurses station" is listed.
    """
    tokens = frozenset(map(Entry, list_tokens(old, language) ^ list_tokens(new, language)))
    for entries in filter(None, (old - new, new - old, tokens)):
        for way in _WAYS:
            yield word_list(way, language, entries).find_entries(index)[0].start


def find_changed_claims(old: list[Claim], new: list[Claim], effects: int) -> Iterator[Ints]:
    """Chunks of the first tokens of what just one of two rules claims. Their effects are equal."""
    for place in range(effects):
        claims = (_find_claim(each, place) for each in (old, new))
        keys = np.sort(concatenate(each.spans.keys for each in claims if each), kind="stable")
        first = is_first(keys)
        yield keys[first & np.roll(first, -1)] >> 32


def subset_holding(tokens: Tokens, chunks: Iterable[Ints], also: Ints | None = None) -> Subset:
    """The documents that hold any of some tokens, and `also` some others."""
    chosen = np.zeros(tokens.documents, bool)
    for documents in (*map(tokens.document_of, chunks), *([] if also is None else [also])):
        chosen[documents] = True
    return Subset(tokens, chosen.nonzero()[0])


def _find_claim(claims: list[Claim], place: int) -> Claim | None:
    """The claim for one of its rule's effects."""
    return next((claim for claim in claims if claim.effect is claim.rule.effects[place]), None)
