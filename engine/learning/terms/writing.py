"""Turns the search's results into rules that a person can read: named, described and measured."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....dsl.model import Definition, Extract, Pattern, Rule
from ....dsl.references import rule_lexicons
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ..examples import add_examples, find_spans
from .features import with_article
from .folds import FoldedGold
from .search import RuleCandidate

NAME_LENGTH = 37  # leaves room for a number
FEWEST_HITS = 3  # on held-out texts
_FILLERS = re.compile(r"\b(?:an?|the|its|as its) |of a word|(?<=with )a word as its |\"")


def write_rules(
    data: FoldedGold, candidates: Sequence[RuleCandidate], given: Spans, pattern: Pattern
) -> list[Definition]:
    """The rules, their shared pattern, and their lexicons with the lists of terms first."""
    gold, shared, rules = data.gold, [pattern, *data.lexicons.values()], []
    found = drop_overlaps(Spans.union([given, *(each.spans for each in candidates)]))
    for candidate in candidates:
        rule, own = _to_rule(data, candidate), Spans.union([candidate.spans])
        right = gold.holds(own[own.among(found)])
        others = Spans.union([given, *(each.spans for each in candidates if each is not candidate)])
        if right.sum() >= FEWEST_HITS and (alone := (gold.holds(own) & ~own.among(others)).sum()):
            figures = f"in texts held out of its lexicons; {alone:,} by it alone"
        elif candidate.subject == "marked term":  # the evidence is the gold data itself
            (own,) = find_spans(data.task, [rule], shared)
            right, figures = gold.holds(own), "in the gold data, where too few recur to hold out"
            if own[right].among(given).all():
                continue
        else:
            continue
        figures = f"Right {right.sum():,} of {len(right):,} times ({right.mean():.0%}) {figures}."
        rules.append(replace(rule, comment=f"{rule.comment}\n{figures}"))
    rules, book = add_examples(data.task, rules, shared), data.task.given.plus(shared)
    used = {name for rule in rules for name in rule_lexicons(rule, book)}
    lexicons = [lexicon for name, lexicon in data.lexicons.items() if name in used]
    lexicons.sort(key=lambda each: bool(re.match("general|left|right", each.name)))
    return [*rules, *[pattern] * any(rule.body.calls for rule in rules), *lexicons]


def _to_rule(data: FoldedGold, candidate: RuleCandidate) -> Rule:
    body, name, clauses = candidate.body, candidate.subject, []
    for feature, holds in sorted(candidate.features, key=lambda pair: not pair[1]):
        body &= feature.facts if holds else feature.denial
        clauses.append(feature.phrase if holds else f"not {feature.phrase}")
    for clause in clauses[:1]:
        name += " " + _FILLERS.sub("", clause).replace("not with", "without")
    while len(name) > NAME_LENGTH:
        name = name.rpartition(" ")[0]
    where = f" that is {', and '.join(clauses)}" if clauses else ""
    # Its mentions are implicit only if the gold data marks most of them so.
    right = candidate.anchor[data.gold.holds(candidate.spans)]
    implicit = 2 * data.gold.implicit[data.term[right]].sum() > len(right)
    return Rule(
        data.take_name("_".join(re.findall(r"\w+", name))),
        replace(body, links=tuple(dict.fromkeys(body.links))),
        (Extract(("term",), implicit=bool(implicit)),),
        comment=f"Finds {with_article(candidate.subject)}{where}.",
    )
