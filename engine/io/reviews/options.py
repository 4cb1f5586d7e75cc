"""What a user says about a review file, and what was made of it."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class ReadOptions:
    """A column left as None is looked for; "none" says that the file has no such column."""

    text: str | None = None
    rating: str | None = None
    group: str | None = None
    date: str | None = None
    id: str | None = None
    scale: str | None = None  # worst..best: "1..5", "5..1", or words such as "poor,fair,good"
    date_order: str | None = None  # "dmy" or "mdy", where no date of the file shows which
    sheet: str | None = None  # of an Excel workbook


@dataclass(frozen=True)
class Columns:
    """The columns in use, under the names that the file gives them."""

    text: str
    rating: str | None = None
    group: str | None = None
    date: str | None = None
    id: str | None = None

    def __str__(self) -> str:
        return ", ".join(f'{role}: "{name}"' for role, name in asdict(self).items() if name)
