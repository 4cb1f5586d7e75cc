"""Words that the aspects lack: near ones for one aspect, and frequent ones for none."""

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.query.table import Row, Table
from ..matching.spans import holder
from .meanings import Meanings, unit
from .sample import Sample

CANDIDATES = 2000
LEAST_SIMILARITY = 0.3


def suggestions(sample: Sample, aspect: str, limit: int) -> Table:
    """The free terms nearest to an aspect's own. Nouns are keywords, and other words clues."""
    terms, owners = sample.terms, sample.owners
    own = np.flatnonzero([owner == aspect for owner in owners])
    if not len(own):
        raise AspectryError(
            f"The reviews use the words of {aspect} too seldom to suggest more.\n"
            'Give it a commoner keyword. The query "terms" lists some.'
        )
    common = np.argsort(-terms.reviews, kind="stable")[:CANDIDATES]
    chosen = np.union1d(own, common)
    meanings = Meanings(sample, chosen)
    # Leaning on the language at large puts synonyms before mere companions.
    vectors = unit(np.hstack([meanings.vectors(), 0.7 * meanings.general]))

    def similarity_to(name: str) -> np.ndarray:
        """Half to the aspect as a whole, and half to its nearest term."""
        mine = np.array([owners[term] == name for term in chosen])
        centre = unit(np.sqrt(terms.reviews[chosen[mine]]) @ vectors[mine])
        return (vectors @ centre + (vectors @ vectors[mine].T).max(axis=1)) / 2

    scores = {name: similarity_to(name) for name in {owners[term] for term in chosen} if name}
    similarity = scores[aspect]
    fit = (similarity >= LEAST_SIMILARITY) & (similarity >= np.max([*scores.values()], axis=0))
    order = [row for row in np.argsort(-similarity) if fit[row] and not sample.covered[chosen[row]]]
    covered = terms.presence(own)
    rows = (
        (
            terms.names[term],
            "keyword" if sample.usage.noun[term] >= 0.5 else "clue",
            round(float(score), 2),
            int(terms.reviews[term]),
            int((terms.presence(np.array([term])) & ~covered).sum()),
            sample.example(term),
        )
        for term, score in zip(chosen[order][:limit], similarity[order], strict=False)
    )
    return Table.of("term kind similarity reviews new example", rows, sample.notes)


def uncovered_terms(sample: Sample) -> list[Row]:
    """The nouns and noun phrases of no aspect, commonest first."""
    terms, mentions = sample.terms, sample.annotation.mentions
    free = np.flatnonzero((sample.usage.noun >= 0.5) & ~sample.covered)
    free = free[np.argsort(-terms.reviews[free], kind="stable")]
    reviews = terms.reviews[free]
    extracted = np.bincount(terms.term, holder(mentions.start, mentions.end, terms.head) >= 0)
    negative = (sample.complaints.astype(float) @ terms.in_reviews)[free] / reviews
    return [
        {
            "term": terms.names[term],
            "reviews": int(count),
            "frequency": round(float(count / len(sample.reviews)), 4),
            "negative_share": round(float(share), 4),
            "extracted": int(extracted[term]),
            "example": sample.example(term),
        }
        for term, count, share in zip(free, reviews, negative, strict=True)
    ]
