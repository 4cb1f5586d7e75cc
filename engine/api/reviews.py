"""Adding reviews, and finding the mentions in them."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..corpus.corpora import AddReport
from ..corpus.index import CorpusInfo
from ..io.reviews.options import ReadOptions
from .workspace import Workspace, program_of

if TYPE_CHECKING:
    from ..io.reviews.formats import Source
    from ..matching.annotation import Review

log = logging.getLogger(__name__)


class Reviews(Workspace):
    def add(
        self,
        source: Source,
        *,
        name: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        **options: str | None,
    ) -> AddReport:
        """Reads, parses and keeps reviews: a file, a folder, a DataFrame or a list of texts.

        `options` are `text`, `rating`, `group`, `date`, `id`, `scale`, `date_order` and `sheet`.
        """
        self.store.read()
        reading = ReadOptions(**options)
        return self.corpora().add(source, reading, name, self.progress, workers, scheduler)

    def remove(self, name: str) -> CorpusInfo:
        """Forgets a corpus, with its texts and parses."""
        return self.corpora().remove(name)

    def extract(
        self,
        source: Source,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        **options: str | None,
    ) -> Iterator[Review]:
        """Streams each review of `source` with its mentions, in order. Nothing is stored."""
        from ..io.reviews.reviews import read_reviews
        from ..matching.annotation import Annotator
        from ..nlp.parsing import parse_batches

        knowledge = self.knowledge
        batches = read_reviews(source, ReadOptions(**options))
        if len(batches.header) > 1:
            log.info("Columns: %s", batches.columns)
        for batch, tokens in parse_batches(batches, knowledge.model, workers, scheduler):
            annotation = Annotator(tokens).annotate(program_of(knowledge))
            yield from annotation.reviews(batch.texts, batch.ids)

    def annotate(self, text: str) -> Review:
        """One text with its mentions."""
        (review,) = self.extract([text])
        return review
