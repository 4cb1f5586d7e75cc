"""Methods 1 and 2: the frequent nouns and noun phrases are the aspects."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....dsl.model import Block, Condition, Definition, Entry, Extract, Lexicon, Node, Rule, Test
from ....dsl.rulebook import Rulebook
from ....kb.edits.files import free_name
from ...matching.program import Extraction
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ..metrics import score_exact
from ..task import LearningTask
from .evidence import add_evidence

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
Pruner = Callable[[Sequence[str]], Collection[str]]


@dataclass(frozen=True)
class FrequentTerms:
    """The terms that reach the best cut-off."""

    terms: frozenset[str]
    cutoff: float


def learn(task: LearningTask, prune: Pruner = frozenset) -> list[Definition]:
    found, given = find_frequent_terms(task, prune), task.given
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
    return add_evidence(task, [rule], lexicon) if found.terms else []


def find_frequent_terms(task: LearningTask, prune: Pruner = frozenset) -> FrequentTerms:
    """Searches for the cut-off with the best exact F1 on the training data."""
    gold = task.gold
    claims = replace(task, given=Rulebook.parse(CANDIDATES)).annotate().claims(Extraction)
    spans = Spans.union(claim.spans for claim in claims)
    terms = [term.lower() for term in gold.quote(spans)]
    sentences = gold.tokens.sentence[spans.start].tolist()
    counts = Counter(term for term, _ in set(zip(terms, sentences, strict=True)))
    kept = prune(sorted(counts, key=lambda term: (-counts[term], term)))
    count = np.array([counts[term] * (term in kept) for term in terms], int)

    def f1(least: int) -> float:
        return score_exact(gold, drop_overlaps(spans[count >= least])).f1

    needed = np.ceil(CUTOFFS * (len(gold.tokens.sentence_bounds) - 1) - 1e-9).astype(int)
    cutoffs = dict(zip(needed.tolist(), CUTOFFS.tolist(), strict=True))  # the highest for each
    least = max(cutoffs, key=lambda least: (f1(least), least))
    return FrequentTerms(frozenset(term for term in kept if counts[term] >= least), cutoffs[least])
