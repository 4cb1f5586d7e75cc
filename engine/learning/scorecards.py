"""Fits weighted clues to the topics of texts.

A teacher learns the labels, and marks each sentence of the gold data and of the stored reviews. A
logistic regression over words copies those marks, and is pruned until it fits its file.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, zip_longest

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
from ..nlp.tokens import Floats, Mask, Tokens
from .task import LearningTask
from .teacher import mark_sentences
from .vocabulary import embed_centred, embed_if_possible, library_aspects

MOST_UNLABELLED = 60_000  # tokens of the stored reviews
MOST_WORDS = 6000
MOST_LIBRARY_WORDS = 1500
CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "INTJ")
SHARPNESS = 8  # the log odds that a unit of the teacher's score stands for
LONE_WORD = 0.5  # what a word by itself counts for, against a sentence
FEWEST_AGAINST = 15  # sentences with a word, for it to count against a topic
HIGHEST_BIAS = -1.0  # a scorecard needs clues to fire, however common its topic
FAINTEST = 0.15  # a smaller weight is left out
WEIGHT_SIZE = 7.7  # bytes that a weight, its comma and its share of a line take
SIZE_PER_SENTENCE = 50  # few texts vouch for few words
ITERATIONS = 30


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
    if not words:
        return [frozenset()] * labels.shape[1]
    index = WordList(
        WORD_ATTRIBUTES["word"], [Entry(word, n) for n, word in enumerate(words)], task.language
    )
    # The rows are the sentences, and then each word by itself.
    rows = [_count_words(index, each, len(words)) for each in corpora]
    counts = sparse.csr_array(sparse.vstack([*rows, sparse.eye_array(len(words))]), dtype="f")
    texts = [text for each in corpora for text in join_sentences(each)]
    vectors = embed_if_possible([*texts, *words], task.language)
    meanings = embed_centred(words, task.language)
    text_of = gold.document_of(gold.sentence_bounds[:-1])
    shared = np.hstack([0.55 * meanings, 0.8 * groups])  # the scales say how much each counts
    targets = expit(SHARPNESS * mark_sentences(counts, shared, vectors, text_of, labels))

    trust = np.ones_like(targets)
    trust[: len(found)], trust[len(texts) :] = ~found, LONE_WORD
    student = _Student(counts, targets, trust)
    weights, bias = student.fit(np.hstack([1.5 * meanings, 0.75 * groups]))
    uses, alone = counts[: len(texts)].sum(axis=0)[:, None], targets[len(texts) :]
    # Against junk: the rarer a word, the more it must suggest its topic by itself.
    needed = np.select([uses >= 3, groups.any(axis=1, keepdims=True)], [0.12, 0.3], 0.8)
    has_evidence = np.where(weights > 0, alone > needed, uses >= FEWEST_AGAINST)
    costs = np.array([len(word.encode()) + 2 * (" " in word) + WEIGHT_SIZE for word in words])
    size = min(size, SIZE_PER_SENTENCE * (len(texts) + 50))
    parts = _find_parts(words)
    for room in 3 * size, size:
        is_needless = parts @ (weights >= -bias) & (weights > 0)  # a word in it is enough
        worth = student.value_clues(weights, bias) * has_evidence * ~is_needless
        kept = _choose_clues(worth * (abs(weights) > -FAINTEST * bias), costs / room)
        weights, used = weights * kept, kept.any(axis=1)
        smaller = replace(student, counts=counts[:, used])
        weights[used], bias = smaller.fit(shared[used, :0], (weights[used], bias))
    scaled = (weights / -np.minimum(bias, HIGHEST_BIAS)).astype(float).round(1)
    return [
        frozenset(Entry(w, s) for w, s in zip(words, column, strict=True) if abs(s) > FAINTEST)
        for column in scaled.T.tolist()
    ]


def _sample_reviews(task: LearningTask) -> Tokens | None:
    if not (stored := task.unlabelled):
        return None
    return select(stored, np.arange(0, stored.documents, -(-len(stored) // MOST_UNLABELLED)))


def join_sentences(tokens: Tokens) -> list[str]:
    """The text of each sentence."""
    every = np.arange(len(tokens))
    starts, ends = tokens.characters(every, every + 1)
    gaps = np.where(starts > np.roll(ends, 1), " ", "").tolist()
    words = list(map(str.__add__, gaps, tokens.strings("ORTH", every)))
    return ["".join(words[a:b]).strip() for a, b in pairwise(tokens.sentence_bounds.tolist())]


def _choose_words(
    task: LearningTask, corpora: Sequence[Tokens], labels: Mask
) -> tuple[list[str], Vectors]:
    """The lemmas that are mostly content words in the texts, and some words of the library.
    Also returns which words each aspect of the library has."""
    gold, counts = task.gold.tokens, Counter[str]()
    for tokens in corpora:
        tagged = zip(*(tokens.strings(a, slice(None)) for a in ("LEMMA", "POS")), strict=True)
        for (lemma, tag), count in Counter(tagged).items():
            # A name enters a rule file only from the gold data, and only if it recurs there.
            fewest = (
                (3 if tokens is gold else np.inf) if tag == "PROPN" else 1 + (tokens is not gold)
            )
            if lemma.isalpha() and len(lemma) > 1 and count >= fewest:
                counts[lemma.lower()] += count if tag in CONTENT else -count
    lists = [each.words(*OWNED_KINDS, "good", "bad") for each in library_aspects(task.language)]
    offered = _offer_words(gold, labels, lists)[: min(MOST_LIBRARY_WORDS, 5 * len(labels))]
    words = sorted({*dict((+counts).most_common(MOST_WORDS)), *offered})
    numbers, groups = {w: n for n, w in enumerate(words)}, np.zeros((len(words), len(lists)), "f")
    for column, each in enumerate(lists):
        groups[[numbers[word] for word in each if word in numbers], column] = 1
    return words, groups[:, groups.sum(axis=0) > 1]


def _offer_words(gold: Tokens, labels: Mask, lists: Sequence[frozenset[str]]) -> list[str]:
    """The words of the lists that go with a label. The labels take turns, best list first."""
    texts: dict[str, set[int]] = {}
    places = gold.document_of(np.arange(len(gold))).tolist()
    for lemma, text in zip(gold.strings("LEMMA", slice(None)), places, strict=True):
        texts.setdefault(lemma.lower(), set()).add(text)
    sizes, fits = labels.sum(axis=0), np.zeros((len(lists), labels.shape[1]))
    for number, words in enumerate(lists):
        uses = [texts[word] for word in words if word in texts]
        rows = list(set().union(*uses))
        hits = labels[rows].sum(axis=0)
        # One word proves nothing: a laptop's keyboard has no kin in the list for music.
        hits *= sum(labels[list(each)].mean(axis=0) > 0.3 for each in uses) > 1
        is_telling = hits > 1 + len(rows) * (0.2 + sizes / len(labels))
        fits[number] = is_telling * hits / (len(rows) + sizes)  # half its F1
    queues = (
        [
            word.lower()
            for number in np.argsort(-fit, kind="stable")[: np.count_nonzero(fit)]
            for word in sorted(lists[number], key=lambda word: (word.count(" "), word))
        ]
        for fit in fits.T
    )
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues)))))


def _find_parts(words: Sequence[str]) -> sparse.csr_array:
    """Which single words each phrase holds."""
    numbers = {word: number for number, word in enumerate(words)}
    parts = sparse.lil_array((len(words),) * 2, dtype=bool)
    for phrase in (word for word in words if " " in word):
        parts[numbers[phrase], [numbers[w] for w in phrase.split() if w in numbers]] = True
    return sparse.csr_array(parts)


def _count_words(words: WordList, tokens: Tokens, size: int) -> sparse.csr_array:
    """Which words each sentence has, found as the rules will find them."""
    spans, _, number = words.find_entries(Index(tokens))
    cells = tokens.sentence[spans.start], number.astype(np.intp)
    shape = len(tokens.sentence_bounds) - 1, size
    return sparse.csr_array((np.ones(len(spans), bool), cells), shape)  # repeats count once


@dataclass(frozen=True)
class _Student:
    """Rows of word counts, each with its chance of every topic and how far to trust that."""

    counts: sparse.csr_array
    targets: Vectors
    trust: Vectors

    def fit(
        self, shared: Vectors, earlier: tuple[Vectors, Vectors] | None = None
    ) -> tuple[Vectors, Vectors]:
        """The weights and biases of an L2 logistic regression, for all topics at once.

        A word's weight is a part of its own, plus `shared` times common coefficients. After an
        `earlier` fit, only the weights that it kept move, and they are drawn towards its values.
        """
        counts, targets, trust, size = self.counts, self.targets, self.trust, len(shared)
        prior, start = earlier or (np.float32(0), np.float32(-3))
        # The optimiser converges far sooner when each parameter is scaled by its curvature.
        transposed, bend = counts.T.tocsr(), trust * (targets * (1 - targets) + 0.005)
        bends = transposed @ bend, ((counts @ shared) ** 2).T @ bend, bend.sum(axis=0)
        steps = 1 / np.sqrt(1 + np.vstack(bends))
        if earlier:
            steps *= np.vstack([prior != 0, start < HIGHEST_BIAS])

        def unpack(flat: Floats) -> tuple[Vectors, Vectors, Vectors]:
            table = (flat.reshape(steps.shape) * steps).astype(np.float32)
            weights = np.add(prior + table[:size], shared @ table[size:-1], dtype=np.float32)
            return table[:-1], weights, np.minimum(start, HIGHEST_BIAS) + table[-1]

        def loss(flat: Floats) -> tuple[float, Floats]:
            parts, weights, bias = unpack(flat)
            sums = counts @ weights + bias
            errors = trust * (expit(sums) - targets)
            slopes = transposed @ errors
            gradient = np.vstack([np.vstack([slopes, shared.T @ slopes]) + parts, errors.sum(0)])
            value = (trust * (_softplus(sums) - targets * sums)).sum(dtype=float)
            return value + (parts**2).sum(dtype=float) / 2, (gradient * steps).astype(float).ravel()

        options = {"maxiter": ITERATIONS, "maxcor": 5}
        best = minimize(loss, np.zeros(steps.size), jac=True, method="L-BFGS-B", options=options)
        return unpack(best.x)[1:]

    def value_clues(self, weights: Vectors, bias: Vectors) -> Floats:
        """How much the removal of each weight would change what is said of the rows."""
        sums, (row, word) = self.counts @ weights + bias, self.counts.nonzero()
        worth = np.zeros(weights.shape)
        for topic in range(len(bias)):
            before, weight = sums[row, topic], weights[word, topic]
            change = _softplus(before - weight) - _softplus(before) + expit(before) * weight
            worth[:, topic] = np.bincount(word, self.trust[row, topic] * change, len(weights))
        return worth


def _softplus(sums: Vectors) -> Vectors:
    return np.maximum(sums, 0) + np.log1p(np.exp(-abs(sums)))  # far quicker than np.logaddexp


def _choose_clues(worth: Floats, costs: Floats) -> Mask:
    """The weights that are worth most for their words' costs, until those add up to 1."""
    order = np.argsort(-worth.round(5) / costs[:, None], axis=None, kind="stable")
    spent = costs.repeat(worth.shape[1])[order].cumsum()[np.argsort(order)]
    return (spent.reshape(worth.shape) <= 1) & (worth > 0.001)
