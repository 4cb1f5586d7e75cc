"""The parse cache: shards of token columns, in which a document is found by its text's hash.

Parsing writes a small shard for each batch, so an interrupted run resumes. Opening gathers them
into one, in the corpus's order, which later loads at once.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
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
SHARD = rf"(batch|corpus)-{DIGEST}\.npz"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shard:
    keys: Keys  # for each document
    tokens: Tokens


@dataclass(frozen=True)
class Parses:
    """What one model has parsed. Whoever writes holds the folder's lock."""

    folder: Path

    def shards(self) -> list[Path]:
        return find_own(self.folder, SHARD)

    def keys(self) -> Keys:
        """Of every text that is parsed. Damage elsewhere in a shard shows when it is gathered."""
        return np.concatenate([np.empty(0, np.uint64), *(keys for _, keys, _ in self._contents())])

    def save(self, shard: Shard, kind: str = "batch") -> Path:
        tokens, path = shard.tokens, self._path(shard.keys, kind)
        values = json.dumps({name: list(tokens.values[name]) for name in ATTRIBUTES}).encode()
        arrays: dict[str, Any] = {name: getattr(tokens, name) for name in ARRAYS} | {**tokens.codes}
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=kind == "corpus") as file:  # a torn batch is soon redone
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
        contents = list(self._contents())
        held = np.concatenate([keys[:0], *(found for _, found, _ in contents)])
        if forget:
            keys = keys[np.isin(keys, held)]
        elif not np.isin(keys, held).all():
            return None
        order = np.argsort(held, kind="stable")
        sources = order[np.searchsorted(held, keys, sorter=order)]
        lengths = np.concatenate([sources[:0], *(lengths for _, _, lengths in contents)])
        splicer, needed, start, spent = Splicer(lengths[sources]), np.isin(held, keys), 0, set()
        for path, found, _ in contents:
            end = start + len(found)
            if len(targets := np.flatnonzero((start <= sources) & (sources < end))):
                if not (shard := _load(path)):
                    _discard(path)
                    return self.gather(keys, forget)
                splicer.put(shard.tokens, sources[targets] - start, targets)
                del shard
            if forget or path.name.startswith("corpus") or needed[start:end].all():
                spent.add(path)
            start = end
        tokens = splicer.tokens()
        for path in spent - {self.save(Shard(keys, tokens), "corpus")}:
            path.unlink()
        return tokens

    def _contents(self) -> Iterator[tuple[Path, Keys, Ints]]:
        """Each shard with its documents' keys and lengths."""
        for path in reversed(self.shards()):
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    keys, bounds = arrays["keys"], arrays["bounds"]
            except Exception:  # zipfile and numpy report damage in many ways
                _discard(path)
            else:
                yield path, keys, np.diff(bounds)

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
