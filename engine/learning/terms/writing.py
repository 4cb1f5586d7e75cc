"""Turns the search's results into rules that a person can read: named, described and measured."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....dsl.model import Definition, Extract, Pattern, Rule
from ....dsl.references import rule_lexicons
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Mask
from ..examples import add_examples, find_spans
from .folds import FoldedGold
from .search import RuleCandidate

FEWEST_HITS = 3
FEWEST_ALONE = 2  # of those, that no other rule finds


def write_rules(
    data: FoldedGold,
    candidates: Sequence[RuleCandidate],
    patterns: Sequence[Pattern],
    given: Spans,
    fewest: int = FEWEST_HITS,
) -> list[Definition]:
    """The rules that there is evidence for, then their patterns, and then their lexicons.

    A rule is judged on held-out texts. If its terms recur too seldom for that, it must find the
    `fewest` new ones in the gold data itself.
    """
    shared = [*patterns, *data.lexicons.values()]
    drafts = {each.name: _to_rule(data, each) for each in candidates}
    held = {each.name: each.spans for each in candidates}
    trained = dict(zip(drafts, find_spans(data.task, list(drafts.values()), shared), strict=True))

    def describe(name: str) -> str | None:
        right, alone = _judge(data, name, held, given)
        if right.sum() >= FEWEST_HITS and alone >= FEWEST_ALONE:
            return f"{_count(right)} in texts held out of its lexicons; {alone:,} by it alone."
        untested = max(right.sum(), (~right).sum()) < FEWEST_HITS or fewest < FEWEST_HITS
        right, alone = _judge(data, name, trained, given)
        if untested and alone >= fewest:
            return f"{_count(right)} in the gold data, where too few recur to hold out."
        return None

    for name in sorted(drafts, key=lambda name: len(trained[name])):
        if not describe(name):
            del held[name], trained[name]
    rules = []
    for name, spans in trained.items():
        rule, implicit = drafts[name], data.gold.implicit[data.gold.terms.among(spans)]
        action = replace(rule.actions[0], implicit=bool(2 * implicit.sum() > len(implicit)))
        rules.append(replace(rule, actions=(action,), comment=f"{rule.comment}\n{describe(name)}"))
    return _add_parts(data, rules, patterns)


def _judge(
    data: FoldedGold, name: str, spans: Mapping[str, Spans], given: Spans
) -> tuple[Mask, int]:
    """Which of a rule's mentions are right, and how many of those no other rule finds."""
    others = Spans.union([given, *(each for other, each in spans.items() if other != name)])
    found = drop_overlaps(Spans.union([others, spans[name]]))
    own = found[found.among(spans[name])]
    right = data.gold.holds(own)
    return right, int((right & ~own.among(others)).sum())


def _to_rule(data: FoldedGold, candidate: RuleCandidate) -> Rule:
    name, comment = data.take_name(candidate.name.replace(" ", "_")), f"Finds {candidate.finds}."
    return Rule(name, candidate.body, (Extract(candidate.nodes),), comment=comment)


def _count(right: Mask) -> str:
    return f"Right {right.sum():,} of {len(right):,} times ({right.mean():.0%})"


def _add_parts(
    data: FoldedGold, rules: Sequence[Rule], patterns: Sequence[Pattern]
) -> list[Definition]:
    """The rules with examples, their patterns, and their lexicons with the lists of terms first."""
    shared = [*patterns, *data.lexicons.values()]
    rules, book = add_examples(data.task, rules, shared), data.task.given.plus(shared)
    called = {call.pattern for rule in rules for part in rule.body.walk() for call in part.calls}
    used = {name for rule in rules for name in rule_lexicons(rule, book)}
    lexicons = [lexicon for name, lexicon in data.lexicons.items() if name in used]
    lexicons.sort(key=lambda each: bool(re.match("general|left|right|odd", each.name)))
    return [*rules, *(each for each in patterns if each.name in called), *lexicons]
