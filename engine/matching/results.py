"""What a program finds in a whole corpus, joined from the summaries of its shards."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from importlib.metadata import version
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError
from ...dsl.rulebook import Rulebook
from ..corpus.parses import split_rows
from ..corpus.reports import Progress
from ..nlp.tokens import Ints, Mask, Tokens
from .annotation import Annotation, Annotator
from .cache import MatchCache
from .changes import Subset
from .compiler import compile_rules
from .excerpts import excerpt
from .mention_table import MentionTable
from .program import Program
from .reasons import MentionReasons, list_pinned
from .shards import Shards
from .summary import Columns, Summary
from .tags import check_direction

T = TypeVar("T")

_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, which would share its memory


class Results(MentionTable):
    """Reviews and mentions are numbered through the whole corpus.

    Each shard is matched once, and leaves its summary on disk. A lone one's stays in memory too.
    """

    def __init__(self, shards: Shards, program: Program, progress: Progress | None = None) -> None:
        self.shards, self.corpus, self.program = shards, shards.corpus, program
        self.rated, self._progress = bool(self.corpus.tags.any()), progress
        self._joined: Columns = {}
        self._held: list[Columns] = [{} for _ in range(len(shards))]

    # Reading the shards.

    def annotation(self, shard: int) -> Annotation:
        return self.shards[shard].annotator.annotate(self.program)

    def annotate_mentions(self, shard: int, mentions: Ints) -> tuple[Annotation, Ints]:
        """Of just the reviews that hold some of a shard's mentions, with their places in it."""
        whole, counts = self.annotation(shard), self.read(shard, "mention_counts")
        chosen = np.bincount(counts.cumsum().searchsorted(mentions, "right"), minlength=len(counts))
        if not (subset := Subset(whole.tokens, chosen.nonzero()[0])).is_small:
            return whole, mentions
        places = (chosen > 0).repeat(counts).cumsum() - 1
        return Annotation(whole.annotator, self.program, subset), places[mentions]

    def annotations(self, tags: Ints) -> Iterator[tuple[Annotation, Ints]]:
        """Each shard's, with its part of the reviews' `tags`."""
        for shard, own in enumerate(np.split(tags, self.shards.bounds[1:-1])):
            yield self.annotation(shard), own

    def read(self, shard: int, name: str) -> NDArray[Any]:
        """A column of one shard's `Summary`."""
        if name in (held := self._held[shard]):
            return held[name]
        cache, summary = self._stored[shard]
        if (column := cache.load_column(summary, name)) is None:
            return self._keep(shard, self.shards[shard].summarize(self.program))[name]
        return held.setdefault(name, column) if len(self.shards) == 1 else column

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

    def match(self, workers: int = 1, scheduler: str | None = None) -> None:
        """Summarises the shards that have no summary yet. Workers compile the rules anew."""
        if len(self.shards) == 1:
            return
        shards, program, stored = self.shards, self.program, enumerate(self._stored)
        wanted = [
            n for n, (cache, name) in stored if not (self._held[n] or cache.has_summary(name))
        ]
        made = ((shard, shards[shard].summarize(program)) for shard in wanted)
        if wanted and (workers > 1 or scheduler):
            from ..nlp.workers import run_on_workers

            rules = program.book, program.language, version("aspectry")
            tasks = ((n, (shards[n].corpus.tokens, *shards[n].tagging, *rules)) for n in wanted)
            made = run_on_workers(summarize_shard, tasks, workers, scheduler, ahead=1)
        for shard, columns in made:
            self._keep(shard, columns)
            if self._progress:
                self._progress(int(shards.bounds[shard + 1]), self.size)

    def _keep(self, shard: int, columns: Columns) -> Columns:
        """On disk; and in memory if it is a lone shard's, or the base is read-only."""
        if not self.shards.open(shard).save_summary(self.program, columns) or len(self.shards) == 1:
            self._held[shard] = columns
        return columns

    @cached_property
    def _stored(self) -> list[tuple[MatchCache, str]]:
        """Each shard's cache, and the name that its summary has there."""
        shards = map(self.shards.open, range(len(self.shards)))
        return [(shard.cache, shard.name_summary(self.program)) for shard in shards]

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
        pins = list_pinned(self.program)
        keys, code = self._renumber("reasons", tables, pins)
        return MentionReasons.of(code, self.column("direct"), keys, pins)

    @cached_property
    def wordings(self) -> tuple[list[str], Ints]:
        """The opinion words behind reasons, and each mention's place among them or NO_WORDING."""
        tables = [names.tolist() for names in self.read_each("wording_names")]
        return self._renumber("wordings", tables)

    def quote(self, mentions: Ints, margin: int) -> list[str]:
        """Some mentions, each in brackets in its context, or alone if there is no margin."""
        texts = self.corpus.texts(self.documents[mentions])
        places = zip(texts, self.take("characters", mentions), strict=True)
        return [excerpt(text, a, b, margin) if margin else text[a:b] for text, (a, b) in places]

    def _renumber(
        self, name: str, tables: list[list[Any]], more: Iterable[Any] = ()
    ) -> tuple[list[Any], Ints]:
        """One sorted table for the shards' tables, and a column of codes as places in it, or -1."""
        numbers = {key: n for n, key in enumerate(sorted(set(more).union(*tables)))}
        codes = [
            np.array([*map(numbers.__getitem__, keys), -1], np.int32)[self.read(shard, name)]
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
