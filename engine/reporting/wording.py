"""The sentences and number formats of one language, from its TOML file."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from string import Formatter
from typing import Any

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.findings import Period

LANGUAGES = ("en", "pt")


class Wording(Formatter):
    """`say("rule.chain", ...)` fills in a phrase. Fields take the formats that `number` knows."""

    def __init__(self, language: str = "en") -> None:
        if language not in LANGUAGES:
            remedy = did_you_mean(language, LANGUAGES)
            raise AspectryError(f'Unknown language "{language}". {remedy}')
        self.language = language
        self.phrases = tomllib.loads(
            Path(__file__).with_name(f"{language}.toml").read_text("utf-8")
        )

    def __call__(self, key: str, /, *values: Any, **fields: Any) -> str:
        section, name = key.split(".")
        return self.format(self.phrases[section][name], *values, **fields)

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "list":
            return self.listed(value)
        return self.number(value, format_spec) if format_spec else str(value)

    def listed(self, names: Sequence[str]) -> str:
        return self("words.and", ", ".join(names[:-1]), names[-1]) if names[1:] else names[0]

    def span(self, periods: Sequence[Period]) -> str:
        names = [each.name.replace("Q", self("words.Q")) for each in (periods[0], periods[-1])]
        return self("words.span", *names) if periods[1:] else names[0]

    def number(self, value: float, style: str) -> str:
        """In the style `count`, `reviews`, `percent`, `points`, `ratio` or `plain`."""
        if style == "reviews":
            return self("words.review" if value == 1 else "words.reviews", value)
        if style in ("percent", "points"):
            fine = 0 < abs(value) < 0.0995 or 0.995 <= value < 1
            text = f"{value * 100:z.{int(fine)}f}{'%' * (style == 'percent')}"
        elif style == "plain":
            text = f"{value:zg}"
        else:
            text = f"{value:,.{2 if style == 'ratio' and value < 10 else 0}f}"
        return text.translate(str.maketrans(",.", self.phrases["words"]["separators"]))

    def note(self, english: str) -> str:
        """Notes are stored in English. Each is a template in the other languages' files."""
        for template, translation in self.phrases.get("notes", {}).items():
            pattern = re.escape(template).replace(r"\{\}", "(.+?)")
            if found := re.fullmatch(pattern, english):
                words = self.phrases["words"]
                parts = (words.get(part, part) for part in found.groups())
                return translation.format(*(re.sub(r"(?<=\d),(?=\d)", ".", p) for p in parts))
        return english
