"""Method 2: frequent terms, less those nearer to the general language than to the domain."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from spacy.util import get_lang_class

from ....dsl.diagnostics import AspectryError
from ....dsl.model import Definition
from ...nlp.tokens import Tokens
from ..task import LearningTask
from . import frequency

DOMAIN_WORDS = 10  # the most frequent candidates
GENERAL_WORDS = 20  # the most frequent stop words of three letters or more
EFFORT = 2_000_000  # tokens seen in training, so that a small corpus gets more epochs

log = logging.getLogger(__name__)


def learn(task: LearningTask) -> list[Definition]:
    return frequency.learn(task, make_pruner(task))


def make_pruner(task: LearningTask) -> frequency.Pruner:
    """Compares each candidate with two centroids. The domain's own words stay, and so does
    a candidate that has no vector."""
    sentences = _sentences(task.gold.tokens)
    vectors = _load(task.vectors) if task.vectors else _train(sentences, task)
    stop_words = get_lang_class(task.language).Defaults.stop_words
    common = Counter(w for words in sentences for w in words if len(w) > 2 and w in stop_words)

    def centroid(terms: Sequence[str]) -> np.ndarray:
        words = [word for term in terms for word in term.split() if word in vectors]
        if not words:
            return np.zeros(vectors.vector_size)
        return vectors.get_mean_vector(words, post_normalize=True)

    def prune(terms: Sequence[str]) -> frozenset[str]:
        general = centroid([word for word, _ in common.most_common(GENERAL_WORDS)])
        towards_domain = centroid(terms[:DOMAIN_WORDS]) - general
        near = (term for term in terms if centroid([term]) @ towards_domain >= 0)
        return frozenset([*terms[:DOMAIN_WORDS], *near])

    return prune


def _train(sentences: list[list[str]], task: LearningTask) -> KeyedVectors:
    if task.unlabelled:
        sentences = sentences + _sentences(task.unlabelled)
    else:
        log.info("No reviews are stored, so Word2Vec trains on the gold text alone.")
    epochs = min(50, max(3, EFFORT // sum(map(len, sentences))))
    # One worker, as threads would make the vectors differ from run to run.
    return Word2Vec(sentences, min_count=1, epochs=epochs, workers=1, seed=task.seed).wv


def _load(path: Path) -> KeyedVectors:
    try:
        name = str(path.resolve(strict=True))  # gensim would fetch a name that looks like a URL
        return KeyedVectors.load_word2vec_format(name, binary=path.suffix == ".bin")
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise AspectryError(
            f"Cannot read word vectors from {path}: {error}\n"
            "Give a file in word2vec's text format, or in its binary one with the suffix .bin."
        ) from None


def _sentences(tokens: Tokens) -> list[list[str]]:
    words = tokens.strings("LOWER", slice(None))
    return [words[start:end] for start, end in pairwise(tokens.sentence_bounds.tolist())]
