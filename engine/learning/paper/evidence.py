"""Gives learned rules their training figures and a real example."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....dsl.examples import mark
from ....dsl.model import Definition, Example, Rule, Veto
from ...matching.index import joined
from ...matching.mentions import unvetoed
from ...nlp.spans import Spans
from ...nlp.tokens import Ints
from ..lesson import Lesson
from ..metrics import laplace
from ..parsed import ParsedGold
from ..predictions import annotate


def with_evidence(definitions: Sequence[Definition], lesson: Lesson) -> list[Definition]:
    gold = lesson.gold
    annotation = annotate(lesson.given.plus(definitions), lesson.language, gold)
    compiled = {rule.name: rule for rule in annotation.program.rules}
    vetoes = [claim for claim in annotation.claims(Veto) if isinstance(claim.effect, Veto)]

    def attested(rule: Rule) -> Rule:
        claims = unvetoed([*gold.annotator.claims(compiled[rule.name]), *vetoes])
        start, end = joined(c.first for c in claims), joined(c.second for c in claims)
        hits = int(gold.holds(Spans(start, end)).sum())
        precision = laplace(hits, len(start) - hits)
        figures = f"Alone on the training data: support {hits}, Laplace precision {precision:.2f}."
        comment = f"{rule.comment}\n{figures}".strip()
        return replace(rule, comment=comment, examples=_example(gold, start, end))

    return [attested(each) if isinstance(each, Rule) else each for each in definitions]


def _example(gold: ParsedGold, start: Ints, end: Ints) -> tuple[Example, ...]:
    """A text of about six words in which all that the rule finds is right, and apart."""
    order = np.argsort(start, kind="stable")
    start, end = start[order], end[order]
    documents, wrong = gold.tokens.document_of(start), ~gold.holds(Spans(start, end))
    wrong[1:] |= start[1:] < end[:-1]
    if not len(clean := np.setdiff1d(documents, documents[wrong])):
        return ()
    best = clean[np.argmin(abs(np.diff(gold.tokens.bounds)[clean] - 6))]
    starts, ends = gold.tokens.characters(start[documents == best], end[documents == best])
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return (Example(mark(gold.gold.texts[best].text, spans)),)
