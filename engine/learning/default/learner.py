"""Learns word lists, how far terms reach, where the words are terms, and of which aspects."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ....dsl.model import Definition, Extract, Rule
from ...nlp.spans import Spans
from ..lesson import Lesson
from ..predictions import annotate
from .aspects import Namer
from .cues import cues
from .extents import best_extent
from .lexicons import families, first_look, known_phrases
from .sample import Sample
from .search import FEWEST, Draft, Search
from .shapes import Shape, phrase_shape, plain_shapes, sequence_shapes, word_shapes
from .writing import illustrated, lexicons_of, matches, rule_of, rules_of

MOST_RULES = 60
MOST_SEARCHED = 30
LOWEST_BAR = 0.2
UNTESTED_GAIN = 0.004  # the share of the gold terms that a plain list must add


def learn(lesson: Lesson) -> list[Definition]:
    """Rules for what the given rules miss, then their aspects and lexicons."""
    if not lesson.gold.spans:
        return []
    sample = Sample(lesson)
    mentions = annotate(lesson.given, lesson.language, lesson.gold).mentions
    given = Spans(mentions.start, mentions.end)

    phrases = known_phrases(sample)
    likely, general = first_look(sample, phrases)
    extent, f1 = best_extent(sample, likely, general, phrases[0])
    grown = extent.grow(Spans(sample.every, sample.every + 1), sample.every)
    nouns, clues = families(sample, phrases, grown)

    known = [phrase_shape(extent, each) for each in phrases]
    words = [
        shape for each in (nouns, clues) for shape in word_shapes(sample, extent, each, general)
    ]
    search = Search(sample, list(cues(sample, nouns, clues, general)), max(f1 / 2, LOWEST_BAR))
    drafts = search.cover([*known, *words, *sequence_shapes(sample, extent)], given, MOST_SEARCHED)
    plain = [*known, *plain_shapes(sample, extent, nouns, clues)]
    drafts += _lists(sample, plain, tuple(drafts), given, search)

    namer = Namer(sample, nouns, clues, phrases)
    rules = list(rules_of(sample, drafts, given))
    rules += islice(namer.rules(tuple(rules)), MOST_RULES - len(rules))
    rules = illustrated(sample, rules, namer.aspects)
    return [*rules, *(a for a in namer.aspects if _is_named(a, rules)), *lexicons_of(sample, rules)]


def _lists(
    sample: Sample, plain: Sequence[Shape], drafts: Sequence[Draft], given: Spans, search: Search
) -> Iterator[Draft]:
    """Terms that never recur prove no rule. They are still listed, unless that is seen to harm."""
    held = [given, *(draft.spans for draft in drafts)]
    found = [given, *(matches(sample, rule_of(draft)) for draft in drafts)]
    for draft in (Draft(shape, (), Spans.union([shape.spans])) for shape in plain):
        tested = search.gain(draft.spans, held)
        right = sample.gold.holds(draft.spans)
        poor = len(right) >= FEWEST and right.mean() < LOWEST_BAR
        if tested > -1 and not poor and _has_words(sample, draft):
            new = matches(sample, rule_of(draft))
            if tested > 0 or search.gain(new, found) > UNTESTED_GAIN * len(sample.gold.spans):
                yield draft
                held.append(draft.spans)
                found.append(new)


def _has_words(sample: Sample, draft: Draft) -> bool:
    return any(each.entries for each in lexicons_of(sample, [Rule("", draft.shape.body)]))


def _is_named(aspect: Definition, rules: Sequence[Rule]) -> bool:
    actions = (action for rule in rules for action in rule.actions)
    return any(isinstance(action, Extract) and action.aspect == aspect.name for action in actions)
