"""The default method: groups of terms that resampling agrees on, less those that are no aspect."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from threadpoolctl import threadpool_limits

from ..matching.words import Floats
from ..nlp.tokens import Ints, Mask
from .meanings import Meanings, Vectors
from .proposals import MOST_KEYWORDS, Topic
from .sample import Sample
from .usage import concentration

CANDIDATES = 600
ROUNDS = 100
TERMS_PER_CLUSTER = 5
AGREEMENT = 0.4  # the share of rounds in which a cluster's terms must be together
LIKENESS = 0.2  # the mean similarity of a keyword to the others
COHERENCE = -0.1  # the least mean NPMI of a keyword with the others
FEWEST_KEYWORDS = 2
KIND = 0.2  # the share of its uses over which a term names what is under review
SUBJECT_MATTER = 0.2
MOST_ASPECTS = 14


@dataclass(frozen=True, eq=False)
class _Cluster:
    """Terms, the weightiest first, and the similarity of each pair."""

    terms: Ints
    similarity: Vectors
    general: Vectors  # the similarity in the language at large

    def only(self, kept: Mask) -> _Cluster:
        pairs = np.ix_(kept, kept)
        return _Cluster(self.terms[kept], self.similarity[pairs], self.general[pairs])


@threadpool_limits.wrap(1)  # sums split among threads would differ in their last bits
def clustered_topics(sample: Sample, count: int | None, seed: int) -> list[Topic]:
    """Additions to the existing aspects, and the `count` weightiest new ones."""
    candidates = _candidates(sample)
    if len(candidates) < 3:
        return []
    meanings = Meanings(sample, candidates)
    vectors, general = meanings.vectors(), meanings.general
    whole = _Cluster(candidates, vectors @ vectors.T, general @ general.T)
    labels = _cut(_agreement(meanings, np.random.default_rng(seed)), 1 - AGREEMENT, "distance")
    clusters = [whole.only(labels == label) for label in dict.fromkeys(labels)]
    parts = [part for cluster in clusters for part in _parts(sample, cluster)]
    additions = [topic for part in parts for topic in _additions(sample, part)]
    added = {word for topic in additions for word in topic.keywords}
    aspects = [core for part in parts if (core := _core(sample, part, added))]
    aspects.sort(key=lambda core: -_weight(sample, core))
    if count is None:
        weights = [_weight(sample, core) for core in aspects]
        heavy = sum(weight > weights[0] / 15 for weight in weights)
        count = min(heavy, max(MOST_ASPECTS - len(sample.program.aspects), 5))
    return additions + [_topic(sample, core) for core in aspects[:count]]


def _candidates(sample: Sample) -> Ints:
    """The commonest nouns, some verbs, and whatever the existing aspects cover."""
    usage, covered = sample.usage, sample.covered
    # "Care" and "quality" are opinion words, but they are also what opinions are about.
    neutral = (usage.opinion < 0.45) | (usage.judged > 0.12)
    whole = (usage.fragment < 0.5) | np.array(["-" in name for name in sample.terms.names], bool)
    fit = (usage.noun + usage.verb > 0.6) & neutral & (usage.owned < 0.6) & whole
    weight = sample.terms.reviews * np.where(covered, 1, usage.noun + usage.verb / 5)
    order = np.argsort(-weight, kind="stable")
    return order[(fit | covered)[order]][:CANDIDATES]


def _cut(similarity: Vectors, limit: float, criterion: str) -> Ints:
    distances = squareform(1 - similarity, checks=False).clip(min=0)
    return fcluster(linkage(distances, "average"), limit, criterion)


def _agreement(meanings: Meanings, random: np.random.Generator) -> Vectors:
    """Consensus clustering (Monti et al., 2003): how often each pair of terms ends up together."""
    together = []
    for _ in range(ROUNDS):
        vectors = meanings.vectors(random)
        clusters = max(len(vectors) // TERMS_PER_CLUSTER, min(len(vectors) // 2, 12))
        labels = _cut(vectors @ vectors.T, clusters, "maxclust")
        together.append(labels[:, None] == labels)
    return np.mean(together, axis=0)


def _parts(sample: Sample, cluster: _Cluster) -> list[_Cluster]:
    """Halves a big cluster along its main axis, if it is huge or the halves only keep company."""
    terms = cluster.terms
    if len(terms) <= MOST_KEYWORDS or sample.terms.presence(terms).mean() < 0.1:
        return [cluster]
    weights = np.sqrt(reviews := sample.terms.reviews[terms])
    centring = np.eye(len(terms)) - weights / weights.sum()
    centred = centring @ cluster.similarity @ centring.T
    axis = np.linalg.eigh(centred * np.sqrt(np.outer(weights, weights)))[1][:, -1]
    halves = np.array([axis * axis[0] > 0, axis * axis[0] <= 0])
    (first, between), (_, second) = halves * weights @ cluster.general @ (halves * weights).T
    apart = between < 0.16 * np.sqrt(first * second) or len(terms) > 2.5 * MOST_KEYWORDS
    even = (halves @ reviews).min() > reviews.sum() / 5
    return [cluster.only(half) for half in halves] if apart and even else [cluster]


def _additions(sample: Sample, cluster: _Cluster) -> Iterator[Topic]:
    """Terms join an existing aspect only if both kinds of similarity tie them to a word of it."""
    covered = sample.covered[cluster.terms]
    ties = np.minimum(cluster.similarity - 0.1, cluster.general) * covered
    names = [sample.terms.names[term] for term in cluster.terms]
    ties *= [[name not in other for other in names] for name in names]  # "root" is no "root cause"
    close = ~covered & (ties.max(axis=1) > 0.3) & (sample.usage.kind[cluster.terms] < KIND)
    for term, nearest in zip(cluster.terms[close], ties.argmax(axis=1)[close], strict=True):
        yield Topic((sample.terms.names[term],), extends=sample.owners[cluster.terms[nearest]])


def _core(sample: Sample, cluster: _Cluster, taken: Collection[str]) -> _Cluster | None:
    """The terms that would make a new aspect, if the cluster is one."""
    terms, usage = cluster.terms, sample.usage
    covered, reviews = sample.covered[cluster.terms], sample.terms.reviews[terms]
    names = [sample.terms.names[term] for term in terms]
    kept = ~covered & (usage.kind[terms] < KIND) & (_likeness(sample, cluster) > LIKENESS)
    kept &= [name not in taken for name in names]
    # A phrase that holds another keyword finds no more reviews, so a few are enough.
    echoes = kept & [" " in name and not set(name.split()).isdisjoint(names) for name in names]
    kept &= ~echoes | (np.cumsum(echoes) <= 3)
    kept &= np.cumsum(kept) <= MOST_KEYWORDS + 4
    nouns, known = (reviews * usage.noun[terms])[kept].sum(), reviews[covered].sum()
    if kept.sum() < FEWEST_KEYWORDS or nouns < reviews.sum() / 8 or known > reviews.sum() / 4:
        return None
    return None if _subject_matter(sample, cluster) else cluster.only(kept)


def _coherent(sample: Sample, terms: Ints) -> Mask:
    """Drops the rarer terms that reviews seldom use with the rest, the worst first."""
    npmi, kept = sample.terms.npmi(terms), np.ones(len(terms), bool)
    reviews = sample.terms.reviews[terms]
    # Common synonyms stay even if they never meet: a reviewer needs only one of them.
    rare = reviews < np.clip(len(sample.reviews) / 50, reviews.max() / 2, reviews.max())
    while kept.sum() > FEWEST_KEYWORDS:
        scores = np.where(kept & rare, npmi[:, kept].sum(axis=1) / (kept.sum() - 1), np.inf)
        if scores.min() >= COHERENCE:
            break
        kept[scores.argmin()] = False
    return kept & (np.cumsum(kept) <= MOST_KEYWORDS)


def _likeness(sample: Sample, cluster: _Cluster) -> Floats:
    """Each term's mean similarity to the others, of which the common ones count more."""
    others = np.sqrt(sample.terms.reviews[cluster.terms]) * (1 - np.eye(len(cluster.terms)))
    return (cluster.similarity * others).sum(axis=1) / np.maximum(others.sum(axis=1), 1)


