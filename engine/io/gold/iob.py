"""IOB and CoNLL files: a word on each line, with its tag in another column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..flaws import Flaw, read_each
from ..rows.cells import cell_text
from ..rows.delimited import split_lines
from ..rows.sheets import InputRow, count_names, find_header
from .detokenization import detokenize
from .texts import GoldSpan, GoldText, make_text, parse_label

TAG = re.compile(r"O|([BIESLUT])(?:[-_](.+))?")
SENTENCE = re.compile(r"sentence\W*\d+", re.IGNORECASE)
WORD_NAMES = ("word", "words", "token", "tokens", "form", "palavra")
SAMPLE = 500  # rows
EXAMPLE = "Give each word a line, with the tag O, B-asp or I-asp in its last column."


def read_iob(lines: Sequence[str], language: str) -> Iterator[GoldText | Flaw] | None:
    """None if no column holds tags."""
    lines = ["" if _is_comment(line) else line for line in lines]
    spaced = (InputRow(number, cell_text(line).split()) for number, line in enumerate(lines, 1))
    rows = split_lines(lines, _is_name) or list(spaced)
    top = [row for row in rows if any(row.cells)][:SAMPLE]
    tags = Counter(n for row in top for n, cell in enumerate(row.cells) if TAG.fullmatch(cell))
    if not (columns := [column for column, count in tags.items() if 2 * count >= len(top)]):
        return None
    tag, names, place = max(columns), [], find_header([row.cells for row in top], _is_name)
    tagged = any(TAG.fullmatch(row.cell(tag)) for row in top[: place + 1])
    if count_names(top[place].cells, _is_name) and not tagged:
        names = [cell.lower() for cell in top[place].cells]
        rows, top = rows[top[place].number :], top[place + 1 :]
    numbered = all(
        re.fullmatch(r"[\d.-]*", r.cells[0]) or SENTENCE.fullmatch(r.cells[0]) for r in top
    )
    word = next(
        (n for n, name in enumerate(names) if name in WORD_NAMES), int(numbered and tag > 1)
    )
    marker = next((n for n, name in enumerate(names) if name.startswith("sent")), None)
    if marker is None and SENTENCE.fullmatch(top[0].cells[0]):
        marker = 0
    if word == tag or sum(" " in row.cell(word) for row in top) > len(top) / 2:
        return None
    sentences = _split_sentences(rows, word, marker)
    return read_each(_read_sentence, ((each, word, tag, language) for each in sentences))


def read_tags(tags: Iterable[tuple[int, str]]) -> list[GoldSpan]:
    """The spans, counted in words, of IOB, BIOES, BILOU or OT tags, each with its line."""
    spans: list[GoldSpan] = []
    inside = None
    for place, (line, tag) in enumerate(tags):
        if not (match := TAG.fullmatch(tag)):
            raise Flaw(line, f'"{tag[:40]}" is not a tag', EXAMPLE)
        kind, label = match[1], match[2] or ""
        if kind in ("I", "E", "L", "T") and inside is not None and label in (inside, ""):
            spans[-1] = replace(spans[-1], end=place + 1)
        elif kind:
            spans.append(replace(parse_label(label), start=place, end=place + 1))
            inside = label
        if kind not in ("B", "I", "T"):
            inside = None
    return spans


def _is_name(cell: str) -> bool:
    return cell.lower() in (*WORD_NAMES, "tag", "label")


def _is_comment(line: str) -> bool:
    tagged = TAG.fullmatch(re.split(r"[\s,;]", line.rstrip(" \t,;"))[-1])
    return line.startswith("-DOCSTART-") or (line.startswith("#") and not tagged)


def _split_sentences(
    rows: Iterable[InputRow], word: int, marker: int | None
) -> Iterator[list[InputRow]]:
    """Where sentences are numbered, a blank row among them means nothing."""
    sentence, current = [], ""
    for row in rows:
        mark = row.cell(marker)
        if sentence and (mark not in ("", current) or (marker is None and not any(row.cells))):
            yield sentence
            sentence = []
        current = mark or current
        if row.cell(word):
            sentence.append(row)
    if sentence:
        yield sentence


def _read_sentence(rows: Sequence[InputRow], word: int, tag: int, language: str) -> GoldText:
    spans = read_tags((row.number, row.cell(tag)) for row in rows)
    edges = {edge for span in spans for edge in (span.start, span.end)}
    text, starts, ends = detokenize([row.cell(word) for row in rows], edges, language)
    spans = [replace(span, start=starts[span.start], end=ends[span.end - 1]) for span in spans]
    return make_text(text, spans, (), rows[0].number)
