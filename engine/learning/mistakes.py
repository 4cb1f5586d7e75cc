"""False hits and misses in context, and what has changed since the last evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...dsl.examples import mark
from ...kb.scores import PRFScore, Scores
from .metrics import label_mentions, score, score_topics
from .parsed import ParsedGold
from .predictions import Predictions

MismatchKind = Literal["false hit", "miss", "unaligned"]
CONTEXT = 60  # characters on each side


@dataclass(frozen=True, order=True)
class Mismatch:
    """A span of the gold text that starts at `line`, where the rules and the gold data differ."""

    line: int
    start: int
    end: int
    kind: MismatchKind
    term: str  # or the topic, where the gold data marks no spans
    context: str  # with the span in square brackets
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Assessment:
    """Scores and mistakes, and the changes since the last evaluation on the same gold data."""

    scores: Scores
    mistakes: tuple[Mismatch, ...]
    previous: Scores | None = None
    fixed: tuple[Mismatch, ...] = ()
    introduced: tuple[Mismatch, ...] = ()
    topics: Mapping[str, PRFScore] = field(default_factory=dict)  # each category by itself


def assess(parsed: ParsedGold, found: Predictions) -> Assessment:
    mistakes = list_mistakes(parsed, found)
    return Assessment(score(parsed, found), mistakes, topics=score_topics(parsed, found))


def list_mistakes(parsed: ParsedGold, found: Predictions) -> tuple[Mismatch, ...]:
    """In the order of the file. They are of spans or, if the gold data marks none, of topics."""
    listed = []

    def add(
        document: int, start: int, end: int, kind: MismatchKind, *rules: str, topic: str = ""
    ) -> None:
        text, low = parsed.gold.texts[document], max(0, start - CONTEXT)
        high = end + CONTEXT * (1 if end else 3)
        context = mark(text.text[low:high], [(start - low, end - low)] if end else [])
        context = "…" * (low > 0) + context + "…" * (high < len(text.text))
        term = topic or text.text[start:end]
        listed.append(Mismatch(text.line, start, end, kind, term, context, rules))

    tokens = parsed.tokens
    columns = tokens.document_of(found.start), *tokens.characters(found.start, found.end)
    places = np.stack(columns, 1).tolist()
    if parsed.marks_spans:
        for row in np.flatnonzero(found.is_term & ~parsed.holds(found)).tolist():
            add(*places[row], "false hit", *found.rules[row])
        for row in np.flatnonzero(~parsed.terms.among(found.terms)).tolist():
            span = parsed.spans[row]
            add(int(tokens.document_of(parsed.terms.start[row])), span.start, span.end, "miss")
        for each in parsed.unaligned:
            add(each.document, each.span.start, each.span.end, "unaligned")
    else:
        rows = {label: row for row, label in enumerate(label_mentions(parsed, found)) if label}
        for row in (row for label, row in rows.items() if label not in parsed.labels):
            add(*places[row], "false hit", *found.rules[row], topic=found.aspects[row][0])
        for label in parsed.labels.keys() - rows.keys():
            add(label[0], 0, 0, "miss", topic=parsed.labels[label].aspect)
    return tuple(sorted(listed))


def subtract(these: Sequence[Mismatch], those: Sequence[Mismatch]) -> tuple[Mismatch, ...]:
    """A false hit that another rule now makes is the same mistake."""
    places = {(m.line, m.start, m.kind, m.term, m.context) for m in those}
    return tuple(m for m in these if (m.line, m.start, m.kind, m.term, m.context) not in places)
