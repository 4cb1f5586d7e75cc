"""Learns word lists, how far terms reach, where the words are terms, and of which aspects."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ....dsl.model import Definition, Extract, Rule
from ..lesson import Lesson
from ..predictions import annotate
from .aspects import Namer
from .cues import cues
from .extents import best_extent
from .lexicons import Family, Phrases, families, known_phrases
from .sample import Sample
from .search import Draft, Search
from .shapes import Shape, phrase_shape, sequence_shapes, word_shape, word_shapes
from .spans import Spans
from .writing import illustrated, lexicons_of, matches, rule_of, rules_of

MOST_RULES = 60
MOST_SEARCHED = 30
BAR = 0.5
GAIN = 0.004


def learn(lesson: Lesson) -> list[Definition]:
    """Rules for what the given rules miss, then their aspects and lexicons."""
    if not lesson.gold.spans:
        return []
    sample = Sample(lesson)
    phrases = known_phrases(sample)
    nouns, clues = families(sample, phrases)
    namer = Namer(sample, nouns, clues, phrases)
    rules = _finding_rules(sample, nouns, clues, phrases)
    rules += islice(namer.rules(tuple(rules)), MOST_RULES - len(rules))
    rules = illustrated(sample, rules, namer.aspects)
    named = {each.aspect for rule in rules for each in rule.actions if isinstance(each, Extract)}
    aspects = [aspect for aspect in namer.aspects if aspect.name in named]
    return [*rules, *aspects, *lexicons_of(sample, rules)]


def _finding_rules(
    sample: Sample, nouns: Family, clues: Family, phrases: Sequence[Phrases]
) -> list[Rule]:
    lesson = sample.lesson
    mentions = annotate(lesson.given, lesson.language, lesson.gold).mentions
    given = Spans(mentions.start, mentions.end)
    extent, f1 = best_extent(sample, nouns, phrases[0])
    plain = [phrase_shape(extent, each) for each in phrases]
    for family in nouns, clues:
        likely = family.grades[0] | family.grades[1] | family.grades[2]
        plain.append(word_shape(sample, extent, f"known_{family.kind.name}", family.kind, likely))
    proposed = clues.proposed[0] | clues.proposed[1]
    plain.append(word_shape(sample, extent, proposed.name, clues.kind, proposed))
    shapes = [
        *plain[: len(phrases)],
        *word_shapes(sample, extent, nouns),
        *word_shapes(sample, extent, clues),
        *sequence_shapes(sample, extent),
    ]
    search = Search(sample, list(cues(sample, nouns, clues)), max(f1 * BAR, 0.2))
    drafts = search.cover(shapes, given, MOST_SEARCHED)
    untested = list(_dictionary(sample, plain, drafts, given, search))
    return list(rules_of(sample, [*drafts, *untested], given))


def _dictionary(
    sample: Sample, plain: Sequence[Shape], drafts: Sequence[Draft], given: Spans, search: Search
) -> Iterator[Draft]:
    """Terms that never recur prove no rule. They are still listed, unless that is seen to harm."""
    held = [given, *(draft.spans for draft in drafts)]
    found = [given, *(matches(sample, rule_of(draft)) for draft in drafts)]
    for draft in (Draft(shape, (), Spans.union([shape.spans])) for shape in plain):
        if not _has_words(sample, draft):
            continue
        new = matches(sample, rule_of(draft))
        tested = search.gain(draft.spans, held)
        if tested > 0 or (tested > -1 and search.gain(new, found) > GAIN * len(sample.gold.spans)):
            yield draft
            found.append(new)
            held.append(draft.spans)


def _has_words(sample: Sample, draft: Draft) -> bool:
    return any(lexicon.entries for lexicon in lexicons_of(sample, [rule_of(draft)]))
