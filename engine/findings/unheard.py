"""Finds the topics whose complaints the opinion rules may be missing, and the words to score."""

from collections import Counter

import numpy as np

from ...dsl.model import Polarity
from ...kb.notes import Note
from ..matching.annotation import Annotation
from ..nlp.tokens import Ints, Mask

FEWEST_MENTIONS = 15  # in negative reviews
FEWEST_REVIEWS = 3  # that use a word
REACH = 4  # tokens on each side of a mention
LEAN = 2  # how many times commoner a word must be in negative reviews than in the others
MOST_WORDS = 5


def find_unheard(annotation: Annotation, negative: Mask, others: Mask) -> list[Note]:
    """A note for each topic that is mostly neutral in the reviews that are rated `negative`."""
    notes = []
    unhappy, rest = negative[annotation.documents], others[annotation.documents]
    for topic in (lineage[0] for lineage in annotation.program.lineages if len(lineage) == 1):
        mentions = annotation.mentions_of(topic)
        neutral = annotation.mentions_of(topic, Polarity.OBJECTIVE) & unhappy
        count, total = int(neutral.sum()), int((mentions & unhappy).sum())
        if total < FEWEST_MENTIONS or 2 * count <= total:
            continue
        here, elsewhere = (_count_neighbours(annotation, m) for m in (neutral, mentions & rest))
        scale = LEAN * count / max((mentions & rest).sum(), 1)
        excess = {word: uses - scale * elsewhere[word] for word, uses in here.items()}
        telling = (word for word in here if here[word] >= FEWEST_REVIEWS and excess[word] > 0)
        words = sorted(telling, key=lambda word: (-excess[word], word))[:MOST_WORDS]
        key = "unheard_words" if words else "unheard"
        notes.append(Note(key, topic, count, total, ", ".join(words) or None))
    return notes


def _count_neighbours(annotation: Annotation, mentions: Mask) -> Counter[str]:
    """For each unscored adjective or verb, how many reviews have it in or by these mentions."""
    tokens, starts = annotation.tokens, annotation.mentions.start[mentions]
    near: Ints = (starts[:, None] + np.arange(-REACH, REACH + 1)).clip(0, len(tokens) - 1)
    near = near[tokens.sentence[near] == tokens.sentence[starts][:, None]]
    near = near[annotation.opinions.holding(near) < 0]
    near = near[np.isin(tokens.strings("POS", near), ("ADJ", "VERB"))]
    uses = set(zip(tokens.document_of(near).tolist(), tokens.strings("LOWER", near), strict=True))
    return Counter(word for _, word in uses if word.isalpha())
