"""What a set of rules covers in a sample of reviews, and what it leaves uncovered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.model import Polarity
from ...dsl.rulebook import Rulebook
from ...kb.query.table import Row
from ..matching.annotation import Annotation
from ..matching.compiler import compile_rules
from ..matching.mentions import NO_ASPECT
from ..matching.opinions import tags_of
from ..nlp.tokens import Ints, Mask
from .sample import ReviewSample


@dataclass(frozen=True, eq=False)
class AspectCoverage:
    sample: ReviewSample
    book: Rulebook

    @cached_property
    def annotation(self) -> Annotation:
        program = compile_rules(self.book, self.sample.knowledge.language)
        return self.sample.annotator.annotate(program)

    @cached_property
    def reviews(self) -> dict[str, int]:
        """How many reviews mention each aspect or its children."""
        counts = self.annotation.presence().sum(axis=0).tolist()
        return dict(zip(self.annotation.program.aspects, counts, strict=True))

    @cached_property
    def complaints(self) -> dict[str, int]:
        """How many reviews complain of each aspect or its children."""
        counts = self.annotation.presence(Polarity.NEGATIVE).sum(axis=0)
        return dict(zip(self.annotation.program.aspects, counts.tolist(), strict=True))

    def count_recurring(self, aspect: str, least: float) -> int:
        """How many reviews mention an aspect by a word that does so at least so many times."""
        own, tokens = self.annotation.mentions_of(aspect), self.sample.tokens
        words = tokens.column("LEMMA", self.annotation.mentions.start[own])
        return len(np.unique(self.annotation.documents[own][np.bincount(words)[words] >= least]))

    @cached_property
    def owners(self) -> list[str | None]:
        """For each term, the aspect that lists it, or whose mentions hold most of its uses."""
        terms, aspects = self.sample.terms, self.annotation.program.aspects
        if not aspects:
            return [None] * len(terms)
        mentions = self.annotation.mentions
        aspect_of = np.append(mentions.aspect, [NO_ASPECT])
        first, last = (aspect_of[mentions.holding(token)] for token in (terms.start, terms.end - 1))
        counts = np.zeros((len(terms), len(aspects) + 1), int)  # NO_ASPECT is the last
        np.add.at(counts, (terms.term, np.where(last == NO_ASPECT, first, last)), 1)
        return [
            self.book.owners.get(name, (*aspects, None)[place])
            for name, place in zip(terms.names, counts.argmax(axis=1), strict=True)
        ]

    @cached_property
    def covered(self) -> Mask:
        """The terms that an aspect has."""
        return np.array([owner is not None for owner in self.owners], bool)

    @cached_property
    def complaining(self) -> Mask:
        """The negative sentences, but for those of reviews with a positive rating."""
        sample, tokens = self.sample, self.sample.tokens
        tags = sample.corpus.tags[sample.reviews][tokens.document_of(tokens.sentence_bounds[:-1])]
        return (tags_of(self.annotation.sentence_scores) == 1) & (tags != 3)

    @cached_property
    def negative_reviews(self) -> Mask:
        """By their ratings, or else by their opinion words."""
        rated = self.sample.corpus.tags[self.sample.reviews]
        if rated.any():
            return rated == 1
        return tags_of(self.annotation.document_scores(aspect_words=False)) == 1

    @cached_property
    def mentioning(self) -> Mask:
        """The sentences that mention an aspect."""
        mentions, sentence = self.annotation.mentions, self.sample.tokens.sentence
        named = sentence[mentions.start[mentions.aspect != NO_ASPECT]]
        return np.bincount(named, minlength=sentence[-1] + 1) > 0

    @cached_property
    def uncovered(self) -> Mask:
        return self.complaining & ~self.mentioning

    @property
    def notes(self) -> tuple[str, ...]:
        left, total = self.uncovered.sum(), self.complaining.sum()
        if not total:
            return self.sample.notes
        share = f"{left / total:.0%} of the negative sentences ({left:,} of {total:,})"
        # Many such sentences only tell the story or sum it up, beside others that give the reason.
        negative = self.negative_reviews
        blamed = self.annotation.presence(Polarity.NEGATIVE).any(axis=1)
        silent = f"Of {negative.sum():,} negative reviews, {(negative & ~blamed).sum():,} complain"
        note = f"No aspect covers {share}." + f" {silent} of no aspect." * bool(negative.any())
        return note, *self.sample.notes


def list_terms(coverage: AspectCoverage) -> list[Row]:
    """The nouns and noun phrases of no aspect, commonest first."""
    sample, mentions = coverage.sample, coverage.annotation.mentions
    terms = sample.terms
    free = np.flatnonzero((sample.usage.noun >= 0.5) & ~coverage.covered)
    free = free[np.argsort(-terms.reviews[free], kind="stable")]
    reviews = terms.reviews[free]
    extracted = np.bincount(terms.term, mentions.holding(terms.head) >= 0)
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


def list_uncovered(coverage: AspectCoverage) -> list[Row]:
    """The complaints of no aspect, each under its most typical term, commonest terms first."""
    sample, sentences = coverage.sample, np.flatnonzero(coverage.uncovered)
    tokens, names = sample.tokens, [*sample.terms.names, None]
    term = _typical_terms(coverage)[sentences]
    sizes = np.bincount(term, minlength=len(names))[term] * (term < len(sample.terms))
    order = np.lexsort((coverage.annotation.sentence_scores[sentences], term, -sizes))
    sentences, term = sentences[order], term[order]
    reviews = sample.reviews[tokens.document_of(tokens.sentence_bounds[sentences])]
    scores = coverage.annotation.sentence_scores[sentences].round(2).tolist()
    ids = sample.corpus.ids_of(reviews)
    cells = zip(term, ids, scores, sample.sentences(sentences), strict=True)
    return [
        {"term": names[place], "review": review, "score": score, "text": text}
        for place, review, score, text in cells
    ]


def _typical_terms(coverage: AspectCoverage) -> Ints:
    """For each sentence, its term that uncovered complaints use most beyond chance. A sentence
    without one has the number of terms."""
    sample, terms = coverage.sample, coverage.sample.terms
    sentence = sample.tokens.sentence[terms.head]
    share = terms.share(coverage.uncovered[sample.tokens.sentence])
    weight = share**2 * terms.uses * ~sample.generic
    uses = np.flatnonzero(weight[terms.term] > 0)
    uses = uses[np.argsort(weight[terms.term[uses]], kind="stable")]
    best = np.full(len(coverage.uncovered), len(terms))
    best[sentence[uses]] = terms.term[uses]  # the last to be assigned is the weightiest
    return best
