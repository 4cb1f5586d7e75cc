"""Turns drafts into rules that a person can read: named, measured, and shown on an example."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....dsl.examples import mark, unmark
from ....dsl.model import Definition, Example, Extract, Lexicon, Rule
from ...matching.annotation import Annotation, Annotator
from ...matching.compiler import Compiler, compile_rules
from ...matching.examples import rule_spans
from ...matching.spans import drop_overlaps
from ...nlp.parsing import parse_texts
from ...nlp.spans import Spans
from .sample import Sample
from .search import Draft

TRIED = 2  # examples for each rule
IDEAL = 8  # tokens in an example


def rule_of(draft: Draft) -> Rule:
    body, name = draft.shape.body, draft.shape.name
    for cue, wanted in sorted(draft.cues, key=lambda pair: not pair[1]):
        body &= cue.facts if wanted else cue.denial
        name += f"_{cue.name}" if wanted else f"_not_{cue.name}".replace("_not_with_", "_without_")
    return Rule(name, replace(body, links=tuple(dict.fromkeys(body.links))), (draft.shape.action,))


def rules_of(sample: Sample, drafts: Sequence[Draft], given: Spans) -> Iterator[Rule]:
    """Each rule under a free name, with its record on the held-out folds as its comment."""
    found = drop_overlaps(Spans.union([given, *(draft.spans for draft in drafts)]))
    for draft in drafts:
        own = draft.spans[draft.spans.among(found)]
        others = Spans.union([given, *(other.spans for other in drafts if other is not draft)])
        right, rule = sample.gold.holds(own), rule_of(draft)
        if len(own):
            comment = (
                f"Right {right.sum():,} of {len(own):,} times ({right.mean():.0%}) in sentences"
                f" held out of its lexicons; {(right & ~own.among(others)).sum():,} by it alone."
            )
        else:
            right = sample.gold.holds(drop_overlaps(matches(sample, rule)))
            comment = f"Right {right.sum():,} of {len(right):,} times in the gold data. Untested."
        yield replace(rule, name=sample.name(rule.name), comment=comment)


def lexicons_of(sample: Sample, rules: Sequence[Rule]) -> list[Lexicon]:
    """The new lexicons that these rules use."""
    nodes = [node for rule in rules for block in rule.body.walk() for node in block.nodes]
    actions = (action for rule in rules for action in rule.actions if isinstance(action, Extract))
    holders = [*nodes, *(growth for action in actions for growth in action.growths)]
    tests = (test for each in holders for condition in each.conditions for test in condition.tests)
    used = {name for test in tests for name in test.lexicons}
    return [lexicon for name, lexicon in sample.lexicons.items() if name in used]


def matches(sample: Sample, rule: Rule) -> Spans:
    """What the engine finds in the gold data with this rule alone."""
    book = sample.lesson.given.plus(lexicons_of(sample, [rule]))
    compiled = Compiler(book, sample.lesson.language).rule(replace(rule, name=""))
    return Spans.union(Spans(c.first, c.second) for c in sample.gold.annotator.claims(compiled))


def illustrated(sample: Sample, rules: Sequence[Rule], rest: Sequence[Definition]) -> list[Rule]:
    """Gives each rule a gold sentence as its `expect` line. One that passes on none is dropped."""
    lesson = sample.lesson
    found = [matches(sample, rule) for rule in rules]
    cases = [
        (rule, text)
        for number, rule in enumerate(rules)
        for text in _examples(sample, rule, found[number], Spans.union(found[:number]))
    ]
    if not cases:
        return []
    # A sentence may parse differently by itself, which is how `aspectry test` will see it.
    alone = Annotator(parse_texts([unmark(text)[0] for _, text in cases], lesson.model))
    book = lesson.given.plus([*rules, *rest, *lexicons_of(sample, rules)])
    annotation: Annotation = alone.annotate(compile_rules(book, lesson.language))
    shown: dict[str, Rule] = {}
    for document, (rule, text) in enumerate(cases):
        if rule_spans(annotation, rule.name, document) == set(unmark(text)[1]):
            shown.setdefault(rule.name, replace(rule, examples=(Example(text),)))
    return list(shown.values())


def _examples(sample: Sample, rule: Rule, spans: Spans, earlier: Spans) -> Iterator[str]:
    """Short sentences in which the rule is right, and best if no earlier rule is."""
    gold, tokens = sample.gold, sample.tokens
    action = rule.actions[0]
    named = action.aspect if isinstance(action, Extract) else None
    right = sample.about(named)[spans.start] if named else gold.holds(spans)
    apart = spans.among(drop_overlaps(spans))
    sentence = tokens.sentence[spans.start]
    sizes = np.diff(tokens.sentence_bounds)[sentence]
    nested, flawed = (np.isin(sentence, sentence[~each]) for each in (apart, right))
    old = spans.among(earlier) & (not named)
    order = np.lexsort((abs(sizes - IDEAL), old, sizes > 3 * IDEAL, flawed, nested))
    for number in list(dict.fromkeys(sentence[order].tolist()))[:TRIED]:
        first, last = tokens.sentence_bounds[number : number + 2, None]
        own = drop_overlaps(spans[sentence == number])
        edges = (edge - tokens.offset[first] for edge in tokens.characters(own.start, own.end))
        marked = mark(gold.written(first, last)[0], zip(*(e.tolist() for e in edges), strict=True))
        yield " ".join(marked.split())
