"""What a user says about a review file, and what was made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from ....dsl.diagnostics import require_choice

ROLES = ("text", "rating", "group", "date", "id")


@dataclass(frozen=True)
class ReadOptions:
    """A column left as None is looked for; "none" says that the file has no such column."""

    text: str | Sequence[str] | None = None  # one column, or several
    rating: str | None = None
    group: str | None = None
    date: str | None = None
    id: str | None = None
    scale: str | None = None  # worst to best: "1..5", "5..1", "0..6,7..8,9..10", "poor,fair,good"
    date_order: str | None = None  # "dmy", "mdy" or "ymd", where no date of the file shows which
    sheet: str | None = None  # of an Excel workbook

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From the keywords of a call, which may hold a slip."""
        for name in options:
            require_choice("option", name, [each.name for each in fields(cls)])
        return cls(**options)

    @property
    def texts(self) -> tuple[str, ...]:
        if isinstance(self.text, list | tuple):
            return tuple(map(str, self.text))
        return () if self.text in (None, "") else (str(self.text),)


@dataclass(frozen=True)
class ReviewColumns:
    """The columns in use, under the names that the file gives them."""

    text: str  # of several text columns, the one with the most text
    rating: str | None = None
    group: str | None = None
    date: str | None = None
    id: str | None = None
    several: tuple[str, ...] = ()  # all the text columns, where there are several

    @property
    def texts(self) -> tuple[str, ...]:
        return self.several or (self.text,)

    def __str__(self) -> str:
        names = {role: getattr(self, role) for role in ROLES} | {"text": '" + "'.join(self.texts)}
        return ", ".join(f'{role}: "{name}"' for role, name in names.items() if name)
