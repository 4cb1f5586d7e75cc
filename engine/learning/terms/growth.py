"""How far a term reaches from the word that a rule matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....dsl.model import SIDES, Growth
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Ints, Mask
from ..metrics import score_exact
from .folds import CONTENT, NOUNS, FoldedGold, TokenFeature, WordRates, to_conditions
from .lexicons import TermList

MOST_STEPS = 4
MOST_LISTED = 80


@dataclass(frozen=True, eq=False)
class GrowthStep:
    """One part of a `with` clause, and the tokens that it takes in."""

    growth: Growth
    tokens: Mask


class SpanGrower:
    """Works out what a `with` clause makes of any span."""

    def __init__(self, data: FoldedGold, steps: Sequence[GrowthStep] = ()) -> None:
        self.steps, every, head = steps, data.every, data.tokens.head
        taken = {way: np.zeros(len(every) + 1, bool) for way in (*SIDES, "below")}  # -1 is none
        for step in steps:
            taken.get(step.growth.label, taken["below"])[:-1] |= step.tokens
        self._low, self._high = every.copy(), every.copy()
        below = taken["below"][:-1] & (head != every)
        tokens = above = np.flatnonzero(below)
        while len(tokens):
            above = head[above]
            np.minimum.at(self._low, above, tokens)
            np.maximum.at(self._high, above, tokens)
            tokens, above = tokens[below[above]], above[below[above]]
        self._start = np.maximum.accumulate(np.where(taken["left"][data.previous], 0, every))
        ends = np.where(taken["right"][data.next], len(every), every + 1)
        self._end = np.minimum.accumulate(ends[::-1])[::-1]

    def grow(self, heads: Ints, spans: Spans | None = None) -> Spans:
        """The terms that some tokens give, or the phrases that they head."""
        spans = Spans(heads, heads + 1) if spans is None else spans
        first = np.minimum(spans.start, self._low[heads])
        return Spans(self._start[first], self._end[np.maximum(spans.end - 1, self._high[heads])])


def choose_growth(
    data: FoldedGold, words: Ints, general: TokenFeature, phrases: TermList
) -> tuple[SpanGrower, float]:
    """Adds the steps that most raise the F1 of these words and phrases. Also returns that F1."""
    heads = np.append(words, phrases.head)
    seeds = Spans(np.append(words, phrases.spans.start), np.append(words + 1, phrases.spans.end))

    def f1(*steps: GrowthStep) -> float:
        return score_exact(data.gold, drop_overlaps(SpanGrower(data, steps).grow(heads, seeds))).f1

    chosen: list[GrowthStep] = []
    score, options = f1(), list(_propose_steps(data, general))
    least = 0.001 + 1 / (len(data.gold.terms) + 1)
    for _ in range(MOST_STEPS):
        scores = [f1(*chosen, step) for step in options]
        if max(scores, default=0) <= score + least:
            break
        chosen.append(options[np.argmax(scores)])
        options = [step for step, new in zip(options, scores, strict=True) if new > score - least]
        score = max(scores)
    return SpanGrower(data, chosen), score


def _propose_steps(data: FoldedGold, general: TokenFeature) -> Iterator[GrowthStep]:
    """Ways to take in the words that join gold terms, by their side or by their label."""
    noun, content = data.noun, data.content.tokens
    for side, beside, place in ("left", data.previous, "before"), ("right", data.next, "after"):
        edges = np.flatnonzero(data.inside & content & (beside >= 0) & content[beside])
        tokens = beside[edges]
        joins, nouns = data.term[tokens] == data.term[edges], noun.tokens[tokens]
        rates = WordRates(data, tokens[nouns], joins[nouns])
        comment = f"Nouns that stand just {place} a term and are no part of it."
        table = (rates.seen > 0) & (rates.rate < 0.5)
        outside = data.list_words(f"{side} outsider", comment, table, rates.seen, MOST_LISTED)
        rates = WordRates(data, tokens[~nouns], joins[~nouns])
        comment = f"Modifiers that belong to the term that they stand just {place}."
        table = (rates.hits > 0) & (rates.rate >= 0.5)
        part = data.list_words(f"{side} modifier", comment, table, rates.hits, MOST_LISTED)
        others = data.feature("pos", CONTENT - NOUNS, "modifier")
        ways = [(noun, ~outside), (noun, ~(general | outside)), (others, part), (part,)]
        yield from (_make_step(side, *way) for way in ways)
        labels = np.bincount(data.tokens.column("DEP", tokens[joins]))
        for code in np.argsort(-labels, kind="stable")[: min(3, np.count_nonzero(labels))]:
            label = data.tokens.values["DEP"][int(code)]
            labelled = data.feature("dep", [label], label)
            for way in [ways[0], ways[1], (~outside,), (part,)] if label != "ROOT" else ():
                yield _make_step(side, labelled, *way)
                below = _make_step(label, *way)
                yield GrowthStep(below.growth, below.tokens & labelled.tokens)


def _make_step(label: str, *features: TokenFeature) -> GrowthStep:
    tokens = np.logical_and.reduce([feature.tokens for feature in features])
    return GrowthStep(Growth(label, to_conditions(*features)), tokens)
