"""Parsing and loading reviews, against a tuned spaCy script.

Each function yields (step, case, our seconds, peer, its seconds) in wall time, so run it on an idle
machine with one BLAS thread. `data` is the folder of real corpora.
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin

from aspectry.engine.corpora import models
from aspectry.engine.corpora.parsing import parse_batches
from aspectry.engine.corpora.reading.reviews import read_reviews
from aspectry.engine.corpora.splicing import concatenate
from aspectry.engine.corpora.store.corpora import Corpora
from aspectry.engine.corpora.tokens import ATTRIBUTES, Tokens

Timing = tuple[str, str, float, str, float]
T = TypeVar("T")

CORPORA = {
    "doctors": ("doctors/reviews.csv", "en"),
    "NHS": ("nhs/friends_and_family.csv", "en"),
    "products": ("products-pt/reviews.csv", "pt"),
}
PEER = "nlp.pipe without ner, one process"


def parsing_timings(data: Path, sizes: tuple[int, ...] = (100, 1_000, 10_000)) -> Iterator[Timing]:
    """Raw text to annotations on one core and two, with the time to load the model."""
    for name, (file, lang) in CORPORA.items():
        for size in sizes:
            yield from _parsing(name, _texts(data / file, size), lang)
    texts = _texts(data / CORPORA["doctors"][0], max(sizes))
    long = [" ".join(texts[start : start + 50]) for start in range(0, len(texts) // 2, 50)]
    yield from _parsing("very long", long, "en")
    yield from _parsing("very short", [" ".join(text.split()[:4]) for text in texts], "en")


def loading_timings(data: Path, size: int = 5_000) -> Iterator[Timing]:
    """Opening a stored corpus, against reading the same parses from a DocBin."""
    texts = _texts(data / CORPORA["doctors"][0], size)
    nlp = models.load(models.DEFAULT_MODELS["en"])
    with TemporaryDirectory() as folder:
        corpora, path = Corpora(folder, "en"), Path(folder) / "docs.spacy"
        corpora.add(texts)
        corpora.open()  # the first opening gathers the shards
        DocBin(docs=nlp.pipe(texts)).to_disk(path)
        _, ours = _timed(corpora.open)
        _, peer = _timed(lambda: list(DocBin().from_disk(path).get_docs(nlp.vocab)))
    yield "Open a stored corpus", f"{len(texts):,} reviews", ours, "DocBin", peer


def _parsing(name: str, texts: list[str], lang: str) -> Iterator[Timing]:
    model = models.locate(models.DEFAULT_MODELS[lang])

    def script() -> list[Doc]:
        return list(spacy.load(model, exclude=["ner"]).pipe(texts))

    docs, peer = _timed(script)
    expected = concatenate([Tokens.from_docs(docs)])
    del docs
    for workers in (1, 2):
        models.unload()
        parts, ours = _timed(
            lambda n=workers: [tokens for _, tokens in parse_batches(read_reviews(texts), model, n)]
        )
        case = f"{name}, {len(texts):,} reviews, {workers} core{'s' * (workers - 1)}"
        if differing := _differing(concatenate(parts), expected):
            case += f" ({differing:,} of {len(expected):,} tokens differ)"
        yield "Raw text to annotations", case, ours, PEER, peer


def _differing(ours: Tokens, theirs: Tokens) -> int:
    """Sums taken in another order round differently, which could turn an exact tie."""
    differs = (ours.head != theirs.head) | (ours.offset != theirs.offset)
    for name in ATTRIBUTES:
        left, right = (np.array(t.values[name], object)[t.column(name)] for t in (ours, theirs))
        differs |= left != right
    return int(differs.sum())


def _texts(path: Path, size: int) -> list[str]:
    return list(islice((text for batch in read_reviews(path) for text in batch.texts), size))


def _timed(run: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return run(), time.perf_counter() - start


if __name__ == "__main__":
    for timings in (parsing_timings, loading_timings):
        for step, case, ours, peer, theirs in timings(Path(sys.argv[1])):
            print(f"{step}, {case}: {ours:.2f} s, {theirs / ours:.1f}x {peer}", flush=True)
