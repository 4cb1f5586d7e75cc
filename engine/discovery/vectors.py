"""How alike terms are: in the language at large, and by how these reviews use them."""

from dataclasses import dataclass

import numpy as np

from ..nlp.embeddings import Vectors, embed, unit
from ..nlp.tokens import Ints
from .sample import ReviewSample
from .terms import Terms, incidence

MOST_TERMS = 1500
# The multilingual encoder puts all the words that it barely knows together, along its main axes.
AXES = {"en": 0, "pt": 3}
WORD2VEC_WORDS = 400_000  # how many words Word2Vec sees, over all its epochs


@dataclass(frozen=True, eq=False)
class TermVectors:
    """Unit vectors for some terms, commonest first. Their dot products are similarities."""

    terms: Ints
    meaning: Vectors  # the encoder's, of the term alone
    use: Vectors  # of its sentences here, and Word2Vec's
    blend: Vectors  # two thirds its meaning, and a third its use in these reviews


def embed_terms(sample: ReviewSample, also: Ints, seed: int = 0) -> TermVectors:
    """Vectors for the commonest terms, and for some others."""
    terms = sample.terms
    order = np.argsort(-terms.reviews, kind="stable")
    chosen = order[(np.arange(len(order)) < MOST_TERMS) | np.isin(order, also)]
    language = sample.knowledge.language
    # With a few terms alone, centring would also take away what makes them alike.
    words = [*(terms.names[term] for term in chosen), *sample.classes.qualities]
    meaning = _centre(embed(words, language), AXES[language])[: len(chosen)]
    use = np.hstack([_embed_contexts(terms, chosen, meaning), _train(terms, chosen, seed)])
    return TermVectors(chosen, meaning, unit(use), unit(np.hstack([2 * meaning, use])))


def _centre(vectors: Vectors, axes: int = 0) -> Vectors:
    """Without the mean and the first principal axes (Mu and Viswanath, 2018)."""
    vectors = vectors - vectors.mean(axis=0)
    main = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, : axes * (len(vectors) > 200)]
    return unit(vectors - vectors @ main @ main.T)


def _embed_contexts(terms: Terms, chosen: Ints, meaning: Vectors) -> Vectors:
    """The mean of each term's sentences, each of which is the IDF-weighted sum of its terms."""
    sentence = terms.tokens.sentence[terms.head]
    table = incidence(sentence, terms.term, (sentence[-1] + 1, len(terms)))[:, chosen]
    sentences = unit(table @ (meaning * np.log((sentence[-1] + 2) / table.sum(axis=0))[:, None]))
    return unit(table.T @ (sentences - sentences.mean(axis=0)))


def _train(terms: Terms, chosen: Ints, seed: int) -> Vectors:
    """The corpus's own word vectors, by skip-gram. More workers would not repeat a result."""
    from gensim.models import Word2Vec

    names = np.array(terms.names, object)[terms.term]
    reviews = [each.tolist() for each in np.split(names, np.flatnonzero(np.diff(terms.review)) + 1)]
    epochs = int(np.clip(WORD2VEC_WORDS // len(names), 2, 40))
    model = Word2Vec(
        reviews, vector_size=48, window=4, sg=1, min_count=1, epochs=epochs, seed=seed, workers=1
    )
    return _centre(model.wv[[terms.names[term] for term in chosen]])
