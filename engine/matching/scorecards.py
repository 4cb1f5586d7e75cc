"""Weighted clues: they add up within a sentence, and give a mention once the sum reaches 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Tokens
from .claims import Claim
from .index import concatenate, distinct
from .mentions import NO_ASPECT, Mentions, vetoed_tokens
from .plans import Runner
from .program import CompiledRule, Program
from .spans import ranks, winners

ENOUGH = 1 - 1e-9  # 0.7 + 0.2 + 0.1 is just under 1 in floating point
NAMING = 0.5  # the weight at which a clue gives its aspect to any term that holds it


@dataclass(frozen=True, eq=False)
class Tally(Spans):
    """The clues of one aspect that count, each with its weight and the sum of its sentence."""

    weight: Floats
    total: Floats


def tally_clues(
    rule: CompiledRule, runner: Runner, vetoes: Sequence[Claim], among: Ints | None = None
) -> Tally:
    """A clue counts once in a sentence, and not where it is vetoed."""
    assert rule.weights
    spans, entry, weight = rule.weights.find_entries(runner.index, among)
    banned = vetoed_tokens(vetoes, rule.aspect, rule.priority)
    rows = np.flatnonzero(
        np.searchsorted(banned, spans.start) == np.searchsorted(banned, spans.end)
    )
    sentence = runner.index.tokens.sentence.take(spans.start).astype(np.int64)
    rows = rows[np.unique((sentence << 32 | entry)[rows], return_index=True)[1]]
    total = np.bincount(sentence[rows], weight[rows]).astype(float).take(sentence[rows])
    return Tally(spans.start[rows], spans.end[rows], weight[rows], total)


def add_weighted(
    mentions: Mentions,
    program: Program,
    runner: Runner,
    vetoes: Sequence[Claim],
    among: Ints | None,
) -> Mentions:
    """Gives each aspect whose sum reaches 1 a mention, if its sentence has none. Children first.

    Clues are sought `among` the tokens of some documents, or else everywhere.
    """
    levels: dict[int, list[tuple[int, int, Tally]]] = {}
    for number, rule in enumerate(program.rules):
        if rule.weights:
            aspect = program.aspects.index(rule.aspect)
            level = levels.setdefault(len(program.lineages[aspect]), [])
            level.append((number, aspect, tally_clues(rule, runner, vetoes, among)))
    for depth in sorted(levels, reverse=True):
        mentions = _place(mentions, levels[depth], program, runner.index.tokens)
    return mentions


def _place(
    mentions: Mentions, level: Sequence[tuple[int, int, Tally]], program: Program, tokens: Tokens
) -> Mentions:
    """Each mention goes to the heaviest clue that no other aspect has taken. A term with no aspect
    stands in for a clue inside it, and comes first if that clue is heavy enough to name it."""
    parts = [(rule, aspect, t, (t.total >= ENOUGH) & (t.weight > 0)) for rule, aspect, t in level]
    rule = concatenate(np.full(kept.sum(), rule) for rule, *_, kept in parts)
    aspect = concatenate(np.full(kept.sum(), aspect) for _, aspect, _, kept in parts)
    start, end, weight = (
        np.concatenate([getattr(tally, name)[kept] for *_, tally, kept in parts])
        for name in ("start", "end", "weight")
    )
    term = mentions.holding(end - 1)
    inside = (term >= 0) & (term == mentions.holding(start))
    start[inside], end[inside] = mentions.start[term[inside]], mentions.end[term[inside]]
    naming = inside & (weight >= NAMING)
    group = tokens.sentence.take(start).astype(np.int64) << 32 | aspect
    depth = len(program.lineages[level[0][1]])
    ancestors = [program.aspects.index(each[max(-depth, -len(each))]) for each in program.lineages]
    rows = np.argsort(ranks(~naming, -weight, start - end, start, aspect))
    while True:
        named = mentions.aspect != NO_ASPECT
        sentences = tokens.sentence.take(mentions.start[named]).astype(np.int64)
        served = np.isin(group[rows], sentences << 32 | np.take(ancestors, mentions.aspect[named]))
        spans = Spans(start[rows], end[rows])
        taken = np.where(inside[rows], spans.touches(mentions[named]), spans.touches(mentions))
        if not len(rows := rows[~taken & (naming[rows] | ~served)]):
            return mentions
        bidding = naming[rows]
        bidding[np.unique(group[rows], return_index=True)[1]] = True
        won = rows[bidding]
        won = won[winners(start[won], end[won], np.arange(len(won)))]
        mentions = _merge(mentions, Spans(start[won], end[won]), aspect[won], rule[won])


def _merge(mentions: Mentions, spans: Spans, aspect: Ints, rule: Ints) -> Mentions:
    """A span that is a mention already takes the aspect. Any other becomes an implicit mention."""
    merged = Spans.union([mentions, spans])
    old, new = (np.searchsorted(merged.start, each.start) for each in (mentions, spans))
    aspects, implicit = np.full(len(merged), NO_ASPECT), np.ones(len(merged), bool)
    aspects[old], implicit[old] = mentions.aspect, mentions.implicit
    aspects[new] = aspect
    found, rules = mentions.credits
    pairs = distinct(concatenate([old[found] << 32 | rules, new << 32 | rule]))
    credits = pairs >> 32, pairs & 0xFFFFFFFF
    return replace(mentions, **vars(merged), aspect=aspects, implicit=implicit, credits=credits)
