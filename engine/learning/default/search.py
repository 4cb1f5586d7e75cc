"""Sequential covering: the rule that most raises F1, then the next, until none is worth having."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...matching.index import distinct, joined
from ...matching.spans import drop_overlaps
from ...matching.words import Floats
from ...nlp.spans import Spans
from ...nlp.tokens import Ints, Mask
from .cues import Cue
from .sample import Sample
from .shapes import Shape

DEPTH = 3  # cues in a rule
NOISE = 0.5  # the standard deviation of one span's worth, at its largest
RULE_NOISE = 0.25
CUE_COST = 1.0  # in right terms
RULE_COST = 0.5
FEWEST = 5  # new spans, for a rule with cues
CLUE_BAR = 0.4  # of the bar, for adjectives: most implicit aspects are such, and each is rare
TRIED = 4  # cues that are weighed exactly, of those that look best


@dataclass(frozen=True, eq=False)
class Draft:
    """A shape, the cues that must hold of it or must not, and the distinct spans that result."""

    shape: Shape
    cues: tuple[tuple[Cue, bool], ...]
    spans: Spans


class Search:
    """A span raises F1 if its chance of being right is over half of that F1, which is `bar`.
    So a right span is worth 1 - bar, and a wrong one -bar."""

    def __init__(self, sample: Sample, cues: Sequence[Cue], bar: float) -> None:
        self._sample, self._cues, self._bar = sample, cues, bar
        self._adjective = sample.trait("pos", ["ADJ"]).tokens
        self._reach = np.array([cue.reach for cue in cues])
        self._nouns = np.append([0], sample.noun.tokens.cumsum())
        tokens = joined(cue.tokens for cue in cues)
        ends = np.cumsum([0, *(len(cue.tokens) for cue in cues)])
        size = len(sample.every), len(cues)
        self._facts = sparse.csc_array(
            (np.ones(len(tokens), np.float32), tokens, ends), size
        ).tocsr()

    def cover(self, shapes: Sequence[Shape], found: Spans, most: int) -> list[Draft]:
        """Rules that add to the spans `found`. A shape is tried again only if it may be best."""
        drafts: list[Draft] = []
        given, hopes = found, np.full(len(shapes), np.inf)
        while len(drafts) < most:
            state, best, top = self._state(found), None, 0.0
            for number in np.argsort(-hopes, kind="stable"):
                if best and hopes[number] <= top:
                    break
                hopes[number], cues = self._refined(shapes[number], *state)
                if hopes[number] > top:
                    best, top = (shapes[number], cues), hopes[number]
            if not best:
                break
            drafts.append(self._draft(*best))
            found = drop_overlaps(Spans.union([found, drafts[-1].spans]))
        return self._pruned(drafts, given)

    def gain(self, spans: Spans, found: Sequence[Spans]) -> float:
        """What these spans add to the worth of those found."""
        before, after = (
            drop_overlaps(Spans.union(found)),
            drop_overlaps(Spans.union([*found, spans])),
        )
        return self._worth(after).sum() - self._worth(before).sum()

    def _worth(self, spans: Spans) -> Floats:
        nominal = (self._nouns[spans.end] > self._nouns[spans.start]) | ~self._adjective[
            spans.start
        ]
        return self._sample.gold.holds(spans) - self._bar * np.where(nominal, 1, CLUE_BAR)

    def _state(self, found: Spans) -> tuple[Ints, Floats]:
        """For each token, the size of the span that holds it, and the worth of those before it."""
        every = self._sample.every
        sizes = np.append(found.end - found.start, [0])[found.holding(every)]
        return sizes, np.bincount(found.start + 1, self._worth(found), len(every) + 1).cumsum()

    def _refined(
        self, shape: Shape, sizes: Ints, before: Floats
    ) -> tuple[float, list[tuple[int, bool]]]:
        """Adds cues for as long as what they shed is worth less than nothing, beyond chance."""
        start, end = shape.spans.start, shape.spans.end
        free = np.maximum(sizes[start], sizes[end - 1]) < end - start
        keys, span = np.unique(shape.spans.keys[free], return_inverse=True)
        spans = Spans.of_keys(keys)
        gain = self._worth(spans) - (before[spans.end] - before[spans.start])
        facts, kept, cues = self._facts[shape.anchor[free]], np.arange(len(spans)), []
        while len(cues) < DEPTH and len(kept):
            best, top = None, max(gain[kept].sum(), 0) + CUE_COST
            for cue, wanted in _promising(facts, span, gain, self._allowed(shape, cues)):
                rows = _holding(facts, cue) == wanted
                left = distinct(span[rows])
                score = gain[left].sum() - NOISE * np.sqrt(min(len(left), len(kept) - len(left)))
                if score > top:
                    best, top = (cue, wanted, rows, left), score
            if not best:
                break
            cue, wanted, rows, kept = best
            cues.append((cue, wanted))
            facts, span = facts[np.flatnonzero(rows)], span[rows]
        if cues and len(kept) < FEWEST:
            return 0, cues
        doubt = RULE_NOISE * np.sqrt(len(kept))
        return gain[kept].sum() - doubt - CUE_COST * len(cues) - RULE_COST, cues

    def _allowed(self, shape: Shape, cues: Sequence[tuple[int, bool]]) -> Mask:
        """Which cues, and then which denials, may join these. Nodes bind different tokens, so a
        neighbour and a relative that could be one token do not mean together what they do apart."""
        tree, beside = self._reach == "tree", np.isin(self._reach, ("previous", "next"))
        wanted = (
            np.ones(len(tree), bool) if not shape.body.links else ~tree & (self._reach != "next")
        )
        denied = wanted.copy()
        for cue, positive in cues:
            clashing = beside if tree[cue] else tree & beside[cue]
            wanted &= ~clashing
            denied &= ~(clashing & positive)
        return np.append(wanted, denied)

    def _draft(self, shape: Shape, cues: Sequence[tuple[int, bool]]) -> Draft:
        facts, rows = self._facts[shape.anchor], np.ones(len(shape.anchor), bool)
        for cue, wanted in cues:
            rows &= _holding(facts, cue) == wanted
        chosen = tuple((self._cues[cue], wanted) for cue, wanted in cues)
        return Draft(shape, chosen, Spans.union([shape.spans[rows]]))

    def _pruned(self, drafts: list[Draft], given: Spans) -> list[Draft]:
        """Drops the rules that later ones have made needless."""
        for draft in drafts[::-1]:
            others = [other for other in drafts if other is not draft]
            if self.gain(
                draft.spans, [given, *(d.spans for d in others)]
            ) <= RULE_COST + CUE_COST * len(draft.cues):
                drafts = others
        return drafts


def _promising(
    facts: sparse.csr_array, span: Ints, gain: Floats, allowed: Mask
) -> list[tuple[int, bool]]:
    """Rates every cue and its denial at once, by sharing a span's gain among its anchors."""
    share = 1 / np.bincount(span)[span]
    amounts = np.stack([gain[span] * share, share], axis=1).astype(np.float32)
    sums, total = facts.T @ amounts, amounts.sum(axis=0)
    gains, counts = np.concatenate([sums, total - sums]).T
    scores = gains - NOISE * np.sqrt(np.minimum(counts, total[1] - counts).clip(0))
    order = np.argsort(-scores.round(2), kind="stable")
    best = order[allowed[order]][:TRIED].tolist()
    return [(each % len(sums), each < len(sums)) for each in best]


def _holding(facts: sparse.csr_array, cue: int) -> Mask:
    return facts[:, [cue]].toarray()[:, 0] > 0
