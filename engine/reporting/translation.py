"""Messages by key, and number formats, from one language's TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from string import Formatter
from typing import Any

from ...dsl.diagnostics import require_choice
from ...dsl.names import display_name
from ...kb.findings import Period
from ...kb.notes import Note

LANGUAGES = ("en", "pt")


class Translator(Formatter):
    """`translate("summary.counts", 120, 0.3)` fills in a message.

    A field's format is `name` for an aspect, `list` or `names` for several, or a style of `number`.
    """

    def __init__(self, language: str = "en") -> None:
        require_choice("language", language, LANGUAGES)
        self.language = language
        path = Path(__file__).with_name(f"{language}.toml")
        self.messages = tomllib.loads(path.read_text("utf-8"))

    def __call__(self, key: str, /, *values: Any, **fields: Any) -> str:
        """A key that ends in `_one` stands in where the first value is 1."""
        section, name = key.split(".")
        messages = self.messages[section]
        singular = values[:1] == (1,) and messages.get(f"{name}_one")
        return self.format(singular or messages[name], *values, **fields)

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "":
                return str(value)
            case "name":
                return self.name(value)
            case "names":
                return self.join([self.name(each) for each in value])
            case "list":
                return self.join(value)
        return self.number(value, format_spec)

    def name(self, aspect: str) -> str:
        return display_name(aspect)

    def join(self, items: Sequence[str]) -> str:
        """A comma sets off the last item where one has an "and" of its own."""
        if not items[1:]:
            return items[0]
        comma = "," * any(self("words.and", "", "") in item for item in items)
        return self("words.and", ", ".join(items[:-1]) + comma, items[-1])

    def period(self, name: str) -> str:
        return name.replace("Q", self("words.Q"))

    def span(self, periods: Sequence[Period]) -> str:
        first, last = self.period(periods[0].name), self.period(periods[-1].name)
        return self("words.span", first, last) if periods[1:] else first

    def number(self, value: float, style: str = "count") -> str:
        """In the style `count`, `reviews`, `percent`, `points`, `ratio` or `plain`."""
        if style == "reviews":
            return self("words.reviews", value)
        if style in ("percent", "points"):
            fine = 0 < abs(value) < 0.0095 or 0.995 <= value < 1  # never rounded to none or all
            text = f"{value * 100:z.{int(fine)}f}{'%' * (style == 'percent')}"
        elif style == "plain":
            text = f"{value:zg}"
        else:
            text = f"{value:,.{2 if style == 'ratio' and value < 10 else 0}f}"
        return text.translate(str.maketrans(",.", self.messages["words"]["separators"]))

    def interval(self, value: float, low: float | None, high: float | None, style: str) -> str:
        """The interval of a figure's size, in brackets. Empty if it has none."""
        if low is None or high is None:
            return ""
        ends = sorted(end if value >= 0 else -end for end in (low, high))
        return self("cost.interval", *(self.number(end, style) for end in ends))

    def note(self, note: Note) -> str:
        """A note of the analysis. Those in English are the notes' own."""
        template = note.choose_template(self.messages.get("notes", {}))
        name = self.messages["polarity"].get(note.name, note.name)
        text = self.format(template, **vars(note) | {"name": name}) if template else str(note)
        return f"{self.name(note.aspect)}: {text}" if note.aspect else text
