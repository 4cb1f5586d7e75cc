"""Finds the noun that a pronoun stands for, by agreement, grammatical role and nearness."""

import numpy as np

from ..nlp.tokens import Ints, Mask
from .index import Index, ranges
from .patterns import Filter

REACH = 40  # tokens from a noun to a word that refers to it

_SINGULAR = "it this that he she him her ele ela isso isto"
_PLURAL = "they them these those eles elas"
_SUBJECTS = "nsubj nsubjpass nsubj:pass csubj expl"
_ARGUMENTS = f"{_SUBJECTS} dobj obj attr conj ROOT"


def antecedents(index: Index, tokens: Ints) -> Ints:
    """The noun that each token refers to, or -1.

    A pronoun refers, and so does the root of a sentence with no subject ("Estava horrível").
    """
    found = np.full(len(tokens), -1)
    referring = np.flatnonzero(_refers(index, tokens))
    words, which = np.unique(tokens.take(referring), return_inverse=True)
    best, sentence = np.full(len(words), -1), index.tokens.sentence
    first = np.maximum.reduce(
        [
            words - REACH,
            index.tokens.bounds.take(index.tokens.document_of(words)),
            index.tokens.sentence_bounds.take(np.maximum(sentence.take(words) - 1, 0)),
        ]
    )
    for source, nouns in ranges(first, words - first):
        kept = _has(index, nouns, "POS", "NOUN PROPN")
        source, nouns = source[kept], nouns[kept]
        rank = _rank(index, words.take(source), nouns)
        np.maximum.at(best, source[rank >= 0], (rank << 32 | nouns)[rank >= 0])
    found[referring] = np.where(best < 0, -1, best & 0xFFFFFFFF).take(which)
    return found


def _refers(index: Index, tokens: Ints) -> Mask:
    pronoun = _has(index, tokens, "LOWER", f"{_SINGULAR} {_PLURAL}")
    pronoun &= _has(index, tokens, "POS", "PRON")
    bare = (index.head.take(tokens) == tokens) & _has(index, tokens, "POS", "VERB AUX ADJ ADV")
    roots = np.flatnonzero(bare)
    for source, children in index.children(tokens.take(roots)):
        bare[roots.take(source[_has(index, children, "DEP", _SUBJECTS)])] = False
    return pronoun | bare


def _rank(index: Index, words: Ints, nouns: Ints) -> Ints:
    """Higher for a likelier antecedent, and -1 for a noun that cannot be one."""
    plural = _marked(index, nouns, "Number=Plur")
    here = index.tokens.sentence.take(nouns) == index.tokens.sentence.take(words)
    barred = _has(index, nouns, "DEP", "compound poss npadvmod flat:name")
    barred |= index.head.take(nouns) == index.head.take(words)  # "The waiter dropped it"
    barred |= here & ~_has(index, words, "POS", "PRON")
    barred |= plural & _has(index, words, "LOWER", _SINGULAR)
    barred |= _marked(index, nouns, "Gender=Fem") & _has(index, words, "LOWER", "ele eles")
    barred |= _marked(index, nouns, "Gender=Masc") & _has(index, words, "LOWER", "ela elas")
    person = _has(index, nouns, "DEP", _SUBJECTS) | _has(index, nouns, "POS", "PROPN")
    barred |= ~person & _has(index, words, "LOWER", "he she him her")
    agrees = plural | ~_has(index, words, "LOWER", _PLURAL)  # "the staff ... they" is allowed
    rank = 4 * agrees.astype(np.int64) + 2 * here + _has(index, nouns, "DEP", _ARGUMENTS)
    return np.where(barred, -1, rank)


def _has(index: Index, tokens: Ints, attribute: str, values: str) -> Mask:
    return index.admits(index.select((Filter(attribute, frozenset(values.split())),)), tokens)


def _marked(index: Index, tokens: Ints, feature: str) -> Mask:
    return index.admits(index.select((Filter("MORPH", feature),)), tokens)
