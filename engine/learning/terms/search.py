"""Sequential covering: the rule that most raises F1, then the next, until none is worth having."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ....dsl.model import Block
from ...matching.index import concatenate, distinct
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Floats, Ints, Mask
from .features import ContextFeature
from .folds import FoldedGold

MOST_RULES = 8
MOST_FEATURES = 3  # in a rule
NOISE = 0.5  # the standard deviation of one span's worth, at its largest
RULE_NOISE = 0.25
FEATURE_COST = 1.0  # in right terms
RULE_COST = 1.0
FEWEST = 3  # new gold terms that a rule must find, and one more for each feature
ADJECTIVE_BAR = 0.4  # of the bar: most implicit aspects are adjectives, and each is rare
TRIED = 4  # features that are weighed exactly, of those that look best

Tests = Sequence[tuple[int, bool]]  # features by number, and whether each must hold or must not


@dataclass(frozen=True, eq=False)
class RuleCandidate:
    """A rule in the making. On held-out texts it binds `term` to anchor[i] and finds spans[i]."""

    subject: str  # what it finds, such as "sure noun"
    body: Block
    anchor: Ints
    spans: Spans
    features: tuple[tuple[ContextFeature, bool], ...] = ()


class CoveringSearch:
    """A span raises F1 if its chance of being right is over half of that F1, which is `bar`.
    So a right span is worth 1 - bar, and a wrong one -bar."""

    def __init__(self, data: FoldedGold, features: Sequence[ContextFeature], bar: float) -> None:
        self._data, self._features, self._bar = data, features, bar
        self._adjective = data.feature("pos", ["ADJ"], "adjective").tokens
        self._reach = np.array([feature.reach for feature in features])
        self._nouns = np.append([0], data.noun.tokens.cumsum())
        tokens = concatenate(feature.tokens for feature in features)
        ends = np.cumsum([0, *(len(feature.tokens) for feature in features)])
        size = len(data.every), len(features)
        self._facts = sparse.csc_array((np.ones(len(tokens), "f"), tokens, ends), size).tocsr()

    def cover(self, seeds: Sequence[RuleCandidate], given: Spans) -> list[RuleCandidate]:
        """Rules that add to the `given` spans. A seed is tried again only if it may be the best."""
        rules: list[RuleCandidate] = []
        found, hopes = drop_overlaps(given), np.full(len(seeds), np.inf)
        while len(rules) < MOST_RULES:
            best, top = None, 0.0
            for number in np.argsort(-hopes, kind="stable"):
                if best and hopes[number] <= top:
                    break
                hopes[number], tests = self._refine(seeds[number], found)
                if hopes[number] > top:
                    best, top = (seeds[number], tests), hopes[number]
            if not best:
                break
            rules.append(self._narrow(*best))
            found = drop_overlaps(Spans.union([found, rules[-1].spans]))
        for rule in rules[::-1]:  # later rules may have made it needless
            others = [other for other in rules if other is not rule]
            gain = self.measure_gain(rule.spans, [given, *(other.spans for other in others)])
            rules = others if gain <= RULE_COST + FEATURE_COST * len(rule.features) else rules
        return rules

    def measure_gain(self, spans: Spans, found: Sequence[Spans]) -> float:
        """What these spans add to the worth of those found."""
        before, after = (drop_overlaps(Spans.union(each)) for each in (found, [*found, spans]))
        return self._value(after).sum() - self._value(before).sum()

    def _value(self, spans: Spans) -> Floats:
        bare = (self._nouns[spans.end] == self._nouns[spans.start]) & self._adjective[spans.start]
        return self._data.gold.holds(spans) - self._bar * np.where(bare, ADJECTIVE_BAR, 1)

    def _refine(self, seed: RuleCandidate, found: Spans) -> tuple[float, Tests]:
        """Adds features while each raises the rule's held-out gain by more than chance."""
        sizes, start, end = (
            np.append(found.end - found.start, [0]),
            seed.spans.start,
            seed.spans.end,
        )
        free = np.maximum(sizes[found.holding(start)], sizes[found.holding(end - 1)]) < end - start
        keys, span = np.unique(seed.spans.keys[free], return_inverse=True)
        spans, sums = Spans.of_keys(keys), np.append([0], self._value(found).cumsum())
        low, high = (np.searchsorted(found.start, edge) for edge in (spans.start, spans.end))
        gain = self._value(spans) - (sums[high] - sums[low])  # less that of the spans displaced
        facts, kept, tests = self._facts[seed.anchor[free]], np.arange(len(spans)), []
        while len(tests) < MOST_FEATURES and len(kept):
            best, top = None, max(gain[kept].sum(), 0) + FEATURE_COST
            for test in _shortlist(facts, span, gain, self._find_compatible(tests)):
                left = distinct(span[_passes(facts, *test)])
                score = gain[left].sum() - NOISE * np.sqrt(min(len(left), len(kept) - len(left)))
                if score > top:
                    best, top = (test, left), score
            if not best:
                break
            tests.append(best[0])
            rows, kept = np.flatnonzero(_passes(facts, *best[0])), best[1]
            facts, span = facts[rows], span[rows]
        if self._data.gold.holds(spans[kept]).sum() < FEWEST + len(tests):
            return 0, tests
        doubt = RULE_NOISE * np.sqrt(len(kept))
        return gain[kept].sum() - doubt - FEATURE_COST * len(tests) - RULE_COST, tests

    def _find_compatible(self, tests: Tests) -> Mask:
        """Which features, and then which denials, may join these. Nodes bind different tokens, so
        a neighbour and a relative that could be one token cannot both be asked for."""
        tree, beside = self._reach == "tree", np.isin(self._reach, ("previous", "next"))
        wanted, denied = np.ones((2, len(tree)), bool)
        for feature, holds in tests:
            clashing = beside if tree[feature] else tree & beside[feature]
            wanted &= ~clashing
            denied &= ~(clashing & holds)
        return np.append(wanted, denied)

    def _narrow(self, seed: RuleCandidate, tests: Tests) -> RuleCandidate:
        facts, rows = self._facts[seed.anchor], np.ones(len(seed.anchor), bool)
        for test in tests:
            rows &= _passes(facts, *test)
        features = tuple((self._features[number], holds) for number, holds in tests)
        return replace(seed, anchor=seed.anchor[rows], spans=seed.spans[rows], features=features)


def _shortlist(facts: sparse.csr_array, span: Ints, gain: Floats, allowed: Mask) -> Tests:
    """Rates every feature and its denial at once, by sharing a span's gain among its anchors."""
    share = 1 / np.bincount(span)[span]
    amounts = np.stack([gain[span] * share, share], axis=1).astype(np.float32)
    sums, total = facts.T @ amounts, amounts.sum(axis=0)
    gains, counts = np.concatenate([sums, total - sums]).T
    scores = gains - NOISE * np.sqrt(np.minimum(counts, total[1] - counts).clip(0))
    order = np.argsort(-scores.round(2), kind="stable")
    best = order[allowed[order]][:TRIED].tolist()
    return [(each % len(sums), each < len(sums)) for each in best]


def _passes(facts: sparse.csr_array, feature: int, holds: bool) -> Mask:
    return (facts[:, [feature]].toarray()[:, 0] > 0) == holds
