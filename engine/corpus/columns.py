"""A part's file, open for reading any of its rows."""

import mmap
from functools import lru_cache
from pathlib import Path

import numpy as np
from arro3.core import RecordBatch
from arro3.io import read_ipc_stream

from ..nlp.tokens import Ints
from .parses import split_rows
from .parts import END, FIELDS

HELD = 200_000_000  # bytes; a larger file is mapped, and read only where it is needed
DECODED = 256  # batches that are kept


class PartColumns:
    """The columns of numbers are in memory. Strings are decoded a batch at a time, on demand."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            reader = read_ipc_stream(file)
            names = [
                n for n in reader.schema.names if FIELDS.get(n, str) is not str or n.startswith(END)
            ]
            self._ends, batches = [file.tell()], []  # of the header, and then of each batch
            for batch in reader:
                self._ends.append(file.tell())
                batches.append([batch[name].to_numpy() for name in names])
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._data = data if len(data) > HELD else data[:]  # Windows cannot delete a mapped file
        self._bounds = np.cumsum([0, *(len(batch[0]) for batch in batches)])
        self._decode = lru_cache(DECODED)(self._decode_batch)
        self.numbers = dict(
            zip(names, map(np.concatenate, zip(*batches, strict=True)), strict=True)
        )

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def strings(self, field: str, rows: Ints) -> np.ndarray:
        found = np.empty(len(rows), object)
        for number, places, own in split_rows(self._bounds, rows):
            found[places] = self._decode(number)[field].take(own).to_pylist()
        return found

    def _decode_batch(self, number: int) -> RecordBatch:
        header, (start, end) = self._data[: self._ends[0]], self._ends[number : number + 2]
        return read_ipc_stream(header + self._data[start:end]).read_next_batch()
