"""Gives learned rules a sentence of the gold data as their `expect` line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...dsl.examples import mark, unmark
from ...dsl.model import Definition, Example, Rule, Veto
from ..matching.annotation import Annotator
from ..matching.compiler import compile_rules
from ..matching.examples import rule_spans
from ..matching.mentions import apply_vetoes
from ..matching.spans import drop_overlaps
from ..nlp.parsing import parse_texts
from ..nlp.spans import Spans
from .parsed import ParsedGold
from .task import LearningTask

TRIED = 3  # sentences for each rule
IDEAL = 8  # tokens in an example


def find_spans(
    task: LearningTask, rules: Sequence[Rule], shared: Sequence[Definition]
) -> list[Spans]:
    """What each rule finds in the gold texts, before overlaps are settled."""
    annotation = task.annotate(*rules, *shared)
    claims = (annotation.claims_by(annotation.program.named[rule.name]) for rule in rules)
    kept = (apply_vetoes([*each, *annotation.claims(Veto)]) for each in claims)
    return [Spans.union(claim.spans for claim in each) for each in kept]


def add_examples(
    task: LearningTask, rules: Sequence[Rule], shared: Sequence[Definition]
) -> list[Rule]:
    """A sentence may parse differently by itself, as `aspectry test` sees it, so each is tried."""
    found, shown = find_spans(task, rules, shared), {}
    cases = [
        (rule.name, text)
        for number, rule in enumerate(rules)
        for text in _choose_sentences(task.gold, found[number], Spans.union(found[:number]))
    ]
    if cases:
        alone = Annotator(parse_texts([unmark(text)[0] for _, text in cases], task.model))
        annotation = alone.annotate(
            compile_rules(task.given.plus([*rules, *shared]), task.language)
        )
        for document, (name, text) in enumerate(cases):
            if rule_spans(annotation, name, document) == set(unmark(text)[1]):
                shown.setdefault(name, (Example(text),))
    return [replace(rule, examples=shown.get(rule.name, ())) for rule in rules]


def _choose_sentences(gold: ParsedGold, spans: Spans, earlier: Spans) -> Iterator[str]:
    """Short sentences in which the rule is right, and best if no earlier rule is."""
    tokens = gold.tokens
    sentence = tokens.sentence[spans.start]
    sizes = np.diff(tokens.sentence_bounds)[sentence]
    checks = spans.among(drop_overlaps(spans)), gold.holds(spans)
    nested, wrong = (np.isin(sentence, sentence[~each]) for each in checks)
    order = np.lexsort((abs(sizes - IDEAL), spans.among(earlier), sizes > 3 * IDEAL, wrong, nested))
    for number in list(dict.fromkeys(sentence[order].tolist()))[:TRIED]:
        whole = Spans(*tokens.sentence_bounds[number : number + 2, None])
        own = drop_overlaps(spans[sentence == number])
        edges = (
            each - tokens.offset[whole.start] for each in tokens.characters(own.start, own.end)
        )
        marked = mark(gold.quote(whole)[0], zip(*(each.tolist() for each in edges), strict=True))
        yield " ".join(marked.split())
