"""Finds the topics whose complaints the opinion rules may be missing, and the words to score."""

from collections import Counter

import numpy as np

from ...kb.notes import Note
from ..matching.neighbours import count_neighbours, split_mentions
from ..matching.results import Results
from ..nlp.tokens import Ints

FEWEST_MENTIONS = 15  # in negative reviews
FEWEST_REVIEWS = 3  # that use a word
LEAN = 2  # how many times commoner a word must be in negative reviews than in the others
MOST_WORDS = 5

Neighbours = list[tuple[list[str], Ints]]  # what `count_neighbours` gives for each shard


def find_unheard(results: Results, tags: Ints) -> list[Note]:
    """A note for each topic that is mostly neutral in negative reviews, of those with a tag."""
    notes, tables, review_tags = [], None, tags.take(results.documents)
    for topic in (lineage[0] for lineage in results.program.lineages if len(lineage) == 1):
        mentions = results.mentions_of(topic)
        neutral, rest = split_mentions(mentions, results.mention_tags, review_tags)
        count, total = int(neutral.sum()), int((mentions & (review_tags == 1)).sum())
        if total < FEWEST_MENTIONS or 2 * count <= total:
            continue
        tables = tables or _count_neighbours(results, tags)
        here, elsewhere = _add_up(tables, results.program.aspects.index(topic))
        scale = LEAN * count / max(rest.sum(), 1)
        excess = {word: uses - scale * elsewhere[word] for word, uses in here.items()}
        telling = (word for word in here if here[word] >= FEWEST_REVIEWS and excess[word] > 0)
        words = sorted(telling, key=lambda word: (-excess[word], word))[:MOST_WORDS]
        key = "unheard_words" if words else "unheard"
        notes.append(Note(key, topic, count, total, ", ".join(words) or None))
    return notes


def _count_neighbours(results: Results, tags: Ints) -> Neighbours:
    """The summaries count all the reviews, so a slice has to read the shards again."""
    if np.array_equal(tags, results.tags):
        words = (each.tolist() for each in results.read_each("neighbour_words"))
        return list(zip(words, results.read_each("neighbour_counts"), strict=True))
    return [count_neighbours(*each) for each in results.annotations(tags)]


def _add_up(tables: Neighbours, topic: int) -> tuple[Counter[str], Counter[str]]:
    sides = Counter[str](), Counter[str]()
    for words, counts in tables:
        for _, side, word, count in counts[counts[:, 0] == topic].tolist():
            sides[side][words[word]] += count
    return sides
