"""A part's file: an Arrow table with a row for each review."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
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
    "text": pa.string(),
    "id": pa.string(),
    "key": pa.uint64(),  # hash of the text, by which its parse is found
    "row": pa.uint64(),  # hash of the whole row, by which it is known when added again
    "rest": pa.uint64(),  # hash of the cells that no other field stands for
    "empty": pa.uint8(),
    "repeated": pa.uint8(),
    "foreign": pa.uint8(),
    "rating": pa.float64(),
    "tag": pa.int8(),
    "day": pa.int64(),  # as numpy's datetime64[D]
}
FLAGS = ("empty", "repeated", "foreign")  # each keeps a review out of the findings
HELD = 200_000_000  # bytes; a larger file is mapped, and read only where it is needed
PART = rf"{DIGEST}-[0-9a-f]{{8}}\.arrow"  # the names that `path_of` gives


def path_of(folder: Path, part: Part) -> Path:
    return folder / "reviews" / f"{part.digest}-{part.checksum:08x}.arrow"


def write_batches(path: Path, batches: Iterable[pa.RecordBatch]) -> int:
    """Returns the number of rows."""
    rows, writer = 0, None
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        for batch in batches:
            writer = writer or pa.ipc.new_stream(file, batch.schema)
            writer.write_batch(batch)
            rows += len(batch)
        if writer:
            writer.close()
    return rows


def read_batches(path: Path) -> Iterator[pa.RecordBatch]:
    with pa.OSFile(str(path)) as file:
        if file.size():
            yield from pa.ipc.open_stream(file)


def filter_batches(path: Path, keep: Mask) -> Iterator[pa.RecordBatch]:
    start = 0
    for batch in read_batches(path):
        if (mask := keep[start : start + len(batch)]).any():
            yield batch if mask.all() else batch.filter(pa.array(mask))
        start += len(batch)


def numbers(column: Any) -> NDArray[Any]:
    """A numeric column. Arrow's own to_numpy would import pandas."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.from_dlpack(array)


def read_numbers(paths: Iterable[Path], field: str) -> NDArray[np.uint64]:
    """One field of hashes, without holding the texts in memory."""
    columns = (numbers(batch[field]).copy() for path in paths for batch in read_batches(path))
    return np.concatenate([np.empty(0, np.uint64), *columns])


def seal(folder: Path, draft: Path, info: CorpusInfo) -> Part:
    """Names a finished file for its content, which is the same however the source was saved."""
    names = [fold(name or "") for name in (info.columns.group, *info.columns.texts)]
    digest = hashlib.sha256(str(names).encode())
    fields = [name for name in FIELDS if name not in ("text", "id", "row")]
    fields += [END + name for name in info.columns.several]
    for batch in read_batches(draft):
        digest.update(np.rec.fromarrays([numbers(batch[name]) for name in fields]).tobytes())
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


def read_table(folder: Path, part: Part) -> pa.Table:
    path = check(folder, part)
    source = pa.memory_map(str(path)) if path.stat().st_size > HELD else path.read_bytes()
    return pa.ipc.open_stream(source).read_all()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
