"""JSON with character spans or topics, as `extract`, Prodigy, doccano and Label Studio write it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..flaws import Flaw, read_each
from .texts import (
    GoldCategory,
    GoldSpan,
    GoldText,
    find_term,
    make_text,
    parse_label,
    parse_polarity,
)

TEXT_KEYS = ("text", "review", "comment", "content", "sentence", "data")
LABEL_KEYS = (
    *("spans", "mentions", "aspects", "entities", "labels", "label", "annotations"),
    *("categories", "cats", "accept", "topics", "topic", "choice"),
)
BOOKKEEPING = "id|annotation_id|annotator|created_at|updated_at|lead_time|agreement"
LISTED = r'\[[{"]|\{"choices"'
EXAMPLE = 'Write each line as {"text": "Good food.", "spans": [{"start": 5, "end": 9}]}'


def name_tool(records: Sequence[Mapping[str, Any]]) -> str | None:
    """The tool that wrote the records. None if they hold no labels."""
    keys = {key for record in records for key in record}
    if "annotation_id" in keys:  # flat, and read as any other table is
        return None
    if records and keys.isdisjoint(LABEL_KEYS):
        return None
    if any(isinstance(record.get("data"), dict) for record in records):
        return "Label Studio"
    if "answer" in keys:
        return "Prodigy"
    return "doccano" if keys & {"label", "labels", "entities", "cats"} else "JSON with spans"


def parse_record(number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        curly = line[error.pos : error.pos + 1] in ("“", "”")
        remedy = 'Use straight quotes ("), not curly ones.' if curly else EXAMPLE
        raise Flaw(
            number + error.lineno - 1, f"bad JSON: {error.msg}", remedy, error.colno
        ) from None
    except (RecursionError, ValueError):
        raise Flaw(number, "this JSON is too deep or its numbers too long", EXAMPLE) from None


def read_record(number: int, record: Any) -> GoldText | None:
    """None for a text that the labeller rejected, skipped or never reached."""
    if isinstance(record, Flaw):
        raise record
    is_task = isinstance(record, dict) and isinstance(record.get("data"), dict)
    if is_task and not (record := _flatten_task(record)):
        return None
    if not isinstance(record, dict) or (not (text := _find_text(record)) and "text" not in record):
        raise Flaw(number, 'this has no "text"', EXAMPLE)
    if record.get("answer") in ("reject", "ignore"):
        return None
    spans, topics = [], []
    for item in (item for key in LABEL_KEYS for item in _list_labels(record.get(key))):
        if isinstance(item, str):
            topics.append(parse_label(item))
        elif not (isinstance(item, dict) and item.get("answer") in ("reject", "ignore")):
            spans.append(_read_span(item, text, number))
    named = {span.aspect for span in spans}
    overall = next((each.polarity for each in topics if not each.aspect), None)
    categories = [GoldCategory(span.aspect, span.polarity) for span in spans if span.aspect]
    categories += [
        GoldCategory(each.aspect, each.polarity or overall, None in named)
        for each in topics
        if each.aspect and each.aspect not in named
    ]
    return make_text(text, spans, categories, number)


def read_flat_export(
    rows: Sequence[tuple[int, Mapping[str, str]]],
) -> Iterator[GoldText | Flaw | None]:
    """Label Studio's CSV or JSON-MIN, whose labels stand under names that the project chose."""
    names = [name for name in (rows[0][1] if rows else ()) if not re.fullmatch(BOOKKEEPING, name)]
    listing = {
        n for n in names if n not in TEXT_KEYS and any(re.match(LISTED, row[n]) for _, row in rows)
    }
    plain = [name for name in names if name not in listing]
    plain.sort(key=lambda n: (n in TEXT_KEYS, sum(len(row[n]) for _, row in rows)))
    chosen = [name for name in names if name in listing or name in LABEL_KEYS] or plain[:-1]

    def read(number: int, row: Mapping[str, str]) -> GoldText | None:
        cells = (
            parse_record(number, c) if re.match(LISTED, c) else c for c in map(row.get, chosen) if c
        )
        labels = [label for cell in cells for label in _list_labels(cell)]
        return read_record(number, {"text": row[plain[-1]], "labels": labels})

    return read_each(read, rows if plain else ())


def _find_text(record: Mapping[str, Any]) -> str:
    return next((text for key in TEXT_KEYS if isinstance(text := record.get(key), str)), "")


def _list_labels(value: Any) -> Iterator[Any]:
    match value:
        case {"taxonomy": list(paths)} | [{"taxonomy": list(paths)}]:
            yield from ("#".join(map(str, _list_labels(path))) for path in paths)
        case {"choices": list(choices)} | list(choices):
            yield from choices
        case dict():  # spaCy's categories, each with a score
            yield from (name for name, score in value.items() if score in (1, True))
        case str():
            yield value


def _flatten_task(task: dict[str, Any]) -> dict[str, Any] | None:
    """Label Studio's last annotation of a text. A choice made for a span joins its labels."""
    annotations = _list_labels(task.get("annotations") or task.get("completions"))
    done = [
        each for each in annotations if isinstance(each, dict) and not each.get("was_cancelled")
    ]
    if not done:
        return None
    spans, topics = {}, []
    for result in _list_labels(done[-1].get("result")):
        if isinstance(result, dict) and isinstance(value := result.get("value"), dict):
            names = [*_list_labels(value.get("labels")), *_list_labels(value.get("choices"))]
            names += _list_labels({"taxonomy": value.get("taxonomy") or []})
            if "start" in value:
                place = str((value["start"], value.get("end")))
                spans.setdefault(place, value | {"labels": []})["labels"] += names
            else:
                topics += names
    strings = (each for each in task["data"].values() if isinstance(each, str))
    text = _find_text(task["data"]) or max(strings, key=len, default="")
    return {"text": text, "spans": list(spans.values()), "topics": topics}


def _read_span(item: Any, text: str, line: int) -> GoldSpan:
    if isinstance(item, list):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    match item:
        case {"start": start, "end": end} | {"start_offset": start, "end_offset": end} if all(
            isinstance(each, int | float) and each % 1 == 0 for each in (start, end)
        ):
            start, end = int(start), int(end)  # pandas writes 5.0
        case _:
            raise Flaw(line, 'a span needs whole numbers as "start" and "end"', EXAMPLE)
    if isinstance(term := item.get("text"), str) and term != text[start:end]:
        start, end = find_term(text, term, start, line)  # browsers count an emoji twice
    if item.get("implicit") not in (True, False, None):
        raise Flaw(line, '"implicit" is neither true nor false', "Write it without quotes.")
    span = parse_label("-".join(map(str, _list_labels(item.get("label") or item.get("labels")))))
    return replace(
        span,
        start=start,
        end=end,
        aspect=str(item.get("aspect") or "") or span.aspect,
        implicit=bool(item.get("implicit")) or span.implicit,
        polarity=parse_polarity(str(item.get("polarity") or ""), line) or span.polarity,
    )
