"""How far a term reaches from the word that gives it away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....dsl.model import SIDES, Growth
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Ints, Mask
from ..metrics import exact
from .lexicons import Phrases
from .sample import Record, Sample
from .traits import CONTENT, NOUNS, Trait, conditions

MOST_STEPS = 4
LEAST_GAIN = 1.0  # in terms
JOINS = 0.5


@dataclass(frozen=True, eq=False)
class Step:
    """A growth, and the tokens that it takes in."""

    growth: Growth
    tokens: Mask


class Extent:
    """What `extract term with ...` makes of any span."""

    def __init__(self, sample: Sample, steps: Sequence[Step] = ()) -> None:
        self.steps, every, head = steps, sample.every, sample.tokens.head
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
        self._start = np.maximum.accumulate(np.where(taken["left"][sample.previous], 0, every))
        ends = np.where(taken["right"][sample.next], len(every), every + 1)
        self._end = np.minimum.accumulate(ends[::-1])[::-1]

    @property
    def growths(self) -> tuple[Growth, ...]:
        return tuple(step.growth for step in self.steps)

    def grow(self, spans: Spans, *heads: Ints) -> Spans:
        first = np.minimum.reduce([spans.start, *(self._low[each] for each in heads)])
        last = np.maximum.reduce([spans.end - 1, *(self._high[each] for each in heads)])
        return Spans(self._start[first], self._end[last])


def best_extent(
    sample: Sample, words: Ints, general: Trait, phrases: Phrases
) -> tuple[Extent, float]:
    """Adds the steps that most raise the F1 of these words and phrases. Gives that F1."""
    heads = np.append(words, phrases.head)
    seeds = Spans(np.append(words, phrases.spans.start), np.append(words + 1, phrases.spans.end))

    def f1(extent: Extent) -> float:
        spans = drop_overlaps(extent.grow(seeds, heads))
        return exact(sample.gold, spans.start, spans.end).f1

    best = Extent(sample)
    score, options = f1(best), list(_steps(sample, general))
    least = 0.001 + LEAST_GAIN / (len(sample.gold.start) + 1)
    for _ in range(MOST_STEPS):
        scores = [f1(Extent(sample, [*best.steps, step])) for step in options]
        if max(scores, default=0) <= score + least:
            break
        best = Extent(sample, [*best.steps, options[np.argmax(scores)]])
        options = [step for step, new in zip(options, scores, strict=True) if new > score - least]
        score = max(scores)
    return best, score


def _steps(sample: Sample, general: Trait) -> Iterator[Step]:
    """Ways to take in the words that join gold terms, by their side or by their label."""
    noun, content = sample.noun, sample.content
    for side, beside, place in ("left", sample.previous, "before"), ("right", sample.next, "after"):
        edges = np.flatnonzero(
            sample.inside & content.tokens & (beside >= 0) & content.tokens[beside]
        )
        tokens = beside[edges]
        joins, nouns = sample.term[tokens] == sample.term[edges], noun.tokens[tokens]
        record = Record(sample, tokens[nouns], joins[nouns])
        comment = f"Nouns that stand just {place} a term and are no part of it."
        outside = sample.listing(
            f"{side}_outsiders", comment, (record.seen > 0) & (record.rate < JOINS)
        )
        record = Record(sample, tokens[~nouns], joins[~nouns])
        comment = f"Modifiers that belong to the term that they stand just {place}."
        part = sample.listing(
            f"{side}_modifiers", comment, (record.hits > 0) & (record.rate >= JOINS)
        )
        others = sample.trait("pos", CONTENT - NOUNS)
        ways = [(noun, ~outside), (noun, ~(general | outside)), (others, part), (part,)]
        yield from (_step(side, *way) for way in ways)
        labels = np.bincount(sample.tokens.column("DEP", tokens[joins]))
        for code in np.argsort(-labels, kind="stable")[: min(3, np.count_nonzero(labels))]:
            label = sample.tokens.values["DEP"][int(code)]
            labelled = sample.trait("dep", [label])
            for way in [ways[0], ways[1], (~outside,), (part,)] if label != "ROOT" else ():
                yield _step(side, labelled, *way)
                below = _step(label, *way)
                yield Step(below.growth, below.tokens & labelled.tokens)


def _step(label: str, *traits: Trait) -> Step:
    tokens = np.logical_and.reduce([trait.tokens for trait in traits])
    return Step(Growth(label, conditions(*traits)), tokens)
