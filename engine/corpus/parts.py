"""A part's file: an Arrow stream with a row for each review."""

import hashlib
import io
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from arro3.core import Array, DataType, RecordBatch, Table
from arro3.io import read_ipc_stream, write_ipc_stream
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import replacing
from ..io.rows.cells import fold
from ..nlp.tokens import Mask
from .index import DIGEST, CorpusInfo, Part

END = "end:"  # before the name of each of several text columns: where it ends in the text
NO_DAY = -(2**63)  # numpy's NaT
CELL = "cell:"  # before the names of the user's own columns, which follow these:
FIELDS = {
    "text": str,
    "id": str,
    "key": np.uint64,  # hash of the text, by which its parse is found
    "row": np.uint64,  # hash of the whole row, by which it is known when added again
    "rest": np.uint64,  # hash of the cells that no other field stands for
    "empty": np.uint8,
    "repeated": np.uint8,
    "foreign": np.uint8,
    "rating": np.float64,
    "tag": np.int8,
    "day": np.int64,  # as numpy's datetime64[D]
}
FLAGS = ("empty", "repeated", "foreign")  # each keeps a review out of the findings
END_MARK = 8  # the bytes that close an Arrow stream, which may also just stop
PART = rf"{DIGEST}-[0-9a-f]{{8}}\.arrow"  # the names that `path_of` gives


@dataclass(frozen=True)
class ReviewFile:
    """A part's file, or the draft of one."""

    path: Path
    info: CorpusInfo


def path_of(folder: Path, part: Part) -> Path:
    return folder / "reviews" / f"{part.digest}-{part.checksum:08x}.arrow"


def type_of(column: str) -> type:
    return np.int32 if column.startswith(END) else FIELDS.get(column, str)


def make_batch(columns: Mapping[str, Any]) -> RecordBatch:
    """From lists or arrays, by their names."""

    def convert(name: str, values: Any) -> Array:
        if isinstance(values, Array):
            return values
        kind = type_of(name)
        return Array(values, DataType.string()) if kind is str else Array(np.array(values, kind))

    return RecordBatch.from_pydict({name: convert(name, each) for name, each in columns.items()})


def write_batches(path: Path, batches: Iterable[RecordBatch]) -> int:
    """Returns the number of rows.

    Each batch is encoded apart, since the library's writer hides the kind of any error on the way.
    """
    rows, header = 0, b""
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        for batch in batches:
            file.write(_encode(batch)[len(header) :])
            header = header or _encode(Table.from_batches([], schema=batch.schema))
            rows += batch.num_rows
    return rows


def read_batches(path: Path) -> Iterator[RecordBatch]:
    if path.stat().st_size:
        yield from read_ipc_stream(path)


def filter_batches(path: Path, keep: Mask) -> Iterator[RecordBatch]:
    start = 0
    for batch in read_batches(path):
        if (mask := keep[start : start + batch.num_rows]).any():
            yield batch if mask.all() else batch.take(Array(np.flatnonzero(mask)))
        start += batch.num_rows


def read_numbers(paths: Iterable[Path], field: str) -> NDArray[np.uint64]:
    """One field of hashes, without holding the texts in memory."""
    columns = (batch[field].to_numpy() for path in paths for batch in read_batches(path))
    return np.concatenate([np.empty(0, np.uint64), *columns])


def seal(folder: Path, draft: Path, info: CorpusInfo) -> Part:
    """Names a finished file for its content, which is the same however the source was saved."""
    names = [fold(name or "") for name in (info.columns.group, *info.columns.texts)]
    digest = hashlib.sha256(str(names).encode())
    fields = [name for name in FIELDS if name not in ("text", "id", "row")]
    fields += [END + name for name in info.columns.several]
    for batch in read_batches(draft):
        digest.update(np.rec.fromarrays([batch[name].to_numpy() for name in fields]).tobytes())
    part = Part(info, digest.hexdigest()[:24], _checksum(draft))
    draft.replace(path_of(folder, part))
    return part


def is_intact(folder: Path, part: Part) -> bool:
    path = path_of(folder, part)
    return path.is_file() and _checksum(path) == part.checksum


def check(folder: Path, part: Part) -> Path:
    """The part's file, if it is as it was written."""
    if not is_intact(folder, part):
        raise AspectryError(
            f'The reviews of the corpus "{part.info.name}" are damaged ({path_of(folder, part)}).\n'
            "Add its file again, or remove the corpus."
        )
    return path_of(folder, part)


def _encode(data: RecordBatch | Table) -> bytes:
    write_ipc_stream(data, stream := io.BytesIO(), compression=None)
    return stream.getvalue()[:-END_MARK]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
