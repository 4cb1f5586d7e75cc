"""Bytes as people's editors and spreadsheets save them, to text."""

from pathlib import Path

from .errors import AspectryError

# Left to choose freely, the detector takes Windows-1252 for its neighbours and garbles accents.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str | Path) -> str:
    """The text in `data`, without a byte-order mark. `name` is for the error message."""
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    if best is None:
        raise AspectryError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(best)
