"""Spreadsheets: a column for each topic, a column of topics, or a row for each span."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby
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
from .marks import NO, SIGNS, make_legend, normalise_mark, read_marks
from .records import read_flat_export
from .texts import (
    GoldCategory,
    GoldText,
    find_term,
    make_text,
    parse_label,
    parse_polarity,
)

# Of several such columns, those with the earliest of these names hold the topics.
_KINDS = "aspect", "topic", "theme", "tema", "assunto", "label", "categor", "tag", "code"
_TOPIC = f"({'|'.join(_KINDS)})(o|os|s|y|ies|ia|ias)?"
ROLES = {
    "term": "(aspect |opinion )?(term|target)|span|termo",
    "aspect": rf"((aspect|main|primary|secondary|first|second|third) )?{_TOPIC}( ?\d+)?",
    "child": f"sub ?{_TOPIC}|attribute",
    "start": "(start|from|begin)( position| offset| index| char)?|inicio",
    "end": "(end|to)( position| offset| index| char)?|fim",
    "polarity": "(\\w+ )?(polarity|sentiment|polaridade|sentimento)",
}
NOT_TOPIC = (
    r".*\b(id|rating|stars?|score|recommended|verified|helpful|assigned|anonymous|consent"
    r"|annotator|coder|coded|column \d+)\b.*|(overall |review )?(polarity|sentiment)"
)
EXPORTED = re.compile(r'\[\{|\{"choices"')  # by Label Studio
FEWEST_UNREACHED = 50  # blank rows at the end


class GoldTable:
    def __init__(self, path: Path) -> None:
        with explain_errors(str(path)), ExitStack() as stack:
            sheet = open_sheet(path, stack, _is_name)
            self.header, self.rows = sheet.header, list(sheet.rows)
        self._at = {role: self._find_column(pattern) for role, pattern in ROLES.items()}
        self._topics = self._find_topics()
        self._listing = [n for n in self._find_columns(ROLES["aspect"]) if n not in self._topics]
        labels = {*self._topics, *self._listing, self._at["term"], self._at["child"]}
        self._texts: list[int] = []
        cells = (row.cell(column) for row in self.rows for column in self._listing)
        self._is_export = "annotation_id" in self.header or any(map(EXPORTED.match, cells))
        if labels - {None} and not self._is_export:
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
        if self._is_export:
            records = [(r.number, dict(zip(self.header, r.cells, strict=True))) for r in self.rows]
            return "Label Studio's table", read_flat_export(records)
        if not (self._texts and self.rows):
            return None
        first = self._choose_listing()[:1]
        cells = [(row, cell) for row in self.rows for n in first if (cell := row.cell(n))]
        if self._at["term"] is None and self._are_terms(cells):
            self._at["term"] = self._listing.pop(self._listing.index(*first))
        self._listing = self._choose_listing()
        has_spans = self._at["term"] is not None or None not in (self._at["start"], self._at["end"])
        unreached = [] if has_spans else self._cut_unreached()
        has_marks = not has_spans and len(self._topics) > bool(cells)
        layout, texts = self._read_marks() if has_marks else self._read_lists(has_spans)
        return layout, chain(texts, unreached)

    def _choose_listing(self) -> list[int]:
        kinds = ([n for n in self._listing if kind in fold(self.header[n])] for kind in _KINDS)
        return next(filter(None, kinds), [])

    def _read_marks(self) -> tuple[str, Iterator[GoldText | Flaw]]:
        names = [re.sub(r"(?i) (sentiment|polarity)$", "", self.header[n]) for n in self._topics]
        legend = make_legend(list(chain(*self._topics.values())))

        def read(row: InputRow, *marks: str) -> GoldText:
            categories = [
                GoldCategory(name, parse_polarity(word, row.number), named=False)
                for name, mark in zip(names, marks, strict=True)
                if (word := legend.get(mark, mark)) is not None
            ]
            return make_text(self._join_text(row), (), categories, row.number)

        layout = f"a table of the topics {', '.join(names[:12])}" + ", ..." * (len(names) > 12)
        return layout, read_each(read, zip(self.rows, *self._topics.values(), strict=False))

    def _read_lists(self, has_spans: bool) -> tuple[str, Iterator[GoldText | Flaw]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[tuple(map(row.cell, self._texts))].append(row)
        # doccano joins a text's labels with "#", which otherwise stands before an attribute.
        parts = [row.cell(n).split("#") for row in self.rows for n in self._listing]
        later = {name for each in parts for name in each[1:]}
        joins = "#" * (2 * len(later & {each[0] for each in parts}) > len(later))
        names = ", ".join(f'"{self.header[n]}"' for n in self._listing)
        layout = "a table with " + ("a row for each span" if has_spans else f"topics under {names}")
        cases = ((rows, has_spans, joins) for rows in groups.values())
        return layout, read_each(self._read_labels, cases)

    def _cut_unreached(self) -> list[None]:
        """Leaves out the blank rows at the end, if they are too many to be texts with no topic."""
        labelled = (any(map(row.cell, [*self._topics, *self._listing])) for row in self.rows)
        *runs, (is_labelled, last) = [(key, len(list(run))) for key, run in groupby(labelled)]
        longest = max((size for key, size in runs if not key), default=0)
        most = 10 * longest or 2 * (len(self.rows) - last)
        if is_labelled or last < max(most, FEWEST_UNREACHED):
            return []
        del self.rows[-last:]
        return [None] * last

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

    def _find_columns(self, pattern: str) -> list[int]:
        return [n for n, name in enumerate(self.header) if re.fullmatch(pattern, fold(name))]

    def _find_column(self, pattern: str) -> int | None:
        return next(iter(self._find_columns(pattern)), None)

    def _find_topics(self) -> dict[int, list[str]]:
        """The marks of each column that is a topic. Where there are plain ones, a question is
        not, nor is a column that is alike in every row."""
        sided = self._find_columns(ROLES["polarity"])  # several are topics: Food sentiment, ...
        taken = {*self._find_columns(NOT_TOPIC), *sided * (len(sided) == 1)}
        marked = {
            column: marks
            for column, name in enumerate(self.header)
            if column not in taken
            and (marks := read_marks(name, [r.cell(column) for r in self.rows]))
        }
        plain = (n for n in marked if self.header[n][-1:] != "?" and len(set(marked[n])) > 1)
        return {column: marked[column] for column in plain} or marked

    def _join_text(self, row: InputRow) -> str:
        return join_texts([clean_text(row.cells[column]) for column in self._texts])[0]

    def _read_labels(self, rows: Sequence[InputRow], has_spans: bool, joins: str) -> GoldText:
        text = rows[0].cells[self._texts[-1]] if has_spans else self._join_text(rows[0])
        spans, categories = [], []
        for row in rows:
            term = row.cell(self._at["term"])
            aspect = ";".join(filter(None, map(row.cell, self._listing)))
            if aspect and (child := row.cell(self._at["child"])):
                aspect += f"#{child}"
            word = normalise_mark(row.cell(self._at["polarity"]))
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
            for name in re.split(rf"[;,|\n{joins}]", aspect):
                label = parse_label(name := name.strip(" []'\""))
                if label.aspect and name.casefold() not in NO:
                    categories.append(GoldCategory(label.aspect, polarity or label.polarity, named))
        return make_text(text, spans, categories, rows[0].number)


def _is_name(cell: str) -> bool:
    return is_usual_name(cell) or any(re.fullmatch(name, fold(cell)) for name in ROLES.values())
