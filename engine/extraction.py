"""Runs the rules over reviews as they are read, and stores nothing."""

import logging
from collections.abc import Iterator

import numpy as np

from ..kb.knowledge import Knowledge
from .io.reviews.options import ReadOptions
from .io.reviews.reading import ReviewReader
from .io.rows.sources import RowSource
from .matching.annotation import Annotator, Review
from .nlp.parsing import parse_batches
from .workspace import program_of

log = logging.getLogger(__name__)


def extract_reviews(
    knowledge: Knowledge,
    source: RowSource,
    options: ReadOptions,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Review]:
    batches = ReviewReader(source, options)
    if len(batches.header) > 1:
        log.info("Columns: %s", batches.columns)
    for batch, tokens in parse_batches(batches, knowledge.model, workers, scheduler):
        tokens = tokens.with_fields([(batches.columns.texts, np.array(batch.ends)[:, :-1])])
        annotation = Annotator(tokens).annotate(program_of(knowledge))
        yield from annotation.reviews(batch.texts, batch.ids)
