"""Marks the implicit spans of gold data that has none marked, from a list of clues."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from ....dsl.diagnostics import AspectryError
from ..flaws import Flaw, locate_flaws
from ..markup import parse_xml
from ..rows.sources import decode_lines, open_sheet, read_bytes
from .detokenization import detokenize
from .texts import GoldSet, GoldSpan, GoldText, name_key

EXAMPLE = 'Give it the columns "clue" and "aspect", and "qty" and "domain" if wanted.'


@dataclass(frozen=True)
class Clue:
    domain: str
    term: str
    aspect: str
    count: float  # how often the term is this clue


def with_clues(gold: GoldSet, path: str | Path) -> GoldSet:
    """A term is implicit where the list counts it for at least half of its gold spans.

    Of a list with several domains, the one that holds most of the gold terms is used.
    """
    occurrences = Counter(_term(text, span) for text in gold.texts for span in text.spans)
    domains: defaultdict[str, dict[str, Counter[str]]] = defaultdict(dict)
    for clue in read_clues(Path(path)):
        if (term := name_key(detokenize(clue.term.split(), (), gold.language)[0])) in occurrences:
            aspects = domains[clue.domain].setdefault(term, Counter())
            aspects[clue.aspect] += int(min(clue.count, occurrences[term]))
    if not domains:
        raise AspectryError(f"No clue in {path} is a term of {gold.name}. Are they a pair?")
    implied = {
        term: aspects.most_common(1)[0][0]
        for term, aspects in max(domains.values(), key=len).items()
        if 2 * aspects.total() >= occurrences[term]
    }

    def mark(text: GoldText, span: GoldSpan) -> GoldSpan:
        if (term := _term(text, span)) not in implied:
            return span
        return replace(span, implicit=True, aspect=span.aspect or implied[term] or None)

    texts = (replace(text, spans=tuple(mark(text, s) for s in text.spans)) for text in gold.texts)
    return replace(gold, texts=tuple(texts))


def _term(text: GoldText, span: GoldSpan) -> str:
    return name_key(text.text[span.start : span.end])


def read_clues(path: Path) -> list[Clue]:
    """A table, or XML whose levels are domain, aspect and clue."""
    content = decode_lines(read_bytes(path), path)
    with locate_flaws(path, content):
        if not content.lstrip().startswith("<"):
            return list(_read_table(path))
        return [
            Clue(domain.tag, item.text or "", aspect.tag, float("inf"))
            for domain in parse_xml(content)[0]
            for aspect in domain
            for item in aspect
        ]


def _read_table(path: Path) -> Iterator[Clue]:
    with ExitStack() as stack:
        sheet = open_sheet(path, stack, lambda cell: name_key(cell).endswith("clue"))
        names = [re.sub(".*clue$", "clue", name_key(name)) for name in sheet.header]
        if "clue" not in names:
            raise Flaw(1, 'this table has no column "clue"', EXAMPLE)
        for row in sheet.rows:
            cells = defaultdict(str, zip(names, row.cells, strict=True))
            count = cells["qty"] or cells["count"]
            if count and not (count.isdecimal() and len(count) < 10):
                raise Flaw(row.number, f'"{count[:40]}" is not a count', "Write digits.")
            if cells["clue"]:
                yield Clue(cells["domain"], cells["clue"], cells["aspect"], float(count or "inf"))
