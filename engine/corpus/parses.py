"""The parse cache: files of token columns, in which a document is found by its text's hash.

Parsing writes a small file for each batch, so an interrupted run resumes. Opening gathers them
into shards, in the corpus's order, each of which later loads at once.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kb.store.disk import find_own, replacing
from ..nlp.splicing import Splicer
from ..nlp.tokens import ATTRIBUTES, Ints, Tokens
from .index import DIGEST, short_digest

Keys = NDArray[np.uint64]
ARRAYS = ("form", "head", "offset", "bounds")
PARSES = rf"(batch|corpus)-{DIGEST}\.npz"
SHARD_SIZE = 50_000  # reviews, whose tokens are in memory together

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KeyedTokens:
    keys: Keys  # for each document
    tokens: Tokens


@dataclass(frozen=True)
class Parses:
    """What one model has parsed. Whoever writes holds the folder's lock."""

    folder: Path

    def files(self) -> list[Path]:
        return find_own(self.folder, PARSES)

    def keys(self) -> Keys:
        """Of every text that is parsed. Damage elsewhere in a file shows when it is gathered."""
        return np.concatenate([np.empty(0, np.uint64), *(keys for _, keys, _ in self._contents())])

    def save(self, parsed: KeyedTokens, kind: str = "batch") -> Path:
        tokens, path = parsed.tokens, self._path(parsed.keys, kind)
        values = json.dumps({name: list(tokens.values[name]) for name in ATTRIBUTES}).encode()
        arrays: dict[str, Any] = {name: getattr(tokens, name) for name in ARRAYS} | {**tokens.codes}
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=kind == "corpus") as file:  # a torn batch is soon redone
            np.savez(file, keys=parsed.keys, values=np.frombuffer(values, np.uint8), **arrays)
        return path

    def is_gathered(self, keys: Keys) -> bool:
        """Whether `gather` has made the shards of these documents."""
        return all(self._path(each, "corpus").exists() for each in _split(keys))

    def read_shard(self, keys: Keys) -> Tokens | None:
        """The shard of these very documents; None if it is missing or damaged."""
        shard = _load(self._path(keys, "corpus"))
        return shard.tokens if shard and np.array_equal(shard.keys, keys) else None

    def gather(self, keys: Keys, forget: bool = False) -> bool:
        """Makes the shards of these documents, one at a time; False if some are missing.

        Batches that hold other texts are an interrupted run's, and stay unless told to `forget`.
        """
        contents = list(self._contents())
        held = np.concatenate([keys[:0], *(found for _, found, _ in contents)])
        if forget:
            keys = keys[np.isin(keys, held)]
        elif not np.isin(keys, held).all():
            return False
        order = np.argsort(held, kind="stable")
        lengths = np.concatenate([order[:0], *(lengths for _, _, lengths in contents)])
        bounds = np.cumsum([0, *(len(found) for _, found, _ in contents)])
        for wanted in (each for each in _split(keys) if self.read_shard(each) is None):
            sources = order[np.searchsorted(held, wanted, sorter=order)]
            splicer = Splicer(lengths[sources])
            for number, targets, places in split_rows(bounds, sources):
                if not (parsed := _load(path := contents[number][0])):
                    _discard(path)
                    return self.gather(keys, forget)
                splicer.put(parsed.tokens, places, targets)
            self.save(KeyedTokens(wanted, splicer.tokens()), "corpus")
        shards = {self._path(each, "corpus") for each in _split(keys)}
        needed = np.split(np.isin(held, keys), bounds[1:])
        for (path, _, _), own in zip(contents, needed, strict=False):
            if path not in shards and (forget or path.name.startswith("corpus") or own.all()):
                path.unlink()
        return True

    def _contents(self) -> Iterator[tuple[Path, Keys, Ints]]:
        """Each file with its documents' keys and lengths."""
        for path in reversed(self.files()):
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    keys, bounds = arrays["keys"], arrays["bounds"]
            except Exception:  # zipfile and numpy report damage in many ways
                _discard(path)
            else:
                yield path, keys, np.diff(bounds)

    def _path(self, keys: Keys, kind: str) -> Path:
        return self.folder / f"{kind}-{short_digest(keys.tobytes())}.npz"


def shard_bounds(reviews: int) -> Ints:
    """Shard s is the reviews from bounds[s] up to bounds[s + 1]."""
    return np.array([*range(0, reviews, SHARD_SIZE), reviews])


def split_rows(bounds: Ints, rows: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """For each range between `bounds` that holds any of `rows`: its number, their places among
    `rows`, and their places within it."""
    homes = np.searchsorted(bounds, rows, side="right") - 1
    order = np.argsort(homes, kind="stable")
    numbers, firsts = np.unique(homes[order], return_index=True)
    for number, places in zip(numbers.tolist(), np.split(order, firsts[1:]), strict=False):
        yield number, places, rows[places] - bounds[number]


def _split(keys: Keys) -> list[Keys]:
    return [keys[start:end] for start, end in pairwise(shard_bounds(len(keys)))]


def _load(path: Path) -> KeyedTokens | None:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            values = json.loads(arrays["values"].tobytes())
            codes = {name: arrays[name] for name in ATTRIBUTES}
            tokens = Tokens(values, codes, *(arrays[name] for name in ARRAYS))
            return KeyedTokens(arrays["keys"], tokens)
    except MemoryError:
        raise
    except Exception:  # zipfile and numpy report damage in many ways
        return None


def _discard(path: Path) -> None:
    log.warning("%s is damaged; its reviews will be parsed again", path)
    path.unlink()
