"""How reviewers use a term, which tells an aspect from the thing reviewed and from its owner."""

from dataclasses import dataclass

import numpy as np

from ..nlp.tokens import Floats, Ints, Mask, Tokens
from .terms import Terms, having
from .word_classes import WordClasses


@dataclass(frozen=True, eq=False)
class Usage:
    """For each term, the share of its uses that are of each kind."""

    noun: Floats
    proper: Floats  # a name: tagged so, or with a capital inside a sentence
    verb: Floats
    judged: Floats  # "rude staff", "the wait was awful"
    owned: Floats  # "my knee": the reviewer's own circumstances
    pointed: Floats  # "this blender"
    kind: Floats  # "this blender", "she is a fine dentist": what is under review
    counted: Floats  # "two hours"
    fragment: Floats  # "bed" in "bed side manner", "ray" in "x-ray"
    opinion: Floats  # the size of its score as an opinion word


def measure_usage(terms: Terms, classes: WordClasses) -> Usage:
    tokens = terms.tokens

    def has_label(*labels: str) -> Mask:
        return having(tokens, "DEP", labels)

    opinion = having(tokens, "LOWER", classes.opinions) | having(tokens, "LEMMA", classes.opinions)
    quality = opinion & having(tokens, "POS", ["ADJ"])
    predicate = quality | _heads(tokens, quality & has_label("acomp"))
    judged = (
        _heads(tokens, quality & has_label("amod")) | has_label("nsubj") & predicate[tokens.head]
    )
    pointed = _heads(tokens, having(tokens, "LOWER", classes.pointers) & has_label("det"))
    titled = having(tokens, "SHAPE", ("Xx", "Xxx", "Xxxx", "Xxxxx"))
    titled[tokens.sentence_bounds[:-1]] = False
    return Usage(
        terms.share_as("NOUN"),
        terms.share(having(tokens, "POS", ["PROPN"]) | titled),
        terms.share_as("VERB"),
        terms.share(judged),
        terms.share(_heads(tokens, having(tokens, "LOWER", classes.owners))),
        terms.share(pointed),
        terms.share(pointed | has_label("attr") | _heads(tokens, has_label("cop"))),
        terms.share(_heads(tokens, has_label("nummod"))),
        terms.share(has_label("compound") | np.roll(having(tokens, "LOWER", ["-"]), 1)),
        np.array([abs(classes.opinions.get(name, 0)) for name in terms.names]),
    )


def measure_concentration(present: Mask, groups: Ints | None) -> float:
    """How far mentions keep to some providers or products: their intraclass correlation.

    It is 0 unless one mention at least doubles the chance of another in the same group.
    """
    if groups is None or not present.std():
        return 0
    gaps, sizes = present - present.mean(), np.bincount(groups)
    products = np.bincount(groups, gaps) ** 2 - np.bincount(groups, gaps**2)
    pairs = np.maximum(sizes - 1, 0).sum()
    # The 100 shrinks an estimate from few pairs towards 0.
    correlation = (products / np.maximum(sizes, 1)).sum() / (pairs + 100) / gaps.var()
    return correlation if correlation * (1 - present.mean()) > present.mean() else 0


def _heads(tokens: Tokens, children: Mask) -> Mask:
    found = np.zeros(len(tokens), bool)
    found[tokens.head[children]] = True
    return found
