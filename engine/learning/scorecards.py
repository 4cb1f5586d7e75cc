"""Fits weighted clues to the topics of texts.

A teacher, which also reads sentence vectors, learns the labels and marks each sentence of the gold
data and of the stored reviews. A linear model over words copies those marks, and is then pruned.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ...dsl.model import OWNED_KINDS, Entry
from ..matching.compiler import WORD_ATTRIBUTES
from ..matching.index import Index
from ..matching.words import WordList
from ..nlp.embeddings import Vectors
from ..nlp.splicing import select
from ..nlp.tokens import Floats, Ints, Mask, Tokens
from .task import LearningTask
from .vocabulary import embed_centred, library_aspects

MOST_UNLABELLED = 60_000  # tokens of the stored reviews
MOST_WORDS = 6000
MOST_LIBRARY_WORDS = 1500
PAIR_SUPPORT = 5
PENALTY = 2.0
STUDENT_PENALTY = 1.0
VECTOR_SCALE, LIBRARY_SCALE, SENTENCE_SCALE = 1.5, 0.5, 4.0  # how far each may move a weight
LONE_WORD = 0.3  # what a word by itself counts for, against a sentence
FEW = 20  # a topic with this many texts is offered twice the odds
HIGHEST_BIAS = -1.0
WEIGHT_SIZE = 7.7  # bytes that a weight, its comma and its share of a line take
SIZE_PER_SENTENCE = 50
LEAST_WORTH = 0.001
ITERATIONS = 40


@threadpool_limits.wrap(1)  # the same sums on any machine
def fit_scorecards(
    task: LearningTask, labels: Mask, found: Mask, size: int
) -> list[frozenset[Entry]]:
    """For each column of `labels`, which has a row for each text, clues that reach 1 together.

    `found` marks the sentences that other rules cover. The clues take about `size` bytes.
    """
    gold, stored = task.gold.tokens, _sample_reviews(task)
    corpora = [gold, stored] if stored else [gold]
    words, groups = _choose_words(task, corpora, labels)
    index = WordList(
        WORD_ATTRIBUTES["word"], [Entry(word, n) for n, word in enumerate(words)], task.language
    )
    # The rows are the sentences, and then each word by itself.
    rows = [_count_words(index, each, len(words)) for each in corpora]
    counts = sparse.csr_array(sparse.vstack([*rows, sparse.eye_array(len(words))]), dtype="f")
    texts = [text for each in corpora for text in _join_sentences(each)]
    sentences = embed_centred([*texts, *words], task.language)
    lone = np.array([" " not in word for word in words]) | groups.any(axis=1)
    vectors = embed_centred(words, task.language) * lone[:, None]  # a pair's would count twice
    shared = np.hstack([VECTOR_SCALE * vectors, LIBRARY_SCALE * groups])
    text_of = gold.document_of(gold.sentence_bounds[:-1])
    targets = _teach(counts, sentences, shared, text_of, labels)

    trust = np.append(np.ones(len(texts)), LONE_WORD * lone)[:, None].repeat(len(found.T), 1)
    trust[: len(found)] *= ~found
    # A word that no text has is listed only for a topic that it gives away by itself.
    trust[len(texts) :] *= (counts.sum(axis=0) > 1)[:, None] | (targets[len(texts) :] > 0.5)
    weights, bias = _fit_logistic(counts, shared, targets, trust, STUDENT_PENALTY)
    costs = np.array([len(word.encode()) + 2 * (" " in word) + WEIGHT_SIZE for word in words])
    size = min(size, SIZE_PER_SENTENCE * (len(texts) + 50))  # few texts vouch for few words
    for room in 3 * size, size:
        kept = _choose_clues(counts, weights, bias, trust, costs / room)
        # A scorecard needs clues to fire, so a catch-all topic must earn its sum like any other.
        start = np.minimum(bias, HIGHEST_BIAS)
        weights, bias = _fit_logistic(
            counts, shared[:, :0], targets, trust, STUDENT_PENALTY, weights * kept, kept, start
        )
    scaled = weights / np.maximum(-bias - np.log1p(FEW / labels.sum(axis=0)), 0.5)
    return [
        frozenset(Entry(words[n], weight) for n, weight in enumerate(column.tolist()) if weight)
        for column in scaled.astype(float).round(1).T
    ]


def _sample_reviews(task: LearningTask) -> Tokens | None:
    if not (stored := task.unlabelled):
        return None
    return select(stored, np.arange(0, stored.documents, -(-len(stored) // MOST_UNLABELLED)))


def _join_sentences(tokens: Tokens) -> list[str]:
    words = tokens.strings("LOWER", slice(None))
    return [" ".join(words[a:b]) for a, b in pairwise(tokens.sentence_bounds.tolist())]


def _choose_words(
    task: LearningTask, corpora: Sequence[Tokens], labels: Mask
) -> tuple[list[str], Vectors]:
    """The texts' lemmas and common pairs, and the words of the library's aspects that go with a
    label. Also returns which words each aspect of the library has."""
    gold, counts = task.gold.tokens, Counter[str]()
    lemmas = [word.lower() for word in gold.strings("LEMMA", slice(None))]
    for tokens in corpora:
        tagged = Counter(
            zip(*(tokens.strings(a, slice(None)) for a in ("LEMMA", "POS")), strict=True)
        )
        for (lemma, tag), count in tagged.items():
            # A name enters a rule file only from the gold data, and only if it recurs there.
            if lemma.isalpha() and (tag != "PROPN" or (tokens is gold and count > 2)):
                counts[lemma.lower()] += count if tokens is gold or count > 1 else 0
    pairs = Counter(p for text in _join_sentences(gold) for p in pairwise(text.split()))
    counts.update(
        {" ".join(p): n for p, n in pairs.items() if n >= PAIR_SUPPORT and "".join(p).isalpha()}
    )
    texts: dict[str, set[int]] = {}
    for lemma, text in zip(lemmas, gold.document_of(np.arange(len(gold))).tolist(), strict=True):
        texts.setdefault(lemma, set()).add(text)

    def measure_fit(words: frozenset[str]) -> float:
        """The best F1 of these words against a label, if they are right often enough."""
        rows = sorted(set().union(*(texts.get(word, ()) for word in words)))
        hits = labels[rows].sum(axis=0)
        telling = hits > 1 + len(rows) * (0.2 + labels.mean(axis=0))
        return (telling * hits / (len(rows) + labels.sum(axis=0))).max()

    lists = [each.words(*OWNED_KINDS, "good", "bad") for each in library_aspects(task.language)]
    fitting = sorted(((measure_fit(each), sorted(each)) for each in lists), reverse=True)
    offered = list(dict.fromkeys(word.lower() for fit, each in fitting if fit for word in each))
    common = (word for word, _ in (+counts).most_common(MOST_WORDS))
    words = sorted({*common, *offered[: min(MOST_LIBRARY_WORDS, 5 * len(labels))]})
    groups = np.array([[word in each for each in lists] for word in words], "f")
    groups = groups.reshape(len(words), len(lists))
    return words, groups[:, groups.sum(axis=0) > 1]


def _count_words(words: WordList, tokens: Tokens, size: int) -> sparse.csr_array:
    """Which words each sentence has, found as the rules will find them."""
    spans, _, number = words.find_entries(Index(tokens))
    cells = tokens.sentence[spans.start], number.astype(np.intp)
    shape = len(tokens.sentence_bounds) - 1, size
    return sparse.csr_array((np.ones(len(spans), bool), cells), shape)  # repeats count once


def _teach(
    counts: sparse.csr_array, sentences: Vectors, shared: Vectors, text_of: Ints, labels: Mask
) -> Vectors:
    """Each sentence's chance of each topic. The first rows are the gold data's sentences."""

    def describe(counts: sparse.csr_array, vectors: Vectors) -> tuple[sparse.csr_array, Vectors]:
        return counts * (3 / np.sqrt(counts.sum(axis=1) + 4))[:, None], SENTENCE_SCALE * vectors

    rows = np.arange(len(text_of))
    pooling = sparse.csr_array((np.ones(len(rows), "f"), (text_of, rows)), (len(labels), len(rows)))
    pooled = pooling @ sentences[rows] / np.sqrt(pooling.sum(axis=1).clip(1))[:, None]
    blocks = describe((pooling @ counts[rows]).sign(), pooled.astype("f"))
    texts = sparse.csr_array(sparse.hstack(list(map(sparse.csr_array, blocks))))
    padded = np.pad(shared, ((0, sentences.shape[1]), (0, 0)))
    balance = np.sqrt((~labels).sum(axis=0) / labels.sum(axis=0))  # halfway to equal classes
    weights, bias = _fit_logistic(texts, padded, labels, np.where(labels, balance, 1), PENALTY)
    words, vectors = describe(counts, sentences)
    return expit(words @ weights[: len(shared)] + vectors @ weights[len(shared) :] + bias)


def _fit_logistic(
    counts: sparse.csr_array,
    shared: Vectors,
    targets: Vectors | Mask,
    trust: Vectors,
    penalty: float,
    prior: Vectors | float = 0.0,
    free: Mask | bool = True,
    start: Vectors | float = -2.0,
) -> tuple[Vectors, Vectors]:
    """Logistic regression with an L2 penalty, for all topics at once. Returns weights and biases.

    A word's weight is its prior, plus a part of its own, plus `shared` times common coefficients.
    """
    size, topics, transposed = len(shared), targets.shape[1], counts.T.tocsr()
    targets, trust = targets.astype("f"), trust.astype("f")
    # The optimiser converges far sooner when frequent words take smaller steps.
    steps = free / np.sqrt(1 + 0.05 / penalty * transposed.power(2).sum(axis=1))[:, None]

    moves = 0.1 * ((start < HIGHEST_BIAS) | (free is True))

    def unpack(flat: Vectors) -> tuple[Vectors, Vectors, Vectors]:
        table = flat.astype("f").reshape(-1, topics)
        return table[:size] * steps, np.float32(0.1) * table[size:-1], moves * table[-1] + start

    def loss(flat: Vectors) -> tuple[float, Vectors]:
        own, common, bias = unpack(flat)
        sums = counts @ (prior + own + shared @ common) + bias
        errors = trust * (expit(sums) - targets)
        slopes = transposed @ errors
        value = (trust * (np.logaddexp(0, sums) - targets * sums)).sum(dtype=float)
        parts = (slopes + penalty * own) * steps, 0.1 * (shared.T @ slopes + penalty * common)
        gradient = np.vstack([*parts, moves * errors.sum(axis=0)]).ravel().astype(float)
        return value + penalty / 2 * float((own**2).sum() + (common**2).sum()), gradient

    origin = np.zeros((size + shared.shape[1] + 1) * topics)
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    own, common, bias = unpack(
        minimize(loss, origin, jac=True, method="L-BFGS-B", options=options).x
    )
    return (prior + own + shared @ common).astype("f"), bias


def _choose_clues(
    counts: sparse.csr_array, weights: Vectors, bias: Vectors, trust: Vectors, costs: Floats
) -> Mask:
    """The weights whose removal would most change what the model says of the sentences, for
    their costs. The costs of those kept add up to 1."""
    sums, (sentence, word) = counts @ weights + bias, counts.nonzero()
    worth = np.zeros(weights.shape)
    for topic in range(len(bias)):
        before, weight = sums[sentence, topic], weights[word, topic]
        change = np.logaddexp(0, before - weight) - np.logaddexp(0, before) + expit(before) * weight
        worth[:, topic] = np.bincount(word, trust[sentence, topic] * change, len(weights))
    order = np.argsort(-worth.round(5) / costs[:, None], axis=None, kind="stable")
    spent = costs.repeat(len(bias))[order].cumsum()[np.argsort(order)]
    return (spent.reshape(worth.shape) <= 1) & (worth > LEAST_WORTH)
