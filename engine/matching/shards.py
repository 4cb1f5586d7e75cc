"""A corpus in shards, of which one at a time has its tokens in memory."""

import gc
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.parser import read_file
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import digest
from ...kb.store.disk import write_whole
from ..corpus.corpus import Corpus
from ..corpus.parses import shard_bounds
from ..nlp.tokens import Ints, Mask
from .annotation import Annotator
from .cache import MatchCache, delete_other_caches
from .compiler import compile_rules
from .program import Program
from .revision import revise_summary
from .summary import Columns, Summary

FEW_REVIEWS = 1_000  # their tokens are not worth a garbage collection


class Shard:
    """Some reviews that are matched together. No rule sees past the end of a review, so each
    has the same mentions in any shard."""

    def __init__(self, corpus: Corpus, cache: MatchCache) -> None:
        self.corpus, self.cache = corpus, cache
        self._last: tuple[Program, Columns] | None = None

    @cached_property
    def annotator(self) -> Annotator:
        if self.corpus is not self.corpus.whole and len(self.corpus.whole) > FEW_REVIEWS:
            gc.collect()  # the last shard's annotator and annotation refer to each other
        return Annotator(self.corpus.tokens, self.cache)

    @cached_property
    def tagging(self) -> tuple[Mask, Ints | None]:
        """Which reviews count, and their ratings' tags if the whole corpus has any."""
        whole, places = self.corpus.whole, self.corpus.places
        return whole.usable[places], whole.tags[places] if whole.tags.any() else None

    def name_summary(self, program: Program) -> str:
        """A digest of all that a summary depends on, beside the tokens."""
        tagging = sha256(b"".join(each.tobytes() for each in self.tagging if each is not None))
        return digest(program.digest + tagging.hexdigest())

    def summarize(self, program: Program) -> Columns:
        """Revises the last summary if there is one, whichever process made it."""
        if earlier := self._last or self._load_summary(program):
            columns = revise_summary(earlier[1], earlier[0], program, self.annotator, *self.tagging)
        else:
            columns = Summary(self.annotator.annotate(program), *self.tagging).columns()
        self._last, self.annotator.store.pinned = (program, columns), program
        return columns

    def save_summary(self, program: Program, columns: Columns) -> bool:
        """With the text of its rules, from which a later process can tell what has changed."""
        rules = json.dumps({file.name: file.text for file in program.book.files}).encode()
        columns = columns | {"rules": np.frombuffer(rules, np.uint8)}
        return self.cache.save_summary(self.name_summary(program), columns)

    def _load_summary(self, latest: Program) -> tuple[Program, Columns] | None:
        if not (stored := self.cache.load_summary()):
            return None
        name, columns = stored
        texts, known = json.loads(columns.pop("rules").tobytes()), list(latest.book)
        book = Rulebook(tuple(read_file(text, file, known).file for file, text in texts.items()))
        with suppress(AspectryError, LookupError):  # a trial's definitions may have no true text
            if self.name_summary(program := compile_rules(book, latest.language, latest)) == name:
                return program, columns
        return None


class Shards:
    """The shard that was last asked for stays warm, so a corpus of one shard is read once."""

    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self.corpus, self.bounds = corpus, shard_bounds(len(corpus))
        self._caches = [
            MatchCache(folder, f"{start} {corpus.subset(np.arange(start, end)).tokens_digest}")
            for start, end in pairwise(self.bounds.tolist())
        ]
        self._sampled = MatchCache(folder, f"{corpus.digest} {self.bounds[1]}")
        self._held = folder.with_name("sample.json")
        self._warm = lru_cache(1)(self.open)
        delete_other_caches(folder, [*self._caches, self._sampled])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, number: int) -> Shard:
        return self._warm(number)

    def __iter__(self) -> Iterator[Shard]:
        return map(self._warm, range(len(self)))

    @cached_property
    def sample(self) -> Shard:
        """As many reviews as a shard holds, from all over the corpus."""
        if len(self) == 1:
            return self[0]
        return Shard(self.corpus.sample(int(self.bounds[1]), self._read_held()), self._sampled)

    def hold(self, reviews: Ints) -> None:
        """Keeps these reviews of the sample in it, however many others are added."""
        held = {*self._read_held(), *self.sample.corpus.hashes[reviews].tolist()}
        write_whole(self._held, json.dumps(sorted(held)).encode())

    def _read_held(self) -> list[int]:
        try:
            return [*map(int, json.loads(self._held.read_bytes()))] if self._held.exists() else []
        except (ValueError, TypeError) as error:
            raise AspectryError(f"{self._held} is damaged. Restore it, or move it away.") from error

    def open(self, number: int) -> Shard:
        """A shard that displaces no other, and that is not kept warm."""
        reviews = np.arange(*self.bounds[number : number + 2])
        return Shard(self.corpus.subset(reviews), self._caches[number])
