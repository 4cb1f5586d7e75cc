"""JSON Lines with character spans, as `extract`, Prodigy and doccano write them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from .columns import labelled
from .texts import Flaw, GoldCategory, GoldSpan, GoldText, gold_text, polarity_of

SPAN_KEYS = ("spans", "mentions", "aspects", "entities", "labels", "label")
EXAMPLE = 'Write each line as {"text": "Good food.", "spans": [{"start": 5, "end": 9}]}'


def read_json_lines(lines: Sequence[str]) -> Iterator[GoldText]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line.lstrip().startswith("["):
            raise Flaw(number, "this is a JSON array, not JSON Lines", EXAMPLE)
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            curly = line[error.pos : error.pos + 1] in ("“", "”")
            remedy = 'Use straight quotes ("), not curly ones.' if curly else EXAMPLE
            raise Flaw(number, f"bad JSON: {error.msg}", remedy, error.colno) from None
        except (RecursionError, ValueError):
            raise Flaw(number, "this JSON is too deep or its numbers too long", EXAMPLE) from None
        if not isinstance(record, dict) or not isinstance(text := record.get("text"), str):
            raise Flaw(number, 'this line has no "text"', EXAMPLE)
        listed = next((record[key] for key in SPAN_KEYS if isinstance(record.get(key), list)), [])
        if not isinstance(record.get("spans") or [], list):
            raise Flaw(number, '"spans" is not a list', EXAMPLE)
        spans = [_span(each, text, number) for each in listed]
        categories = [GoldCategory(s.aspect, s.polarity) for s in spans if s.aspect]
        if not isinstance(others := record.get("categories") or [], list):
            raise Flaw(number, '"categories" is not a list', 'Write it as ["Price", "Staff"].')
        named = {span.aspect for span in spans}
        categories += [
            GoldCategory(str(c), None, None in named) for c in others if str(c) not in named
        ]
        yield gold_text(text, spans, categories, number)


def _span(item: Any, text: str, line: int) -> GoldSpan:
    if isinstance(item, list):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    match item:
        case {"start": int(start) | float(start), "end": int(end) | float(end)} if (
            start % 1 == end % 1 == 0
        ):
            start, end = int(start), int(end)  # pandas writes 5.0
            span = labelled(start, end, str(item.get("label") or ""))
        case _:
            raise Flaw(line, 'a span needs whole numbers as "start" and "end"', EXAMPLE)
    if isinstance(term := item.get("text"), str) and term != text[start:end]:
        raise Flaw(
            line,
            f'the span {start}:{end} holds "{text[start:end][:40]}", not "{term[:40]}"',
            "Count code points from 0, not bytes or UTF-16 units.",
        )
    if item.get("implicit") not in (True, False, None):
        raise Flaw(line, '"implicit" is neither true nor false', "Write it without quotes.")
    return replace(
        span,
        aspect=str(item.get("aspect") or "") or span.aspect,
        implicit=bool(item.get("implicit")) or span.implicit,
        polarity=polarity_of(str(item.get("polarity") or ""), line) or span.polarity,
    )
