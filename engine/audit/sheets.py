"""An audit's questions as a spreadsheet for a colleague, and the answers read back from it."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...dsl.diagnostics import AspectryError
from ...kb.query.table import Table
from ..io.gold.marks import NO, YES, normalise_mark
from ..io.rows.cells import fold
from ..io.rows.sources import explain_errors, open_sheet

Answer = Literal["unrelated", "mention", "complaint"]

QUESTION_ID = "[mt][0-9a-f]{16}"  # measures or teaches, and the key of its sentence
COLUMNS = "id aspect sentence about complaint review"


@dataclass(frozen=True)
class Question:
    """Is this sentence about the aspect, and is it a complaint? It hides what the rules say."""

    id: str
    aspect: str
    sentence: str
    review: str  # the sentence in brackets, with its surroundings


def make_sheet(questions: Iterable[Question]) -> Table:
    return Table.of(COLUMNS, ((q.id, q.aspect, q.sentence, "", "", q.review) for q in questions))


def read_sheet(path: Path, aspect: str) -> dict[str, Answer]:
    """The answers by question. Rows that are left blank are skipped."""
    answers: dict[str, Answer] = {}
    with ExitStack() as stack, explain_errors(str(path)):
        sheet = open_sheet(path, stack, lambda name: fold(name) in COLUMNS.split())
        header = list(map(fold, sheet.header))
        if missing := {"id", "aspect", "about", "complaint"}.difference(header):
            raise AspectryError(f'{path} is no audit sheet: it has no column "{min(missing)}".')
        for row in sheet.rows:
            cells, place = dict(zip(header, row.cells, strict=True)), f"{path}, row {row.number}"
            about, complaint = (_read_mark(cells[name], place) for name in ("about", "complaint"))
            if about is None and complaint is None:
                continue
            if cells["aspect"] != aspect:
                raise AspectryError(f"{place} is about {cells['aspect']}, and not {aspect}.")
            if not re.fullmatch(QUESTION_ID, cells["id"]):
                raise AspectryError(f"{place} has lost its id. Copy it from a new sheet.")
            if about is None and not complaint:
                raise AspectryError(f'{place}: "about" is empty. Write yes or no.')
            is_about = about is not False  # a complaint of something else is unrelated
            answers[cells["id"]] = (
                "unrelated" if not is_about else "complaint" if complaint else "mention"
            )
    return answers


def _read_mark(cell: str, place: str) -> bool | None:
    if (mark := normalise_mark(cell.strip())) not in YES | NO:
        raise AspectryError(f'{place}: "{cell[:40]}" is not an answer. Write yes or no.')
    return None if mark in ("", "n/a", "na") else mark in YES
