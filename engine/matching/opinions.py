"""From the rules' claims to scored opinion words, and to a score for each mention and review."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.model import Scale
from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Mask, group_rows
from .claims import Claim
from .index import concatenate, distinct
from .plans import Runner
from .program import Scoring, Targeting
from .spans import winners
from .words import WordList

THRESHOLD = 0.1  # a score no further than this from zero is objective
GLOWING = 0.25  # a review that scores more is clearly one of praise


@dataclass(frozen=True, eq=False)
class Opinions(Spans):
    """Opinion words in order, none overlapping, with their scores after scaling."""

    score: Floats
    listed: Mask  # whether an aspect's own list scored it
    turned: Mask  # whether scaling changed its sign
    stray: Mask  # whether it is negative in a glowing review


@dataclass(frozen=True)
class Ties:
    """Each opinion word that counts for a mention, in the order of mentions and then of words."""

    mention: Ints
    word: Ints
    weight: Floats


def score_words(claims: Sequence[Claim], runner: Runner) -> Opinions:
    """Where scored spans overlap: the higher priority, the longer, the first, an aspect's word,
    the lower score."""
    scored = [(claim, claim.effect.score) for claim in claims if isinstance(claim.effect, Scoring)]
    start, end = concatenate(c.first for c, _ in scored), concatenate(c.second for c, _ in scored)
    rule_ranks = np.array([claim.rule.score_rank for claim, _ in scored], int).reshape(-1, 2)
    priority, listed = np.repeat(rule_ranks, [len(claim.first) for claim, _ in scored], axis=0).T
    scores = [
        score.score_spans(runner.index, claim.spans)
        if isinstance(score, WordList)
        else np.full(len(claim.first), score)
        for claim, score in scored
    ]
    score = np.concatenate([np.empty(0), *scores])
    won = np.flatnonzero(winners(start, end, -priority, start - end, start, -listed, score))
    won = won[start.take(won).argsort(kind="stable")]
    start, end, score = start.take(won), end.take(won), score.take(won)
    spans, unscaled = Spans(start, end), score.copy()
    for claim in claims:
        if isinstance(claim.effect, Scale):
            words = spans.holding(scaled_tokens(claim, spans))
            score[distinct(words[words >= 0])] *= claim.effect.factor
    tokens = runner.index.tokens
    documents = tokens.document_of(start)
    glowing = pool_scores(documents, score, tokens.documents).take(documents) > GLOWING
    turned, stray = score * unscaled < 0, glowing & (score < 0)
    return Opinions(start, end, score, listed.take(won) > 0, turned, stray)


def scaled_tokens(claim: Claim, words: Spans) -> Ints:
    """The tokens that a `scale` acts on, given the spans of the opinion words.

    A phrase that holds another token of a match allows for it already, as "never arrived" does.
    """
    word, other = words.holding(claim.first), words.holding(claim.second)
    exempt = word[(word == other) & (word >= 0) & (claim.first != claim.second)]
    return distinct(claim.first[~np.isin(word, exempt)])


def score_mentions(ties: Ties, opinions: Opinions, size: int) -> Floats:
    return pool_scores(ties.mention, opinions.score.take(ties.word) * ties.weight, size)


def tie_opinions(claims: Sequence[Claim], opinions: Opinions, mentions: Spans) -> Ties:
    """Each opinion counts once for a mention, by its heaviest tie. One inside it has weight 1.

    A mention that holds an aspect's opinion word is scored by the words inside it alone. A stray
    word needs a tie of 1 or more: it mostly tells of what the writer went through before.
    """
    ties = [(opinions.start, opinions.start, 1.0)]
    ties += [
        (c.first, c.second, c.effect.weight) for c in claims if isinstance(c.effect, Targeting)
    ]
    keys, weights = [], []
    for words, targets, weight in sorted(ties, key=lambda tie: (-abs(tie[2]), tie[2])):
        rows = ((mention := mentions.holding(targets)) >= 0).nonzero()[0]
        word = opinions.holding(words.take(rows))
        keys.append((mention.take(rows) << 32 | word).compress(word >= 0))
        weights.append(np.full(len(keys[-1]), weight))
    first = group_rows(pairs := concatenate(keys))[0]
    pairs = pairs.take(first)
    mention, word = pairs >> 32, pairs & 0xFFFFFFFF
    weight, scored = np.concatenate(weights).take(first), opinions.score.take(word) != 0
    inside = mentions.holding(opinions.start.take(word)) == mention
    decided = np.zeros(len(mentions), bool)
    decided[mention[inside & opinions.listed.take(word) & scored]] = True
    loose = opinions.stray.take(word) & (abs(weight) < 1)
    kept = scored & (weight != 0) & ~loose & (inside | ~decided.take(mention))
    return Ties(mention[kept], word[kept], weight[kept])


def pool_scores(owner: Ints, scores: Floats, size: int) -> Floats:
    """The balance of each owner's scores, within (-1, 1): their sum over 1 plus their mass."""
    return np.bincount(owner, scores, size) / (1 + np.bincount(owner, abs(scores), size))


def tags_of(scores: Floats) -> Ints:
    """1 for negative, 2 for objective and 3 for positive."""
    return 2 + (scores > THRESHOLD).astype(np.intp) - (scores < -THRESHOLD)
