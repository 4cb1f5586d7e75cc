"""From the rules' claims to mentions: vetoes, aspects, and the overlap policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.model import Veto
from ..nlp.spans import Spans
from ..nlp.tokens import Ints, Mask, group_rows
from .claims import Claim
from .index import Index, concatenate, distinct, ranges
from .program import Extraction, Program
from .spans import ranks, winners

NO_ASPECT = -1
_PRECEDENCE = {"": 0, "bad": 1, "good": 2}  # a rule, and then the word lists by kind


@dataclass(frozen=True, eq=False)
class Mentions(Spans):
    """Token spans in order, none overlapping. Aspects and rules are places in the program."""

    aspect: Ints
    implicit: Mask
    credits: tuple[Ints, Ints]  # pairs of a mention and a rule that found it, in order


def prefer_exact(claims: Sequence[Claim], index: Index) -> list[Claim]:
    """Word lists' claims, less the inflections that a list names outright: cleaning, not clean."""
    exact = [is_spelt(claim, claim.rule.spellings, index) for claim in claims]
    keys = [claim.spans.keys for claim in claims]
    pairs = zip(claims, keys, exact, strict=True)
    named = distinct(
        concatenate(key[own] for c, key, own in pairs if isinstance(c.effect, Extraction))
    )
    taken = (np.searchsorted(named, key) < np.searchsorted(named, key, "right") for key in keys)
    return [
        claim.where(own | ~other) for claim, own, other in zip(claims, exact, taken, strict=True)
    ]


def is_spelt(claim: Claim, spellings: frozenset[str], index: Index) -> Mask:
    """Which spans begin and end with one of some spellings."""
    lookup = index.lookup("LOWER")
    listed = np.zeros(len(lookup), bool)
    listed[[lookup[word] for word in spellings if word in lookup]] = True
    first, last = (index.tokens.column("LOWER", each) for each in (claim.first, claim.second - 1))
    return listed.take(first) & listed.take(last)


def apply_vetoes(claims: Sequence[Claim]) -> list[Claim]:
    """The extractions among `claims`, less the spans that a veto of enough priority touches."""
    vetoes = [claim for claim in claims if isinstance(claim.effect, Veto)]
    banned: dict[tuple[str | None, int], Ints] = {}
    kept = []
    aspects = {veto.effect.aspect for veto in vetoes if isinstance(veto.effect, Veto)}
    for claim in claims:
        if isinstance(effect := claim.effect, Extraction):
            aspect = effect.aspect if effect.aspect in aspects else None
            if (key := (aspect, claim.rule.priority)) not in banned:
                banned[key] = vetoed_tokens(vetoes, *key)
            kept.append(claim.avoiding(banned[key]))
    return kept


def vetoed_tokens(vetoes: Sequence[Claim], aspect: str | None, priority: int) -> Ints:
    chunks = (
        tokens
        for veto in vetoes
        if isinstance(veto.effect, Veto)
        and veto.effect.aspect in (None, aspect)
        and veto.rule.priority >= priority
        for _, tokens in ranges(veto.first, veto.second - veto.first)
    )
    return distinct(concatenate(chunks))


def resolve(claims: Sequence[Claim], program: Program, index: Index) -> Mentions:
    """Of two overlapping spans the winner has the higher priority, or else an aspect, or else
    is longer, or else starts first. Claims to one span merge, and name every rule."""
    claims = apply_vetoes(claims)
    aspects = {name: number for number, name in enumerate(program.aspects)}
    rules = {rule.name: number for number, rule in enumerate(program.rules)}
    facts = [
        (rules[c.rule.name], c.rule.priority, aspects.get(e.aspect or "", NO_ASPECT), e.implicit)
        for c in claims
        if isinstance(e := c.effect, Extraction)
    ]
    sizes = [len(claim.first) for claim in claims]
    numbers, priorities, named, implied = np.array(facts, np.int32).reshape(-1, 4).T
    rule, priority = np.repeat(numbers, sizes), np.repeat(priorities, sizes)
    keys = concatenate(claim.spans.keys for claim in claims)
    examples, span = group_rows(keys)
    start, end = keys.take(examples) >> 32, keys.take(examples) & 0xFFFFFFFF

    # The best claim to a span decides it.
    listed = np.array([_PRECEDENCE.get(c.rule.name.partition(".")[2], 3) for c in claims], int)
    bare = named == NO_ASPECT
    order = ranks(bare, -priorities, listed, named, implied != bare)
    decisive = np.full(len(start), len(claims))
    np.minimum.at(decisive, span, np.repeat(order, sizes))
    decider = np.argsort(order).take(decisive)
    top = np.full(len(start), np.iinfo(np.int32).min, np.int32)
    np.maximum.at(top, span, priority)
    aspect, implicit = named.take(decider), implied.take(decider).astype(bool)

    _inherit(index, start, end, aspect, implicit, top)
    won = winners(start, end, -top, aspect == NO_ASPECT, start - end, start)
    credited = won.take(span)
    pairs = distinct((np.cumsum(won) - 1).take(span[credited]) << 32 | rule[credited])
    credits = pairs >> 32, pairs & 0xFFFFFFFF
    return Mentions(start[won], end[won], aspect[won], implicit[won], credits)


def _inherit(
    index: Index, start: Ints, end: Ints, aspect: Ints, implicit: Mask, priority: Ints
) -> None:
    """Gives a term the aspect of a mention inside it: explicit first, then the one at its head."""
    terms, named = np.flatnonzero(aspect == NO_ASPECT), np.flatnonzero(aspect != NO_ASPECT)
    low, high = (np.searchsorted(start.take(named), edge.take(terms)) for edge in (start, end))
    for source, places in ranges(low, high - low):
        term, held = terms.take(source), named.take(places)
        inside = end.take(held) <= end.take(term)
        term, held = term[inside], held[inside]
        last = end.take(held) - 1
        head = index.head.take(last)
        dependent = (head >= start.take(term)) & (head < end.take(term)) & (head != last)
        keys = term, implicit[held], -priority[held], start[held] - end[held], dependent, -held
        order = np.lexsort(keys[::-1])
        best = order[np.diff(term.take(order), prepend=-1) != 0]
        aspect[term[best]] = aspect[held[best]]
        implicit[term[best]] = implicit[held[best]]
