"""Dates as people write them. The whole column settles whether the day or the month is first."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from ....dsl.errors import AspectryError

ORDERS = ("dmy", "mdy")
YEAR_FIRST = re.compile(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
PORTUGUESE = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro"


class Months(parser.parserinfo):
    """Month names in English and Portuguese."""

    JUMP = [*parser.parserinfo.JUMP, "de", "às"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, name, name[:3])
        for english, name in zip(
            parser.parserinfo.MONTHS, [*PORTUGUESE.split(), "dezembro"], strict=True
        )
    ]


@lru_cache(maxsize=1 << 14)
def read_date(cell: str, order: str) -> date | None:
    """The day in `cell`, or None. A month or a year alone stands for its first day."""
    with suppress(ValueError, OverflowError):
        if found := YEAR_FIRST.match(cell):
            return date(*map(int, found.groups()))
        if found := YEAR_LAST.match(cell):
            day, month, year = map(int, found.groups())
            if len(found[3]) == 2:
                year += 2000 if year < 69 else 1900
            return date(year, month, day) if order == "dmy" else date(year, day, month)
        if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", cell):  # a spreadsheet's count of days
            return date(1899, 12, 30) + timedelta(int(cell[:5]))
        if re.fullmatch(r"1\d{9}(\d{3})?", cell):  # Unix time, in seconds or milliseconds
            return datetime.fromtimestamp(int(cell[:10]), UTC).date()
        if len(cell) < 50 and re.search(r"(19|20)\d\d|[a-zA-Z]-\d\d$", cell):
            day = parser.parse(cell, Months(), default=datetime(1, 1, 1), ignoretz=True).date()
            return day if 1900 <= day.year < 2100 else None
    return None


def looks_like_date(cell: str) -> bool:
    return any(read_date(cell, order) for order in ORDERS)


class DateOrder:
    """Gathers what a column's dates show of their order."""

    def __init__(self) -> None:
        self.examples: dict[str, str] = {}

    def see(self, cell: str) -> None:
        if found := YEAR_LAST.match(cell):
            fits = [order for order in ORDERS if read_date(cell, order)]
            if fits and int(found[1]) != int(found[2]):
                self.examples.setdefault(fits[0] if len(fits) == 1 else "either", cell)

    def settle(self, stated: str | None, lang: str, where: str) -> str:
        if stated:
            if stated not in ORDERS:
                raise AspectryError(f'"{stated}" is not a date order. Give dmy or mdy.')
            return stated
        shown = [order for order in ORDERS if order in self.examples]
        if len(shown) == 1:
            return shown[0]
        if not shown and (lang != "en" or not self.examples):  # only English puts the month first
            return "dmy"
        examples = " and ".join(f'"{self.examples[order]}"' for order in shown or ["either"])
        raise AspectryError(
            f"{where} does not show whether the day or the month comes first: {examples}.\n"
            "Give --date-order dmy or --date-order mdy."
        )
