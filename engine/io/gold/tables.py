"""Spreadsheets: a column for each topic, a column of topics, or a row for each span."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from operator import sub
from pathlib import Path

from ....dsl.diagnostics import AspectryError
from ..flaws import Flaw, read_each
from ..reviews.cleaning import clean_text, join_texts
from ..reviews.columns import choose_columns
from ..reviews.names import is_usual_name
from ..reviews.options import ReadOptions
from ..rows.cells import fold, parse_number
from ..rows.sheets import InputRow
from ..rows.sources import explain_errors, open_sheet
from .records import parse_record, read_record
from .texts import (
    POLARITIES,
    GoldCategory,
    GoldText,
    find_term,
    make_text,
    parse_label,
    parse_polarity,
)

ROLES = {
    "term": "(aspect |opinion )?(term|target)|span|termo",
    "aspect": "(aspect )?(aspects?|category|categories)|topics?|themes?|labels?|aspecto|temas?",
    "start": "(start|from|begin)( position| offset| index| char)?|inicio",
    "end": "(end|to)( position| offset| index| char)?|fim",
    "polarity": "(\\w+ )?(polarity|sentiment|polaridade|sentimento)",
}
NOT_TOPIC = r".*\b(id|rating|stars?|score|recommended|verified|helpful|assigned|column \d+)\b.*"
YES = {"1", "x", "y", "yes", "true", "sim", "✓", "✔", "mention"}
NO = {"", "0", "n", "no", "false", "não", "nao", "-", "none", "n/a", "na", "nan"}
SIGNS = {"-1": "negative", "0": "neutral", "1": "positive"}


class GoldTable:
    def __init__(self, path: Path) -> None:
        with explain_errors(str(path)), ExitStack() as stack:
            sheet = open_sheet(path, stack, _is_name)
            self.header, self.rows = sheet.header, list(sheet.rows)
        self._at = {role: self._find_column(pattern) for role, pattern in ROLES.items()}
        self._topics = [column for column in range(len(self.header)) if self._is_topic(column)]
        labels = {*self._topics, self._at["term"], self._at["aspect"]}
        self._texts: list[int] = []
        if labels - {None}:
            blank = [  # so that no column of labels is taken for the text
                InputRow(
                    row.number, ["" if n in labels else cell for n, cell in enumerate(row.cells)]
                )
                for row in self.rows[:500]
            ]
            try:
                columns = choose_columns(str(path), sheet, blank, ReadOptions(), ["text"])
            except AspectryError:
                raise Flaw(1, "no column is plainly the text", 'Name it "text".') from None
            names = columns.texts if self._at["start"] is None else [columns.text]
            self._texts = list(map(self.header.index, names))

    def read(self) -> tuple[str, Iterator[GoldText | Flaw | None]] | None:
        """The layout's name and the texts; None if the table has no labels."""
        if not self._texts:
            return None
        aspects = [(row, cell) for row in self.rows if (cell := row.cell(self._at["aspect"]))]
        if any(re.match(r'\[\{|\{"choices"', cell) for _, cell in aspects):
            return "Label Studio's table", read_each(self._read_json, ((r,) for r in self.rows))
        if self._at["term"] is None and self._are_terms(aspects):
            term = self._at["term"] = self._at["aspect"]
            self._at["aspect"] = self._find_column(ROLES["aspect"], but=term)
        has_spans = self._at["term"] is not None or None not in (self._at["start"], self._at["end"])
        if not has_spans and len(self._topics) > bool(aspects):
            names = ", ".join(self.header[column] for column in self._topics[:12])
            name = f"a table of the topics {names}" + ", ..." * (len(self._topics) > 12)
            return name, read_each(self._read_topics, ((row,) for row in self.rows))
        groups = defaultdict(list)
        for row in self.rows:
            groups[tuple(map(row.cell, self._texts))].append(row)
        name = (
            "a table with a row for each span" if has_spans else "a table with a column of topics"
        )
        return name, read_each(self._read_labels, ((rows, has_spans) for rows in groups.values()))

    def _are_terms(self, aspects: Sequence[tuple[InputRow, str]]) -> bool:
        """Whether the cells are words of their texts, and not names for them."""
        held = sum(cell.lower() in row.cells[self._texts[-1]].lower() for row, cell in aspects)
        if self._at["start"] is None:
            return held > 0.9 * len(aspects) and len({cell for _, cell in aspects}) > 20
        fitting = sum(len(cell) == abs(sub(*self._read_offsets(row))) for row, cell in aspects)
        return 2 * min(held, fitting) > len(aspects) or held > 0.9 * len(aspects)

    def _read_offsets(self, row: InputRow) -> tuple[int, int]:
        start, end = (parse_number(row.cell(self._at[role])) or 0 for role in ("start", "end"))
        return int(start), int(end)

    def _find_column(self, pattern: str, but: int | None = None) -> int | None:
        named = (n for n, name in enumerate(self.header) if re.fullmatch(pattern, fold(name)))
        return next((column for column in named if column != but), None)

    def _is_topic(self, column: int) -> bool:
        name = self.header[column]
        if column in self._at.values() or re.fullmatch(NOT_TOPIC, fold(name)) or name.endswith("?"):
            return False
        marks = [mark for row in self.rows if (mark := _read_mark(row, column)) not in NO]
        known = sum(mark in YES or mark in POLARITIES or mark in SIGNS for mark in marks)
        return known > 0 and len(marks) - known <= max(known / 20, known > 3)

    def _join_text(self, row: InputRow) -> str:
        return join_texts([clean_text(row.cells[column]) for column in self._texts])[0]

    def _read_topics(self, row: InputRow) -> GoldText:
        categories = []
        for column in self._topics:
            if (mark := _read_mark(row, column)) not in NO:
                word = "" if mark in YES else SIGNS.get(mark, mark)
                polarity = parse_polarity(word, row.number)
                categories.append(GoldCategory(self.header[column], polarity, named=False))
        return make_text(self._join_text(row), (), categories, row.number)

    def _read_labels(self, rows: Sequence[InputRow], has_spans: bool) -> GoldText:
        text = rows[0].cells[self._texts[-1]] if has_spans else self._join_text(rows[0])
        spans, categories = [], []
        for row in rows:
            term, aspect = row.cell(self._at["term"]), row.cell(self._at["aspect"])
            word = _read_mark(row, self._at["polarity"])
            polarity = parse_polarity(SIGNS.get(word, word), row.number)
            place = self._read_offsets(row)
            if named := term != "NULL" and bool(term or place[1]):
                place = find_term(text, term, place[0], row.number) if term else place
                label = parse_label(aspect)
                spans.append(
                    replace(
                        label, start=place[0], end=place[1], polarity=polarity or label.polarity
                    )
                )
            for label in map(parse_label, re.findall(r"[^\s;,|\[\]'\"][^;,|\[\]'\"]*", aspect)):
                if label.aspect:
                    categories.append(GoldCategory(label.aspect, polarity or label.polarity, named))
        return make_text(text, spans, categories, rows[0].number)

    def _read_json(self, row: InputRow) -> GoldText | None:
        cell = row.cell(self._at["aspect"])
        label = parse_record(row.number, cell) if cell[:1] in ("[", "{") else cell
        return read_record(row.number, {"text": row.cells[self._texts[-1]], "label": label})


def _is_name(cell: str) -> bool:
    return is_usual_name(cell) or any(re.fullmatch(name, fold(cell)) for name in ROLES.values())


def _read_mark(row: InputRow, column: int | None) -> str:
    number = parse_number(cell := row.cell(column))
    return cell.casefold() if number is None else f"{number:g}"
