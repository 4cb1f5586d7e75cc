"""Counts the reasons of each topic's complaints and praise."""

import numpy as np

from ...dsl.model import Polarity
from ...kb.query.table import Row
from ..matching.index import distinct, joined
from ..matching.reasons import NO_REASON
from ..matching.results import Results
from ..matching.summary import NO_WORDING
from ..nlp.tokens import Ints, Mask

WORDS = 5  # listed for each reason
PLAIN_LENGTH = 10  # tokens in the sentence that makes the best example


def count_reasons(results: Results, chosen: Mask | None = None) -> list[Row]:
    """Complaints and then praise: by topic, the most voiced first, and then by reviews."""
    reasons, documents = results.reasons, results.documents
    tags = results.available_tags * (True if chosen is None else chosen)
    given = np.flatnonzero((reasons.code != NO_REASON) & (tags.take(documents) > 0))
    given = given[np.argsort(reasons.code.take(given), kind="stable")]
    groups = np.split(
        given, np.searchsorted(reasons.code.take(given), range(1, len(reasons.names)))
    )
    keys = list(zip(reasons.topics, reasons.polarities, strict=True))
    headings: dict[tuple[str, str], list[Ints]] = {key: [] for key in keys}
    for key, mentions in zip(keys, groups, strict=False):
        headings[key].append(documents.take(mentions))
    voices = {key: len(distinct(joined(reviews))) for key, reviews in headings.items()}
    rows = []
    for name, key, mentions in zip(reasons.names, keys, groups, strict=False):
        reviews = distinct(documents.take(mentions))
        row: Row = {"aspect": key[0], "reason": name, "polarity": key[1], "reviews": len(reviews)}
        if len(reviews):
            row["share"] = len(reviews) / voices[key]
            rated = results.rated  # without ratings, its own words would decide it
            row["negative_share"] = (
                float(np.mean(tags.take(reviews) == Polarity.NEGATIVE.tag)) if rated else None
            )
            row |= _evidence(results, mentions)
        if len(reviews) or (key[0], name) in reasons.pinned:
            rows.append({"words": []} | row)
    return sorted(
        rows,
        key=lambda row: (
            row["polarity"],
            -voices[row["aspect"], row["polarity"]],
            row["aspect"],
            -row["reviews"],
        ),
    )


def _evidence(results: Results, mentions: Ints) -> Row:
    """The commonest words that give a reason, and a short sentence with the commonest."""
    direct = mentions[results.reasons.direct.take(mentions)]
    mentions = direct if len(direct) else mentions
    names, words = results.wordings[0], results.wordings[1].take(mentions)
    kinds, first, counts = np.unique(words[words != NO_WORDING], True, return_counts=True)
    common = kinds[np.lexsort((first, -counts))[:WORDS]]
    lengths = results.column("sentence_lengths").take(mentions)
    best = mentions[np.lexsort((abs(lengths - PLAIN_LENGTH), ~np.isin(words, common[:1])))[:1]]
    return {"words": [names[word] for word in common], "example": results.quote(best, 50)[0]}
