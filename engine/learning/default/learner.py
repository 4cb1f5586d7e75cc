"""Learns word lists, how far terms reach, and then the rules that say where the words are terms."""

import numpy as np

from ....dsl.model import Definition
from ..lesson import Lesson
from ..predictions import annotate
from .cues import cues
from .extents import best_extent
from .lexicons import families, known_phrases
from .sample import Sample
from .search import Draft, Search
from .shapes import phrase_shape, sequence_shapes, word_shape, word_shapes
from .spans import Spans
from .writing import illustrated, lexicons_of, rules_of

MOST_RULES = 36
BAR = 0.5


def learn(lesson: Lesson) -> list[Definition]:
    """Rules and lexicons for what the given rules miss."""
    sample = Sample(lesson)
    mentions = annotate(lesson.given, lesson.language, lesson.gold).mentions
    given = Spans(mentions.start, mentions.end)
    rules = illustrated(sample, list(rules_of(sample, _drafts(sample, given), given)), [])
    return [*rules, *lexicons_of(sample, rules)]


def _drafts(sample: Sample, given: Spans) -> list[Draft]:
    phrases = known_phrases(sample)
    nouns, clues = families(sample, phrases)
    likely = nouns.grades[0] | nouns.grades[1]
    words = np.flatnonzero(sample.noun.tokens & (likely | nouns.grades[2]).tokens)
    heads = np.concatenate([words, phrases[0].head])
    seeds = Spans(
        np.append(words, phrases[0].spans.start), np.append(words + 1, phrases[0].spans.end)
    )
    extent, f1 = best_extent(sample, nouns.general, seeds, heads)
    known = [phrase_shape(extent, each) for each in phrases]
    shapes = [
        *known,
        *word_shapes(sample, extent, nouns),
        *word_shapes(sample, extent, clues),
        *sequence_shapes(sample, extent),
    ]
    search = Search(sample, list(cues(sample, nouns, clues)), max(f1 * BAR, 0.2))
    return search.cover(shapes, given, MOST_RULES)
