"""Counts the reasons of each topic's complaints and praise."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...dsl.model import Polarity
from ...kb.query.table import Row
from ..matching.index import concatenate, distinct
from ..matching.reasons import LAST_RESORTS, NO_REASON, NO_WORDING
from ..matching.results import Results
from ..nlp.tokens import Ints, Mask

MANY_VOICES = 20  # reviews of an aspect, among which a reason that only one gives is noise
WORDS = 5  # listed for each reason
PLAIN_LENGTH = 10  # tokens in the sentence that makes the best example


def count_reasons(
    results: Results, chosen: Mask | None, children: Sequence[str], keep_rare: bool
) -> tuple[list[Row], bool]:
    """The reasons of every topic and of some `children`, and whether rare ones were left out.

    Complaints come first, then the aspects most voiced, then the commonest specific reasons.
    """
    reasons, documents = results.reasons, results.documents
    tags = results.available_tags * (True if chosen is None else chosen)
    given = (reasons.code != NO_REASON) & (tags.take(documents) > 0)
    groups = _group_by_reason(results, given, reasons.topics)
    for child in children:
        own = given & results.mentions_of(child)
        groups += _group_by_reason(results, own, [child] * len(reasons.names))
    headings: dict[tuple[str, Polarity], list[Ints]] = defaultdict(list)
    for aspect, _, polarity, mentions in groups:
        headings[aspect, polarity].append(documents.take(mentions))
    voices = {key: len(distinct(concatenate(reviews))) for key, reviews in headings.items()}
    rows, rare = [], False
    for aspect, name, polarity, mentions in groups:
        reviews, total = distinct(documents.take(mentions)), voices[aspect, polarity]
        fewest = 1 if keep_rare or total < MANY_VOICES else 2
        if len(reviews) < fewest and (aspect, name) not in reasons.pinned:
            rare |= bool(len(reviews))
            continue
        row: Row = {"aspect": aspect, "reason": name, "polarity": polarity, "reviews": len(reviews)}
        if len(reviews):
            row["share"] = len(reviews) / total
            if results.rated:  # without ratings, its own words would decide it
                row["negative_share"] = float(np.mean(tags.take(reviews) == Polarity.NEGATIVE.tag))
            row |= _evidence(results, mentions)
        rows.append({"words": []} | row)
    vague = LAST_RESORTS[results.program.language].values()
    rows.sort(key=lambda row: (row["aspect"], row["reason"] in vague, -row["reviews"]))
    rows.sort(key=lambda row: (row["polarity"], -voices[row["aspect"], row["polarity"]]))
    return rows, rare


def _group_by_reason(
    results: Results, given: Mask, aspects: Sequence[str]
) -> list[tuple[str, str, Polarity, Ints]]:
    """Each reason's aspect, name and polarity, with those of the `given` mentions that give it."""
    reasons, mentions = results.reasons, np.flatnonzero(given)
    mentions = mentions[np.argsort(reasons.code.take(mentions), kind="stable")]
    cuts = np.searchsorted(reasons.code.take(mentions), range(1, len(reasons.names)))
    columns = aspects, reasons.names, reasons.polarities, np.split(mentions, cuts)
    return list(zip(*columns, strict=False))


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
