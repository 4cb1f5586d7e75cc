"""One spelling for a cell or a column's name, whichever program saved it."""

import json
import re
from collections.abc import Collection
from datetime import date, datetime, time
from unicodedata import normalize

NUMBER = r"[+−-]?(?:\d{1,18}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,2})?"
SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, left by a program that cut text short


def cell_text(value: object) -> str:
    """A typed value as a CSV file would hold it; a missing one is empty."""
    match value:
        case str():
            composed = (
                value if value.isascii() else normalize("NFC", SURROGATE.sub("\ufffd", value))
            )
            return composed.strip()
        case None:
            return ""
        case float():
            return "" if value != value else str(value).removesuffix(".0")
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date():
            return value.isoformat().replace("T", " ")
        case list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=str))
        case bytes():
            return cell_text(value.decode(errors="replace"))
    return str(value)


def parse_number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    return float(cell.replace(",", ".").replace("−", "-")) if re.fullmatch(NUMBER, cell) else None


def fold(name: str) -> str:
    """A name without its letter case, accents, punctuation and stray spaces."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", spaced.casefold()))
    return " ".join(re.findall(r"[^\W_]+", plain))


def lookup(name: str, header: Collection[str]) -> str | None:
    """The column that a user means by `name`."""
    if (name := str(name)) in header:  # a DataFrame's columns may be numbers
        return name
    wanted = fold(name).replace(" ", "")
    return next((column for column in header if fold(column).replace(" ", "") == wanted), None)
