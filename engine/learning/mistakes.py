"""False hits and misses in context, and what has changed since the last evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...dsl.examples import mark
from ...kb.scores import Scores
from ..nlp.spans import Spans
from .parsed import ParsedGold, span_keys
from .predictions import Predictions

Kind = Literal["false hit", "miss", "unaligned"]
CONTEXT = 60  # characters on each side


@dataclass(frozen=True, order=True)
class Mistake:
    """A span of the gold text that starts at `line`, where the rules and the gold data differ."""

    line: int
    start: int
    end: int
    kind: Kind
    term: str
    context: str  # with the span in square brackets
    rules: tuple[str, ...] = ()

    @property
    def place(self) -> tuple[int, int, str, str]:
        return self.line, self.start, self.kind, self.context


@dataclass(frozen=True)
class Assessment:
    """Scores and mistakes, and the changes since the last evaluation on the same gold data."""

    scores: Scores
    mistakes: tuple[Mistake, ...]
    previous: Scores | None = None
    fixed: tuple[Mistake, ...] = ()
    introduced: tuple[Mistake, ...] = ()


def mistakes(parsed: ParsedGold, found: Predictions) -> tuple[Mistake, ...]:
    """In the order of the file."""

    def at(document: int, start: int, end: int, kind: Kind, rules: tuple[str, ...] = ()) -> Mistake:
        text, low = parsed.gold.texts[document], max(0, start - CONTEXT)
        context = mark(text.text[low : end + CONTEXT], [(start - low, end - low)])
        context = "…" * (low > 0) + context + "…" * (end + CONTEXT < len(text.text))
        return Mistake(text.line, start, end, kind, text.text[start:end], context, rules)

    wrong = np.flatnonzero(~parsed.holds(Spans(found.start, found.end)))
    start, end = found.start[wrong], found.end[wrong]
    places = np.stack([parsed.tokens.document_of(start), *parsed.tokens.characters(start, end)], 1)
    listed = [
        at(document, low, high, "false hit", found.rules[row])
        for row, (document, low, high) in zip(wrong.tolist(), places.tolist(), strict=True)
    ]
    missed = ~np.isin(span_keys(parsed.start, parsed.end), span_keys(found.start, found.end))
    for row in np.flatnonzero(missed):
        listed.append(
            at(parsed.document[row], parsed.spans[row].start, parsed.spans[row].end, "miss")
        )
    listed += [at(u.document, u.span.start, u.span.end, "unaligned") for u in parsed.unaligned]
    return tuple(sorted(listed))


def absent_from(these: Sequence[Mistake], those: Sequence[Mistake]) -> tuple[Mistake, ...]:
    """A false hit that another rule now makes is the same mistake."""
    places = {mistake.place for mistake in those}
    return tuple(mistake for mistake in these if mistake.place not in places)
