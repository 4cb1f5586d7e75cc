"""Lexicons of single words, graded by their chance of giving a term."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from .chances import Chances
from .folds import WHOLE, FoldedGold, TokenFeature, keep_best
from .words import Words

GRADES = {  # and the least chance of each
    "sure": 0.7,
    "likely": 0.5,
    "similar": 0.5,
    "possible": 0.35,
    "occasional": 0.22,
    "related": 0.2,
    "unlikely": 0.12,
}
OFFERED = "similar", "related"  # the grades of words that the gold data lacks
GENERAL = 0.12  # the chance under which a noun is a general one
ODD = 0.3  # and that under which an inflection does not follow a far likelier lemma
UNLISTED = 0.3  # about the chance of a noun that no lexicon has
LEAST_WORTH = 0.01
SHARES = {"graded": 0.48, "general": 0.18}  # of the room


@dataclass(frozen=True, eq=False)
class Grades:
    """The lexicons that rules start from."""

    listed: list[TokenFeature]  # best first
    general: TokenFeature
    odd: TokenFeature

    @property
    def likely(self) -> TokenFeature:
        """The words of even chances or better."""
        return reduce(or_, self.listed[: list(GRADES).index("possible")])

    @property
    def unlisted(self) -> TokenFeature:
        listed = reduce(or_, [*self.listed, self.general])
        return ~TokenFeature("unlisted", listed.test, listed.tokens)


def list_general(data: FoldedGold, words: Words, inside: Chances) -> TokenFeature:
    """The common nouns that are seldom in a term."""
    seldom = (inside.chance < GENERAL) & (words.uses > 1) & (words.nouns > 0.2)
    worth = seldom * words.expected * words.nouns * (UNLISTED - inside.chance)
    table = keep_best(worth, words.sizes, SHARES["general"] * data.room)
    return words.add_lexicon("general word", "Common nouns that are seldom in a term.", table)


def grade_words(data: FoldedGold, words: Words, rates: Chances, general: TokenFeature) -> Grades:
    """A word is worth its room as far as it is common, and unlike a word that is not listed."""
    chance, new = rates.chance, rates.seen == 0
    rare = (rates.seen[WHOLE] == 1) * words.nouns[WHOLE]
    unlisted = words.nouns * (rare @ rates.hits[WHOLE]) / (rare.sum() + 1)
    bands = [(chance >= least) & (new == (name in OFFERED)) for name, least in GRADES.items()]
    worth = np.any(bands, axis=0) * words.expected * ((chance - unlisted) ** 2 + LEAST_WORTH)
    kept = keep_best(worth - LEAST_WORTH, words.sizes, SHARES["graded"] * data.room)
    listed, left = [], kept
    for (name, least), band in zip(GRADES.items(), bands, strict=True):
        source = "Words that the gold data lacks" if name in OFFERED else "Words of the gold data"
        comment = f"{source}, with an estimated chance of {least:.0%} or more to give a term."
        listed.append(words.add_lexicon(f"{name} word", comment, left & band))
        left = left & ~band
    lemma = (kept * chance)[:, words.base]
    odd = ~new & (chance < ODD) & (lemma >= np.maximum(ODD, 1.5 * chance))
    comment = "Inflections of listed words that are seldom terms themselves."
    return Grades(listed, general, words.add_lexicon("odd form", comment, odd, "lower"))
