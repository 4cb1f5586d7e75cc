"""Where two versions of the rules can disagree, so that an edit costs what it touches.

No rule sees past the end of a document. When only some words of its lists change, it finds what
it found before in every document that holds none of them.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from ...dsl.model import Entry
from ..nlp.spans import Spans
from ..nlp.splicing import select
from ..nlp.tokens import Ints, Tokens
from .claims import Claim, claims_of
from .index import Index, concatenate, distinct, ranges
from .matchers import ColumnMatcher
from .plans import Runner
from .program import CompiledRule
from .words import word_list


class Subset:
    """Some documents of a corpus."""

    def __init__(self, tokens: Tokens, documents: Ints) -> None:
        self._tokens, self.documents = tokens, documents
        self._spans = Spans(tokens.bounds[documents], tokens.bounds[documents + 1])

    @cached_property
    def _runner(self) -> Runner:
        return Runner(ColumnMatcher(select(self._tokens, self.documents)))

    def restrict(self, claims: Iterable[Claim]) -> list[Claim]:
        """What some claims say of these documents."""
        inside = (claim.where(self._find_rows(claim)) for claim in claims)
        return [claim for claim in inside if len(claim.first)]

    def revise(self, rule: CompiledRule, earlier: list[Claim]) -> list[Claim]:
        """A rule's claims, given those of a version that agrees with it outside these documents."""
        fresh, own = claims_of(rule, self._runner), self._runner.index.tokens
        shifts, revised = self._spans.start - own.bounds[:-1], []
        for place, effect in enumerate(rule.effects):
            keys = [
                np.delete(claim.spans.keys, self._find_rows(claim))
                for claim in earlier
                if claim.effect is claim.rule.effects[place]
            ]
            for claim in (claim for claim in fresh if claim.effect is effect):
                shift = shifts.take(own.document_of(claim.first))
                keys.append(Spans(claim.first + shift, claim.second + shift).keys)
            if len(merged := distinct(concatenate(keys))):
                revised.append(Claim.of_keys(rule, effect, merged))
        return revised

    def _find_rows(self, claim: Claim) -> Ints:
        edges = self._spans.start, self._spans.end
        low, high = (claim.first.searchsorted(edge.astype(claim.first.dtype)) for edge in edges)
        return concatenate(rows for _, rows in ranges(low, high - low))


def find_changed_words(old: CompiledRule, new: CompiledRule) -> frozenset[Entry]:
    """The entries that one of two rules with the same outline has, and the other lacks."""
    return frozenset().union(*map(_differ, old.word_sets, new.word_sets))


def find_documents(index: Index, entries: frozenset[Entry], language: str) -> Ints:
    """The documents with any token of any entry, in any way that a rule could match it."""
    lists = (word_list(way, language, entries) for way in (("LOWER", "LEMMA"), ("ORTH",)))
    forms = np.logical_or.reduce([index.passing(each) for one in lists for each in one.pieces])
    return distinct(index.tokens.document_of(concatenate(index.members(index.selection(forms)))))


@lru_cache(maxsize=16)
def _differ(old: frozenset[Entry], new: frozenset[Entry]) -> frozenset[Entry]:
    return frozenset() if old is new else old ^ new
