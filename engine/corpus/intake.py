"""Reviews as read, to rows as stored. It takes two passes, since the scale and the order of
dates are known only once the whole file has been seen."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...dsl.diagnostics import AspectryError
from ..io.reviews.columns import fold
from ..io.reviews.dates import DateOrder, read_date
from ..io.reviews.options import ReadOptions
from ..io.reviews.ratings import NONE, Scale, is_missing
from ..io.reviews.reviews import Batch, Reviews
from ..nlp.languages import is_foreign
from ..nlp.tokens import Mask
from .parts import CELL, FIELDS, FLAGS, read_batches, write_batches

LONG = 10  # words; two people hardly write the same text of this length
DECIMAL = re.compile(r"(\d+)[.,](\d*?)0*")
MOST_RATINGS = 100_000  # distinct ones; past that the column is something else


class Intake:
    """One source, read through into a draft file."""

    def __init__(self, reviews: Reviews, options: ReadOptions, lang: str, draft: Path) -> None:
        self.columns, self.header, self.draft = reviews.columns, reviews.header, draft
        self.counts: Counter[str] = Counter()
        self._lang, self._label = lang, reviews.label
        self._ratings: Counter[str] = Counter()
        self._dates = DateOrder()
        self._copies: dict[int, int] = {}
        self._posts: set[int] = set()
        self._context = 0
        read = (self.columns.text, self.columns.rating, self.columns.date)
        self._others = sorted((fold(name), name) for name in self.header if name not in read)
        stated = Scale.parse(options.scale) if options.scale else None
        if stated and not self.columns.rating:
            raise AspectryError(f"{self._label}: a scale needs ratings. Name them with --rating.")
        self.rows = write_batches(draft, map(self._drafted, reviews))
        if self.counts["empty"] == self.rows:
            why = f': the column "{self.columns.text}" is empty' if self.rows else ""
            raise AspectryError(f"There are no reviews in {self._label}{why}.")
        self.scale = stated or Scale.infer(self._ratings, self._where(self.columns.rating))
        self._order = self._dates.settle(options.date_order, lang, self._where(self.columns.date))
        self._check_scale()

    def finished(self, keep: Mask) -> Iterator[pa.RecordBatch]:
        """The rows to `keep`, with ratings and dates. Counts those of all rows as it goes."""
        rate = lru_cache(MOST_RATINGS)(self.scale.rating) if self.scale else lambda _: None
        start = 0
        for batch in read_batches(self.draft):
            cells = self._cells(batch, self.columns.rating)
            ratings = [rate(cell) for cell in cells]
            days = [read_date(cell, self._order) for cell in self._cells(batch, self.columns.date)]
            for cell, rating in zip(cells, ratings, strict=True):
                if rating is None:
                    self.counts["unrated" if is_missing(cell) else "off_scale"] += 1
            self.counts["undated"] += days.count(None)
            derived = {
                "rating": np.array(ratings, np.float64),
                "tag": [self.scale.tag(rating) if self.scale else NONE for rating in ratings],
                "day": np.array(days, "datetime64[D]").view(np.int64),
            }
            for name, column in derived.items():
                batch = batch.append_column(name, pa.array(column, FIELDS[name]))
            yield batch.filter(pa.array(keep[start : start + len(batch)]))
            start += len(batch)

    def _drafted(self, batch: Batch) -> pa.RecordBatch:
        cells = dict(zip(self.header, zip(*batch.rows, strict=True), strict=True))
        self._ratings.update(cells.get(self.columns.rating or "", ()))
        if len(self._ratings) > MOST_RATINGS:
            raise AspectryError(f"{self._where(self.columns.rating)} does not hold ratings.")
        for cell in cells.get(self.columns.date or "", ()):
            self._dates.see(cell)
        empty = [not text for text in batch.texts]
        rows, rests, repeated = zip(*map(self._identified, batch.texts, batch.rows), strict=True)
        fields = {
            "text": batch.texts,
            "id": batch.ids,
            "key": list(map(_hash, batch.texts)),
            "row": rows,
            "rest": rests,
            "empty": np.array(empty, np.uint8),
            "repeated": np.array(repeated, np.uint8),
            "foreign": np.array([is_foreign(text, self._lang) for text in batch.texts], np.uint8),
        }
        self.counts.update({flag: int(np.sum(fields[flag])) for flag in FLAGS})
        arrays = {name: pa.array(column, FIELDS[name]) for name, column in fields.items()}
        for name in self.header:
            if name != self.columns.text:
                arrays[CELL + name] = pa.array(cells[name], pa.string())
        return pa.record_batch(arrays)

    def _identified(self, text: str, row: Sequence[str]) -> tuple[int, int, bool]:
        """The fields `row` and `rest`, and whether it repeats an earlier row.

        Equal rows are one review if something besides their words says so: the same id, the same
        group and date, or a text too long for chance. A long text sent twice on one date is also
        one review, whatever ids it was given. Any other row is known by the rows above it too, so
        that this month's "Great doctor" is not taken for last month's.
        """
        columns, cells = self.columns, dict(zip(self.header, map(_plain, row), strict=True))
        identity = _hash("\0".join(sorted(filter(None, cells.values()))))
        copies = self._copies[identity] = self._copies.get(identity, 0) + 1
        has_id, has_group, has_date = (
            bool(cells.get(name or "")) for name in (columns.id, columns.group, columns.date)
        )
        long = text.count(" ") >= LONG - 1
        telling = long or has_id or (has_group and has_date)
        repeated = copies > 1 and telling
        self._context = identity + copies if telling else _hash(f"{self._context} {identity}")
        if long and has_id and has_date:
            post = _hash("\0".join(cell for name, cell in cells.items() if name != columns.id))
            repeated |= post in self._posts
            self._posts.add(post)
        rest = "\0".join(f"{key}={cells[name]}" for key, name in self._others if cells[name])
        return self._context % 2**64, _hash(rest), repeated and bool(text)

    def _check_scale(self) -> None:
        cells = [cell for cell, _ in self._ratings.most_common() if not is_missing(cell)]
        if self.scale and cells and all(self.scale.rating(cell) is None for cell in cells):
            examples = ", ".join(f'"{cell[:40]}"' for cell in cells[:8])
            raise AspectryError(
                f"{self._where(self.columns.rating)} has no rating on the scale {self.scale}: "
                f"it holds {examples}.\nGive its scale with --scale, from worst to best."
            )

    def _cells(self, batch: pa.RecordBatch, name: str | None) -> list[str]:
        if not name:
            return [""] * len(batch)
        return batch["text" if name == self.columns.text else CELL + name].to_pylist()

    def _where(self, column: str | None) -> str:
        return f'{self._label}: the column "{column}"'


def _plain(cell: str) -> str:
    """The same for 4.50 and 4,5, so that a row is known again after a spreadsheet has saved it."""
    found = cell[:1].isdigit() and DECIMAL.fullmatch(cell)
    return f"{found[1]}.{found[2]}".rstrip(".") if found else cell


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
