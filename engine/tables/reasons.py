"""Counts the reasons of each topic's complaints and praise."""

from collections import Counter

import numpy as np

from ...dsl.model import Polarity
from ...kb.query.table import Row
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.index import distinct
from ..matching.reasons import NO_REASON
from ..matching.tags import available_tags
from ..nlp.tokens import Ints, Mask
from .columns import quote_mentions

WORDS = 5  # listed for each reason
PLAIN_LENGTH = 10  # tokens in the sentence that makes the best example


def count_reasons(corpus: Corpus, annotation: Annotation, chosen: Mask | None = None) -> list[Row]:
    """Complaints and then praise: by topic, the most voiced first, and then by reviews."""
    reasons, documents = annotation.reasons, annotation.documents
    tags = available_tags(corpus, annotation) * (True if chosen is None else chosen)
    given = np.flatnonzero((reasons.code != NO_REASON) & (tags.take(documents) > 0))
    given = given[np.argsort(reasons.code.take(given), kind="stable")]
    groups = np.split(
        given, np.searchsorted(reasons.code.take(given), range(1, len(reasons.names)))
    )
    keys = list(zip(reasons.topics, reasons.polarities, strict=True))
    voices: dict[tuple[str, str], set[int]] = {key: set() for key in keys}
    for key, mentions in zip(keys, groups, strict=False):
        voices[key].update(documents.take(mentions).tolist())
    rows = []
    for name, key, mentions in zip(reasons.names, keys, groups, strict=False):
        reviews = distinct(documents.take(mentions))
        row: Row = {"aspect": key[0], "reason": name, "polarity": key[1], "reviews": len(reviews)}
        if len(reviews):
            row["share"] = len(reviews) / len(voices[key])
            rated = bool(corpus.tags.any())  # without ratings, its own words would decide it
            row["negative_share"] = (
                float(np.mean(tags.take(reviews) == Polarity.NEGATIVE.tag)) if rated else None
            )
            row |= _evidence(corpus, annotation, mentions)
        if len(reviews) or (key[0], name) in reasons.pinned:
            rows.append({"words": []} | row)
    return sorted(
        rows,
        key=lambda row: (
            row["polarity"],
            -len(voices[row["aspect"], row["polarity"]]),
            row["aspect"],
            -row["reviews"],
        ),
    )


def _evidence(corpus: Corpus, annotation: Annotation, mentions: Ints) -> Row:
    """The commonest words that give a reason, and a short sentence with the commonest."""
    reasons, tokens = annotation.reasons, annotation.tokens
    direct = mentions[reasons.direct.take(mentions)]
    mentions = direct if len(direct) else mentions
    words = [reasons.wordings.get(mention) for mention in mentions.tolist()]
    common = [word for word, _ in Counter(filter(None, words)).most_common(WORDS)]
    lengths = np.diff(tokens.sentence_bounds)[tokens.sentence[annotation.mentions.start[mentions]]]
    unusual = np.array([[word] != common[:1] for word in words])
    best = mentions[np.lexsort((abs(lengths - PLAIN_LENGTH), unusual))[:1]]
    return {"words": common, "example": quote_mentions(corpus, annotation, best, 50)[0]}
