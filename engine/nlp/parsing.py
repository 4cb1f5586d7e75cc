"""Texts to token columns: in this process, on every core, or on a Dask cluster."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import chain, islice
from multiprocessing import Pipe
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from ...dsl.diagnostics import AspectryError
from . import models
from .splicing import concatenate
from .tokens import Tokens

if TYPE_CHECKING:
    from spacy.language import Language

BATCH_SIZE = 120_000  # characters, which bounds the memory that the network needs
FEW = 4  # batches that one process parses sooner than a pool can start
MOST_WORDS = 200_000  # in a pipeline's vocabulary; it is then loaded anew, to keep memory flat
PROBE = "The staff weren't kind, mas o quarto estava limpo."
_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, but has one pipeline
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}


class HasTexts(Protocol):
    @property
    def texts(self) -> Sequence[str]: ...


B = TypeVar("B", bound=HasTexts)


def parse_texts(texts: Iterable[str], model: str | Path) -> Tokens:
    """Normalises and parses in this process. Document i is text i."""
    from .normalization import parse_normalized

    with _ONE_AT_A_TIME:
        nlp = models.load(model)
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
    if workers is not None and workers < 1:
        raise AspectryError(f"Cannot parse with {workers} workers. Give 1 or more.")
    batches = iter(batches)
    first = list(islice(batches, FEW + 1))
    if not first:
        return
    if not scheduler and (len(first) <= FEW or (workers := workers or _cores()) == 1):
        yield from ((batch, parse_texts(batch.texts, model)) for batch in chain(first, batches))
        return
    identity = models.require(model).identity
    with _cluster(scheduler) if scheduler else _pool(workers or 1) as (submit, slots):
        by_name = scheduler and not Path(model).exists()  # each machine then finds its own copy
        where = str(model if by_name else models.locate(model))
        pending: deque[tuple[B, Any]] = deque()
        for batch in chain(first, batches):
            pending.append((batch, submit(parse_shard, batch.texts, where, identity)))
            if len(pending) > 3 * slots:
                batch, future = pending.popleft()
                yield batch, future.result()
        yield from ((batch, future.result()) for batch, future in pending)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _split_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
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
        from .pipeline import FastPipeline, is_supported

        if is_supported(nlp):
            fast = FastPipeline(nlp)
            if _describe(fast([PROBE])) == _describe(pipe([PROBE])):
                return fast
    return pipe


def _describe(tokens: Tokens) -> list[Any]:
    return [tokens.head.tolist(), *(tokens.strings(name, slice(None)) for name in tokens.values)]


def _cores() -> int:
    from joblib import cpu_count  # heeds a container's quota, as os.cpu_count does not

    return min(cpu_count(), 61)  # Windows waits on no more


@contextmanager
def _pool(workers: int) -> Iterator[tuple[Callable[..., Any], int]]:
    """Fresh processes that, unlike multiprocessing's, do not run the user's script again."""
    from joblib.externals.loky import ProcessPoolExecutor

    lifeline, held = Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        workers, initializer=_exit_with_parent, initargs=(lifeline,), env=ONE_THREAD
    )
    try:
        yield pool.submit, workers
    except BrokenExecutor as error:
        raise AspectryError(
            "A parsing process was killed, perhaps for lack of memory.\n"
            "Run the command again, with fewer --workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)
        lifeline.close()
        held.close()


def _exit_with_parent(lifeline: Any) -> None:
    """Ends this worker when its parent ends, however that happens: the pipe then closes."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    gc.set_threshold(100_000)  # a pipeline's tables make each collection slow
    Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    """Dask runs a dead worker's shards again by itself."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise AspectryError('A scheduler needs Dask: pip install "aspectry[cluster]"') from error

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AspectryError(
            f"No Dask scheduler answers at {address}: {error}\n"
            'Start one with "dask scheduler", and give the address that it prints.'
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
            threads: Any = client.nthreads()
            yield (lambda *call: client.submit(*call, pure=False)), sum(threads.values())
        except (OSError, CancelledError, KilledWorker, ImportError) as error:
            raise AspectryError(
                f"The Dask cluster at {address} could not parse: {error}\n"
                "Check that it has workers, and that aspectry is installed on each."
            ) from error
