"""Reviews as read, to rows as stored. It takes two passes, since the scale and the order of
dates are known only once the whole file has been seen."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from arro3.core import RecordBatch

from ...dsl.diagnostics import AspectryError
from ..io.reviews.dates import read_date, settle_date_order
from ..io.reviews.options import ReadOptions
from ..io.reviews.ratings import NONE, is_missing, settle_scale
from ..io.reviews.reading import Batch, ReviewReader
from ..io.rows.cells import fold
from ..nlp.languages import is_foreign
from .identity import Fingerprints, hash_text, is_long
from .parts import CELL, END, FLAGS, make_batch, read_batches, write_batches

DECIMAL = re.compile(r"(\d+)[.,](\d*?)0*")

log = logging.getLogger(__name__)


class DraftPart:
    """One source, read through into the file `path`."""

    def __init__(self, reader: ReviewReader, options: ReadOptions, lang: str, path: Path) -> None:
        columns = self.columns = reader.columns
        self.header, self.counts = reader.header, Counter[str]()
        self._lang, self._fingerprints = lang, Fingerprints()
        self._cells: Counter[tuple[str, str]] = Counter()  # by rating and date
        roles = columns.rating, columns.date, columns.group, columns.id
        self._kept = [name for name in self.header if name not in columns.texts or name in roles]
        self._others = sorted((fold(name), name) for name in self._kept if name not in roles[:2])
        if options.scale and not columns.rating:
            raise AspectryError(f"{reader.label}: a scale needs ratings. Name them with --rating.")
        self.rows = write_batches(path, map(self._convert, reader))
        if self.counts["empty"] == self.rows:
            why = f': the column "{columns.text}" is empty' if self.rows else ""
            raise AspectryError(f"There are no reviews in {reader.label}{why}.")

        where = f'{reader.label}: the column "{columns.date}"'
        dates = Counter(date for _, date in self._cells.elements())
        order = settle_date_order(dates, options.date_order, lang, where)
        self._days = {cell: str(read_date(cell, order) or "") for cell in dates}
        if unread := [cell for cell in dates if not self._days[cell] and not is_missing(cell)]:
            log.warning('%s has cells that name no day, such as "%s".', where, unread[0][:60])
        by_day = Counter((rating, self._days[date]) for rating, date in self._cells.elements())
        name, where = columns.rating or "", f'{reader.label}: the column "{columns.rating}"'
        self.scale = settle_scale(options.scale, reader.questions.get(name, name), by_day, where)
        if self.scale and (day := self.scale.tens_from):
            log.warning("%s is out of 10 from %s on. Those marks are scaled to 1..5.", where, day)
        write_batches(path, map(self._rate, read_batches(path)))

    def _convert(self, batch: Batch) -> RecordBatch:
        cells = dict(zip(self.header, zip(*batch.rows, strict=True), strict=True))
        rows, rests, repeated = zip(*map(self._identify, batch.texts, batch.rows), strict=True)
        fields = {
            "text": batch.texts,
            "id": batch.ids,
            "key": list(map(hash_text, batch.texts)),
            "row": rows,
            "rest": rests,
            "empty": [not text for text in batch.texts],
            "repeated": repeated,
            "foreign": [is_foreign(text, self._lang) for text in batch.texts],
        }
        self.counts.update({flag: sum(fields[flag]) for flag in FLAGS})
        fields |= {CELL + name: cells[name] for name in self._kept}
        for name, ends in zip(self.columns.several, zip(*batch.ends, strict=True), strict=False):
            fields[END + name] = ends
        converted = make_batch(fields)
        self._cells.update(self._pair_cells(converted))
        return converted

    def _identify(self, text: str, row: Sequence[str]) -> tuple[int, int, bool]:
        """The fields `row` and `rest`, and whether it repeats an earlier row.

        Equal rows are one review if something besides their words says so: the same id, the same
        group and date, or a text too long for chance.
        """
        columns, cells = self.columns, dict(zip(self.header, map(_simplify, row), strict=True))
        content = hash_text("\0".join(sorted(filter(None, cells.values()))))
        has_id, has_group, has_date = (
            bool(cells.get(name or "")) for name in (columns.id, columns.group, columns.date)
        )
        distinctive = is_long(text) or has_id or (has_group and has_date)
        repeated = distinctive and content in self._fingerprints.seen and bool(text)
        rest = "\0".join(f"{key}={cells[name]}" for key, name in self._others if cells[name])
        return self._fingerprints.add(content, distinctive), hash_text(rest), repeated

    def _rate(self, batch: RecordBatch) -> RecordBatch:
        """Adds the ratings, tags and days."""
        ratings, days = [], []
        for cell, date in self._pair_cells(batch):
            days.append(self._days[date])
            ratings.append(self.scale and self.scale.rating(cell, days[-1]))
            if ratings[-1] is None:
                self.counts["unrated" if is_missing(cell) else "off_scale"] += 1
        self.counts["undated"] += days.count("")
        derived = {
            "rating": ratings,
            "tag": [self.scale.tag(rating) if self.scale else NONE for rating in ratings],
            "day": np.array(days, "datetime64[D]").view(np.int64),
        }
        return make_batch({name: batch[name] for name in batch.column_names} | derived)

    def _pair_cells(self, batch: RecordBatch) -> Iterator[tuple[str, str]]:
        """Each row's rating and date, as typed."""
        ratings, dates = (
            batch[CELL + name].to_pylist() if name else [""] * batch.num_rows
            for name in (self.columns.rating, self.columns.date)
        )
        return zip(ratings, dates, strict=True)


def _simplify(cell: str) -> str:
    """The same for 4.50 and 4,5, so that a row is known again after a spreadsheet has saved it."""
    found = cell[:1].isdigit() and DECIMAL.fullmatch(cell)
    return f"{found[1]}.{found[2]}".rstrip(".") if found else cell
