"""Learns word lists, how far terms reach, and in which contexts the words are terms."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_

import numpy as np

from ....dsl.model import Block, Call, Condition, Definition, Node, Pattern
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ..metrics import score_exact
from ..task import LearningTask
from . import lexicons
from .features import list_features
from .folds import CONTENT, NOUNS, FoldedGold, TokenFeature, to_node
from .growth import SpanGrower, choose_growth
from .search import CoveringSearch, RuleCandidate
from .writing import write_rules

LOWEST_BAR = 0.2
FEWEST_TERMS = 20  # for held-out scores to tell anything


def learn_terms(task: LearningTask) -> list[Definition]:
    """Rules for the terms that the given rules miss, and then what those rules use."""
    data, given = FoldedGold(task), task.annotate().mentions
    phrases = lexicons.list_phrases(data)
    lone = lexicons.find_lone_words(data, phrases)
    likely, general = lexicons.split_nouns(data, lone)
    grower, f1 = choose_growth(data, likely, general, phrases)
    credit = lexicons.credit_tokens(data, grower.grow(data.every))
    modifier = data.feature("pos", CONTENT - NOUNS, "modifier")
    nouns, others = (lexicons.grade_words(data, k, lone, credit) for k in (data.noun, modifier))

    growths = tuple(step.growth for step in grower.steps)
    comment = "A word, with those around it that belong to the same term."
    body = Block((Node("term"),))
    pattern = Pattern(data.take_name("whole_term"), ("term",), body, growths, comment=comment)
    whole = Block(calls=(Call(pattern.name, ("term",)),) if growths else ())
    grown = grower.grow(phrases.head, phrases.spans)
    seeds = [
        RuleCandidate("known phrase", _match_list(phrases) & whole, phrases.head, grown),
        *_seed_words(grower, whole, data.noun, nouns, general),
        *_seed_words(grower, whole, modifier, others, general),
    ]
    features = list(list_features(data, nouns[0] | nouns[1], general))
    search = CoveringSearch(data, features, max(f1 / 2, LOWEST_BAR))

    terms, common = lexicons.list_dictionary(data), lexicons.list_frequent(data)
    dictionary = RuleCandidate("marked term", _match_list(terms), terms.head, terms.spans)
    frequent = RuleCandidate("frequent term", _match_list(common), common.head, common.spans)
    extended = [frequent, *search.cover(seeds, Spans.union([given, frequent.spans]))]

    def score(rules: Sequence[RuleCandidate]) -> float:
        found = drop_overlaps(Spans.union([given, *(rule.spans for rule in rules)]))
        return score_exact(data.gold, found).f1

    best = max(search.cover(seeds, given), extended, key=score)
    # The search chose by these very scores, so it must win by about two standard errors.
    count = len(task.gold.terms)
    if count < FEWEST_TERMS or score(best) < score([dictionary]) + count**-0.5:
        best = [dictionary]
    return write_rules(data, best, given, pattern)


def _match_list(terms: lexicons.TermList) -> Block:
    return Block((Node("term", (Condition((terms.test,)),)),))


def _seed_words(
    grower: SpanGrower,
    whole: Block,
    kind: TokenFeature,
    grades: Sequence[TokenFeature],
    general: TokenFeature,
) -> Iterator[RuleCandidate]:
    """A word of some grade or better, a proposed word, an unlisted word, or any of its kind."""
    graded, proposed = grades[: len(lexicons.GRADES)], grades[len(lexicons.GRADES) :]
    options = {each.name: [each] for each in (*accumulate(graded, or_), *proposed)}
    options |= {f"unlisted {kind.name}": [~reduce(or_, [*graded, general])], kind.name: []}
    for subject, tests in options.items():
        anchor = np.flatnonzero(np.logical_and.reduce([each.tokens for each in (kind, *tests)]))
        body = Block((to_node("term", kind, *tests),)) & whole
        yield RuleCandidate(subject, body, anchor, grower.grow(anchor))
