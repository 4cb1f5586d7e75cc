"""The corpora of a knowledge base. Listing them and taking their digest import nothing heavy."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError, did_you_mean
from ..io.reviews.options import ReadOptions
from ..nlp import models
from .index import CorpusInfo, digest_of, parses_folder, parses_folders, read_index
from .reports import AddReport, Progress

if TYPE_CHECKING:
    from ..io.rows.sources import RowSource
    from .changes import CorpusChange
    from .corpus import Corpus

log = logging.getLogger(__name__)


class Corpora:
    """The reviews in `folder`, in the language `lang`, as parsed by `model`."""

    def __init__(self, folder: str | Path, lang: str, model: str | Path | None = None) -> None:
        self.folder, self.lang = Path(folder), lang
        self.model = model or models.DEFAULT_MODELS[lang]

    def list(self) -> tuple[CorpusInfo, ...]:
        """Each corpus, with the columns and scale of the last file added to it."""
        corpora: dict[str, CorpusInfo] = {}
        for info in (part.info for part in read_index(self.folder)):
            earlier = corpora[info.name].reviews if info.name in corpora else 0
            corpora[info.name] = replace(info, reviews=earlier + info.reviews)
        return tuple(corpora.values())

    @property
    def digest(self) -> str | None:
        """Changes when the reviews, their ratings or the model do. None with no corpus."""
        if not (parts := read_index(self.folder)):
            return None
        if model := models.describe(self.model):
            return digest_of(parts, parses_folder(self.folder, model.identity))
        # A model that is not on this machine is taken to be the one that made the parses.
        return digest_of(parts, min(parses_folders(self.folder), default=Path()))

    def add(
        self,
        source: RowSource,
        options: ReadOptions | None = None,
        name: str | None = None,
        progress: Progress | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> AddReport:
        """Reads, parses and keeps reviews, all or none. No text is ever parsed twice."""
        with self._changing(progress, workers, scheduler) as change:
            return change.add(source, options or ReadOptions(), name)

    def remove(self, name: str) -> CorpusInfo:
        """Forgets a corpus, with its texts and parses."""
        with self._changing() as change:
            corpora = {info.name.casefold(): info for info in self.list()}
            if not (info := corpora.get(name.casefold())):
                names = [info.name for info in corpora.values()]
                raise AspectryError(f'There is no corpus "{name}". {did_you_mean(name, names)}')
            change.remove(info.name)
            return info

    def open(self, progress: Progress | None = None) -> Corpus:
        """All corpora as one. Parses again whatever is damaged, or was parsed by another model."""
        from .changes import NO_REVIEWS, CorpusChange

        if not read_index(self.folder):
            raise AspectryError(NO_REVIEWS)

        def repair() -> None:
            with self._changing(progress) as change:
                change.repair()

        # Without the lock, so that a long `add` holds nobody up. It may replace a file meanwhile.
        with suppress(AspectryError, OSError):
            if corpus := CorpusChange(self.folder, self.lang, self.model).try_open(repair):
                return corpus
        with self._changing(progress) as change:
            change.repair()
            corpus = change.try_open(repair)
            assert corpus
            return corpus

    @contextmanager
    def _changing(
        self,
        progress: Progress | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[CorpusChange]:
        from filelock import FileLock, Timeout

        from .changes import CorpusChange

        lock = FileLock(self.folder / ".aspectry-lock")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1)
            except Timeout:
                log.warning("Waiting for another process that is changing %s", self.folder)
                lock.acquire()
            try:
                change = CorpusChange(
                    self.folder, self.lang, self.model, progress, workers, scheduler
                )
                try:
                    yield change
                finally:
                    change.sweep()
            finally:
                lock.release()
        except OSError as error:
            raise AspectryError(
                f"Cannot change {self.folder}: {error.strerror or error}.\n"
                "Put that right and run the command again; what was parsed is kept."
            ) from error


def detect_source_language(source: RowSource, options: ReadOptions | None = None) -> str | None:
    """The language of most of a file's first reviews, as an ISO 639 code such as "en"."""
    from ..io.reviews.reading import ReviewReader
    from ..nlp.languages import detect_language

    batches = islice(ReviewReader(source, options), 3)
    return detect_language(text for batch in batches for text in batch.texts)
