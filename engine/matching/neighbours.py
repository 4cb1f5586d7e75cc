"""Counts the unscored words beside each topic's mentions, which the opinion rules may lack."""

import numpy as np

from ...dsl.model import Polarity
from ..nlp.tokens import Ints, Mask
from .annotation import Annotation
from .index import distinct
from .patterns import Filter

REACH = 4  # tokens on each side of a mention


def split_mentions(of_topic: Mask, mention_tags: Ints, review_tags: Ints) -> tuple[Mask, Mask]:
    """A topic's neutral mentions in negative reviews, and all its mentions in the others."""
    neutral = (mention_tags == Polarity.OBJECTIVE.tag) & (review_tags == Polarity.NEGATIVE.tag)
    return of_topic & neutral, of_topic & (review_tags > Polarity.NEGATIVE.tag)


def count_neighbours(annotation: Annotation, tags: Ints) -> tuple[list[str], Ints]:
    """Unscored adjectives and verbs, and rows of four numbers: a topic's place among the aspects,
    a side of `split_mentions`, one of those words, and the reviews that have it by a mention."""
    tokens, index = annotation.tokens, annotation.annotator.runner.index
    lowers, tags = tokens.values["LOWER"], tags.take(annotation.documents)
    fitting = index.passing(Filter("POS", frozenset({"ADJ", "VERB"})))
    fitting = fitting & np.array([word.isalpha() for word in lowers], bool)[tokens.codes["LOWER"]]
    tables = [np.empty((0, 4), np.int64)]
    for topic, lineage in enumerate(annotation.program.lineages):
        if lineage[1:]:
            continue
        sides = split_mentions(annotation.mentions_of(lineage[0]), annotation.mention_tags, tags)
        for side, mentions in enumerate(sides):
            starts = annotation.mentions.start[mentions]
            near: Ints = (starts[:, None] + np.arange(-REACH, REACH + 1)).clip(0, len(tokens) - 1)
            near = near[tokens.sentence[near] == tokens.sentence[starts][:, None]]
            near = near[fitting[tokens.form[near]]]
            near = near[annotation.opinions.holding(near) < 0]
            uses = distinct(tokens.document_of(near) << 32 | tokens.column("LOWER", near))
            words, counts = np.unique(uses & 0xFFFFFFFF, return_counts=True)
            tables.append(np.column_stack(np.broadcast_arrays(topic, side, words, counts)))
    table = np.concatenate(tables)
    used, table[:, 2] = np.unique(table[:, 2], return_inverse=True)
    return [lowers[int(code)] for code in used], table
