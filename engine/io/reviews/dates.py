"""Dates as people write them. The whole column settles the order of day, month and year."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from ....dsl.diagnostics import AspectryError

ORDERS = ("dmy", "mdy", "ymd")
YEAR_FIRST = re.compile(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
NUMERIC = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
MONTH_YEAR = re.compile(r"([^\W\d]{3,9})\.?(?:[-/]| ?')(\d\d)")  # a spreadsheet's Jan-23
AFTER_WORDS = re.compile(r"\D{0,70}(?:\b(?:on|em|reviewed|posted|written|updated)|:) (.*)", re.I)
PLACEHOLDERS = {date(1970, 1, 1), date(1969, 12, 31)}  # Unix time 0, in any time zone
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
        day = _parse_date(cell, order)
        return day if day and 1900 < day.year < 2100 and day not in PLACEHOLDERS else None
    return None


def looks_like_date(cell: str) -> bool:
    return bool(read_date(cell, "dmy") or read_date(cell, "ymd"))


def settle_date_order(cells: Counter[str], stated: str | None, lang: str, where: str) -> str:
    """The order of day, month and year that a column's dates show."""
    if stated and stated not in ORDERS:
        raise AspectryError(f'"{stated}" is not a date order. Give dmy, mdy or ymd.')
    dates = [found for cell in cells if looks_like_date(cell) and (found := NUMERIC.match(cell))]
    if stated or _is_year_first(dates, where):
        return stated or "ymd"
    shown: dict[str, list[str]] = {"dmy": [], "mdy": [], "either": []}
    for found in dates:
        if (first := int(found[1])) != (second := int(found[2])):
            order = "dmy" if first > 12 else "mdy" if second > 12 else "either"
            shown[order] += [found.string] * cells[found.string]
    usual, rare = sorted(("dmy", "mdy"), key=lambda order: -len(shown[order]))
    if not shown["either"] or (not shown[usual] and lang != "en"):  # only English has mdy
        return usual
    if len(shown[usual]) <= 9 * len(shown[rare]):
        raise AspectryError(
            f"{where} does not show whether the day or the month comes first in "
            f'"{shown["either"][0]}".\nGive --date-order dmy or --date-order mdy.'
        )
    if shown[rare]:
        message = '%s mixes dates like "%s" and "%s". Unclear ones are read like the first.'
        log.warning(message, where, shown[usual][0], shown[rare][0])
    return usual


def _is_year_first(dates: Sequence[re.Match[str]], where: str) -> bool:
    """For dates like 23-01-10. No review is from the future, and days vary more than years."""
    if not dates or any(len(found[1]) != 2 or len(found[3]) != 2 for found in dates):
        return False
    latest = date.today() + timedelta(1)
    year_first, year_last = (
        all((day := read_date(found.string, order)) and day <= latest for found in dates)
        for order in ("ymd", "dmy")
    )
    if not (year_first and year_last) or all(found[1] == found[3] for found in dates):
        return year_first
    firsts, lasts = (len({found[part] for found in dates}) for part in (1, 3))
    if max(firsts, lasts) >= max(5, 2 * min(firsts, lasts)):
        return firsts < lasts
    if "-" not in dates[0][0]:  # with slashes or points, the year is last by custom
        return False
    raise AspectryError(
        f'{where} does not show whether the year is first or last in "{dates[0].string}".\n'
        "Give --date-order ymd, dmy or mdy."
    )


def _parse_date(cell: str, order: str) -> date | None:
    if found := YEAR_FIRST.match(cell):
        return date(*map(int, found.groups()))
    if found := NUMERIC.match(cell):
        day, month, year = map(int, found.groups())
        if len(found[3]) == 2:
            if order == "ymd":
                return date(_full_year(day), month, year)
            year = _full_year(year)
        if month > 12 or (order == "mdy" and day <= 12):
            day, month = month, day
        return date(year, month, day)
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", cell):  # a spreadsheet's count of days
        return date(1899, 12, 30) + timedelta(int(cell[:5]))
    if re.fullmatch(r"1\d{9}(\d{3})?|9\d{8}", cell):  # Unix time, in seconds or milliseconds
        return datetime.fromtimestamp(int(cell[:10]), UTC).date()
    if found := MONTH_YEAR.fullmatch(cell):
        cell = f"{found[1]} {_full_year(int(found[2]))}"
    elif found := AFTER_WORDS.fullmatch(cell):
        cell = found[1]
    if len(cell) < 50 and re.search(r"(19|20)\d\d|[a-zA-Z][-/ ]\d\d$", cell):
        return parser.parse(cell, Months(), default=datetime(1, 1, 1), ignoretz=True).date()
    return None


def _full_year(year: int) -> int:
    return year + (2000 if year < 69 else 1900)
