"""Reads a gold file in whichever format it plainly has."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from ....dsl.diagnostics import AspectryError
from ..flaws import Flaw, locate_flaws, read_each
from ..rows.records import JSON
from ..rows.sources import decode_lines, read_bytes
from .docbin import read_docbin
from .iob import read_iob
from .lines import LINE_FORMATS
from .records import name_tool, parse_record, read_record
from .semeval import read_semeval
from .tables import GoldTable
from .texts import GoldSet, GoldText

ZLIB = (b"x\x01", b"x\x9c", b"x\xda")
BINARY_TABLES = (b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0")
SHOWN = 5  # of the rows that are skipped

Reading = tuple[str, Iterable[GoldText | Flaw | None]]  # the format's name, and each row's outcome

log = logging.getLogger(__name__)


def read_gold(path: str | Path, language: str) -> GoldSet:
    """Names the format that it finds. A few bad rows are reported and skipped."""
    data = read_bytes(path := Path(path))
    if path.suffix.lower() == ".zip":
        raise AspectryError(f"{path} is an archive. Unpack it, and give the file that it holds.")
    is_docbin = path.suffix == ".spacy" or data.startswith(ZLIB)
    content = "" if is_docbin or data.startswith(BINARY_TABLES) else decode_lines(data, path)
    with locate_flaws(path, content):
        if is_docbin:
            format, read = "spaCy's DocBin", read_docbin(data, str(path), language)
        else:
            format, read = _recognise(path, content, language) if data else ("", ())
        rows = list(read)
        texts = tuple(row for row in rows if isinstance(row, GoldText) and row.text)
        flaws = [row for row in rows if isinstance(row, Flaw)]
        if len(flaws) > max(min(5, len(rows) / 4), len(rows) / 20):
            flaws[0].remedy += f"\nRead as {format}, {len(flaws):,} of {len(rows):,} rows are bad."
            raise flaws[0]
    if not any(text.spans or text.categories for text in texts):
        raise AspectryError(f"{path} marks no aspect. Gold data is text with its aspects marked.")
    log.info(
        "Read %s as %s: %s.", path.name, format, f"{len(texts):,} text{'s' * (len(texts) != 1)}"
    )
    if unlabelled := rows.count(None):
        log.info(
            "Left out as rejected, ignored or not reached by the labeller: %s.", f"{unlabelled:,}"
        )
    if flaws:
        listed = "".join(f"\n  {path}:{flaw.line}: {flaw.message}" for flaw in flaws[:SHOWN])
        log.warning("Bad rows skipped: %s.%s", f"{len(flaws):,}", listed)
    return GoldSet(path.name, texts, language)


def _recognise(path: Path, content: str, language: str) -> Reading:
    if re.match(r"\s*<[?!\w]", content):
        return "OATS XML" if "target_from=" in content else "SemEval XML", read_semeval(content)
    lines = content.split("\n")
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if JSON.match(content):
        records = _parse_records(content, filled)
        if tool := name_tool([record for _, record in records if isinstance(record, dict)]):
            return tool, read_each(read_record, records)
    else:
        filled = [pair for pair in filled if not re.match(r"\[t\]|\*(?!.*(####|\t))", pair[1])]
        for name, layout, read in LINE_FORMATS:
            if 2 * sum(bool(re.match(layout, x[:5000])) for _, x in filled[:200]) > len(
                filled[:200]
            ):
                return name, read_each(read, filled)
        if (texts := read_iob(lines, language)) is not None:
            return "IOB columns", texts
    if reading := GoldTable(path).read():
        return reading
    raise Flaw(
        1,
        "this is not gold data in a known format",
        'Give a table with a column "text" and one for each topic; IOB columns; SemEval, OATS,\n'
        "ASQP, ACOS, E2E-TBSA or Hu and Liu's format; or Prodigy, doccano or Label Studio JSON.",
    )


def _parse_records(content: str, lines: list[tuple[int, str]]) -> list[tuple[int, object]]:
    """JSON Lines by line, or an array by item."""
    if re.match(r"\s*\{.*\S", content):
        return [
            (n, each) for (n, _), each in zip(lines, read_each(parse_record, lines), strict=True)
        ]
    document = parse_record(1, content)
    return list(enumerate(document if isinstance(document, list) else [document], 1))
