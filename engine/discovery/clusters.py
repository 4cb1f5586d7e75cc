"""Finds new aspects by clustering the terms that no aspect has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ..nlp.embeddings import Vectors, embed, unit
from ..nlp.tokens import Floats, Ints, Mask
from .coverage import AspectCoverage
from .proposals import WordGroup
from .usage import measure_concentration
from .vectors import TermVectors

CLUSTERED = 700  # the commonest terms; rarer ones only join the clusters of these
LINKAGE = 0.46  # the least mean similarity between near synonyms
JOINED = 100  # the weightiest clusters of those, which make the topics
USE = 1.1  # how much more their use counts than their meaning, in making topics
TOPIC_LINKAGE = 0.39
CHILD = 1.5  # a child's least weight, against that of a topic
MEMBER = 0.45  # the least similarity of a term to the centre of its cluster
VERB = 0.15  # how much more a verb needs, with its many senses
MOST_WORDS = 24
LEAST_REVIEWS = 5
NARROW = 2  # how much more weight a topic of one or two words needs
NARRATING = 0.9  # the share of verbs, less those that judge, from which words only tell a story
NAMING = 0.7  # how near a quality must be to name adjectives, against the best of them
SUBJECT_MATTER = 0.25
STRICTER = {"en": 0, "pt": 0.07}  # the multilingual encoder finds all words more alike


def _cluster(vectors: Vectors, least: float) -> list[Ints]:
    """Average linkage, for as long as two clusters have a mean similarity of `least`."""
    if len(vectors) < 2:
        return [np.arange(len(vectors))] * len(vectors)
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - least, "distance")
    return [np.flatnonzero(labels == label) for label in dict.fromkeys(labels)]


class Clustering:
    """Terms are named by their places among the vectors."""

    def __init__(self, coverage: AspectCoverage, vectors: TermVectors, free: Mask) -> None:
        """Only the terms that are `free` can be an aspect's words."""
        self._coverage, self._sample, self._vectors = coverage, coverage.sample, vectors
        self._terms, self._free = vectors.terms, free[vectors.terms]
        self._names = [self._sample.terms.names[term] for term in self._terms]
        self._reviews = self._sample.terms.reviews[self._terms]
        self._covered = coverage.covered[self._terms]
        self._stricter = STRICTER[self._sample.knowledge.language]

    def find_aspects(self, least_weight: float, least_judged: float) -> Iterator[WordGroup]:
        """Topics for the terms that are left, the weightiest first, down to `least_weight`.

        Near synonyms make small clusters, and clusters that reviews use together make a topic. Its
        weightiest cluster names it, and another that is weighty too is its child.
        """
        usage = self._sample.usage
        groups = sorted(self._find_synonyms(), key=self._weigh, reverse=True)[:JOINED]
        vectors = np.hstack([self._vectors.meaning, USE * self._vectors.use])
        families = [
            [groups[n] for n in each]
            for each in _cluster(self._centres(groups, vectors), TOPIC_LINKAGE + self._stricter)
        ]
        weighed = [(self._weigh(np.concatenate(family)), family) for family in families]
        for weight, (first, *others) in sorted(weighed, key=lambda each: -each[0]):
            parts = [group for group in others if self._is_child(group, least_weight)]
            own = np.setdiff1d(
                np.concatenate([first, *others]), np.concatenate([first[:0], *parts])
            )
            judged = self._mean(own, usage.judged + usage.opinion / 2) * self._cohesion(own)
            # One or two words are more often an accident of the sample than a topic.
            needed = least_weight * (1 if len(np.concatenate([own, *parts])) > 2 else NARROW)
            if weight >= needed and judged >= least_judged and self._is_topic(own):
                yield replace(self._word_group(own), children=tuple(map(self._word_group, parts)))

    def _find_synonyms(self) -> list[Ints]:
        """Clusters of the common terms, which the rarer ones then join."""
        vectors = self._vectors.blend
        clusters = _cluster(vectors[:CLUSTERED], LINKAGE + self._stricter)
        similarity = vectors @ self._centres(clusters, vectors).T
        least = MEMBER + 1.5 * self._stricter + VERB * self._sample.usage.verb[self._terms]
        nearest = np.where(similarity.max(axis=1) > least, similarity.argmax(axis=1), -1)
        free = self._free & (self._sample.usage.proper[self._terms] < 0.5)
        groups = (
            np.flatnonzero((nearest == number) & free)[:MOST_WORDS]
            for number, cluster in enumerate(clusters)
            if self._is_aspect(cluster)
        )
        return [group for group in groups if len(group)]

    def _centres(self, groups: Sequence[Ints], vectors: Vectors) -> Vectors:
        return unit(np.array([np.sqrt(self._reviews[group]) @ vectors[group] for group in groups]))

    def _word_group(self, group: Ints) -> WordGroup:
        nouns = self._sample.usage.noun[self._terms[group]] >= 0.5
        words = (self._sample.terms.spell(self._terms[group[side]]) for side in (nouns, ~nouns))
        return WordGroup(*words, title=self._title(group))

    def _is_nominal(self, group: Ints) -> bool:
        usage = self._sample.usage
        return self._mean(group, usage.noun - usage.counted) > 0.5

    def _is_topic(self, group: Ints) -> bool:
        """Not if few reviews speak of it, nor if it is a lone adjective or the verbs of a story."""
        sample = self._sample
        if sample.terms.presence(self._terms[group]).sum() < LEAST_REVIEWS:
            return False
        narrating = self._mean(group, sample.usage.verb - sample.usage.opinion) > NARRATING
        return self._is_nominal(group) or (len(group) > 1 and not narrating)

    def _is_child(self, group: Ints, least_weight: float) -> bool:
        weighty = self._weigh(group) >= CHILD * least_weight
        return len(group) > 2 and self._is_nominal(group) and weighty

    def _weigh(self, group: Ints) -> float:
        return sum(self._shares(group)) * self._fitness(group)

    def _mean(self, places: Ints, values: Floats | Mask) -> float:
        """The mean over some terms of a value, in which the common terms weigh more."""
        return np.average(values[self._terms[places]], weights=self._reviews[places]).item()

    def _is_aspect(self, cluster: Ints) -> bool:
        """Not if it is mostly a known aspect, mere verdicts or a story's verbs; nor if it tells who
        the reviewer is, or which kind of provider or product is reviewed."""
        sample, usage, reviews = self._sample, self._sample.usage, self._reviews[cluster]
        if reviews[self._covered[cluster]].sum() > reviews.sum() / 3:
            return False
        if reviews[self._free[cluster]].sum() <= reviews.sum() * 0.4:
            return False
        cluster = cluster[self._free[cluster]]
        narrow = measure_concentration(sample.terms.presence(self._terms[cluster]), sample.groups)
        signs = self._mean(cluster, 0.7 * usage.owned + usage.kind + 0.4 * usage.proper)
        return signs + 0.7 * narrow < SUBJECT_MATTER

    def _shares(self, group: Ints) -> tuple[float, float]:
        """The shares of all sentences, and of complaints, that only these terms would cover."""
        terms, coverage = self._sample.terms, self._coverage
        used = np.unique(terms.tokens.sentence[terms.head[np.isin(terms.term, self._terms[group])]])
        mentioned = (~coverage.mentioning[used]).sum() / len(coverage.mentioning)
        return mentioned, coverage.uncovered[used].sum() / (coverage.complaining.sum() + 20)

    def _cohesion(self, group: Ints) -> float:
        """The mean similarity of some terms to their centre."""
        weights = np.sqrt(self._reviews[group])
        return float(np.linalg.norm(weights @ self._vectors.blend[group]) / weights.sum())

    def _fitness(self, group: Ints) -> float:
        """Up to 1, for close terms that reviewers judge, or that judge. Verbs often narrate."""
        usage = self._sample.usage
        judged = min(1, 0.4 + 2 * self._mean(group, usage.judged + usage.opinion))
        return self._cohesion(group) * judged * (1 - self._mean(group, usage.verb) / 2)

    def _title(self, group: Ints) -> str:
        """A noun that is common, central and judged, and no unit such as "hour". Adjectives and
        verbs are named for the quality nearest to them."""
        sample, usage, terms = self._sample, self._sample.usage, self._terms[group]
        language, names = sample.knowledge.language, [self._names[place] for place in group]
        vectors = embed(names, language)
        centre = unit(np.sqrt(self._reviews[group]) @ vectors)
        fitness = (usage.noun + 0.1) * (1 - usage.counted) ** 3 * (usage.judged + 0.15)
        best = np.argmax(np.sqrt(self._reviews[group] * fitness[terms]) * (vectors @ centre) ** 4)
        if usage.noun[terms[best]] < 0.5 or usage.counted[terms[best]] > 0.4:
            similarity = embed(sample.classes.qualities, language) @ centre
            if similarity.max() > NAMING * vectors[best] @ centre:
                return sample.classes.qualities[similarity.argmax()]
        return names[best]
