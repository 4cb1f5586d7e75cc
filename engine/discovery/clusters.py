"""Finds in the reviews themselves more words for the known aspects, and new aspects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ...dsl.rulebook import Rulebook
from ...kb.knowledge import word_key
from ..nlp.embeddings import Vectors, embed, unit
from ..nlp.tokens import Floats, Ints, Mask
from .coverage import Coverage
from .proposals import WordGroup
from .usage import concentration
from .vectors import embed_terms

CLUSTERED = 700  # the commonest terms; rarer ones only join the clusters of these
LINKAGE = 0.4  # the least mean similarity between near synonyms
JOINED = 100  # the weightiest clusters of those, which make the topics
USE = 1.3  # how much more their use counts than their meaning, in making topics
TOPIC_LINKAGE = 0.4
CHILD = 1.5  # a child's least weight, against that of a topic
MEMBER = 0.45  # the least similarity of a term to the centre of its cluster
SYNONYM = 0.68  # the least similarity to a known word that makes a term join its aspect
NEIGHBOURS, NEIGHBOUR = 5, 0.36  # or else so many nearest terms vote, down to this similarity
MOST_WORDS = 24
SUBJECT_MATTER = 0.25
OWNED = 0.6  # the share of its uses over which a term is the reviewer's own: "my knee"
POINTED = 0.2  # and over which it is what is under review: "this blender"


def _cluster(vectors: Vectors, least: float) -> list[Ints]:
    """Average linkage, for as long as two clusters have a mean similarity of `least`."""
    if len(vectors) < 2:
        return [np.arange(len(vectors))] * len(vectors)
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - least, "distance")
    return [np.flatnonzero(labels == label) for label in dict.fromkeys(labels)]


def _vote(
    nearest: Sequence[tuple[float, str | None]], synonym: float, book: Rulebook
) -> str | None:
    """The aspect of a term's neighbours, each a similarity and an owner, if they are of one mind."""
    if nearest and nearest[0][0] >= synonym and nearest[0][1]:
        return nearest[0][1]
    near = [owner for similarity, owner in nearest if similarity >= NEIGHBOUR]
    owners = [owner for owner in near if owner]
    topics = {book.lineage(owner)[-1] for owner in owners}
    if len(topics) != 1 or len(owners) < 2 or len(owners) <= len(near) / 2:
        return None
    return owners[0] if len(set(owners)) == 1 else topics.pop()


