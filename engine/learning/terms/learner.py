"""Learns word lists, how far terms reach, and in which contexts the words are terms."""

from dataclasses import dataclass

import numpy as np

from ....dsl.model import Block, Condition, Definition, Node, Pattern
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Ints
from ..metrics import score_exact
from ..task import LearningTask
from .folds import FoldedGold
from .growth import choose_growth, propose_steps
from .lexicons import grade_words, list_general
from .phrases import Phrases, TermList, list_dictionary
from .search import RuleCandidate, WordSearch, join_terms
from .words import Words
from .writing import write_rules

FEWEST_TERMS = 20  # for held-out scores to tell anything
PARTIAL = 0.15  # a word's credit for lying in a term that it does not give whole
BAR = 0.55  # of the F1 that words and phrases alone have: half of what the rules will come to
LOWEST_BAR = 0.2


@dataclass(frozen=True, eq=False)
class _Draft:
    """Rules, their patterns, and what they find when each fold is left out of their making."""

    rules: list[RuleCandidate]
    patterns: list[Pattern]
    held_out: Spans


def learn_terms(task: LearningTask) -> list[Definition]:
    """Rules for the terms that the given rules miss, and then what those rules use.

    A plain dictionary is written instead, unless the rules beat it on held-out texts.
    """
    data, given = FoldedGold(task), task.annotate().mentions
    marked = list_dictionary(data)

    def score(spans: Spans) -> float:
        return score_exact(task.gold, drop_overlaps(Spans.union([given, spans]))).f1

    if len(task.gold.terms) >= FEWEST_TERMS:
        draft = _draft_rules(data, given)
        if score(draft.held_out) > score(marked.spans):
            return write_rules(data, draft.rules, draft.patterns, given)
    dictionary = RuleCandidate("marked term", "a marked term", _match_list(marked), marked.spans)
    return write_rules(data, [dictionary], [], given, fewest=1) if marked.test.lexicons else []


def _draft_rules(data: FoldedGold, given: Spans) -> _Draft:
    words = Words(data)
    phrases = Phrases(data, words)
    lone = _find_words_outside(data, phrases.likely.spans)
    inside = words.estimate(lone, data.inside[lone])
    general = list_general(data, words, inside)
    often = words.find((inside.chance >= 0.5) & (words.expected > 0))
    likely = np.flatnonzero(data.noun.tokens & often)
    steps = list(propose_steps(data, words, inside, general))
    grower, f1 = choose_growth(data, steps, likely, phrases.likely)
    known, bar = phrases.add_lexicon(grower.grow(likely)), max(BAR * f1, LOWEST_BAR)

    lone = _find_words_outside(data, known.spans)
    whole = data.gold.holds(grower.grow_nouns(lone)) | data.gold.holds(Spans(lone, lone + 1))
    rates = words.estimate(lone, np.where(whole, 1, PARTIAL * data.inside[lone]))
    grades = grade_words(data, words, rates, general)
    search = WordSearch(data, grades, grower, lone, rates.chance[data.fold, words.lower], bar)
    rules, patterns = search.find_rules()

    body, spans = _match_list(known) & grower.call("term"), grower.grow(known.head, known.spans)
    phrase = RuleCandidate("known phrase", "a known phrase", body, spans)
    found = Spans.union([given, phrase.spans, search.cross_validate()])
    joined = list(join_terms(data, grades.likely, grower, found, bar))
    held_out = Spans.union([found, *(rule.spans for rule in joined)])
    rules += [phrase] if known.test.lexicons else []
    return _Draft([*rules, *joined], [*patterns, grower.pattern], held_out)


def _find_words_outside(data: FoldedGold, spans: Spans) -> Ints:
    """A word inside a known phrase is found with it, which says little of the word alone."""
    return np.flatnonzero(data.content & (drop_overlaps(spans).holding(data.every) < 0))


def _match_list(terms: TermList) -> Block:
    return Block((Node("term", (Condition((terms.test,)),)),))
