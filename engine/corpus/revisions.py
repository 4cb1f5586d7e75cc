"""Finds the rows that were corrected or redacted in a file without ids, as a diff would."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..nlp.tokens import Mask
from .parts import CELL, NO_DAY, ReviewFile, filter_batches

_REDACTED = re.compile(r"[\Wx_]*(redacted|removed|deleted|removid[oa]|excluíd[oa])?\W*|\[.*\]")


@dataclass(frozen=True)
class _Wording:
    text: str  # in lower case
    day: int | None
    group: str

    def is_revised_as(self, new: "_Wording", in_place: bool) -> bool:
        """`in_place` says that no row came or went beside it, which lets a date vouch for it."""
        before, after = list_words(self.text), list_words(new.text)
        alike = 2 * len(before & after) > min(len(before), len(after))
        vouched = in_place and self.day is not None
        same = (self.day, self.group) == (new.day, new.group)
        return same and (alike or vouched or bool(_REDACTED.fullmatch(new.text)))


def list_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def pair_revisions(
    files: Sequence[ReviewFile],
    prints: Sequence[np.ndarray],
    keys: Sequence[np.ndarray],
    unknown: Sequence[Mask],
) -> np.ndarray:
    """Pairs of an `unknown` stored row and the new row that took its place, a pair to a line.

    A place lies between two known rows, which `prints` identify in both files. `keys` are hashes of
    the texts. Files with nothing in common have no pairs, so next month's export replaces nothing.
    """
    before, after = map(_group_by_place, prints, unknown)
    places = [(before[place], after[place]) for place in before if place in after]
    anchored = not unknown[1].all()
    if not anchored:
        size = min(map(len, keys))
        anchored = 2 * np.sum(keys[0][:size] == keys[1][:size]) > len(keys[0])
    if not (places and anchored):
        return np.empty((0, 2), np.intp)
    old, new = (
        _read_wordings(
            files, side, [row for place in places for row in place[side]], len(keys[side])
        )
        for side in (0, 1)
    )
    pairs = []
    for stored, added in places:
        in_place = len(stored) == len(added) and len(added) < len(keys[1]) / 2
        # Rows may have come or gone at either end of the place.
        runs = [list(zip(stored[::step], added[::step], strict=False)) for step in (1, -1)]
        fits = ([(a, b) for a, b in run if old[a].is_revised_as(new[b], in_place)] for run in runs)
        best = max(fits, key=len)
        pairs += best if 2 * len(best) > len(runs[0]) else []
    return np.array(pairs, np.intp).reshape(-1, 2)


def _group_by_place(prints: np.ndarray, unknown: Mask) -> dict[int, list[int]]:
    """The unknown rows, by the known row above them."""
    above = np.maximum.accumulate(np.where(unknown, -1, np.arange(len(unknown))))
    rows, places = np.flatnonzero(unknown), defaultdict(list)
    marks = np.append(prints, np.uint64(0))[above[rows]]
    for row, mark in zip(rows.tolist(), marks.tolist(), strict=True):
        places[mark].append(row)
    return places


def _read_wordings(
    files: Sequence[ReviewFile], side: int, rows: list[int], size: int
) -> dict[int, _Wording]:
    dated = all(file.info.columns.date for file in files)
    group = all(file.info.columns.group for file in files) and files[side].info.columns.group
    wordings = []
    for batch in filter_batches(files[side].path, np.isin(np.arange(size), rows)):
        groups = batch[CELL + group].to_pylist() if group else [""] * batch.num_rows
        days = (day if dated and day != NO_DAY else None for day in batch["day"].to_pylist())
        wordings += map(_Wording, map(str.lower, batch["text"].to_pylist()), days, groups)
    return dict(zip(sorted(rows), wordings, strict=True))
