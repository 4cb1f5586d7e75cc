"""Keeps what each rule claims of some tokens, so that an edit reruns as little as it can."""

from collections.abc import Iterator
from functools import lru_cache

from ...dsl.model import Entry
from ..nlp.tokens import Ints
from .cache import MatchCache
from .changes import Subset, find_changed_claims, find_changed_entries, subset_holding
from .claims import Claim, claims_of
from .mentions import is_spelt
from .plans import Runner
from .program import CompiledRule, Program

WordChanges = frozenset[tuple[frozenset[Entry], frozenset[Entry]]]  # lists, each before and after


class ClaimStore:
    """A known rule does not run again, and one that differs from a known one only in the words of
    its lists runs only on the documents that hold those words."""

    def __init__(self, runner: Runner, cache: MatchCache | None) -> None:
        self._runner, self._cache = runner, cache
        self._claims: dict[CompiledRule, list[Claim]] = {}
        self._programs: tuple[Program, ...] = ()
        self.pinned: Program | None = None  # its rules are never forgotten
        self._holding = lru_cache(4)(self._find_holding)

    def keep_only(self, *programs: Program) -> None:
        """Forgets the rules that none of these has."""
        programs += (self.pinned,) if self.pinned else ()
        wanted = {rule for program in programs for rule in program.runnable}
        self._claims = {rule: claims for rule, claims in self._claims.items() if rule in wanted}
        self._programs = programs
        if self._cache:
            self._cache.keep_only(wanted)

    def get(self, rule: CompiledRule) -> list[Claim]:
        if (claims := self._recall(rule)) is None:
            claims = self._claims[rule] = self._run(rule)
            if self._cache:
                self._cache.save(rule, claims)
        return claims

    def find_differences(self, before: Program, after: Program) -> Iterator[Ints]:
        """Chunks of tokens, with some from every document where two programs can disagree."""
        old, new = ({rule.name: rule for rule in each.runnable} for each in (before, after))
        for name in old | new:
            if name not in old or name not in new:
                yield from (claim.first for claim in self.get(old.get(name) or new[name]))
            elif old[name] is not new[name] and old[name] != new[name]:
                yield from self._compare(old[name], new[name])

    def _compare(self, old: CompiledRule, new: CompiledRule) -> Iterator[Ints]:
        index = self._runner.index
        if old.outline == new.outline and (new.weights or not new.is_list):
            yield index.tokens.bounds.take(self._holding(_pair_lists(old, new)).documents)
        elif not new.weights and (old.effects, old.priority) == (new.effects, new.priority):
            yield from find_changed_claims(self.get(old), self.get(new), len(new.effects))
            for claim in self.get(new) if new.is_list else ():
                was, now = (is_spelt(claim, rule.spellings, index) for rule in (old, new))
                yield claim.first[was != now]
        else:
            yield from (claim.first for rule in (old, new) for claim in self.get(rule))

    def _recall(self, rule: CompiledRule) -> list[Claim] | None:
        claims = self._claims.get(rule)
        if claims is None and self._cache and (claims := self._cache.load(rule)) is not None:
            self._claims[rule] = claims
        return claims

    def _run(self, rule: CompiledRule) -> list[Claim]:
        for program in self._programs:
            old = program.outlined.get(rule.outline)
            if old is None or old == rule or (old.is_list and old is not program.said_of):
                continue  # a bare list is found sooner than some documents are picked out
            if (known := self._recall(old)) is None:
                continue
            if (subset := self._holding(_pair_lists(old, rule))).is_small:
                return subset.revise(rule, known)
        return claims_of(rule, self._runner)

    def _find_holding(self, changes: WordChanges) -> Subset:
        index, language = self._runner.index, self._programs[0].language
        found = (each for pair in changes for each in find_changed_entries(index, *pair, language))
        return subset_holding(index.tokens, found)


def _pair_lists(old: CompiledRule, new: CompiledRule) -> WordChanges:
    pairs = zip(old.word_sets, new.word_sets, strict=True)
    return frozenset((was, now) for was, now in pairs if was is not now and was != now)
