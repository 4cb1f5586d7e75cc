"""Which reviews of a new file are stored already.

A row is a stored review if it has its id. Without ids, it must have its text, date and group;
and if that is too little to go by, the rows above it must be the same as well. A row that
was edited is known by its place.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from ...dsl.diagnostics import AspectryError
from ..nlp.tokens import Mask
from .copies import LONG
from .parts import CELL, NO_DAY, ReviewFile, filter_batches, read_batches, read_numbers
from .revisions import list_words, pair_revisions


class Fingerprints:
    """Numbers the rows of one file, so that a row has the same number in a later export."""

    def __init__(self) -> None:
        self._last = 0
        self.seen: Counter[int] = Counter()

    def add(self, content: int, distinctive: bool) -> int:
        """This month's "Great doctor" is not last month's, so it is known by the rows above."""
        self.seen[content] += 1
        own = (content + self.seen[content]) % 2**64
        self._last = own if distinctive else hash_text(f"{self._last} {content}")
        return self._last


@dataclass(frozen=True)
class Overlap:
    """The reviews that a stored part and a new file both hold."""

    stored: Mask  # for each row of the part
    new: Mask  # for each row of the file
    stored_reworded: Mask  # those among them whose text has changed
    new_reworded: Mask


def find_overlap(stored: ReviewFile, new: ReviewFile) -> Overlap:
    """Ids are those of one corpus. Another shares them only if most stand for the same texts."""
    files, same_name = (stored, new), stored.info.name == new.info.name
    roles = [r for r in ("id", "date", "group") if all(getattr(f.info.columns, r) for f in files)]
    rows, keys = ([read_numbers([file.path], name) for file in files] for name in ("row", "key"))
    ids, prints = zip(*(_identify(file, roles) for file in files), strict=True)
    same_row, same_print = _find_shared(*rows), _find_shared(*prints)
    same_id = [found & (own != 0) for found, own in zip(_find_shared(*ids), ids, strict=True)]
    same_text = _find_shared(ids[0] ^ keys[0], ids[1] ^ keys[1])
    reworded = [same_id[n] & ~same_text[n] & ~same_row[n] for n in (0, 1)]
    shared = [same_id[n] | (ids[n] == 0) & (same_row[n] | same_print[n]) for n in (0, 1)]
    if same_name:
        _check_ids(stored, new, reworded, int(same_id[1].sum()))
        shared = [shared[n] | same_row[n] for n in (0, 1)]
        if "id" not in roles:
            pairs = pair_revisions(files, prints, keys, [~each for each in shared]).T
            for n in (0, 1):
                shared[n][pairs[n]] = True
                reworded[n][pairs[n]] = keys[0][pairs[0]] != keys[1][pairs[1]]
        return Overlap(*shared, *reworded)
    texts = set(stored.info.columns.texts)
    if texts <= set(new.info.header) and texts.isdisjoint(new.info.columns.texts):
        return Overlap(*(np.zeros_like(mask) for mask in (*shared, *shared)))  # pros, then cons
    if len(np.unique(keys[1][same_id[1] & ~reworded[1]])) <= reworded[1].sum():
        shared = [shared[n] & (ids[n] == 0) for n in (0, 1)]
    return Overlap(*shared, *(reworded[n] & shared[n] for n in (0, 1)))


def hash_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def is_long(text: str) -> bool:
    return len(text.split(maxsplit=LONG)) >= LONG


def _find_shared(one: np.ndarray, other: np.ndarray) -> tuple[Mask, Mask]:
    return np.isin(one, other), np.isin(other, one)


def _identify(file: ReviewFile, roles: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each row, a hash of its id (0 if it has none) and one of its text, date and group."""
    columns, fingerprints, ids, prints = file.info.columns, Fingerprints(), [], []
    cells = {"id": f"{CELL}{columns.id}", "date": "day", "group": f"{CELL}{columns.group}"}
    for batch in read_batches(file.path):
        used = (batch[cells[r]].to_pylist() if r in roles else [""] * batch.num_rows for r in cells)
        for text, id, has_id, day, group in zip(
            batch["text"].to_pylist(), batch["id"].to_pylist(), *used, strict=True
        ):
            ids.append(hash_text(id) if has_id else 0)
            distinctive = is_long(text) or bool(group and day not in ("", NO_DAY))
            prints.append(fingerprints.add(hash_text(f"{text}\0{day}\0{group}"), distinctive))
    return np.array(ids, np.uint64), np.array(prints, np.uint64)


def _check_ids(stored: ReviewFile, new: ReviewFile, reworded: list[Mask], shared: int) -> None:
    """Stops where the ids are mere row numbers, which would replace unrelated reviews."""
    if reworded[1].sum() <= max(2, shared / 2):
        return
    before = dict(_read_words(stored.path, reworded[0]))
    pairs = [(before.get(id, set()), words) for id, words in _read_words(new.path, reworded[1])]
    if sum(2 * len(a & b) < max(1, min(len(a), len(b))) for a, b in pairs) > shared / 2:
        raise AspectryError(
            f'The corpus "{stored.info.name}" has other reviews under the same ids.\n'
            "To keep both sets, give another name with --name. To replace it, remove it first."
        )


def _read_words(path: Path, rows: Mask) -> Iterator[tuple[str, set[str]]]:
    for batch in filter_batches(path, rows):
        for id, text in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), strict=True):
            yield id, list_words(text)
