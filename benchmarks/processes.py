"""Whole commands, timed as a user waits for them, and the real corpora that they read."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter

from aspectry.engine.io.reviews.reading import ReviewReader

ASPECTRY = [sys.executable, "-m", "aspectry"]

# Each corpus's file under the data folder, its language, and what `add` must be told.
CORPORA = {
    "doctors": ("doctors/reviews.csv", "en", {"rating": "rating", "group": "doctor_id"}),
    "NHS": (
        "nhs/friends_and_family.csv",
        "en",
        {"rating": "FFT categorical answer", "scale": "5..1"},
    ),
    "products": ("products-pt/reviews.csv", "pt", {}),
}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of some runs."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def process_seconds(*command: object, repeats: int = 1) -> float:
    words, quiet = list(map(str, command)), subprocess.DEVNULL
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # or every run would compile the source
    run = partial(subprocess.run, words, stdout=quiet, stderr=quiet, env=env, check=True)
    return seconds(run, repeats)


def texts_of(data: Path, corpus: str, size: int | None = None) -> list[str]:
    batches = ReviewReader(data / CORPORA[corpus][0])
    return list(islice((text for batch in batches for text in batch.texts if text), size))
