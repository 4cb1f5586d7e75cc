"""The default method: the library's aspects, the corpus's words for them, and what is left."""

import logging
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from ...dsl.model import Aspect
from ...kb.knowledge import word_key
from ..nlp.embeddings import EncoderUnavailable
from ..nlp.tokens import Mask
from .clusters import Clustering
from .coverage import AspectCoverage
from .expansion import extend_aspects
from .library import LibraryChoice, select_aspects
from .proposals import Proposal, WordGroup, aspect_name, propose
from .sample import ReviewSample
from .vectors import embed_terms

MOST_TOPICS = 25
SPARE = 3  # topics that the library leaves to the reviews, and the least that a full base gets
# A new topic's least weight, and share of judged uses. Where a pack knows the domain, what it has
# left is mostly the story around the opinions.
WITHOUT_PACK, WITH_PACK = (0.005, 0.0), (0.01, 0.14)
FEWEST_TERMS = 3

log = logging.getLogger(__name__)


@threadpool_limits.wrap(1)  # sums split among threads would differ in their last bits
def find_aspects(
    sample: ReviewSample, count: int | None, seed: int, library: bool
) -> list[Proposal]:
    """Up to `count` new topics, or as many as the reviews bear and a person can take in."""
    knowledge = sample.knowledge
    own = sum(not aspect.parent for aspect in knowledge.rulebook.aspects.values())
    room = count or max(MOST_TOPICS - own, SPARE)
    selection = select_aspects(sample, count or room - SPARE) if library else LibraryChoice()
    known = [Proposal(each, selection.stems[each.key]) for each in selection.definitions]
    room -= sum(isinstance(each, Aspect) and not each.parent for each in selection.definitions)
    groups: list[WordGroup] = []
    try:
        if len(sample.terms) >= FEWEST_TERMS:
            least = (0, 0) if count else WITH_PACK if selection.packs else WITHOUT_PACK
            groups = _group_words(sample, selection, room, least, seed)
    except EncoderUnavailable as error:
        if not known:
            raise
        log.warning("%s\nWithout it, these aspects and their words are the library's alone.", error)
    return propose(knowledge, known, groups)


def _group_words(
    sample: ReviewSample,
    selection: LibraryChoice,
    count: int,
    least: tuple[float, float],
    seed: int,
) -> list[WordGroup]:
    knowledge = sample.knowledge
    book = knowledge.rulebook.plus(selection.definitions)
    coverage = AspectCoverage(sample, book)
    vectors = embed_terms(sample, np.flatnonzero(coverage.covered), seed)
    free = _find_candidates(sample, selection) & ~coverage.covered
    additions = extend_aspects(coverage, vectors, free)
    free &= ~np.isin(sample.terms.names, [word for each in additions for word in each.keywords])
    taken = {key.casefold() for key in (*book.homes, *knowledge.deleted)}
    found = Clustering(coverage, vectors, free).find_aspects(*least)
    new = (each for each in found if f"aspect/{aspect_name(each.title)}".casefold() not in taken)
    return [*additions, *islice(new, count)]


def _find_candidates(sample: ReviewSample, selection: LibraryChoice) -> Mask:
    """The terms that are neither the thing reviewed, the reviewer's own circumstances, a mere
    verdict, a part of a word, nor one that a person has deleted."""
    usage, deleted = sample.usage, sample.knowledge.deleted
    barred = selection.subjects | (
        sample.classes.relative if selection.definitions else frozenset()
    )
    listed = [
        word_key(name) in deleted or not barred.isdisjoint([name, *name.split()])
        for name in sample.terms.names
    ]
    unit = usage.counted > (0.4 if selection.definitions else 1)  # the library has rules for these
    partial = usage.fragment >= 0.7
    return ~(sample.generic | (usage.owned > 0.6) | partial | unit | listed)
