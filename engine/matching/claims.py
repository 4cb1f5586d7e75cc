"""What one rule says of a corpus, before it is weighed against the other rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Scale
from ..nlp.spans import Spans
from ..nlp.tokens import Ints, Mask
from .index import CHUNK, concatenate, distinct
from .plans import Matches, Runner
from .program import CompiledRule, Effect, Extraction, Scoring, Targeting
from .spans import extract_spans
from .words import WordList


@dataclass(frozen=True)
class Claim:
    """Distinct pairs of tokens, in order: a span's start and end, or a word and its target.

    For `scale`, they are a word with itself, and with each other token of its match.
    """

    rule: CompiledRule
    effect: Effect
    first: Ints
    second: Ints

    @staticmethod
    def of_keys(rule: CompiledRule, effect: Effect, keys: Ints) -> "Claim":
        """From pairs as single numbers, such as `Spans.keys`."""
        return Claim(rule, effect, (keys >> 32).astype(np.int32), keys.astype(np.int32))

    @property
    def spans(self) -> Spans:
        return Spans(self.first, self.second)

    def where(self, kept: Mask | Ints) -> "Claim":
        return Claim(self.rule, self.effect, self.first[kept], self.second[kept])

    def avoiding(self, tokens: Ints) -> "Claim":
        """Its spans that hold none of some sorted tokens."""
        if not len(tokens):
            return self
        return self.where(tokens.searchsorted(self.first) == tokens.searchsorted(self.second))


def claims_of(rule: CompiledRule, runner: Runner) -> list[Claim]:
    found = [_Pairs() for _ in rule.effects]
    try:
        for matches in runner.run(rule.plans):
            spans = {
                effect: list(extract_spans(runner, effect, matches))
                for effect in rule.effects
                if isinstance(effect, Extraction)
            }
            for effect, pairs in zip(rule.effects, found, strict=True):
                if isinstance(effect, Extraction):
                    for _, start, end in spans[effect]:
                        pairs.add(start, end)
                elif effect.node in matches.nodes:
                    every = [chunk for chunks in spans.values() for chunk in chunks]
                    for first, second in _pairs(effect, matches, every, runner):
                        pairs.add(first, second)
    except AspectryError as error:
        raise AspectryError(f'Rule "{rule.name}" cannot run: {error}') from None
    return [
        Claim.of_keys(rule, effect, pairs.merge())
        for effect, pairs in zip(rule.effects, found, strict=True)
        if pairs
    ]


def _pairs(
    effect: Effect, matches: Matches, spans: Sequence[tuple[Ints, Ints, Ints]], runner: Runner
) -> Iterator[tuple[Ints, Ints]]:
    assert not isinstance(effect, Extraction)
    word = matches.nodes[effect.node]
    match effect:
        case Targeting(target=None):
            yield from ((word.take(rows), start) for rows, start, _ in spans)
        case Targeting(target=str(target)):
            yield from [(word, matches.nodes[target])] if target in matches.nodes else []
        case Scale():
            yield from ((word, other) for other in matches.nodes.values())
        case Scoring(score=WordList() as words):
            occurrences = runner.index.occurrences(words)
            rows = occurrences.token.searchsorted(word[occurrences.heads(word)])
            rows = rows[~np.isnan(occurrences.score.take(rows))]
            yield occurrences.start.take(rows), occurrences.end.take(rows)
        case _:
            yield matches.span(effect.node)


class _Pairs:
    """Collects pairs as single numbers, and sheds repeats as it goes to keep memory bounded."""

    def __init__(self) -> None:
        self._chunks: list[Ints] = []
        self._room = 8 * CHUNK

    def __bool__(self) -> bool:
        return any(map(len, self._chunks))

    def add(self, first: Ints, second: Ints) -> None:
        self._chunks.append(first.astype(np.int64) << 32 | second)
        self._room -= len(first)
        if self._room < 0:
            self._room = 8 * CHUNK + len(self.merge())

    def merge(self) -> Ints:
        self._chunks = [distinct(concatenate(self._chunks))]
        return self._chunks[0]
