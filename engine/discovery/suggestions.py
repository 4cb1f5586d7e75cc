"""The words of the reviews that an aspect lacks."""

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.query.table import Table
from ..nlp.embeddings import unit
from ..nlp.tokens import Floats
from .coverage import AspectCoverage
from .vectors import embed_terms

LEAST_SIMILARITY = 0.3


def suggest_words(coverage: AspectCoverage, aspect: str, limit: int) -> Table:
    """The free terms nearest to an aspect's own. Nouns are keywords, and other words clues."""
    sample, terms = coverage.sample, coverage.sample.terms
    # A child's words are its parent's too.
    owners = [aspect if aspect in coverage.book.lineage(o or "") else o for o in coverage.owners]
    own = np.flatnonzero([owner == aspect for owner in owners])
    if not len(own):
        raise AspectryError(
            f"The reviews use the words of {aspect} too seldom to suggest more.\n"
            'Give it a commoner keyword. The query "terms" lists some.'
        )
    embedded = embed_terms(sample, own)
    chosen, vectors = embedded.terms, embedded.blend

    def similarity_to(name: str) -> Floats:
        """Half to the aspect as a whole, and half to its nearest term."""
        mine = np.array([owners[term] == name for term in chosen])
        centre = unit(np.sqrt(terms.reviews[chosen[mine]]) @ vectors[mine])
        return (vectors @ centre + (vectors @ vectors[mine].T).max(axis=1)) / 2

    scores = {name: similarity_to(name) for name in {owners[term] for term in chosen} if name}
    similarity = scores[aspect]
    fit = (similarity >= LEAST_SIMILARITY) & (similarity >= np.max([*scores.values()], axis=0))
    fit &= ~(coverage.covered | sample.generic)[chosen]
    order = [row for row in np.argsort(-similarity) if fit[row]]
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
