"""Methods 1 and 2: the frequent nouns and noun phrases are the aspects."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ....dsl.model import Block, Condition, Definition, Entry, Extract, Lexicon, Node, Rule, Test
from ....dsl.rulebook import Rulebook
from ....kb.edits.files import free_name
from ...matching.index import distinct, joined
from ...matching.program import Extraction
from ...matching.spans import ranks, winners
from ...nlp.tokens import Ints
from ..lesson import Lesson
from ..metrics import exact
from ..parsed import span_keys
from ..predictions import annotate
from .evidence import with_evidence

CUTOFFS = np.arange(1, 1001) / 10_000  # 0.01% to 10% of the sentences
NOUNS = frozenset({"NOUN", "PROPN"})
CANDIDATES = """
rule noun {
  match { noun[pos in (NOUN, PROPN)] }
  extract noun
  extract noun with compound
}
rule phrase {
  match {
    noun[pos=NOUN] -nmod-> part -case-> link[lower in (de, da, do, das, dos)]
    noun just before link just before part
  }
  extract noun + part
}
"""

# From the candidates, most frequent first, to those that stay.
Pruning = Callable[[Sequence[str]], Collection[str]]


@dataclass(frozen=True)
class Frequent:
    """The terms that reach the best cut-off."""

    terms: frozenset[str]
    cutoff: float


def learn(lesson: Lesson, prune: Pruning = frozenset) -> list[Definition]:
    found, given = frequent_terms(lesson, prune), lesson.given
    lexicon = Lexicon(
        free_name("frequent_terms", given.lexicons),
        frozenset(map(Entry, found.terms)),
        comment=f"The nouns and noun phrases of at least {found.cutoff:.2%} of the sentences.",
    )
    tests = Test("lower", lexicons=frozenset({lexicon.name})), Test("pos", NOUNS)
    rule = Rule(
        free_name("frequent_term", [*given.rules, *given.triples]),
        Block((Node("term", tuple(Condition((test,)) for test in tests)),)),
        (Extract(("term",)),),
        comment="A frequent term, where it is a noun.",
    )
    return with_evidence([lexicon, rule], lesson) if found.terms else []


def frequent_terms(lesson: Lesson, prune: Pruning = frozenset) -> Frequent:
    """Searches for the cut-off with the best exact F1 on the training data."""
    gold = lesson.gold
    start, end = _candidates(lesson)
    terms = [term.lower() for term in gold.written(start, end)]
    sentences = gold.tokens.sentence[start].tolist()
    counts = Counter(term for term, _ in set(zip(terms, sentences, strict=True)))
    kept = prune(sorted(counts, key=lambda term: (-counts[term], term)))
    count = np.array([counts[term] * (term in kept) for term in terms], int)
    rank = ranks(start - end, start)

    def f1(least: int) -> float:
        rows = np.flatnonzero(count >= least)
        rows = rows[winners(start[rows], end[rows], ranks(rank[rows]))]
        return exact(gold, start[rows], end[rows]).f1

    needed = np.ceil(CUTOFFS * (len(gold.tokens.sentence_bounds) - 1) - 1e-9).astype(int)
    cutoffs = dict(zip(needed.tolist(), CUTOFFS.tolist(), strict=True))  # the highest for each
    least = max(cutoffs, key=lambda least: (f1(least), least))
    return Frequent(frozenset(term for term in kept if counts[term] >= least), cutoffs[least])


def _candidates(lesson: Lesson) -> tuple[Ints, Ints]:
    claims = annotate(Rulebook.parse(CANDIDATES), lesson.language, lesson.gold).claims(Extraction)
    keys = distinct(joined(span_keys(claim.first, claim.second) for claim in claims))
    return keys >> 32, keys & 0xFFFFFFFF
