"""The largest inputs that are read. Anything larger is refused, never cut short."""

from ...dsl.diagnostics import AspectryError

REVIEW = 100_000  # characters
WORD = 2_000  # characters without a space; spaCy's tokenizer is quadratic in this
LINE = 5_000_000  # characters in a line of a text file, or in a cell
COLUMNS = 2_000
FILE = 50 * 10**9  # bytes, of a format that is streamed
WHOLE_FILE = 200 * 10**6  # bytes, of a format that is held in memory, such as JSON or Excel
UNZIPPED = 10**9  # bytes in an Excel workbook, once unzipped


def check(what: str, size: int, limit: int, unit: str, remedy: str) -> None:
    if size > limit:
        raise AspectryError(f"{what} is over the limit of {limit:,} {unit}. {remedy}")
