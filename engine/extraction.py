"""Runs the rules over reviews as they are read, and stores nothing."""

import logging
from collections.abc import Iterator

from ..kb.knowledge import Knowledge
from .io.reviews.formats import Source
from .io.reviews.options import ReadOptions
from .io.reviews.reviews import read_reviews
from .matching.annotation import Annotator, Review
from .nlp.parsing import parse_batches
from .workspace import program_of

log = logging.getLogger(__name__)


def extract_reviews(
    knowledge: Knowledge,
    source: Source,
    options: ReadOptions,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Review]:
    batches = read_reviews(source, options)
    if len(batches.header) > 1:
        log.info("Columns: %s", batches.columns)
    for batch, tokens in parse_batches(batches, knowledge.model, workers, scheduler):
        annotation = Annotator(tokens).annotate(program_of(knowledge))
        yield from annotation.reviews(batch.texts, batch.ids)
