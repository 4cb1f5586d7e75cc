"""What people put in a spreadsheet's column for a topic: ticks, words, signs or counts."""

import re
from collections.abc import Sequence

from ..rows.cells import parse_number
from .texts import POLARITIES

YES = {"1", "x", "y", "s", "yes", "sim", "true", "verdadeiro", "mention", "mentioned", *"*✓✔✅☑☒"}
NO = {"", "0", "n", "no", "não", "nao", "false", "falso", "none", "n/a", "na", "nan", *"-\u2013☐"}
SIGNS = {"-1": "negative", "0": "neutral", "1": "positive"}
_SIDES = {"+": "positive", "good": "positive", "bad": "negative", "-1": "negative"}


def normalise_mark(cell: str) -> str:
    number = parse_number(cell)
    return cell.casefold().rstrip("\ufe0f") if number is None else f"{number:g}"


def make_legend(marks: Sequence[str]) -> dict[str, str | None]:
    """What each mark of a table means: a polarity, "" for a plain yes, or None for no."""
    legend = dict.fromkeys(YES, "") | {word: word for word in POLARITIES} | _SIDES
    legend |= dict.fromkeys(NO)
    if "-1" in marks and marks.count("") > marks.count("0"):  # 0 is then an opinion too
        legend |= SIGNS
    return legend | ({"-": "negative"} if "+" in marks else {})


def read_marks(name: str, cells: Sequence[str]) -> list[str] | None:
    """The marks of the column `name`, or None if it is not a column of marks."""
    marks = ["x" if mark == name.casefold() else mark for mark in map(normalise_mark, cells)]
    if 2 * marks.count("1") >= sum(mark not in NO for mark in marks) and marks.count("0"):
        marks = [re.sub(r"^[2-9]$", "1", mark) for mark in marks]  # counts of mentions
    legend = make_legend(marks)
    known = sum(legend.get(mark) is not None for mark in marks)
    strays = sum(mark not in legend for mark in marks)
    return marks if known and strays <= max(known / 20, known > 3) else None
