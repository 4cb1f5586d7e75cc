"""Runs the rules over reviews as they are read, and stores nothing."""

import gc
import logging
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..kb.knowledge import Knowledge
from .io.reviews.options import ReadOptions
from .io.reviews.reading import ReviewReader
from .io.rows.sources import RowSource
from .matching.annotation import Annotator, Review
from .nlp.parsing import parse_batches
from .nlp.splicing import concatenate
from .workspace import program_of

log = logging.getLogger(__name__)

# Batches matched at once. On few, a rule spends most of its time setting out.
FIRST, TOGETHER = 5, 40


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
    parsed, size = parse_batches(batches, knowledge.model, workers, scheduler), FIRST
    while group := list(islice(parsed, size)):
        layouts = [(batches.columns.texts, np.array(batch.ends)[:, :-1]) for batch, _ in group]
        tokens = concatenate([tokens for _, tokens in group]).with_fields(layouts)
        annotation, start = Annotator(tokens).annotate(program_of(knowledge)), 0
        for batch, _ in group:  # a whole group's reviews would take more memory than its tokens
            documents = np.arange(start, start := start + len(batch.texts))
            yield from annotation.reviews(batch.texts, batch.ids, documents)
        del annotation
        if len(group) == TOGETHER:
            gc.collect()  # an annotator's parts refer to each other, and memory must stay flat
        size = TOGETHER  # the first results come early
