"""What a program finds in a whole corpus, joined from the summaries of its shards."""

import gc
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from importlib.metadata import version
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Polarity
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import digest
from ..corpus.parses import split_rows
from ..corpus.reports import Progress
from ..nlp.tokens import Ints, Mask, Tokens
from .annotation import Annotation, Annotator
from .compiler import compile_rules
from .excerpts import excerpt
from .mention_table import MentionTable
from .program import Program
from .reasons import NO_REASON, MentionReasons
from .shards import Shards
from .summary import NO_WORDING, Summary
from .tags import check_direction

T = TypeVar("T")
Columns = dict[str, NDArray[Any]]

_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, which would share its memory


class Results(MentionTable):
    """Reviews and mentions are numbered through the whole corpus.

    A lone shard stays in memory, and works out only the columns that are asked for. Of several,
    each is matched once, and leaves its whole summary on disk.
    """

    def __init__(self, shards: Shards, program: Program, progress: Progress | None = None) -> None:
        self.shards, self.corpus, self.program = shards, shards.corpus, program
        self.rated, self._progress = bool(self.corpus.tags.any()), progress
        self._joined: Columns = {}
        self._unsaved: dict[int, Columns] = {}  # the summaries, where the base is read-only

    # Reading the shards.

    def annotation(self, shard: int) -> Annotation:
        return self.shards[shard].annotator.annotate(self.program)

    def annotations(self, tags: Ints) -> Iterator[tuple[Annotation, Ints]]:
        """Each shard's, with its part of the reviews' `tags`."""
        for shard, own in enumerate(np.split(tags, self.shards.bounds[1:-1])):
            yield self.annotation(shard), own

    def read(self, shard: int, name: str) -> NDArray[Any]:
        """A column of one shard's `Summary`."""
        if len(self.shards) == 1:
            return getattr(self._lone, name)
        if shard in self._unsaved:
            return self._unsaved[shard][name]
        if (column := self.shards.caches[shard].load_column(self._digest, name)) is None:
            self._save(shard, columns := self._summarize(shard).columns())
            return columns[name]
        return column

    def read_each(self, name: str) -> list[NDArray[Any]]:
        self.match()
        return [self.read(shard, name) for shard in range(len(self.shards))]

    def column(self, name: str) -> NDArray[Any]:
        """A column of `Summary` for the whole corpus."""
        if name not in self._joined:
            self._joined[name] = np.concatenate(self.read_each(name))
        return self._joined[name]

    def for_mentions(self, mentions: Ints, describe: Callable[[int, Ints], Sequence[T]]) -> list[T]:
        """What `describe` says of each mention, given a shard and mentions' places within it."""
        found: list[Any] = [None] * len(mentions)
        for shard, places, own in split_rows(self._mention_bounds, mentions):
            for place, each in zip(places.tolist(), describe(shard, own), strict=True):
                found[place] = each
        return found

    def take(self, name: str, mentions: Ints) -> list[Any]:
        """A column's values for a few mentions, from just the shards that hold them."""
        return self.for_mentions(mentions, lambda shard, own: self.read(shard, name)[own].tolist())

    def match(
        self, book: Rulebook | None = None, workers: int = 1, scheduler: str | None = None
    ) -> None:
        """Summarises the shards that have no summary yet. Workers compile `book` for themselves."""
        if len(self.shards) == 1:
            return
        caches = enumerate(self.shards.caches)
        wanted = [n for n, c in caches if not (n in self._unsaved or c.has_summary(self._digest))]
        made = ((shard, self._summarize(shard).columns()) for shard in wanted)
        if wanted and (workers > 1 or scheduler):
            from ..nlp.workers import run_on_workers

            rules = book, self.program.language, version("aspectry")
            tasks = ((n, (self.shards[n].corpus.tokens, *self._tagging(n), *rules)) for n in wanted)
            made = run_on_workers(summarize_shard, tasks, workers, scheduler, ahead=1)
        for shard, columns in made:
            self._save(shard, columns)
            if self._progress:
                self._progress(int(self.shards.bounds[shard + 1]), self.size)

    def _summarize(self, shard: int) -> Summary:
        return Summary(self.annotation(shard), *self._tagging(shard))

    def _tagging(self, shard: int) -> tuple[Mask, Ints | None]:
        own = slice(*self.shards.bounds[shard : shard + 2])
        return self.corpus.usable[own], self.corpus.tags[own] if self.rated else None

    def _save(self, shard: int, columns: Columns) -> None:
        if not self.shards.caches[shard].save_summary(self._digest, columns):
            self._unsaved[shard] = columns

    @cached_property
    def _lone(self) -> Summary:
        return self._summarize(0)

    @cached_property
    def _digest(self) -> str:
        """Of all that a summary depends on, which triples are not part of."""
        program = self.program
        rules = [(rule.name, rule.digest) for rule in program.runnable]
        reasons = [(a, r.label, r.polarity, sorted(r.words)) for a, r in program.reasons]
        return digest(repr((program.language, program.lineages, rules, reasons)))

    @cached_property
    def _mention_bounds(self) -> Ints:
        return np.cumsum([0, *(counts.sum() for counts in self.read_each("mention_counts"))])

    # The columns that need more than joining.

    @cached_property
    def size(self) -> int:
        return len(self.corpus)

    @cached_property
    def documents(self) -> Ints:
        return np.repeat(np.arange(self.size, dtype=np.int32), self.column("mention_counts"))

    @cached_property
    def mention_aspects(self) -> Ints:
        return self.column("aspects")

    @cached_property
    def mention_tags(self) -> Ints:
        return self.column("mention_tags")

    @property
    def judged(self) -> bool:
        """Whether there are ratings or opinion rules to tag the reviews by."""
        return self.rated or self.program.has_opinions

    @property
    def tags(self) -> Ints:
        """1 negative, 2 objective, 3 positive; 0 for a review that findings leave out."""
        if not self.judged:
            raise AspectryError(
                "The reviews have no ratings, and there are no opinion rules to judge them by.\n"
                'Add them again with --rating COLUMN, or run "aspectry pack opinion".'
            )
        return self.available_tags

    @cached_property
    def available_tags(self) -> Ints:
        """As `tags`, but with nothing to judge by, every usable review is objective."""
        if self.rated:
            check_direction(self.corpus, self.column("tone"))
        return self.column("tags")

    @cached_property
    def reasons(self) -> MentionReasons:
        """The reason of each complaint, and of each mention of praise."""
        tables = [list(map(tuple, keys.tolist())) for keys in self.read_each("reason_keys")]
        keys, code = self._renumber("reasons", tables, NO_REASON)
        names, topics, polarities = zip(*keys, strict=True) if keys else ((), (), ())
        pinned = frozenset(map(tuple, self.read(0, "pinned_reasons").tolist()))
        polarities = tuple(map(Polarity, polarities))
        return MentionReasons(code, self.column("direct"), names, topics, polarities, pinned, {})

    @cached_property
    def wordings(self) -> tuple[list[str], Ints]:
        """The opinion words behind reasons, and each mention's place among them or NO_WORDING."""
        tables = [names.tolist() for names in self.read_each("wording_names")]
        return self._renumber("wordings", tables, NO_WORDING)

    def quote(self, mentions: Ints, margin: int) -> list[str]:
        """Some mentions, each in brackets in its context, or alone if there is no margin."""
        texts = self.corpus.texts(self.documents[mentions])
        places = zip(texts, self.take("characters", mentions), strict=True)
        return [excerpt(text, a, b, margin) if margin else text[a:b] for text, (a, b) in places]

    def _renumber(self, name: str, tables: list[list[Any]], none: int) -> tuple[list[Any], Ints]:
        """One sorted table for the shards' tables, and a column of codes as places in it."""
        numbers = {key: n for n, key in enumerate(sorted({key for keys in tables for key in keys}))}
        codes = [
            np.array([*map(numbers.__getitem__, keys), none], np.int32)[self.read(shard, name)]
            for shard, keys in enumerate(tables)
        ]
        return list(numbers), np.concatenate(codes)


def summarize_shard(
    tokens: Tokens, usable: Mask, tags: Ints | None, book: Rulebook, language: str, release: str
) -> Columns:
    """What a worker runs, here or on another machine. It needs no file of the knowledge base."""
    if (found := version("aspectry")) != release:
        raise AspectryError(
            f"A worker has aspectry {found}, not {release}.\nInstall the same one on every machine."
        )
    with _ONE_AT_A_TIME:
        gc.collect()  # the last shard's annotator and annotation refer to each other
        return Summary(Annotator(tokens).annotate(_compile(book, language)), usable, tags).columns()


_compile = lru_cache(1)(compile_rules)
