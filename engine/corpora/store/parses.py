"""The parse cache: shards of token columns, in which a document is found by its text's hash.

Parsing writes a small shard for each batch, so an interrupted run resumes. Opening gathers them
into one, in the corpus's order, which later loads at once.
"""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..splicing import concatenate, select
from ..tokens import ATTRIBUTES, Tokens
from .index import replacing, short_digest

Keys = NDArray[np.uint64]
ARRAYS = ("form", "head", "offset", "bounds")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shard:
    keys: Keys  # for each document
    tokens: Tokens


@dataclass(frozen=True)
class Parses:
    """What one model has parsed. Whoever writes holds the folder's lock."""

    folder: Path

    def keys(self) -> Keys:
        """Of every text that is parsed. Damage elsewhere in a shard shows when it is gathered."""
        found = [np.empty(0, np.uint64)]
        for path in self._paths():
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    found.append(arrays["keys"])
            except Exception:  # zipfile and numpy report damage in many ways
                _discard(path)
        return np.concatenate(found)

    def save(self, shard: Shard, kind: str = "batch") -> Path:
        tokens, path = shard.tokens, self._path(shard.keys, kind)
        values = json.dumps({name: list(tokens.values[name]) for name in ATTRIBUTES}).encode()
        arrays: dict[str, Any] = {name: getattr(tokens, name) for name in ARRAYS} | {**tokens.codes}
        with replacing(path, durable=False) as file:  # a torn shard fails its checksum
            np.savez(file, keys=shard.keys, values=np.frombuffer(values, np.uint8), **arrays)
        return path

    def gathered(self, keys: Keys) -> Tokens | None:
        """These very documents, if `gather` has been here before."""
        shard = _load(self._path(keys, "corpus"))
        return shard.tokens if shard and np.array_equal(shard.keys, keys) else None

    def gather(self, keys: Keys, forget: bool = False) -> Tokens | None:
        """Makes one shard of these documents; None if some turn out to be missing.

        Batches that hold other texts are an interrupted run's, and stay unless told to `forget`.
        """
        shards = dict(self._shards())
        held = np.concatenate([keys[:0], *(shard.keys for shard in shards.values())])
        if forget:
            keys = keys[np.isin(keys, held)]
        elif not np.isin(keys, held).all():
            return None
        order = np.argsort(held, kind="stable")
        needed, start, spent = np.isin(held, keys), 0, []
        for path, shard in shards.items():
            end = start + len(shard.keys)
            if forget or path.name.startswith("corpus") or needed[start:end].all():
                spent.append(path)
            start = end
        tokens = concatenate([shards.pop(path).tokens for path in list(shards)])
        tokens = select(tokens, order[np.searchsorted(held, keys, sorter=order)])
        kept = self.save(Shard(keys, tokens), "corpus")
        for path in set(spent) - {kept}:
            path.unlink()
        return tokens

    def _shards(self) -> Iterator[tuple[Path, Shard]]:
        for path in self._paths():
            if shard := _load(path):
                yield path, shard
            else:
                _discard(path)

    def _paths(self) -> Sequence[Path]:
        return sorted(self.folder.glob("*.npz"), reverse=True)

    def _path(self, keys: Keys, kind: str) -> Path:
        return self.folder / f"{kind}-{short_digest(keys.tobytes())}.npz"


def _load(path: Path) -> Shard | None:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            values = json.loads(arrays["values"].tobytes())
            codes = {name: arrays[name] for name in ATTRIBUTES}
            return Shard(arrays["keys"], Tokens(values, codes, *(arrays[name] for name in ARRAYS)))
    except MemoryError:
        raise
    except Exception:  # zipfile and numpy report damage in many ways
        return None


def _discard(path: Path) -> None:
    log.warning("%s is damaged; its reviews will be parsed again", path)
    path.unlink()
