"""Runs one function on many inputs: in processes on this machine, or on a Dask cluster."""

import gc
import os
import signal
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from threading import Thread
from typing import Any, TypeVar

from ...dsl.diagnostics import AspectryError

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}

K = TypeVar("K")
R = TypeVar("R")


def run_on_workers(
    function: Callable[..., R],
    tasks: Iterable[tuple[K, tuple[Any, ...]]],
    workers: int,
    scheduler: str | None,
    ahead: int,
) -> Iterator[tuple[K, R]]:
    """Each task's key with the result for its arguments, in order. No more than `ahead` tasks
    for each worker are in hand."""
    with _cluster(scheduler) if scheduler else _pool(workers) as (submit, slots):
        pending: deque[tuple[K, Any]] = deque()
        for key, arguments in tasks:
            pending.append((key, submit(function, *arguments)))
            if len(pending) > ahead * slots:
                key, future = pending.popleft()
                yield key, future.result()
        yield from ((key, future.result()) for key, future in pending)


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise AspectryError(f"Cannot work with {workers} workers. Give 1 or more.")


def count_cores() -> int:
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
            "A worker process was killed, perhaps for lack of memory.\n"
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
    # Shards are sent, not read by the workers, so that they need no shared disk.
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
            threads: Any = client.nthreads()
            yield (lambda *call: client.submit(*call, pure=False)), sum(threads.values())
        except (OSError, CancelledError, KilledWorker, ImportError) as error:
            raise AspectryError(
                f"The Dask cluster at {address} could not do the work: {error}\n"
                "Check that it has workers, and that aspectry is installed on each."
            ) from error
