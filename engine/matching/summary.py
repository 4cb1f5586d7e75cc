"""All that findings, reasons and quotes need of one shard, as plain arrays with no token in them.

Each public property of `Summary` is a column, which `Results` joins across the shards and
`revise_summary` brings up to date.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..nlp.spans import Spans
from ..nlp.tokens import Floats, Ints, Mask
from . import quoting
from .annotation import Annotation
from .mentions import NO_ASPECT
from .neighbours import count_neighbours
from .opinions import THRESHOLD, pool_scores, tags_of
from .patterns import Filter
from .tags import measure_tone
from .usage import tally_rules

Strings = NDArray[np.str_]
Columns = dict[str, NDArray[Any]]

# The columns that depend on the rules and have plain values, with a row for each review or mention.
REVIEW_COLUMNS = ("tags", "scores", "verdicts", "mention_counts", "negative_sentences")
MENTION_COLUMNS = (
    *("implicit", "mention_tags", "mention_scores", "characters", "direct", "awkwardness"),
    *("sentence_lengths", "sentence_scores", "passage_lengths", "passages"),
)


@dataclass(frozen=True, eq=False)
class Summary:
    """A column is worked out when it is first asked for."""

    annotation: Annotation
    usable: Mask
    rating_tags: Ints | None  # None if the whole corpus has no ratings

    def columns(self) -> Columns:
        names = (name for name, each in vars(Summary).items() if isinstance(each, cached_property))
        return {name: getattr(self, name) for name in names if not name.startswith("_")}

    # For each review.

    @cached_property
    def tags(self) -> Ints:
        """From its rating, or else from its opinions; 0 for a review that findings leave out."""
        tags = self.rating_tags
        if tags is None:
            tags = tags_of(self.annotation.document_scores(aspect_words=False))
        return (tags * self.usable).astype(np.int8)

    @cached_property
    def tone(self) -> Ints:
        return measure_tone(self.annotation.annotator.runner.index)

    @cached_property
    def scores(self) -> Floats:
        return self.annotation.document_scores()

    @cached_property
    def verdicts(self) -> Ints:
        """A tag from the sentences about no aspect, such as "Never again."; 0 with no opinion."""
        tokens, opinions = self.annotation.tokens, self.annotation.opinions
        free = ~self._covered[tokens.sentence[opinions.start]] & (opinions.score != 0)
        reviews = tokens.document_of(opinions.start[free])
        tags = tags_of(pool_scores(reviews, opinions.score[free], tokens.documents))
        return np.where(self._count(reviews) > 0, tags, 0).astype(np.int8)

    @cached_property
    def lengths(self) -> Ints:
        """Its tokens other than punctuation and space."""
        index = self.annotation.annotator.runner.index
        words = index.select((Filter("POS", frozenset({"PUNCT", "SPACE"}), negated=True),))
        running = np.zeros(len(index.form) + 1, np.int32)
        np.cumsum(words.forms.take(index.form), out=running[1:])
        return np.diff(running.take(index.tokens.bounds))

    @cached_property
    def mention_counts(self) -> Ints:
        return self._count(self.annotation.documents)

    @cached_property
    def negative_sentences(self) -> Ints:
        """How many it has, and how many of those mention an aspect."""
        tokens, negative = (
            self.annotation.tokens,
            np.flatnonzero(self.annotation.sentence_scores < -THRESHOLD),
        )
        reviews = tokens.document_of(tokens.sentence_bounds[negative])
        return np.column_stack(
            [self._count(reviews), self._count(reviews[self._covered[negative]])]
        )

    # For each mention.

    @cached_property
    def aspects(self) -> Ints:
        return self.annotation.mentions.aspect.astype(np.int32)

    @cached_property
    def implicit(self) -> Mask:
        return self.annotation.mentions.implicit

    @cached_property
    def mention_tags(self) -> Ints:
        return self.annotation.mention_tags.astype(np.int8)

    @cached_property
    def mention_scores(self) -> Floats:
        return self.annotation.mention_scores

    @cached_property
    def characters(self) -> Ints:
        """Its start and end in its review's text."""
        mentions = self.annotation.mentions
        return np.column_stack(self.annotation.tokens.characters(mentions.start, mentions.end))

    @cached_property
    def reasons(self) -> Ints:
        """A row of `reason_keys`, or NO_REASON."""
        return self.annotation.reasons.code

    @cached_property
    def direct(self) -> Mask:
        return self.annotation.reasons.direct

    @cached_property
    def wordings(self) -> Ints:
        """A place in `wording_names`, or NO_WORDING."""
        return self.annotation.wordings[1]

    @cached_property
    def sentence_lengths(self) -> Ints:
        return np.diff(self.annotation.tokens.sentence_bounds)[self._sentences].astype(np.int32)

    @cached_property
    def sentence_scores(self) -> Floats:
        return self.annotation.sentence_scores[self._sentences]

    @cached_property
    def awkwardness(self) -> Floats:
        return quoting.rate_awkwardness(self.annotation)

    @cached_property
    def passage_lengths(self) -> Ints:
        return (self._passages.end - self._passages.start).astype(np.int32)

    @cached_property
    def passages(self) -> Ints:
        """The start and end of the text to quote, and whether its sentence is cut at each."""
        tokens, start, end = self.annotation.tokens, self._passages.start, self._passages.end
        first, last = (tokens.sentence_bounds[self._sentences + step] for step in (0, 1))
        columns = *tokens.characters(start, end), start > first, end < last
        return np.array(columns, np.int32).T

    # Tables of their own.

    @cached_property
    def reason_keys(self) -> Strings:
        """The name, topic and polarity of each reason."""
        reasons = self.annotation.reasons
        return np.array([reasons.names, reasons.topics, reasons.polarities], str).T

    @cached_property
    def wording_names(self) -> Strings:
        return np.array(self.annotation.wordings[0], str)

    @cached_property
    def deciding_words(self) -> Ints:
        return quoting.find_deciding_words(self.annotation).astype(np.int32)

    @cached_property
    def rule_tallies(self) -> Ints:
        return tally_rules(self.annotation, self.tags)

    @cached_property
    def neighbour_words(self) -> Strings:
        return np.array(self._neighbours[0], str)

    @cached_property
    def neighbour_counts(self) -> Ints:
        return self._neighbours[1]

    @cached_property
    def _neighbours(self) -> tuple[list[str], Ints]:
        return count_neighbours(self.annotation, self.tags)

    @cached_property
    def _passages(self) -> Spans:
        return quoting.find_passages(self.annotation)

    @cached_property
    def _sentences(self) -> Ints:
        return self.annotation.tokens.sentence[self.annotation.mentions.start]

    @cached_property
    def _covered(self) -> Mask:
        """The sentences that mention an aspect."""
        size = len(self.annotation.tokens.sentence_bounds) - 1
        return np.bincount(self._sentences[self.aspects != NO_ASPECT], minlength=size) > 0

    def _count(self, reviews: Ints) -> Ints:
        return np.bincount(reviews, minlength=self.annotation.size).astype(np.int32)
