"""Dates as people write them. The whole column settles whether the day or the month is first."""

import logging
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from ....dsl.diagnostics import AspectryError

ORDERS = ("dmy", "mdy")
YEAR_FIRST = re.compile(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
PORTUGUESE = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro"

log = logging.getLogger(__name__)


class Months(parser.parserinfo):
    """Month names in English and Portuguese."""

    JUMP = [*parser.parserinfo.JUMP, "de", "às"]  # noqa: RUF012
    MONTHS: Any = [  # noqa: RUF012
        (*english, name, name[:3])
        for english, name in zip(
            parser.parserinfo.MONTHS, [*PORTUGUESE.split(), "dezembro"], strict=True
        )
    ]


@lru_cache(maxsize=1 << 14)
def read_date(cell: str, order: str) -> date | None:
    """The day in `cell`, or None. A month or a year alone stands for its first day.

    `order` decides only where the date itself leaves it open.
    """
    with suppress(ValueError, OverflowError):
        if found := YEAR_FIRST.match(cell):
            return date(*map(int, found.groups()))
        if found := YEAR_LAST.match(cell):
            day, month, year = map(int, found.groups())
            if len(found[3]) == 2:
                year += 2000 if year < 69 else 1900
            if month > 12 or (order == "mdy" and day <= 12):
                day, month = month, day
            return date(year, month, day)
        if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", cell):  # a spreadsheet's count of days
            return date(1899, 12, 30) + timedelta(int(cell[:5]))
        if re.fullmatch(r"1\d{9}(\d{3})?", cell):  # Unix time, in seconds or milliseconds
            return datetime.fromtimestamp(int(cell[:10]), UTC).date()
        if len(cell) < 50 and re.search(r"(19|20)\d\d|[a-zA-Z]-\d\d$", cell):
            day = parser.parse(cell, Months(), default=datetime(1, 1, 1), ignoretz=True).date()
            return day if 1900 <= day.year < 2100 else None
    return None


def looks_like_date(cell: str) -> bool:
    return read_date(cell, "dmy") is not None


class DateOrder:
    """Gathers what a column's dates show of their order."""

    def __init__(self) -> None:
        self.shown: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def see(self, cell: str) -> None:
        found = YEAR_LAST.match(cell)
        if found and looks_like_date(cell) and (first := int(found[1])) != int(found[2]):
            order = "dmy" if first > 12 else "mdy" if int(found[2]) > 12 else "either"
            self.shown[order] += 1
            self.examples.setdefault(order, cell)

    def settle(self, stated: str | None, lang: str, where: str) -> str:
        if stated and stated not in ORDERS:
            raise AspectryError(f'"{stated}" is not a date order. Give dmy or mdy.')
        usual, rare = sorted(ORDERS, key=self.shown.__getitem__, reverse=True)
        if stated or not self.shown["either"]:
            return stated or usual
        if not self.shown[usual] and lang != "en":  # only English puts the month first
            return "dmy"
        if self.shown[usual] <= 9 * self.shown[rare]:
            raise AspectryError(
                f"{where} does not show whether the day or the month comes first in "
                f'"{self.examples["either"]}".\nGive --date-order dmy or --date-order mdy.'
            )
        if self.shown[rare]:
            message = '%s mixes dates like "%s" and "%s". Unclear ones are read like the first.'
            log.warning(message, where, self.examples[usual], self.examples[rare])
        return usual
