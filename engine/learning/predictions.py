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
from ..matching.index import joined
from ..matching.opinions import score_mentions, tags_of, tie_opinions
from ..matching.program import Extraction, Scoring, Targeting
from ..matching.spans import ranks, winners
from ..nlp.spans import Spans
from ..nlp.tokens import Ints
from .parsed import ParsedGold


@dataclass(frozen=True)
class Predictions:
    """Mentions as token spans in order, and the polarity that the rules give each gold span."""

    start: Ints
    end: Ints
    aspects: Sequence[tuple[str, ...]]  # of each mention: its aspect and that one's ancestors
    rules: Sequence[tuple[str, ...]]  # of each mention
    polarities: Sequence[Polarity | None]  # None where no rule scores an opinion
    extractors: tuple[str, ...]  # every rule that could have found something
    bounds: tuple[int, ...]  # the tokens at which folds start, and the end of the last

    @classmethod
    def pooled(cls, parts: Sequence[Predictions]) -> Predictions:
        """Those of consecutive folds, as if made on the whole."""
        bounds = tuple(accumulate((part.bounds[-1] for part in parts), initial=0))
        shifted = list(zip(parts, bounds, strict=False))
        return cls(
            joined(part.start + shift for part, shift in shifted),
            joined(part.end + shift for part, shift in shifted),
            [each for part in parts for each in part.aspects],
            [each for part in parts for each in part.rules],
            [each for part in parts for each in part.polarities],
            (),  # each fold has rules of its own
            bounds,
        )


def annotate(book: Rulebook, language: str, parsed: ParsedGold) -> Annotation:
    return parsed.annotator.annotate(compile_rules(book, language))


def predict(book: Rulebook, language: str, parsed: ParsedGold) -> Predictions:
    annotation = annotate(book, language, parsed)
    mentions, program = annotation.mentions, annotation.program
    lineages = (*program.lineages, ())  # NO_ASPECT is the last
    return Predictions(
        mentions.start,
        mentions.end,
        [lineages[aspect] for aspect in mentions.aspect.tolist()],
        annotation.rules_of(np.arange(len(mentions))),
        _polarities(annotation, parsed),
        tuple(r.name for r in program.rules if any(isinstance(e, Extraction) for e in r.effects)),
        (0, len(parsed.tokens)),
    )


def _polarities(annotation: Annotation, parsed: ParsedGold) -> list[Polarity | None]:
    """Scores the gold spans as if they were the mentions. Overlapping ones share a score."""
    effects = (effect for rule in annotation.program.rules for effect in rule.effects)
    if not any(isinstance(e, Scoring) for e in effects) or not any(
        s.polarity for s in parsed.spans
    ):
        return [None] * len(parsed.spans)
    apart = winners(parsed.start, parsed.end, ranks(parsed.start - parsed.end, parsed.start))
    spans = Spans(parsed.start, parsed.end)[apart]
    ties = tie_opinions(annotation.claims(Targeting), annotation.opinions, spans)
    tags = tags_of(score_mentions(ties, annotation.opinions, len(spans)))
    owner = np.maximum(spans.holding(parsed.start), spans.holding(parsed.end - 1))
    return [POLARITIES[tag - 1] for tag in tags[owner].tolist()]
