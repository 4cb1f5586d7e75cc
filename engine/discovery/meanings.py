"""How alike terms are: by their company in the reviews, and in the language at large."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.sparse import csr_array

from ..nlp import models
from ..nlp.tokens import Ints
from .sample import Sample
from .terms import Terms, incidence

Vectors = NDArray[np.float32]

CONTEXTS = 1500  # the commonest terms, among which a term's company is counted
DIMENSIONS = 50


class Meanings:
    """Vectors for some of the terms, whose dot products are similarities."""

    def __init__(self, sample: Sample, chosen: Ints) -> None:
        terms, language, model = sample.terms, sample.knowledge.language, sample.knowledge.model
        sentences = _distinct_sentences(terms)
        self._company = _company(sentences, terms, chosen)
        names = [terms.names[term] for term in chosen]
        self.general = _centred(_general(names, language, model))
        # The more sentences use a term, the more they are trusted over the language at large.
        uses = sentences.sum(axis=0)[chosen, None]
        self._trust = 0.15 + 0.5 * uses / (uses + 40)
        if language == "en":
            self._trust[[_in_crumbs(name) for name in names]] = 0.7

    def vectors(self, random: np.random.Generator | None = None) -> Vectors:
        """With `random`, as they might have come out of other such reviews."""
        company, general = self._company, self.general
        if random:
            company = random.poisson(company).astype(np.float32)
            general = unit(general * (random.random(general.shape[1]) < 0.7))
        parts = _factored(company) * np.sqrt(self._trust), general * np.sqrt(1 - self._trust)
        return unit(np.hstack(parts))


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _centred(vectors: Vectors) -> Vectors:
    """Without what all the vectors share. One of zeros, for an unknown word, stays so."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0) * vectors.any(axis=1, keepdims=True))


def _distinct_sentences(terms: Terms) -> csr_array:
    """The terms of each sentence. Stock sentences count once, or their words would seem akin."""
    sentence = terms.tokens.sentence[terms.head]
    table = incidence(sentence, terms.term, (sentence[-1] + 1, len(terms)))
    fingerprints = table @ np.random.default_rng(0).random(len(terms))
    return table[np.unique(fingerprints, return_index=True)[1]]


def _company(table: csr_array, terms: Terms, chosen: Ints) -> Vectors:
    """How often each term shares a sentence with each common one. A long sentence counts less."""
    common = np.argsort(-terms.reviews, kind="stable")[:CONTEXTS]
    weights = np.minimum(1, 4 / np.maximum(table.sum(axis=1), 1))
    counts = (table[:, chosen].multiply(weights[:, None]).T @ table[:, common]).toarray()
    counts[chosen[:, None] == common] *= 0.1  # a term's own column ties it to its companions
    return counts.astype(np.float32)


def _factored(counts: Vectors) -> Vectors:
    """Positive PMI, reduced by SVD: what Word2Vec approximates (Levy and Goldberg, 2014)."""
    contexts = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1, keepdims=True) * contexts / max(contexts.sum(), 1)
    rows = _centred(np.log((counts + 0.5) / (expected + 0.5)).clip(min=0))
    top = max(0, len(rows) - DIMENSIONS), len(rows) - 1
    values, vectors = eigh(rows @ rows.T, subset_by_index=top)
    return unit(vectors * np.sqrt(values.clip(min=0)))


def _general(names: list[str], language: str, model: str) -> Vectors:
    """spaCy's small English table gives "appointment", "room" and "parking" one vector."""
    if language == "en":
        return np.array([_english(name) for name in names], np.float32)
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(models.locate(model) / "vocab")
    words = ([w for w in name.split() if len(w) > 2] for name in names)
    return np.array([unit(np.array([vocab.get_vector(w) for w in ws])).sum(axis=0) for ws in words])


def _english(name: str) -> Vectors:
    pieces, table = _wordllama()
    return table[pieces(name)].astype(np.float32).mean(axis=0)


def _in_crumbs(name: str) -> bool:
    """Whether a word's pieces are too short to mean much: "sushi" comes out close to "rush"."""
    pieces = len(_wordllama()[0](name))
    return " " not in name and pieces > 1 and len(name) < 3 * pieces


@cache
def _wordllama() -> tuple[Callable[[str], list[int]], Vectors]:
    """Read from the package's files: importing it would take over the root logger."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    locate = distribution("wordllama").locate_file
    path = locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
    tokenizer = Tokenizer.from_file(str(path)).compile()
    table = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids, table[
        "embedding.weight"
    ]
