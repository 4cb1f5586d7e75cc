"""Streams the reviews of any source in batches."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from .. import limits
from ..rows.cells import lookup
from ..rows.sheets import InputRow
from ..rows.sources import RowSource, explain_errors, label_source, open_sheet
from .cleaning import clean_text, join_texts
from .columns import choose_columns
from .names import is_usual_name
from .options import ROLES, ReadOptions

BATCH = 100_000  # characters: under a second of parsing, so little is lost to an interruption
SAMPLE = 500  # rows by which columns are recognised
WHOLE = re.compile(r"^(\d+)\.0$")  # an id that has been through a column of floats
LONG_WORD = re.compile(rf"(?<!\S)\S{{{limits.WORD + 1}}}")


@dataclass(frozen=True)
class Batch:
    """Consecutive reviews."""

    ids: Sequence[str]  # the id column's value, else the review's number, from 1
    texts: Sequence[str]  # cleaned; the offsets of tokens point into these
    ends: Sequence[Sequence[int]]  # for each review, where each text column ends in its text
    rows: Sequence[Sequence[str]]  # every cell, in the header's order


class ReviewReader:
    """A file, a folder of text files, "-", a DataFrame or some strings. Iterate it once.

    Only the columns for `roles` are looked for, so the others cannot make it fail.
    """

    def __init__(
        self,
        source: RowSource,
        options: ReadOptions | None = None,
        roles: Collection[str] = ("text", "id"),
    ) -> None:
        self.label, options = label_source(source), options or ReadOptions()
        with explain_errors(self.label), ExitStack() as stack:
            sheet = open_sheet(source, stack, partial(_is_name, options), options.sheet)
            self.header, self.questions, self._unit = sheet.header, sheet.questions, sheet.unit
            sample = list(islice(map(self._check_size, sheet.rows), SAMPLE))
            self.columns = choose_columns(self.label, sheet, sample, options, roles)
            self._rows = chain(sample, sheet.rows)
            self._open_files = stack.pop_all()

    def __iter__(self) -> Iterator[Batch]:
        texts_at = [self.header.index(name) for name in self.columns.texts]
        id_at = self.header.index(self.columns.id) if self.columns.id else None
        reviews, size = [], 0
        with explain_errors(self.label), self._open_files:
            for number, row in enumerate(self._rows, 1):
                text, ends = join_texts([self._read_text(row, column) for column in texts_at])
                id = WHOLE.sub(r"\1", row.cell(id_at)) or str(number)
                reviews.append((id, text, ends, row.cells))
                size += len(text) + 50 + sum(map(len, row.cells)) // 100  # wide rows too
                if size >= BATCH:
                    yield Batch(*zip(*reviews, strict=True))
                    reviews, size = [], 0
        if reviews:
            yield Batch(*zip(*reviews, strict=True))

    def _check_size(self, row: InputRow) -> InputRow:
        size, where = sum(map(len, row.cells)), f"{self.label}, {self._unit} {row.number},"
        limits.check(where, size, limits.LINE, "characters", "Shorten it.")
        return row

    def _read_text(self, row: InputRow, column: int) -> str:
        cell = row.cells[column]
        if len(cell) <= limits.WORD:
            return clean_text(cell)
        where = f"{self.label}, {self._unit} {row.number}:"
        limits.check(f"{where} the review", len(cell), limits.REVIEW, "characters", "Split it.")
        if word := LONG_WORD.search(text := clean_text(cell)):
            remedy = f'Remove it; it begins "{word[0][:20]}".'
            limits.check(f"{where} a word", len(word[0]), limits.WORD, "characters", remedy)
        return text


def _is_name(options: ReadOptions, cell: str) -> bool:
    given = [str(name) for role in ROLES[1:] if (name := getattr(options, role))]
    return is_usual_name(cell) or bool(lookup(cell, [*options.texts, *given]))
