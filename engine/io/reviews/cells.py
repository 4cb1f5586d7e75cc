"""One spelling for a cell, whichever program saved it."""

import html
import json
import re
from datetime import date, datetime, time
from unicodedata import normalize

ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
BREAK = re.compile(r"</?(?:br|p|div|li|ul|ol)\s{0,9}/?>|_x000D_", re.IGNORECASE)  # _x000D_: Excel
STYLE = re.compile(r"</?(?:a|b|i|u|em|strong|span)(?: [\w-]+=[^<>]{0,500})?>", re.IGNORECASE)
INVISIBLE = re.compile("[\0\u00ad\u200b\u2060\ufeff]")
SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, left by a program that cut text short


def cell_text(value: object) -> str:
    """A typed value as a CSV file would hold it; a missing one is empty."""
    match value:
        case str():
            return (value if value.isascii() else _composed(value)).strip()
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


def review_text(cell: str) -> str:
    """A review as it was read on screen: no HTML, and on one line."""
    if "&" in cell:
        cell = _composed(ENTITY.sub(_character, cell))
    if "<" in cell or "_x" in cell:
        cell = STYLE.sub("", BREAK.sub("\n", cell))
    if not cell.isprintable():
        cell = " ".join(INVISIBLE.sub("", cell).split())
    return cell.strip()


def _composed(text: str) -> str:
    return normalize("NFC", SURROGATE.sub("\ufffd", text))


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(f"&{entity[1]};")
    return character if len(character) == 1 else entity[0]
