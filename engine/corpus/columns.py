"""A part's file, open for reading any of its rows."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from threading import Lock
from weakref import finalize

import numpy as np
from arro3.core import RecordBatch
from arro3.io import read_ipc_stream

from ..nlp.tokens import Ints
from .parses import split_rows
from .parts import type_of

HELD = 200_000_000  # bytes; a larger file stays open, and is read only where it is needed
DECODED = 256  # batches that are kept


class PartColumns:
    """The columns of numbers are in memory. Strings are decoded a batch at a time, on demand."""

    def __init__(self, path: Path) -> None:
        is_held = path.stat().st_size <= HELD  # Windows cannot delete a file that is open
        self._file = file = BytesIO(path.read_bytes()) if is_held else path.open("rb")
        finalize(self, file.close)
        reader, self._lock = read_ipc_stream(file), Lock()
        names = [name for name in reader.schema.names if type_of(name) is not str]
        self._ends, batches = [file.tell()], []  # of the header, and then of each batch
        for batch in reader:
            self._ends.append(file.tell())
            batches.append([batch[name].to_numpy() for name in names])
        self._bounds = np.cumsum([0, *(len(batch[0]) for batch in batches)])
        self._decode = lru_cache(DECODED)(self._decode_batch)
        self.numbers = dict(
            zip(names, map(np.concatenate, zip(*batches, strict=True)), strict=True)
        )

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def strings(self, field: str, rows: Ints) -> np.ndarray:
        """Equal cells are one object, since a column may repeat a few names millions of times."""
        found, seen = np.empty(len(rows), object), {}
        for number, places, own in split_rows(self._bounds, rows):
            cells = self._decode(number)[field].take(own).to_pylist()
            found[places] = list(map(seen.setdefault, cells, cells))
        return found

    def _decode_batch(self, number: int) -> RecordBatch:
        data = self._read(0, self._ends[0]) + self._read(*self._ends[number : number + 2])
        return read_ipc_stream(data).read_next_batch()

    def _read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)
