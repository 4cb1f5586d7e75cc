"""How far a term reaches from the word that a rule matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....dsl.model import SIDES, Block, Call, Growth, Node, Pattern
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Ints, Mask
from ..metrics import score_exact
from .chances import Chances
from .folds import FoldedGold, TokenFeature, keep_best, to_conditions
from .phrases import TermList
from .words import RECURS, Words

MOST_STEPS = 4
SHARE = 0.045  # of the room, for each of four lists
UNMET = 0.3  # how often a common word is expected beside a term, if it never stood there


@dataclass(frozen=True, eq=False)
class GrowthStep:
    """One part of a `with` clause, and the tokens that it takes in."""

    growth: Growth
    tokens: Mask


class SpanGrower:
    """Works out what a `with` clause makes of any span."""

    def __init__(self, data: FoldedGold, steps: Sequence[GrowthStep] = ()) -> None:
        self._data, self._steps, every, head = data, steps, data.every, data.tokens.head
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

    def grow_nouns(self, tokens: Ints) -> Spans:
        """Any other word is a term by itself."""
        noun, grown = self._data.noun.tokens[tokens], self.grow(tokens)
        return Spans(np.where(noun, grown.start, tokens), np.where(noun, grown.end, tokens + 1))

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(
            self._data.take_name("whole_term"),
            ("term",),
            Block((Node("term"),)),
            tuple(step.growth for step in self._steps),
            comment="A word, with those around it that belong to the same term.",
        )

    def call(self, node: str) -> Block:
        """What a rule says to have this node grow."""
        return Block(calls=(Call(self.pattern.name, (node,)),) if self._steps else ())


def choose_growth(
    data: FoldedGold, options: list[GrowthStep], words: Ints, phrases: TermList
) -> tuple[SpanGrower, float]:
    """Adds the steps that most raise the F1 of these words and phrases. Also returns that F1."""
    heads = np.append(words, phrases.head)
    seeds = Spans(np.append(words, phrases.spans.start), np.append(words + 1, phrases.spans.end))

    def f1(*steps: GrowthStep) -> float:
        return score_exact(data.gold, drop_overlaps(SpanGrower(data, steps).grow(heads, seeds))).f1

    chosen: list[GrowthStep] = []
    score = f1()
    least = 0.001 + 1 / (len(data.gold.terms) + 1)
    for _ in range(MOST_STEPS):
        scores = [f1(*chosen, step) for step in options]
        if max(scores, default=0) <= score + least:
            break
        chosen.append(options[np.argmax(scores)])
        options = [step for step, new in zip(options, scores, strict=True) if new > score - least]
        score = max(scores)
    return SpanGrower(data, chosen), score


def propose_steps(
    data: FoldedGold, words: Words, inside: Chances, general: TokenFeature
) -> Iterator[GrowthStep]:
    """Ways to take in the words that join gold terms, by their side or by their label."""
    noun, content, room = data.noun, data.content, SHARE * data.room
    for side, beside, place in ("left", data.previous, "before"), ("right", data.next, "after"):
        edges = np.flatnonzero(data.inside & content & (beside >= 0) & content[beside])
        tokens = beside[edges]
        joins = data.term[tokens] == data.term[edges]
        rates = words.estimate(tokens, joins, inside.chance)
        expected = np.maximum(rates.seen - RECURS, UNMET * words.expected / (words.expected + 2))
        worth = expected * (words.expected > 0) * (rates.chance - 0.5)
        comment = f"Nouns that are no part of a term that they stand just {place}."
        table = keep_best(
            -worth * words.nouns * (words.nouns > 0.3) * (rates.seen > 0), words.sizes, room
        )
        outside = words.add_lexicon(f"{side} outsider", comment, table)
        comment = f"Words that belong to the term that they stand just {place}."
        table = keep_best(worth * (1 - words.nouns), words.sizes, room)
        part = words.add_lexicon(f"{side} modifier", comment, table)
        ways = [(noun, ~outside), (noun, ~(general | outside)), (data.modifier, part), (part,)]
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
