"""Brings a shard's summary up to date after an edit, redoing only the reviews that it touches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..nlp.tokens import Ints, Mask, is_first
from .annotation import Annotator
from .index import concatenate
from .program import Program
from .reasons import find_renamed
from .summary import MENTION_COLUMNS, REVIEW_COLUMNS, Columns, Summary


def revise_summary(
    old: Columns,
    before: Program,
    after: Program,
    annotator: Annotator,
    usable: Mask,
    rating_tags: Ints | None,
) -> Columns:
    """The summary of `after`, given the `old` one of `before`."""
    reviews = np.arange(len(usable), dtype=np.int32).repeat(old["mention_counts"])
    renamed = reviews[find_renamed(before, after, old["aspects"], old["mention_tags"])]
    annotations = annotator.annotate_changes(before, after, renamed)
    gone, fresh = (Summary(each, usable, rating_tags) for each in annotations)
    if not (subset := fresh.annotation.subset):
        return fresh.columns()
    touched = np.bincount(subset.documents, minlength=len(usable)) > 0
    new = {name: old[name].copy() for name in REVIEW_COLUMNS}
    for name, column in new.items():
        column[touched] = getattr(fresh, name)[touched]
    splice = _Splice(~touched.take(reviews), touched.repeat(new["mention_counts"]))
    new |= {name: splice(old[name], getattr(fresh, name)) for name in MENTION_COLUMNS}
    aspects = _translate(before.aspects, after.aspects)
    new["aspects"] = splice(aspects.take(old["aspects"]), fresh.aspects)
    for name, table in ("reasons", "reason_keys"), ("wordings", "wording_names"):
        keys, places = _unite([old[table], getattr(fresh, table)])
        codes = splice(places[0].take(old[name]), places[1].take(getattr(fresh, name)))
        new[table], new[name] = _drop_unused(keys, codes)
    new["deciding_words"] = splice.rows(old["deciding_words"], fresh.deciding_words)
    new["rule_tallies"] = _revise_tallies(old["rule_tallies"], gone, fresh)
    return old | new | _revise_neighbours(old, gone, fresh, aspects)


class _Splice:
    """Puts new mentions among the old ones that are `kept`, at the places that are `fresh`."""

    def __init__(self, kept: Mask, fresh: Mask) -> None:
        self._sources = np.empty(len(fresh), np.intp)  # among the old, followed by the new
        self._sources[~fresh] = kept.nonzero()[0]
        self._sources[fresh] = len(kept) + np.arange(fresh.sum())
        self._old, self._all = len(kept), len(kept) + int(fresh.sum())

    def __call__(self, old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([old, new]).take(self._sources, axis=0)

    def rows(self, old: Ints, new: Ints) -> Ints:
        """For tables whose rows begin with a mention, in order."""
        places = np.full(self._all, -1, np.int32)
        places[self._sources] = np.arange(len(self._sources))
        mentions = places.take(np.concatenate([old[:, 0], new[:, 0] + self._old]))
        order = mentions.argsort(kind="stable")[np.count_nonzero(mentions < 0) :]
        rows = np.concatenate([old, new]).take(order, axis=0)
        rows[:, 0] = mentions.take(order)
        return rows


def _translate(old: Sequence[Any], new: Sequence[Any]) -> Ints:
    """The place among `new` of each of `old`, or -1. The code -1, for none, stays -1."""
    places = {key: place for place, key in enumerate(new)}
    return np.array([*(places.get(key, -1) for key in old), -1], np.int32)


def _unite(tables: Sequence[NDArray[np.str_]]) -> tuple[NDArray[np.str_], list[Ints]]:
    """The sorted rows of some tables, and for each table a translation of its codes."""
    keys, places = np.unique(np.concatenate(tables), return_inverse=True, axis=0)
    parts = np.split(places.ravel(), np.cumsum([*map(len, tables)])[:-1])
    return keys, [np.append(part, -1).astype(np.int32) for part in parts]


def _drop_unused(keys: NDArray[np.str_], codes: Ints) -> tuple[NDArray[np.str_], Ints]:
    used = np.bincount(codes + 1, minlength=len(keys) + 1)[1:] > 0
    return keys[used], np.append(used.cumsum() - 1, -1).astype(np.int32).take(codes)


def _revise_tallies(old: Ints, gone: Summary, fresh: Summary) -> Ints:
    before, after = (list(each.annotation.program.named) for each in (gone, fresh))
    left = np.concatenate([old - gone.rule_tallies, np.zeros((1, *old.shape[1:]), old.dtype)])
    return left[_translate(after, before)[:-1]] + fresh.rule_tallies


def _revise_neighbours(old: Columns, gone: Summary, fresh: Summary, aspects: Ints) -> Columns:
    words, places = _unite([old["neighbour_words"], gone.neighbour_words, fresh.neighbour_words])
    parts = [old["neighbour_counts"].copy(), gone.neighbour_counts * [1, 1, 1, -1]]
    for part in parts:
        part[:, 0] = aspects.take(part[:, 0])
    rows = np.concatenate(parts := [*parts, fresh.neighbour_counts])
    rows[:, 2] = concatenate(own.take(part[:, 2]) for own, part in zip(places, parts, strict=True))
    keys = (2 * rows[:, 0] + rows[:, 1]) * len(words) + rows[:, 2]
    order = keys.argsort(kind="stable")
    firsts = is_first(keys.take(order))
    counts = np.bincount(firsts.cumsum() - 1, rows[order, 3])
    rows = rows[order[firsts]]
    rows[:, 3] = counts
    rows = rows[counts > 0]
    words, rows[:, 2] = _drop_unused(words, rows[:, 2])
    return {"neighbour_words": words, "neighbour_counts": rows}
