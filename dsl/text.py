"""Bytes as people's editors and spreadsheets save them, to text."""

import unicodedata
from pathlib import Path

from .diagnostics import AspectryError

# In order of preference. Left to choose freely, the detector takes Windows-1252 for its
# neighbours and garbles accents.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(data: bytes, name: str | Path) -> str:
    """The codec that reads `data` and drops a byte-order mark. `name` is for the error message."""
    from charset_normalizer import from_bytes

    fits = from_bytes(data, cp_isolation=ENCODINGS, threshold=float("inf"))
    for encoding in ENCODINGS:
        texts = (str(fit) for fit in fits if encoding in fit.could_be_from_charset)
        if any(text.count("\0") <= len(text) / 40 for text in texts):  # databases leave a stray one
            return encoding.replace("utf_8", "utf_8_sig")
    raise AspectryError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def decode(data: bytes, name: str | Path) -> str:
    """The text in `data`, without a byte-order mark."""
    return data.decode(encoding_of(data, name))


def normalize_text(text: str) -> str:
    """With Unix line ends and composed accents, as rule text is kept."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
