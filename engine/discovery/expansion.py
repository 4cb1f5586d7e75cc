"""Gives the known aspects more words from the reviews: synonyms, dishes, parts and the like."""

import numpy as np

from ..nlp.embeddings import unit
from ..nlp.tokens import Mask
from .coverage import AspectCoverage
from .proposals import WordGroup
from .vectors import TermVectors

NEIGHBOURS = 3
LEAST_USE = 0.4
LEAST_COMPANY = 0.35  # the share of a word's sentences that mention its topic by other words
# The least similarity to a topic's nearest words, and to a synonym. The multilingual encoder's run
# higher.
SIMILARITIES = {"en": (0.38, 0.68), "pt": (0.48, 0.78)}
MARGIN = 0.03  # how much nearer a word of another topic may be


def extend_aspects(coverage: AspectCoverage, vectors: TermVectors, free: Mask) -> list[WordGroup]:
    """The `free` nouns that are used as one topic's words are, and are either synonyms of one of
    them, or like several and often beside them.

    Verbs have too many senses, an opinion word would be a mention of whatever it judges, and a
    name may be a person's.
    """
    sample, book = coverage.sample, coverage.book
    usage, (near, synonym) = sample.usage, SIMILARITIES[sample.knowledge.language]
    nouns = (usage.noun + usage.proper)[vectors.terms] > 0.7
    places = np.flatnonzero(nouns & coverage.covered[vectors.terms])
    known = [sample.terms.names[term] for term in vectors.terms[places]]
    owners = [coverage.owners[term] or "" for term in vectors.terms[places]]
    topics = np.array([book.lineage(owner)[-1] for owner in owners])
    plain = (free & (usage.opinion < 0.3) & (usage.proper < 0.5))[vectors.terms] & nouns
    found: dict[str, list[int]] = {}
    for place, topic in _find_fitting_topics(coverage, vectors).items():
        if not plain[place] or topic not in topics:
            continue
        term = vectors.terms[place]
        # "Root" is no "root cause", though the encoder finds them alike.
        apart = [sample.terms.names[term] not in name.split() for name in known]
        similarity = vectors.meaning[places] @ vectors.meaning[place] * apart
        own = np.where(topics == topic, similarity, 0)
        nearness = np.sort(own[topics == topic])[-NEIGHBOURS:].mean()
        like = nearness >= max(near, (similarity - own).max() - MARGIN)
        same = own.max() >= max(synonym, similarity.max())
        if same or (like and _keeps_company(coverage, term, topic)):
            # A child without keywords is a reason, which no mere noun gives.
            aspect = book.aspects[owners[own.argmax()]]
            found.setdefault(aspect.name if same and aspect.keywords else topic, []).append(term)
    return [WordGroup(sample.terms.spell(found[name]), extends=name) for name in sorted(found)]


def _find_fitting_topics(coverage: AspectCoverage, vectors: TermVectors) -> dict[int, str]:
    """For each place among the vectors, the topic whose words are used most alike. This tells the
    senses apart: among lounges, "coach" is no member of staff."""
    owners = (coverage.owners[term] for term in vectors.terms)
    topics = np.array([coverage.book.lineage(owner)[-1] if owner else "" for owner in owners])
    if not (names := sorted(set(topics.tolist()) - {""})):
        return {}
    weighted = vectors.use * np.sqrt(coverage.sample.terms.reviews[vectors.terms, None])
    centres = unit(np.array([weighted[topics == name].sum(axis=0) for name in names]))
    similarity = vectors.use @ centres.T
    fitting = np.flatnonzero(similarity.max(axis=1) >= LEAST_USE).tolist()
    return {place: names[similarity[place].argmax()] for place in fitting}


def _keeps_company(coverage: AspectCoverage, term: int, topic: str) -> bool:
    """Whether a term's sentences often mention a topic. Travellers write "economy" far from any
    word of price."""
    terms, mentions = coverage.sample.terms, coverage.annotation.mentions_of(topic)
    sentence = terms.tokens.sentence
    speaking = np.zeros(sentence[-1] + 1, bool)
    speaking[sentence[coverage.annotation.mentions.start[mentions]]] = True
    share = speaking[sentence[terms.head[terms.term == term]]].mean()
    return share >= max(LEAST_COMPANY, 1.5 * speaking.mean())
