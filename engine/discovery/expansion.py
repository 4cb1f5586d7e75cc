"""Gives the known aspects more words from the reviews: synonyms, dishes, parts and brands."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...dsl.rulebook import Rulebook
from ..nlp.embeddings import unit
from ..nlp.tokens import Mask
from .coverage import AspectCoverage
from .proposals import WordGroup
from .vectors import TermVectors

NEIGHBOURS = 7
LEAST_USE = 0.4
# The least similarity of a neighbour, and of a synonym. The multilingual encoder's run higher.
SIMILARITIES = {"en": (0.36, 0.68), "pt": (0.46, 0.78)}


def extend_aspects(coverage: AspectCoverage, vectors: TermVectors, free: Mask) -> list[WordGroup]:
    """The `free` nouns whose nearest nouns, in meaning and in use, are the words of one topic.

    Verbs have too many senses, and an opinion word would be a mention of whatever it judges.
    """
    sample, book = coverage.sample, coverage.book
    usage, (near, synonym) = sample.usage, SIMILARITIES[sample.knowledge.language]
    nouns = (usage.noun + usage.proper)[vectors.terms] > 0.7
    terms, views = vectors.terms[nouns], (vectors.meaning[nouns], vectors.blend[nouns])
    names = [sample.terms.names[term] for term in terms]
    similarities = np.minimum(*(view @ view.T for view in views))
    fitting = _find_fitting_topics(coverage, vectors)
    found: dict[str, list[int]] = {}
    for term, name, similarity in zip(terms, names, similarities, strict=True):
        if not free[term] or usage.opinion[term] >= 0.3:
            continue
        order = np.argsort(-similarity, kind="stable")[: (similarity >= near).sum()]
        # "Root" is no "root cause", though the encoder finds them alike.
        others = (n for n in order if names[n] != name and name not in names[n].split())
        nearest = list(islice(others, NEIGHBOURS))
        owners = [book.owners.get(names[n]) for n in nearest]
        if usage.proper[term] >= 0.5:  # it may be a person's name
            aspect = _vote(owners, 4, book)
        elif owners and owners[0] and similarity[nearest[0]] >= synonym:
            aspect = owners[0]
        else:
            aspect = _vote(owners, 2 if len(owners) < 4 else 3, book)
        if aspect and (topic := book.lineage(aspect)[-1]) == fitting.get(term):
            # A child without keywords is a reason, which no mere noun gives.
            found.setdefault(aspect if book.aspects[aspect].keywords else topic, []).append(term)
    return [WordGroup(sample.terms.spell(found[name]), extends=name) for name in sorted(found)]


def _find_fitting_topics(coverage: AspectCoverage, vectors: TermVectors) -> dict[int, str]:
    """For each term, the topic whose words keep the most similar company. This tells the senses
    apart: among lounges, "coach" is no member of staff."""
    owners = (coverage.owners[term] for term in vectors.terms)
    topics = np.array([coverage.book.lineage(owner)[-1] if owner else "" for owner in owners])
    if not (names := sorted(set(topics.tolist()) - {""})):
        return {}
    weighted = vectors.use * np.sqrt(coverage.sample.terms.reviews[vectors.terms, None])
    centres = unit(np.array([weighted[topics == name].sum(axis=0) for name in names]))
    similarity = vectors.use @ centres.T
    best = zip(
        vectors.terms.tolist(), similarity.argmax(axis=1), similarity.max(axis=1), strict=True
    )
    return {term: names[topic] for term, topic, score in best if score >= LEAST_USE}


def _vote(owners: Sequence[str | None], least: int, book: Rulebook) -> str | None:
    """The aspect, or else the topic, that has so many neighbours while no other has any."""
    votes = [owner for owner in owners if owner]
    topics = {book.lineage(owner)[-1] for owner in votes}
    if len(topics) != 1 or len(votes) < least:
        return None
    return votes[0] if len(set(votes)) == 1 else topics.pop()
