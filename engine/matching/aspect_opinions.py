"""Decides where an aspect's `complaints`, `praise`, `good` and `bad` words count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...dsl.model import Veto
from ..nlp.tokens import Ints
from .claims import Claim
from .index import Index, concatenate, ranges
from .mentions import NO_ASPECT, resolve, vetoed_tokens
from .program import Extraction, Program, Scoring, Targeting

_TARGETING = Targeting("word", "thing", weight=3)
_PARENT, _SIBLING, _UNRELATED = -1, 500, 1_000


def settle_aspect_opinions(
    claims: Sequence[Claim], said_of: Sequence[Claim], program: Program, index: Index
) -> list[Claim]:
    """The scores, targets and implicit mentions that the aspects' opinion words give.

    `claims` holds the extractions, the vetoes, and every occurrence of those words.
    A word does not count where it is vetoed, or inside a longer phrase of any aspect.
    """
    vetoes = [claim for claim in claims if isinstance(claim.effect, Veto)]
    listed = resolve(
        [c for c in claims if c.rule.is_list or isinstance(c.effect, Veto)], program, index
    )
    sizes = np.append(listed.end - listed.start, 0)
    found = []
    for claim in (claim for claim in claims if isinstance(claim.effect, Scoring)):
        claim = claim.avoiding(vetoed_tokens(vetoes, claim.rule.aspect, 0))
        outer = sizes.take(listed.holding(claim.first))
        found.append(claim.where(outer <= claim.second - claim.first))
    settled = [claim for claim in found if not claim.rule.is_contextual]
    if said_of and (contextual := [claim for claim in found if claim.rule.is_contextual]):
        mentions = resolve(claims, program, index)
        aspects = np.append(mentions.aspect, NO_ASPECT)
        about = aspects.take(mentions.holding(said_of[0].second))
        named = about != NO_ASPECT
        settled += _in_context(contextual, said_of[0].where(named), about[named], program)
    return [claim for claim in settled if len(claim.first)]


def _in_context(
    claims: Sequence[Claim], said_of: Claim, about: Ints, program: Program
) -> Iterator[Claim]:
    """Each pair of a word and a thing goes to the lists whose aspect is nearest to the thing's."""
    nearest, candidates = np.full(len(about), _UNRELATED - 1), []
    for claim in claims:
        low, high = (np.searchsorted(said_of.first, edge) for edge in (claim.first, claim.second))
        chunks = list(ranges(low, high - low))
        span, pair = (concatenate(chunk[column] for chunk in chunks) for column in range(2))
        outside = (thing := said_of.second.take(pair)) < claim.first.take(span)
        outside |= thing >= claim.second.take(span)
        span, pair = span[outside], pair[outside]
        distance = _distances(claim.rule.aspect, program).take(about.take(pair))
        np.minimum.at(nearest, pair, distance)
        candidates.append((claim, span, pair, distance))
    for claim, span, pair, distance in candidates:
        won, rows = distance == nearest.take(pair), np.arange(len(claim.first))
        yield claim.where(np.isin(rows, span[won]))
        yield Claim(claim.rule, _TARGETING, claim.first[span[won]], said_of.second[pair[won]])
        implied = claim.where(np.isin(rows, span[won & np.isin(distance, (_PARENT, _SIBLING))]))
        yield replace(implied, effect=Extraction(("word",), claim.rule.aspect, implicit=True))


def _distances(aspect: str, program: Program) -> Ints:
    """How far below `aspect` each aspect lies. Its parent is nearest, and its siblings furthest."""
    parents = set(program.lineages[program.aspects.index(aspect)][1:2])

    def distance(lineage: tuple[str, ...]) -> int:
        if aspect in lineage:
            return lineage.index(aspect)
        if lineage[0] in parents:
            return _PARENT
        return _SIBLING if parents.intersection(lineage) else _UNRELATED

    return np.array(list(map(distance, program.lineages)))
