"""Streams the reviews of any source in batches."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice

from ....dsl.diagnostics import AspectryError
from . import limits
from .cells import review_text
from .columns import choose_columns
from .formats import Source, label, open_table
from .options import ReadOptions
from .tables import Row

BATCH = 100_000  # characters: under a second of parsing, so little is lost to an interruption
SAMPLE = 500  # rows by which columns are recognised
WHOLE = re.compile(r"^(\d+)\.0$")  # an id that has been through a column of floats
LONG_WORD = re.compile(rf"(?<!\S)\S{{{limits.WORD + 1}}}")


@dataclass(frozen=True)
class Batch:
    """Consecutive reviews."""

    ids: Sequence[str]  # the id column's value, else the review's number, from 1
    texts: Sequence[str]  # cleaned; the offsets of tokens point into these
    rows: Sequence[Sequence[str]]  # every cell, in the header's order


class Reviews:
    """A source whose columns are chosen. Iterate it, once, for its batches."""

    def __init__(self, source: Source, options: ReadOptions, roles: Collection[str]) -> None:
        self.label = label(source)
        with self._explained(), ExitStack() as stack:
            table = open_table(source, options, stack)
            sample = list(islice(map(self._checked, table.rows), SAMPLE))
            cells = [row.cells for row in sample]
            self.header = table.header
            self.columns = choose_columns(self.label, self.header, cells, options, roles)
            self._rows = chain(sample, table.rows)
            self._open_files = stack.pop_all()

    def __iter__(self) -> Iterator[Batch]:
        text_at = self.header.index(self.columns.text)
        id_at = self.header.index(self.columns.id) if self.columns.id else None
        ids, texts, rows, size = [], [], [], 0
        with self._explained(), self._open_files:
            for number, row in enumerate(self._rows, 1):
                given = "" if id_at is None else row.cells[id_at]
                ids.append(WHOLE.sub(r"\1", given) or str(number))
                texts.append(self._text(row, text_at))
                rows.append(row.cells)
                size += len(texts[-1]) + 50 + sum(map(len, row.cells)) // 100  # wide rows too
                if size >= BATCH:
                    yield Batch(ids, texts, rows)
                    ids, texts, rows, size = [], [], [], 0
        if ids:
            yield Batch(ids, texts, rows)

    def _checked(self, row: Row) -> Row:
        size = sum(map(len, row.cells))
        limits.check(f"{self.label}, {row.place},", size, limits.LINE, "characters", "Shorten it.")
        return row

    def _text(self, row: Row, column: int) -> str:
        cell = row.cells[column]
        if len(cell) <= limits.WORD:
            return review_text(cell)
        where = f"{self.label}, {row.place}:"
        limits.check(f"{where} the review", len(cell), limits.REVIEW, "characters", "Split it.")
        if word := LONG_WORD.search(text := review_text(cell)):
            remedy = f'Remove it; it begins "{word[0][:20]}".'
            limits.check(f"{where} a word", len(word[0]), limits.WORD, "characters", remedy)
        return text

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AspectryError(f"Cannot read {self.label}: {error.strerror or error}.") from error
        except UnicodeError as error:
            raise AspectryError(
                f"{self.label} mixes encodings or is cut short ({error}).\nSave it again as UTF-8."
            ) from error


def read_reviews(
    source: Source, options: ReadOptions | None = None, roles: Collection[str] = ("text", "id")
) -> Reviews:
    """Opens a file, a folder of text files, "-", a DataFrame or some strings.

    Only the columns for `roles` are looked for, so the others cannot make it fail.
    """
    return Reviews(source, options or ReadOptions(), roles)