def _mean(sample: Sample, cluster: _Cluster, values: Floats) -> float:
    return np.average(values[cluster.terms], weights=sample.terms.reviews[cluster.terms]).item()


def _subject_matter(sample: Sample, cluster: _Cluster) -> bool:
    """Whether terms tell who the reviewer is, or which kind of provider or product is reviewed."""
    signs = _mean(sample, cluster, 0.7 * sample.usage.owned + 1.5 * sample.usage.kind)
    narrow = concentration(sample.terms.presence(cluster.terms), sample.groups)
    return signs + 0.7 * narrow > SUBJECT_MATTER


def _weight(sample: Sample, core: _Cluster) -> float:
    """Coverage, in which complaints count as much as all other reviews, times fitness."""
    present, complaints = sample.terms.presence(core.terms), sample.complaints
    coverage = sum(present[side].sum() / (side.sum() + 20) for side in (complaints, ~complaints))
    judged, noun = _mean(sample, core, sample.usage.judged), _mean(sample, core, sample.usage.noun)
    fitness = np.sqrt((judged + 0.12) * noun * min(len(core.terms), 6))
    return float(coverage * fitness * _likeness(sample, core).mean())


def _topic(sample: Sample, core: _Cluster) -> Topic:
    """Named for a term that is common, central and judged, and is no unit such as "hour"."""
    core = core.only(_coherent(sample, core.terms))
    usage, names = sample.usage, [sample.terms.names[term] for term in core.terms]
    fitness = (usage.noun + usage.verb / 6) * (1 - usage.counted) ** 3 * (usage.judged + 0.15)
    scores = np.sqrt(sample.terms.reviews * fitness)[core.terms] * _likeness(sample, core)
    title = names[best := np.argmax(scores)]
    if usage.noun[core.terms[best]] < 0.5:  # "waiting time" reads better than "wait"
        longer = (n for n in names if n.startswith(title) and n.split()[-1] not in names)
        title = next(longer, title)
    return Topic(tuple(names), title)
