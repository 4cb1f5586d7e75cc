"""From the rules' claims to scored opinion words, and to a score for each mention and review."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.model import Scale
from ..nlp.tokens import Ints
from .claims import Claim
from .index import distinct, joined
from .mentions import Mentions
from .plans import Runner
from .program import Aiming, Scoring
from .spans import holder, ranks, winners
from .words import Floats, WordList

THRESHOLD = 0.1  # a score no further than this from zero is objective


@dataclass(frozen=True)
class Opinions:
    """Opinion words in order, none overlapping, with their scores after scaling."""

    start: Ints
    end: Ints
    score: Floats


def score_words(claims: Sequence[Claim], runner: Runner) -> Opinions:
    """Where scored spans overlap: the higher priority, the longer, the first, the lower score."""
    scored = [(claim, claim.effect.score) for claim in claims if isinstance(claim.effect, Scoring)]
    start, end = joined(c.first for c, _ in scored), joined(c.second for c, _ in scored)
    priority = joined(np.full(len(c.first), c.rule.priority) for c, _ in scored)
    scores = [
        runner.occurrences(score).score_of(claim.first, claim.second)
        if isinstance(score, WordList)
        else np.full(len(claim.first), score)
        for claim, score in scored
    ]
    score = np.concatenate([np.empty(0), *scores])
    won = np.flatnonzero(winners(start, end, ranks(-priority, start - end, start, score)))
    won = won[np.argsort(start.take(won))]
    start, end, score = start.take(won), end.take(won), score.take(won)
    for claim in claims:
        if isinstance(claim.effect, Scale):
            words = holder(start, end, claim.first)
            score[distinct(words[words >= 0])] *= claim.effect.factor
    return Opinions(start, end, score)


def score_mentions(claims: Sequence[Claim], opinions: Opinions, mentions: Mentions) -> Floats:
    """Each opinion counts once for a mention, by its heaviest tie. One inside it has weight 1."""
    ties = [(opinions.start, opinions.start, 1.0)]
    ties += [(c.first, c.second, c.effect.weight) for c in claims if isinstance(c.effect, Aiming)]
    keys, weights = [], []
    for words, targets, weight in sorted(ties, key=lambda tie: -tie[2]):
        word = holder(opinions.start, opinions.end, words)
        mention = holder(mentions.start, mentions.end, targets)
        keys.append((mention << 32 | word)[(word >= 0) & (mention >= 0)])
        weights.append(np.full(len(keys[-1]), weight))
    pairs, first = np.unique(joined(keys), return_index=True)
    scores = opinions.score.take(pairs & 0xFFFFFFFF) * np.concatenate(weights).take(first)
    return pooled(pairs >> 32, scores, len(mentions))


def pooled(owner: Ints, scores: Floats, size: int) -> Floats:
    """The balance of each owner's scores, within (-1, 1): their sum over 1 plus their mass."""
    return np.bincount(owner, scores, size) / (1 + np.bincount(owner, abs(scores), size))


def tags_of(scores: Floats) -> Ints:
    """1 for negative, 2 for objective and 3 for positive."""
    return 2 + (scores > THRESHOLD).astype(np.intp) - (scores < -THRESHOLD)
