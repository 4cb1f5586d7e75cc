"""Adding, removing and repairing. New files are written beside the old; the index commits them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import PARTIAL, delete_own, delete_own_folder, partial_path
from ..io.reviews.cells import cell_text
from ..io.reviews.columns import ROLES
from ..io.reviews.options import ReadOptions
from ..nlp import models
from ..nlp.tokens import Mask
from . import parts
from .corpora import AddReport, Corpora, Progress
from .corpus import Corpus
from .index import (
    CorpusInfo,
    Part,
    digest_of,
    parses_folder,
    parses_folders,
    read_index,
    short_digest,
    write_index,
)
from .parses import SHARD, Keys, Parses, Shard

if TYPE_CHECKING:
    from ..io.reviews.formats import Source

NO_REVIEWS = 'There are no reviews yet. Add some with "aspectry add FILE".'
SAME_FILE = 0.9  # a source that holds this share of a part's texts is a new version of it
GATHERED_AT_ONCE = 100_000  # reviews; more wait for the first opening, to keep `add` small
TELLING = 20  # reviews; fewer could be in two unrelated files by chance

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unparsed:
    keys: Keys
    texts: Sequence[str]


class Change:
    """One piece of work on the corpora, from the index as it stands."""

    def __init__(
        self,
        corpora: Corpora,
        progress: Progress | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.folder, self.lang, self.model = corpora.folder, corpora.lang, corpora.model
        self.progress, self.workers, self.scheduler = progress, workers, scheduler
        self.parts = read_index(self.folder)
        self.draft = partial_path(self.folder / "reviews")

    @cached_property
    def identity(self) -> str:
        model = models.require(self.model)
        if model.language not in (self.lang, "xx"):
            raise AspectryError(
                f'The spaCy pipeline {self.model} is for "{model.language}", but this knowledge '
                f'base is in "{self.lang}". Choose a pipeline for that language.'
            )
        return model.identity

    @cached_property
    def parses(self) -> Parses:
        return Parses(parses_folder(self.folder, self.identity))

    def add(self, source: "Source", options: ReadOptions, name: str | None) -> AddReport:
        from ..io.reviews.reviews import read_reviews
        from .intake import Intake

        reviews = read_reviews(source, options, ROLES)
        title = _name(source, name)
        options = self._with_earlier_scale(options, title, reviews.header, reviews.columns.rating)
        intake = Intake(reviews, options, self.lang, partial_path(self.draft.parent))
        rows, keys = (parts.read_numbers([intake.draft], field) for field in ("row", "key"))
        origin = short_digest(rows.tobytes())
        title = self._home(title, origin, rows, keys)

        # Rows that another corpus holds stay there. Under this name, the source's rows win.
        others = [parts.check(self.folder, p) for p in self.parts if p.info.name != title]
        new = ~np.isin(rows, parts.read_numbers(others, "row"))
        earlier = [part for part in self.parts if part.info.name == title]
        remains = {part: self._remainder(part, rows, keys) for part in earlier}
        kept = sum(part.info.reviews for part in remains.values() if part)
        intact = [part for part in earlier if parts.is_intact(self.folder, part)]
        replaced = sum(part.info.reviews for part in intact) - kept

        count = parts.write_batches(self.draft, intake.finished(new))
        info = CorpusInfo(title, count, intake.columns, intake.scale, intake.header)
        result, parsed = [remains.get(old, old) for old in self.parts], 0
        if count:
            part = parts.seal(self.folder, self.draft, info, origin)
            parsed = self._parse([part])
            place = self.parts.index(earlier[-1]) if earlier else len(self.parts)
            result.insert(place + 1, part)
        self._commit([part for part in result if part])
        if sum(part.info.reviews for part in self.parts) <= GATHERED_AT_ONCE:
            with suppress(OSError):  # the reviews are in; opening will try again
                if self.parses.gathered(keys := self._keys(self.parts)) is None:
                    self.parses.gather(keys)
        added, counts = max(0, count - replaced), intake.counts
        return AddReport(
            *(title, intake.columns, intake.scale, added, intake.rows - added, parsed, kept),
            empty=counts["empty"],
            repeated=counts["repeated"],
            other_language=counts["foreign"],
            unrated=counts["unrated"],
            off_scale=counts["off_scale"],
            undated=counts["undated"],
        )

    def remove(self, name: str) -> None:
        self._commit([part for part in self.parts if part.info.name != name])
        if self.parts and models.find(self.model):
            intact = [part for part in self.parts if parts.is_intact(self.folder, part)]
            self.parses.gather(self._keys(intact), forget=True)
            self._delete_parses(but=self.parses.folder)
        else:
            self._delete_parses()

    def opened(self) -> Corpus | None:
        """The corpus, if its parses are ready. Writes nothing."""
        if not self.parts:
            raise AspectryError(NO_REVIEWS)
        tables = [parts.read_table(self.folder, part) for part in self.parts]
        keys = np.concatenate([parts.numbers(table["key"]) for table in tables])
        if (tokens := self.parses.gathered(keys)) is None:
            return None
        infos = [part.info for part in self.parts]
        return Corpus(infos, tables, tokens, digest_of(self.parts, self.parses.folder))

    def repaired(self) -> Corpus:
        """The corpus, after gathering its parses and making any that are missing."""
        while not (corpus := self.opened()):
            if self.parses.gather(self._keys(self.parts)) is None:
                log.warning("Parsing the reviews that %s has no parse of", self.identity)
                self._parse(self.parts)
        self._delete_parses(but=self.parses.folder)
        return corpus

    def sweep(self) -> None:
        """Deletes the unfinished files, and the parts that the index no longer names."""
        named = [parts.path_of(self.folder, part) for part in read_index(self.folder)]
        delete_own(self.folder / "reviews", f"{parts.PART}|{PARTIAL}", keep=named)
        for folder in (self.folder, *parses_folders(self.folder)):
            delete_own(folder, PARTIAL)

    def _commit(self, result: list[Part]) -> None:
        write_index(self.folder, result)
        self.parts = result

    def _with_earlier_scale(
        self, options: ReadOptions, name: str, header: Sequence[str], rating: str | None
    ) -> ReadOptions:
        """A scale that was stated for this file before need not be stated again."""
        for info in (part.info for part in reversed(self.parts)):
            same = _same(info.name, name) and (info.header, info.columns.rating) == (header, rating)
            if same and info.scale and info.scale.stated and not options.scale:
                return replace(options, scale=str(info.scale))
        return options

    def _home(self, name: str, origin: str, rows: Keys, keys: Keys) -> str:
        """The corpus that the source goes into: a copy of a file joins its original's."""
        for part in self.parts:
            if part.origin == origin:
                return part.info.name
            if part.info.reviews >= TELLING and parts.is_intact(self.folder, part):
                known = np.isin(parts.read_numbers([parts.path_of(self.folder, part)], "row"), rows)
                if known.mean() < SAME_FILE and _is_new_version(keys, self._keys([part])):
                    return part.info.name  # saved another way, so its rows cannot be told apart
        return next((p.info.name for p in self.parts if _same(p.info.name, name)), name)

    def _remainder(self, part: Part, rows: Keys, keys: Keys) -> Part | None:
        """The reviews of an earlier part that the source does not hold."""
        if not parts.is_intact(self.folder, part):
            log.warning('Dropping the damaged reviews of the corpus "%s"', part.info.name)
            return None
        path = parts.path_of(self.folder, part)
        stays = ~np.isin(parts.read_numbers([path], "row"), rows)
        if _is_new_version(keys, old := self._keys([part])):
            stays &= ~np.isin(old, keys)  # so a corrected rating or a new column doubles nothing
        if stays.all() or not stays.any():
            return part if stays.any() else None
        count = parts.write_batches(self.draft, _filtered(path, stays))
        return parts.seal(self.folder, self.draft, replace(part.info, reviews=count), part.origin)

    def _keys(self, of: Sequence[Part]) -> Keys:
        return parts.read_numbers((parts.path_of(self.folder, part) for part in of), "key")

    def _parse(self, of: Sequence[Part]) -> int:
        """Parses each text that has no parse yet, once. Returns how many there were."""
        from ..nlp.parsing import parse_batches

        keys = self._keys(of)
        wanted = np.zeros(len(keys), np.bool_)
        wanted[np.unique(keys, return_index=True)[1]] = True
        wanted &= ~np.isin(keys, self.parses.keys())
        done, total = 0, int(wanted.sum())
        masks = np.split(wanted, np.cumsum([part.info.reviews for part in of]))
        batches = (
            Unparsed(parts.numbers(batch["key"]), batch["text"].to_pylist())
            for part, mask in zip(of, masks, strict=False)
            for batch in _filtered(parts.path_of(self.folder, part), mask)
        )
        if self.progress and total:
            self.progress(0, total)
        for batch, tokens in parse_batches(batches, self.model, self.workers, self.scheduler):
            self.parses.save(Shard(batch.keys, tokens))
            done += len(batch.keys)
            if self.progress:
                self.progress(done, total)
        return total

    def _delete_parses(self, but: Path | None = None) -> None:
        for folder in set(parses_folders(self.folder)) - {but}:
            delete_own_folder(folder, SHARD)


def _is_new_version(keys: Keys, old: Keys) -> bool:
    """Whether texts continue the `old` ones, or hold nearly all of them, and they are varied."""
    varied = len(np.unique(old)) > len(old) / 2
    continues = np.array_equal(keys[: len(old)], old)
    return continues or bool(varied and np.isin(old, keys).mean() >= SAME_FILE)


def _filtered(path: Path, keep: Mask) -> Iterator[pa.RecordBatch]:
    start = 0
    for batch in parts.read_batches(path):
        if (mask := keep[start : start + len(batch)]).any():
            yield batch if mask.all() else batch.filter(pa.array(mask))
        start += len(batch)


def _name(source: "Source", name: str | None) -> str:
    """The corpus's name, which is only ever a label, never a path."""
    if name is None:
        is_path = isinstance(source, str | PathLike) and str(source) != "-"
        name = Path(str(source)).absolute().stem if is_path else "reviews"
    if not (name := cell_text(name)) or not name.isprintable() or len(name) > 255:
        raise AspectryError(f"{name[:40]!r} cannot name a corpus. Give a short name with --name.")
    return name


def _same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold()
