"""What the ordinary engine makes of gold texts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ...dsl.model import POLARITIES, Polarity
from ...dsl.rulebook import Rulebook
from ..matching.annotation import Annotation
from ..matching.compiler import compile_rules
from ..matching.index import concatenate
from ..matching.mentions import NO_ASPECT
from ..matching.opinions import score_mentions, tags_of, tie_opinions
from ..matching.program import Extraction, Targeting
from ..matching.spans import drop_overlaps
from ..nlp.spans import Spans
from ..nlp.tokens import Mask
from .parsed import ParsedGold


@dataclass(frozen=True, eq=False)
class Predictions(Spans):
    """Mentions as token spans in order, and the polarity that the rules give each gold span."""

    aspects: Sequence[tuple[str, ...]]  # of each mention: its aspect and that one's ancestors
    rules: Sequence[tuple[str, ...]]  # of each mention
    is_term: Mask  # of each mention: whether it is judged as a span, or only by its text's topics
    polarities: Sequence[Polarity | None]  # None where no rule scores an opinion
    extractors: tuple[str, ...]  # every rule that could have found something
    bounds: tuple[int, ...]  # the tokens at which folds start, and the end of the last

    @property
    def terms(self) -> Spans:
        return self[self.is_term]


def pool_folds(parts: Sequence[Predictions]) -> Predictions:
    """The predictions of consecutive folds, as if made on the whole."""
    bounds = tuple(accumulate((part.bounds[-1] for part in parts), initial=0))
    shifted = list(zip(parts, bounds, strict=False))
    return Predictions(
        concatenate(part.start + shift for part, shift in shifted),
        concatenate(part.end + shift for part, shift in shifted),
        [each for part in parts for each in part.aspects],
        [each for part in parts for each in part.rules],
        np.concatenate([part.is_term for part in parts]),
        [each for part in parts for each in part.polarities],
        (),  # each fold has rules of its own
        bounds,
    )


def predict(book: Rulebook, language: str, parsed: ParsedGold) -> Predictions:
    return read_predictions(parsed.annotator.annotate(compile_rules(book, language)), parsed)


def read_predictions(annotation: Annotation, parsed: ParsedGold) -> Predictions:
    mentions, program = annotation.mentions, annotation.program
    lineages = (*program.lineages, ())  # NO_ASPECT is the last
    rules = annotation.rules_of(np.arange(len(mentions)))
    # Weighted clues say that a sentence has a topic, and not that a word is a term.
    terms = np.array([any(not n.endswith(".weights") for n in names) for names in rules], bool)
    if parsed.labels and not parsed.implicit.any():  # so does any clue, where none is marked
        terms &= ~mentions.implicit | (mentions.aspect == NO_ASPECT)
    return Predictions(
        mentions.start,
        mentions.end,
        [lineages[aspect] for aspect in mentions.aspect.tolist()],
        rules,
        terms & parsed.marks_spans,
        _judge_gold_spans(annotation, parsed),
        tuple(r.name for r in program.rules if any(isinstance(e, Extraction) for e in r.effects)),
        (0, len(parsed.tokens)),
    )


def _judge_gold_spans(annotation: Annotation, parsed: ParsedGold) -> list[Polarity | None]:
    """Scores the gold spans as if they were the mentions. Overlapping ones share a score."""
    if not (annotation.program.has_opinions and any(span.polarity for span in parsed.spans)):
        return [None] * len(parsed.spans)
    spans = drop_overlaps(parsed.terms)
    ties = tie_opinions(annotation.claims(Targeting), annotation.opinions, spans)
    tags = tags_of(score_mentions(ties, annotation.opinions, len(spans)))
    owner = np.maximum(spans.holding(parsed.terms.start), spans.holding(parsed.terms.end - 1))
    return [POLARITIES[tag - 1] for tag in tags[owner].tolist()]
