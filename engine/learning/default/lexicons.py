"""The words and phrases that name aspects, graded by their record in the gold data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ....dsl.model import Entry, Test
from ...matching.spans import drop_overlaps
from ...matching.words import Floats, WordList
from ...nlp.spans import Spans
from ...nlp.tokens import Ints
from .sample import WHOLE, Record, Sample, tally
from .traits import CONTENT, NOUNS, Trait
from .vectors import Matrix

GRADES = {"sure": 0.7, "likely": 0.5, "possible": 0.35, "occasional": 0.2}
GENERAL = 0.15  # the chance under which a word is a general one
PROPOSALS = {"noun": 3000, "clue": 450}
LEAST_MERIT = 0.5  # of a proposed word
NEIGHBOURS = 2
KINSHIP = 0.6  # how much a word's record as a noun counts for it as a clue, and the reverse
PART = 0.15  # the credit for lying in a term that is not found whole
PHRASE = 0.4  # the precision that a phrase needs


@dataclass(frozen=True, eq=False)
class Family:
    """The lexicons of nouns, or of clues: the adjectives and verbs that stand for an aspect."""

    kind: Trait
    grades: list[Trait]  # best first
    proposed: list[Trait]  # by the vectors, best first


@dataclass(frozen=True, eq=False)
class Phrases:
    """A lexicon of terms of several words. Token head[i] heads the phrase spans[i]."""

    name: str
    test: Test
    implicit: bool
    head: Ints
    spans: Spans


def _alone(sample: Sample, phrases: Sequence[Phrases]) -> Ints:
    """A word inside a known phrase is found with it, which says little of the word alone."""
    known = drop_overlaps(Spans.union(each.spans for each in phrases))
    return np.flatnonzero(sample.content.tokens & (known.holding(sample.every) < 0))


def first_look(sample: Sample, phrases: Sequence[Phrases]) -> tuple[Ints, Trait]:
    """The nouns that are often in terms, and being a word that seldom is."""
    tokens, noun = _alone(sample, phrases), sample.noun.tokens
    record = Record(sample, tokens, sample.inside[tokens], np.where(noun[tokens], 1, KINSHIP))
    likely = sample.listed((record.hits > 0) & (record.rate >= GRADES["likely"]))
    comment = "Words that are seldom or never in an aspect term."
    general = sample.listing("general_words", comment, (record.seen > 0) & (record.rate < GENERAL))
    return np.flatnonzero(noun & likely), general


def families(sample: Sample, phrases: Sequence[Phrases], grown: Spans) -> tuple[Family, Family]:
    """Grades each word by how often it is a gold term, or gives one once it has `grown`."""
    whole = sample.gold.holds(Spans(sample.every, sample.every + 1))
    leads = sample.gold.holds(grown) & sample.noun.tokens
    credit = np.where(whole | leads, 1, PART * sample.inside)
    tokens, clue = _alone(sample, phrases), sample.trait("pos", CONTENT - NOUNS, "clue")
    return _family(sample, sample.noun, tokens, credit), _family(sample, clue, tokens, credit)


def _family(sample: Sample, kind: Trait, tokens: Ints, credit: Floats) -> Family:
    # Taggers take many a clue for a noun, so a word of any tag may be listed among the nouns.
    met = sample.tally(sample.every, (sample.content if kind is sample.noun else kind).tokens) > 0
    tokens = tokens[met[WHOLE, sample.lower[tokens]]]
    record = Record(sample, tokens, credit[tokens], np.where(kind.tokens[tokens], 1, KINSHIP))
    met &= record.seen > 0
    what = {"noun": "Nouns", "clue": "Adjectives, verbs and numbers"}[kind.name]
    grades, left = [], met & (record.hits > 0)
    for grade, least in GRADES.items():
        comment = f"{what} with an estimated chance of {least:.0%} or more to stand for an aspect."
        grades.append(
            sample.listing(f"{grade}_{kind.name}s", comment, left & (record.rate >= least))
        )
        left &= record.rate < least
    return Family(kind, grades, _proposed(sample, kind, record))


def _proposed(sample: Sample, kind: Trait, record: Record) -> list[Trait]:
    """Words with no record of their own, as two lexicons: the best third, and the rest.

    A word's merit is the regression's guess, plus its likeness to the nearest words that are terms.
    """
    table, most = sample.vectors.table, PROPOSALS[kind.name]
    rows = np.argsort(-record.guesses[:-1], kind="stable")[:most]
    terms = (record.hits > 0) & (record.rate >= GRADES["possible"])
    known = np.flatnonzero(terms[WHOLE])
    likeness = table[rows] @ table[sample.rows[known]].T
    own = np.bincount(rows, np.arange(len(rows)) + 1, len(table))[sample.rows].astype(np.intp) - 1
    merit = record.guesses[rows] + _nearest(likeness)
    order = np.argsort(-merit.round(4), kind="stable")
    order = order[merit[order] >= LEAST_MERIT]
    listed = list(
        islice(filter(_plausible(sample, kind), sample.vectors.words_of(rows[order])), most)
    )
    # A gold word is held out too: it may not count as its own neighbour.
    likeness[own[known][own[known] >= 0], np.flatnonzero(own[known] >= 0)] = 0
    held = np.where(own >= 0, record.guess + np.append(_nearest(likeness), [0])[own], -1)
    traits, cut, above = [], len(listed) // 3, np.inf
    for name, part in ("close", listed[:cut]), ("similar", listed[cut:]):
        places = np.flatnonzero(np.isin(rows, sample.vectors.rows(part[-1:])))
        least = merit[places].min(initial=above)
        comment = f"No record in the gold data. Proposed by vectors as {name} to its {kind.name}s."
        new = [word for word in part if word not in sample.number]
        chosen = (record.seen == 0) & (held >= least) & (held < above)
        traits.append(sample.listing(f"{name}_{kind.name}s", comment, chosen, new))
        above = least
    return traits


def _nearest(likeness: Matrix) -> Floats:
    padded = np.pad(likeness, ((0, 0), (NEIGHBOURS, 0)))
    return np.partition(padded, -NEIGHBOURS)[:, -NEIGHBOURS:].sum(axis=1) / NEIGHBOURS


def _plausible(sample: Sample, kind: Trait) -> Callable[[str], bool]:
    """A rare word needs the stored reviews to vouch for it. With none stored, any noun will do."""
    tokens, is_common = sample.lesson.unlabelled, sample.vectors.is_common
    if tokens is None or not len(tokens):
        return bool if kind is sample.noun else is_common
    fits = np.isin(np.array(tokens.values["POS"]), sorted(kind.test.values))[tokens.codes["POS"]]
    met = {tokens.values["LOWER"][code] for code in tokens.codes["LOWER"][fits].tolist()}
    return lambda word: word in met or is_common(word)


def known_phrases(sample: Sample) -> list[Phrases]:
    """The gold terms of several words that are terms often enough: nominal ones, and clues."""
    gold, numbers = sample.gold, _spellings(sample)
    entries = [Entry(text, number) for text, number in numbers.items()]
    words = WordList(("LOWER", "LEMMA"), entries, sample.lesson.language)
    found = words.find(gold.annotator.runner.index)
    phrase, folds = found.score.astype(np.intp), sample.fold[found.token]
    term = sample.term[found.start]
    within = (term >= 0) & (term == sample.term[found.end - 1])
    worth = np.where(gold.holds(found), 1 - PHRASE, np.where(within, 0, -PHRASE))
    good = tally(folds, phrase, worth, len(numbers)) > 1e-9
    nominal = np.concatenate([[0], sample.noun.tokens.cumsum()])
    clues = (nominal[found.start] == nominal[found.end]) | np.append(gold.implicit, [False])[term]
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