class Clustering:
    """Terms are named by their places among the vectors."""

    def __init__(self, coverage: Coverage, barred: frozenset[str], seed: int) -> None:
        """No aspect gets a word that was deleted, or that is `barred`."""
        self._coverage, self._sample = coverage, (sample := coverage.sample)
        self._vectors = embed_terms(sample, np.flatnonzero(coverage.covered), seed)
        self._terms = terms = self._vectors.terms
        self._names = [sample.terms.names[term] for term in terms]
        self._reviews = sample.terms.reviews[terms]
        self._covered = coverage.covered[terms]
        usage, deleted = sample.usage, sample.knowledge.deleted
        unfit = (sample.generic | (usage.owned > OWNED) | (usage.pointed > POINTED))[terms]
        pointed = (usage.pointed * sample.terms.uses)[terms]
        unfit |= pointed > max(pointed.max() / 2, len(sample.reviews) / 40)
        unfit |= [
            word_key(name) in deleted or not barred.isdisjoint([name, *name.split()])
            for name in self._names
        ]
        self._free = ~unfit & ~self._covered & (usage.fragment[terms] < 0.7)

    def extend_aspects(self) -> list[WordGroup]:
        """Nouns whose nearest nouns, in meaning and in use, are the words of one topic: a synonym
        of one word, or another of a kind, as a dish is among dishes.

        Verbs have too many senses, and an opinion word would be a mention of whatever it judges.
        """
        usage, book, vectors = self._sample.usage, self._coverage.book, self._vectors
        nouns = np.flatnonzero((usage.noun + usage.proper)[self._terms] > 0.7)
        plain = self._free & (usage.opinion[self._terms] < 0.3)
        found: dict[str, list[int]] = {}
        for place in nouns[plain[nouns]]:
            similarity = np.minimum(
                *(v[nouns] @ v[place] for v in (vectors.meaning, vectors.blend))
            )
            # "Root" is no "root cause", though the encoder finds them alike.
            nearest = (
                (similarity[n], book.owners.get(self._names[nouns[n]]))
                for n in np.argsort(-similarity, kind="stable")
                if self._names[place] not in self._names[nouns[n]].split() and nouns[n] != place
            )
            synonym = SYNONYM if usage.proper[self._terms[place]] < 0.5 else np.inf
            if aspect := _vote(list(islice(nearest, NEIGHBOURS)), synonym, book):
                found.setdefault(aspect, []).append(place)
                self._free[place] = False
        return [WordGroup(self._spell(found[name]), extends=name) for name in sorted(found)]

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
            for each in _cluster(self._centres(groups, vectors), TOPIC_LINKAGE)
        ]
        weighed = [(self._weigh(np.concatenate(family)), family) for family in families]
        for weight, (first, *others) in sorted(weighed, key=lambda each: -each[0]):
            parts = [group for group in others if self._is_child(group, least_weight)]
            own = np.setdiff1d(
                np.concatenate([first, *others]), np.concatenate([first[:0], *parts])
            )
            judged = self._mean(own, usage.judged + usage.opinion / 2)
            if (
                weight >= least_weight
                and judged >= least_judged
                and (len(own) > 1 or self._is_nominal(own))
            ):
                yield replace(self._word_group(own), children=tuple(map(self._word_group, parts)))

    def _find_synonyms(self) -> list[Ints]:
        """Clusters of the common terms, which the rarer ones then join."""
        vectors = self._vectors.blend
        clusters = _cluster(vectors[:CLUSTERED], LINKAGE)
        similarity = vectors @ self._centres(clusters, vectors).T
        nearest = np.where(similarity.max(axis=1) > MEMBER, similarity.argmax(axis=1), -1)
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
        return WordGroup(self._spell(group[nouns]), self._spell(group[~nouns]), self._title(group))

    def _is_nominal(self, group: Ints) -> bool:
        usage = self._sample.usage
        return self._mean(group, usage.noun - usage.counted) > 0.5

    def _is_child(self, group: Ints, least_weight: float) -> bool:
        weighty = self._weigh(group) >= CHILD * least_weight
        return len(group) > 2 and self._is_nominal(group) and weighty

    def _weigh(self, group: Ints) -> float:
        return sum(self._shares(group)) * self._fitness(group)

    def _spell(self, places: Ints | list[int]) -> tuple[str, ...]:
        """A plural beside its singular finds nothing more."""
        names = [self._names[place] for place in places]
        return tuple(name for name in names if not (name[-1] == "s" and name[:-1] in names))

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
        narrow = concentration(sample.terms.presence(self._terms[cluster]), sample.groups)
        signs = self._mean(cluster, 0.7 * usage.owned + usage.kind + 0.4 * usage.proper)
        return signs + 0.7 * narrow < SUBJECT_MATTER

    def _shares(self, group: Ints) -> tuple[float, float]:
        """The shares of all sentences, and of complaints, that only these terms would cover."""
        terms, coverage = self._sample.terms, self._coverage
        used = np.unique(terms.tokens.sentence[terms.head[np.isin(terms.term, self._terms[group])]])
        mentioned = (~coverage.mentioning[used]).sum() / len(coverage.mentioning)
        return mentioned, coverage.uncovered[used].sum() / (coverage.complaining.sum() + 20)

    def _fitness(self, group: Ints) -> float:
        """Up to 1, for close terms that reviewers judge, or that judge."""
        usage, vectors = self._sample.usage, self._vectors.blend[group]
        weights = np.sqrt(self._reviews[group])
        cohesion = np.linalg.norm(weights @ vectors) / weights.sum()
        judged = self._mean(group, usage.judged + usage.opinion)
        return float(cohesion * min(1, 0.4 + 2 * judged) * (1 - self._mean(group, usage.verb) / 2))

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
            if similarity.max() > 0.85 * vectors[best] @ centre:
                return sample.classes.qualities[similarity.argmax()]
        return names[best]
