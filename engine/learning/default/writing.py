"""Turns drafts into rules that a person can read: named, measured, and shown on an example."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....dsl.examples import mark, unmark
from ....dsl.model import Definition, Example, Extract, Lexicon, Rule
from ...corpora.parsing import parse_texts
from ...matching.annotation import Annotation, Annotator
from ...matching.compiler import compile_rules
from ...matching.examples import rule_spans
from .sample import Sample
from .search import Draft
from .spans import Spans

TRIED = 3  # examples for each rule
IDEAL = 8  # tokens in an example


def rules_of(sample: Sample, drafts: Sequence[Draft], given: Spans) -> Iterator[Rule]:
    found = Spans.union([given, *(draft.spans for draft in drafts)]).resolved()
    for draft in drafts:
        body, name = draft.shape.body, draft.shape.name
        for cue, wanted in sorted(draft.cues, key=lambda pair: not pair[1]):
            body &= cue.facts if wanted else cue.denial
            name += f"_{cue.name}" if wanted else f"_not_{cue.name}"
        body = replace(body, links=tuple(dict.fromkeys(body.links)))
        own = draft.spans[draft.spans.among(found)]
        others = Spans.union([given, *(other.spans for other in drafts if other is not draft)])
        right = own.right(sample.gold)
        comment = (
            f"Right {right.sum():,} of {len(own):,} times ({right.mean():.0%}) on sentences held out"
            f" of its lexicons.\nNo other rule finds {(right & ~own.among(others)).sum():,} of these."
            if len(own)
            else "Repeats the gold data, which has too few cases to test it on."
        )
        yield Rule(
            sample.name(name.replace("_not_with_", "_without_")),
            body,
            (draft.shape.action,),
            comment=comment,
        )


def lexicons_of(sample: Sample, rules: Sequence[Rule]) -> list[Lexicon]:
    """The new lexicons that these rules use."""
    holders = [node for rule in rules for block in rule.body.walk() for node in block.nodes]
    actions = (action for rule in rules for action in rule.actions if isinstance(action, Extract))
    holders += [growth for action in actions for growth in action.growths]
    tests = (test for each in holders for condition in each.conditions for test in condition.tests)
    used = {name for test in tests for name in test.lexicons}
    return [lexicon for name, lexicon in sample.lexicons.items() if name in used]


def illustrated(sample: Sample, rules: Sequence[Rule], rest: Sequence[Definition]) -> list[Rule]:
    """Gives each rule a gold sentence as its `expect` line. One that passes on none is dropped."""
    lesson = sample.lesson
    book = lesson.given.plus([*rules, *rest, *lexicons_of(sample, rules)])
    program = compile_rules(book, lesson.language)
    annotation = sample.gold.annotator.annotate(program)
    cases = [(rule, text) for rule in rules for text in _examples(sample, annotation, rule)]
    if not cases:
        return []
    # A sentence may parse differently by itself, which is how `aspectry test` will see it.
    alone = Annotator(parse_texts([unmark(text)[0] for _, text in cases], lesson.model))
    shown: dict[str, Rule] = {}
    for document, (rule, text) in enumerate(cases):
        if rule.name not in shown and rule_spans(
            alone.annotate(program), rule.name, document
        ) == set(unmark(text)[1]):
            shown[rule.name] = replace(rule, examples=(Example(text),))
    return list(shown.values())


def _examples(sample: Sample, annotation: Annotation, rule: Rule) -> Iterator[str]:
    """Short sentences in which all that the rule finds is right, and best if it alone finds it."""
    gold, tokens, mentions = sample.gold, sample.tokens, annotation.mentions
    compiled = next(each for each in annotation.program.rules if each.name == rule.name)
    spans = Spans.union(Spans(c.first, c.second) for c in annotation.annotator.claims(compiled))
    credits = np.bincount(mentions.credits[0], minlength=len(mentions))
    sole = spans.among(Spans(mentions.start, mentions.end)[credits == 1])
    good = spans.among(spans.resolved()) & (
        spans.right(gold) | ~sample.inside[spans.start] & _names(rule)
    )
    sentence = tokens.sentence[spans.start]
    sizes = np.diff(tokens.sentence_bounds)[sentence]
    order = np.lexsort(
        (abs(sizes - IDEAL), ~sole, sizes > 3 * IDEAL, ~good, np.isin(sentence, sentence[~good]))
    )
    for number in list(dict.fromkeys(sentence[order].tolist()))[:TRIED]:
        first, last = (
            tokens.sentence_bounds[number : number + 1],
            tokens.sentence_bounds[number + 1 : number + 2],
        )
        own = spans[sentence == number].resolved()
        offset = tokens.offset[first[0]]
        starts, ends = ((edge - offset).tolist() for edge in tokens.characters(own.start, own.end))
        yield mark(gold.written(first, last)[0], zip(starts, ends, strict=True))


def _names(rule: Rule) -> bool:
    return any(isinstance(action, Extract) and action.aspect for action in rule.actions)
