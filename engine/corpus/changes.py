"""Adding, removing and repairing. New files are written beside the old; the index commits them."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import PARTIAL, delete_own, delete_own_folder, find_own, partial_path
from ..io.reviews.options import ROLES, ReadOptions
from ..io.rows.cells import cell_text
from ..nlp import models
from ..nlp.tokens import Mask, Tokens
from . import parts
from .columns import PartColumns
from .copies import COPIES, load_copies
from .corpus import Corpus
from .identity import find_overlap
from .index import (
    CLAIMS,
    MATCHES,
    SUMMARY,
    CorpusInfo,
    Part,
    digest_of,
    parses_folder,
    parses_folders,
    read_index,
    write_index,
)
from .parses import PARSES, KeyedTokens, Keys, Parses, shard_bounds
from .parts import ReviewFile
from .reports import AddReport, Progress

if TYPE_CHECKING:
    from ..io.rows.sources import RowSource

NO_REVIEWS = 'There are no reviews yet. Add some with "aspectry add FILE".'
GATHERED_AT_ONCE = 100_000  # reviews; more wait for the first opening, to keep `add` small

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unparsed:
    keys: Keys
    texts: Sequence[str]


class CorpusChange:
    """One piece of work on the corpora, from the index as it stands."""

    def __init__(
        self,
        folder: Path,
        lang: str,
        model: str | Path,
        progress: Progress | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.folder, self.lang, self.model = folder, lang, model
        self.progress, self.workers, self.scheduler = progress, workers, scheduler
        self.parts = read_index(self.folder)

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

    def add(self, source: "RowSource", options: ReadOptions, name: str | None) -> AddReport:
        from ..io.reviews.reading import ReviewReader
        from .drafts import DraftPart

        reader, name = ReviewReader(source, options, ROLES), _choose_name(source, name)
        name = {p.info.name.casefold(): p.info.name for p in self.parts}.get(name.casefold(), name)
        options = self._recall_scale(options, name, reader.header, reader.columns.rating)
        draft = DraftPart(reader, options, self.lang, path := partial_path(self.folder / "reviews"))
        info = CorpusInfo(name, draft.rows, draft.columns, draft.scale, draft.header)

        # Under this name the new rows win. Another corpus keeps its own, unless they are reworded.
        known, elsewhere, reworded = np.zeros((3, draft.rows), np.bool_)
        result, place, kept = [], None, 0
        for part in self.parts:
            is_own = part.info.name == name
            if is_own and not parts.is_intact(self.folder, part):
                log.warning('Dropping the damaged reviews of the corpus "%s"', name)
                continue
            stored = ReviewFile(parts.check(self.folder, part), part.info)
            overlap = find_overlap(stored, ReviewFile(path, info))
            known |= overlap.new
            reworded |= overlap.new_reworded
            if not is_own and (left := overlap.new & ~overlap.new_reworded).any():
                elsewhere |= left
                log.info('%s reviews stay as they are in "%s".', f"{left.sum():,}", part.info.name)
            if (stays := ~(overlap.stored if is_own else overlap.stored_reworded)).any():
                result.append(part if stays.all() else self._store(stored, stays))
            if is_own:
                place, kept = len(result), kept + int(stays.sum())

        parsed, copies = 0, 0
        if not elsewhere.all():
            part = self._store(ReviewFile(path, info), ~elsewhere)
            parsed = self._parse([part])
            result.insert(len(result) if place is None else place, part)
            copies = self._count_copies(result, part)
        self._commit(result)
        if reworded.any() or sum(part.info.reviews for part in result) <= GATHERED_AT_ONCE:
            with suppress(OSError):  # the reviews are in; opening will try again
                if reworded.any() or not self.parses.is_gathered(self._keys(result)):
                    self.parses.gather(self._keys(result), forget=bool(reworded.any()))
        counts, updated = draft.counts, int(reworded.sum())
        return AddReport(
            *(name, draft.columns, draft.scale),
            added=int((~known).sum()),
            already_there=int(known.sum()) - updated,
            reworded=updated,
            parsed=parsed,
            kept=kept,
            empty=counts["empty"],
            repeated=counts["repeated"] + copies,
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
        if not self.parts:  # no later opening will clear these
            for folder in find_own(self.folder / "matches", MATCHES):
                delete_own_folder(folder, CLAIMS)
            delete_own_folder(self.folder / "copies", COPIES)

    def try_open(self, repair: Callable[[], object]) -> Corpus | None:
        """The corpus, if its parses are ready. A shard that proves damaged calls for `repair`."""
        if not self.parts:
            raise AspectryError(NO_REVIEWS)
        tables = [PartColumns(parts.check(self.folder, part)) for part in self.parts]
        keys = np.concatenate([table.numbers["key"] for table in tables])
        # A lone shard is read now, before another process can replace it.
        is_lone = len(shard_bounds(len(keys))) == 2
        lone = self.parses.read_shard(keys) if is_lone else None
        if not self.parses.is_gathered(keys) or (is_lone and lone is None):
            return None

        def read(start: int, end: int) -> Tokens:
            if lone is not None:
                return lone
            if (tokens := self.parses.read_shard(keys[start:end])) is None:
                repair()
                if (tokens := self.parses.read_shard(keys[start:end])) is None:
                    raise AspectryError("The reviews changed meanwhile. Run the command again.")
            return tokens

        infos = [part.info for part in self.parts]
        digest, copies = (
            digest_of(self.parts, self.parses.folder),
            load_copies(self.folder, self.parts),
        )
        return Corpus(infos, tables, read, self.identity, digest, copies)

    def repair(self) -> None:
        """Gathers the parses into shards, and makes any that are missing."""
        for part in self.parts:
            parts.check(self.folder, part)
        while not self.parses.gather(self._keys(self.parts)):
            log.warning("Parsing the stored reviews again, with %s.", self.identity)
            self._parse(self.parts)
        self._delete_parses(but=self.parses.folder)

    def sweep(self) -> None:
        """Deletes the unfinished files, and the parts that the index no longer names."""
        named = [parts.path_of(self.folder, part) for part in read_index(self.folder)]
        delete_own(self.folder / "reviews", f"{parts.PART}|{PARTIAL}", keep=named)
        for folder in (self.folder, self.folder / "copies", *parses_folders(self.folder)):
            delete_own(folder, PARTIAL)

    def _commit(self, result: list[Part]) -> None:
        write_index(self.folder, result)
        if any(part not in result for part in self.parts):  # summaries hold words of its reviews
            for folder in find_own(self.folder / "matches", MATCHES):
                delete_own(folder, SUMMARY)
        self.parts = result

    def _recall_scale(
        self, options: ReadOptions, name: str, header: Sequence[str], rating: str | None
    ) -> ReadOptions:
        """A scale that was stated for this file before need not be stated again."""
        for info in (part.info for part in reversed(self.parts)):
            same = (info.name, info.header, info.columns.rating) == (name, header, rating)
            if same and info.scale and info.scale.stated and not options.scale:
                return replace(options, scale=str(info.scale))
        return options

    def _store(self, file: ReviewFile, rows: Mask) -> Part:
        """A new part with these rows of the file."""
        path = partial_path(self.folder / "reviews")
        count = parts.write_batches(path, parts.filter_batches(file.path, rows))
        return parts.seal(self.folder, path, replace(file.info, reviews=count))

    def _count_copies(self, among: list[Part], part: Part) -> int:
        """How many of the part's reviews are left out as copies, and for no other reason."""
        start = sum(earlier.info.reviews for earlier in among[: among.index(part)])
        copies = load_copies(self.folder, among)[start : start + part.info.reviews]
        flags = (parts.read_numbers([parts.path_of(self.folder, part)], f) for f in parts.FLAGS)
        return int((copies & (sum(flags) == 0)).sum())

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
            Unparsed(batch["key"].to_numpy(), [*batch["text"].to_pylist()])
            for part, mask in zip(of, masks, strict=False)
            for batch in parts.filter_batches(parts.path_of(self.folder, part), mask)
        )
        if self.progress and total:
            self.progress(0, total)
        for batch, tokens in parse_batches(batches, self.model, self.workers, self.scheduler):
            self.parses.save(KeyedTokens(batch.keys, tokens))
            done += len(batch.keys)
            if self.progress:
                self.progress(done, total)
        return total

    def _delete_parses(self, but: Path | None = None) -> None:
        for folder in set(parses_folders(self.folder)) - {but}:
            delete_own_folder(folder, PARSES)


def _choose_name(source: "RowSource", name: str | None) -> str:
    """The corpus's name, which is only ever a label, never a path."""
    if name is None:
        is_path = isinstance(source, str | PathLike) and str(source) != "-"
        name = Path(str(source)).absolute().stem if is_path else "reviews"
    if not (name := cell_text(name)) or not name.isprintable() or len(name) > 255:
        raise AspectryError(f"{name[:40]!r} cannot name a corpus. Give a short name with --name.")
    return name
