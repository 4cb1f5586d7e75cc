"""Texts to token columns: in this process, on every core, or on a Dask cluster."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ...dsl.diagnostics import AspectryError
from . import models
from .splicing import concatenate, select
from .tokens import Tokens
from .workers import check_workers, count_cores, run_on_workers

if TYPE_CHECKING:
    from spacy.language import Language

BATCH_SIZE = 120_000  # characters, which bounds the memory that the network needs
FEW = 4  # batches that one process parses sooner than a pool can start
MOST_WORDS = 200_000  # in a pipeline's vocabulary; it is then loaded anew, to keep memory flat
PROBE = "The staff weren't kind, mas o quarto estava limpo."
_NO_CHARACTER = re.compile("[\ud800-\udfff]")  # what Python makes of a byte that it cannot decode
_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, but has one pipeline


class HasTexts(Protocol):
    @property
    def texts(self) -> Sequence[str]: ...


B = TypeVar("B", bound=HasTexts)


def parse_texts(texts: Iterable[str], model: str | Path) -> Tokens:
    """Normalises and parses in this process. Document i is text i."""
    with _ONE_AT_A_TIME:
        nlp = models.load(model)
        from .normalization import parse_normalized  # after `load`, which imports spaCy its own way

        with _threads().limit(limits=1):  # on products this small, more threads only spin
            annotate, language = _build_pipeline(nlp), nlp.lang or ""
            parts = [parse_normalized(batch, language, annotate) for batch in _split_batches(texts)]
        if len(nlp.vocab) > MOST_WORDS:  # spaCy never forgets a word
            models.unload()
            _build_pipeline.cache_clear()
    return parts[0] if len(parts) == 1 else concatenate(parts)


def parse_shard(texts: Sequence[str], model: str | Path, identity: str) -> Tokens:
    """What a worker runs, here or on another machine."""
    if (found := models.require(model).identity) != identity:
        raise AspectryError(
            f"A worker has the spaCy pipeline {found}, not {identity}.\n"
            "Install the same one on every machine."
        )
    return parse_texts(texts, model)


def parse_batches(
    batches: Iterable[B],
    model: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[B, Tokens]]:
    """Each batch with the tokens of its `texts`, in order, reading only a few batches ahead."""
    check_workers(workers)
    batches = iter(batches)
    first = list(islice(batches, FEW + 1))
    if not first:
        return
    if not scheduler and (len(first) <= FEW or (workers := workers or count_cores()) == 1):
        yield from ((batch, parse_texts(batch.texts, model)) for batch in chain(first, batches))
        return
    identity = models.require(model).identity
    by_name = scheduler and not Path(model).exists()  # each machine then finds its own copy
    where = str(model if by_name else models.locate(model))
    tasks = ((batch, (batch.texts, where, identity)) for batch in chain(first, batches))
    yield from run_on_workers(parse_shard, tasks, workers or 1, scheduler, ahead=3)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _split_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        if found := _NO_CHARACTER.search(text):
            before = text[: found.start()][-30:]
            raise AspectryError(f'A text is not UTF-8 after "{before}". Check its encoding.')
        if size > BATCH_SIZE:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


@lru_cache(maxsize=4)
def _build_pipeline(nlp: "Language") -> Callable[[Sequence[str]], Tokens]:
    """The fast path, where it gives what `nlp.pipe` does."""

    def pipe(texts: Sequence[str]) -> Tokens:
        return concatenate([Tokens.from_docs(nlp.pipe(texts))])

    with suppress(Exception):  # it leans on spaCy's internals, which any release may change
        from .layers import FEWEST_PARALLEL
        from .pipeline import FastPipeline, is_supported

        if is_supported(nlp):
            fast = FastPipeline(nlp)
            many = fast([PROBE] * FEWEST_PARALLEL)  # or spaCy's own loop would parse it
            if _describe(select(many, np.array([0]))) == _describe(pipe([PROBE])):
                return fast
    return pipe


def _describe(tokens: Tokens) -> list[Any]:
    return [tokens.head.tolist(), *(tokens.strings(name, slice(None)) for name in tokens.values)]
