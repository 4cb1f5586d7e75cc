"""The words and phrases that name aspects, graded by how often they do so in the gold data."""

from dataclasses import dataclass

import numpy as np

from ....dsl.model import Entry, Test
from ...matching.compiler import WORD_ATTRIBUTES
from ...matching.spans import drop_overlaps
from ...matching.words import WordList
from ...nlp.spans import Spans
from ...nlp.tokens import Floats, Ints
from .folds import WHOLE, FoldedGold, TokenFeature, WordRates, keep_best, sum_by_fold

GRADES = {"sure": 0.7, "likely": 0.5, "possible": 0.35, "occasional": 0.2}
GENERAL = 0.15  # the chance under which a word is a general one
PROPOSED = 0.4  # the estimated chance at which an unseen word is listed
OTHER_TAG = 0.6  # how much a word's record as a noun counts for it as a modifier, and the reverse
PARTIAL = 0.15  # the credit for lying in a term that is not found whole
MOST_GRADED = 300  # the most entries of each kind of lexicon
MOST_GENERAL = 120
MOST_PROPOSED = 80
MOST_PHRASES = 80
MOST_FREQUENT = 120
MOST_TERMS = 1400


@dataclass(frozen=True, eq=False)
class TermList:
    """A lexicon of whole gold terms. On held-out texts, token head[i] heads its match spans[i]."""

    test: Test
    head: Ints
    spans: Spans


def list_dictionary(data: FoldedGold) -> TermList:
    """The terms, as written, that are marked at half of their occurrences or more."""
    comment = "The gold terms that are marked at half of their occurrences or more."
    return _list_terms(data, "marked_terms", comment, data.gold.terms, 0.499, MOST_TERMS)


def list_frequent(data: FoldedGold) -> TermList:
    """The head of the dictionary, short enough to stand beside other lexicons."""
    comment = "The commonest gold terms that are marked at half of their occurrences or more."
    return _list_terms(data, "frequent_terms", comment, data.gold.terms, 0.499, MOST_FREQUENT)


def list_phrases(data: FoldedGold) -> TermList:
    """The terms of several words."""
    terms, comment = data.gold.terms, "Gold terms of several words."
    long = terms[terms.end - terms.start > 1]
    return _list_terms(data, "known_phrases", comment, long, 0.4, MOST_PHRASES, loose=True)


def _list_terms(
    data: FoldedGold,
    name: str,
    comment: str,
    terms: Spans,
    precision: float,
    most: int,
    loose: bool = False,
) -> TermList:
    texts = sorted({" ".join(text.lower().split()) for text in data.gold.quote(terms)})
    attribute = "word" if loose else "lower"
    entries = [Entry(text, number) for number, text in enumerate(texts)]
    words = WordList(WORD_ATTRIBUTES[attribute], entries, data.task.language)
    found = words.find(data.gold.annotator.runner.index)
    entry, fold, term = found.score.astype(np.intp), data.fold[found.token], data.term[found.start]
    within = (term >= 0) & (term == data.term[found.end - 1]) & loose
    gains = np.where(data.gold.holds(found), 1 - precision, np.where(within, 0, -precision))
    worth = sum_by_fold(fold, entry, gains, len(texts))
    table = keep_best(worth > 1e-9, worth - np.array(list(map(len, texts))) / 1000, most)
    listed = (text for text, kept in zip(texts, table[WHOLE], strict=True) if kept)
    test = Test(attribute, lexicons=data.add_lexicon(name, comment, listed).lexicons)
    return TermList(test, found.token[table[fold, entry]], found[table[fold, entry]])


def find_lone_words(data: FoldedGold, phrases: TermList) -> Ints:
    """A word inside a known phrase is found with it, which says little of the word alone."""
    covered = drop_overlaps(phrases.spans).holding(data.every) >= 0
    return np.flatnonzero(data.content.tokens & ~covered)


def split_nouns(data: FoldedGold, tokens: Ints) -> tuple[Ints, TokenFeature]:
    """The nouns that are often in terms, and being a word that seldom is."""
    noun = data.noun.tokens
    rates = WordRates(data, tokens, data.inside[tokens], np.where(noun[tokens], 1, OTHER_TAG))
    likely = data.find_listed((rates.hits > 0) & (rates.rate >= GRADES["likely"]))
    uses, comment = data.sum_by_word(data.every, noun), "Common nouns that are seldom in a term."
    seldom = (uses > 1) & (rates.rate < GENERAL)
    general = data.list_words("general noun", comment, seldom, uses, MOST_GENERAL)
    return np.flatnonzero(noun & likely), general


def credit_tokens(data: FoldedGold, grown: Spans) -> Floats:
    """1 for a token that is a gold term, or a noun that gives one once it has `grown`."""
    whole = data.gold.holds(Spans(data.every, data.every + 1))
    return np.where(whole | (data.gold.holds(grown) & data.noun.tokens), 1, PARTIAL * data.inside)


def grade_words(
    data: FoldedGold, kind: TokenFeature, tokens: Ints, credit: Floats
) -> list[TokenFeature]:
    """A lexicon for each grade, best first, and then one of words that the gold data lacks."""
    # Taggers take many an adjective for a noun, so a word of any tag may be listed as a noun.
    met = data.sum_by_word(data.every, (data.content if kind is data.noun else kind).tokens) > 0
    tokens = tokens[met[WHOLE, data.lower[tokens]]]
    rates = WordRates(data, tokens, credit[tokens], np.where(kind.tokens[tokens], 1, OTHER_TAG))
    grades, left = [], met & (rates.hits > 0)
    for grade, least in GRADES.items():
        comment = f"Words with an estimated chance of {least:.0%} or more to give a term."
        table, worth = left & (rates.rate >= least), rates.hits + rates.rate
        grades.append(data.list_words(f"{grade} {kind.name}", comment, table, worth, MOST_GRADED))
        left &= rates.rate < least
    comment = "Words of the library or the stored reviews, whose vectors are like the terms'."
    table = data.proposable & (rates.seen == 0) & (rates.rate >= PROPOSED)
    similar = data.list_words(f"similar {kind.name}", comment, table, rates.rate, MOST_PROPOSED)
    return [*grades, similar]
