"""The words and phrases that name aspects, graded by their record in the gold data."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ....dsl.model import Entry, Test
from ...corpora.tokens import Ints, Mask
from ...matching.spans import holder
from ...matching.words import WordList
from .sample import WHOLE, Record, Sample, tally
from .spans import Spans
from .traits import CONTENT, NOUNS, Trait

GRADES = {"sure": 0.7, "likely": 0.5, "possible": 0.35, "occasional": 0.2}
GENERAL = 0.15
PROPOSALS = {"noun": 2400, "clue": 150}
LEAST_GUESS = 0.35
KINSHIP = 0.3  # how much a word's record as a noun counts for it as a clue, and the reverse
PART = 0.5  # the credit for being part of a longer term
PHRASE = 0.4


@dataclass(frozen=True, eq=False)
class Family:
    """The lexicons of nouns, or of clues: the adjectives and verbs that stand for an aspect."""

    kind: Trait
    grades: list[Trait]  # best first
    proposed: list[Trait]  # by the vectors, best first
    general: Trait


@dataclass(frozen=True, eq=False)
class Phrases:
    """A lexicon of terms of several words. Token head[i] heads the phrase spans[i]."""

    name: str
    test: Test
    implicit: bool
    head: Ints
    spans: Spans


def families(sample: Sample, phrases: list[Phrases]) -> tuple[Family, Family]:
    """A word inside a known phrase is found with it, which says little of the word alone."""
    known = Spans.union(each.spans for each in phrases).resolved()
    alone = holder(known.start, known.end, sample.every) < 0
    sizes = np.append(sample.gold.end - sample.gold.start, 1)[sample.term]
    credit = sample.inside * np.where(sizes == 1, 1, np.where(sample.noun.tokens, PART, PART / 2))
    tokens = np.flatnonzero(sample.content.tokens & (alone | bool(INPHRASE)))
    noun, clue = (
        _family(
            sample,
            kind,
            Record(sample, tokens, credit[tokens], np.where(kind.tokens[tokens], 1, KINSHIP)),
        )
        for kind in (sample.noun, sample.trait("pos", CONTENT - NOUNS, "clue"))
    )
    return noun, clue


INPHRASE = 0


def _family(sample: Sample, kind: Trait, record: Record) -> Family:
    met = sample.tally(sample.every, kind.tokens) > 0
    what = {"noun": "Nouns", "clue": "Adjectives, verbs and numbers"}[kind.name]
    grades, left = [], (met | bool(ANYMET)) & (record.hits > 0)
    for grade, least in GRADES.items():
        comment = f"{what} with an estimated chance of {least:.0%} or more to stand for an aspect."
        grades.append(
            sample.listing(f"{grade}_{kind.name}s", comment, left & (record.rate >= least))
        )
        left &= record.rate < least
    comment = f"{what} that seldom or never stand for an aspect."
    general = sample.listing(f"general_{kind.name}s", comment, met & (record.rate < GENERAL))
    return Family(kind, grades, _proposed(sample, kind.name, record), general)


ANYMET = 0


def _proposed(sample: Sample, kind: str, record: Record) -> list[Trait]:
    """Words that the gold data lacks, in the order of the vectors' guess: a third, and the rest."""
    rows = np.argsort(-record.guesses[:-1], kind="stable")
    rows = rows[record.guesses[rows] >= LEAST_GUESS]
    words = list(islice(sample.vectors.common_words(rows), PROPOSALS[kind]))
    traits, cut = [], len(words) // 3
    for name, part in ("close", words[:cut]), ("similar", words[cut:]):
        chosen: Mask = np.zeros(len(sample.words), bool)
        chosen[[sample.number[word] for word in part if word in sample.number]] = True
        comment = f"Not in the gold data. Word vectors put them {name} to its {kind}s."
        new = [word for word in part if word not in sample.number]
        traits.append(sample.listing(f"{name}_{kind}s", comment, chosen & (record.seen == 0), new))
    return traits


def known_phrases(sample: Sample) -> list[Phrases]:
    """The gold terms of several words that are terms often enough: nominal ones, and clues."""
    gold, numbers = sample.gold, _spellings(sample)
    entries = (Entry(text, number) for text, number in numbers.items())
    words = WordList(("LOWER", "LEMMA"), entries, sample.lesson.language)
    found = words.find(gold.annotator.runner.index)
    phrase, folds = found.score.astype(np.intp), sample.fold[found.token]
    term = sample.term[found.start]
    within = (term >= 0) & (term == sample.term[found.end - 1])
    worth = np.where(gold.holds(found.start, found.end), 1 - PHRASE, np.where(within, 0, -PHRASE))
    good = tally(folds, phrase, worth, len(numbers)) > 1e-9
    nominal = np.concatenate([[0], sample.noun.tokens.cumsum()])
    clues = (nominal[found.start] == nominal[found.end]) | np.append(gold.implicit, False)[term]
    is_clue = np.bincount(phrase, 2.0 * clues - 1, len(numbers)) > 0
    lists = []
    for implicit, name, what in (False, "known_phrase", "name"), (True, "clue_phrase", "imply"):
        table = good & (is_clue == implicit)
        comment = (
            f"Phrases that {what} an aspect in the gold data, {PHRASE:.0%} of the time or more."
        )
        test = sample.shelve(
            f"{name}s", comment, (text for text, n in numbers.items() if table[WHOLE, n])
        )
        held = table[folds, phrase]
        lists.append(
            Phrases(name, test, implicit, found.token[held], Spans(found.start, found.end)[held])
        )
    return lists


def _spellings(sample: Sample) -> dict[str, int]:
    """Numbers the phrases. A plural shares its number with its singular."""
    long = sample.gold.end - sample.gold.start > 1
    start, end = sample.gold.start[long], sample.gold.end[long]
    numbers: dict[str, int] = {}
    for written, last in zip(sample.gold.written(start, end), end - 1, strict=True):
        text = " ".join(written.lower().split())
        form, lemma = sample.words[sample.lower[last]], sample.words[sample.lemma[last]]
        plural = sample.noun.tokens[last] and form.startswith(lemma)
        singular = text.removesuffix(form) + lemma if plural else text
        numbers[text] = numbers.setdefault(singular, len(numbers))
    return numbers
