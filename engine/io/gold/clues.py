"""Marks the implicit spans of gold data that has none marked, from a list of clues."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ....dsl.diagnostics import AspectryError
from .reading import file_bytes, file_text, located
from .semeval import parse_xml
from .texts import Flaw, GoldSet, GoldSpan, GoldText, name_key
from .writing import written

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
        if (term := name_key(written(clue.term.split(), (), gold.language)[0])) in occurrences:
            aspects = domains[clue.domain].setdefault(term, Counter())
            aspects[clue.aspect] += int(min(clue.count, occurrences[term]))
    if not domains:
        raise AspectryError(f"No clue in {path} is a term of {gold.name}. Are they a pair?")
    implied = {
        term: aspects.most_common(1)[0][0]
        for term, aspects in max(domains.values(), key=len).items()
        if 2 * aspects.total() >= occurrences[term]
    }

    def marked(text: GoldText, span: GoldSpan) -> GoldSpan:
        if (term := _term(text, span)) not in implied:
            return span
        return replace(span, implicit=True, aspect=span.aspect or implied[term] or None)

    texts = (replace(text, spans=tuple(marked(text, s) for s in text.spans)) for text in gold.texts)
    return replace(gold, texts=tuple(texts))


def _term(text: GoldText, span: GoldSpan) -> str:
    return name_key(text.text[span.start : span.end])


def read_clues(path: Path) -> list[Clue]:
    """A table, or XML whose levels are domain, aspect and clue."""
    content = file_text(file_bytes(path), path)
    with located(path, content):
        if not content.lstrip().startswith("<"):
            return list(_table(content.split("\n")))
        return [
            Clue(domain.tag, item.text or "", aspect.tag, float("inf"))
            for domain in parse_xml(content)[0]
            for aspect in domain
            for item in aspect
        ]


def _table(lines: list[str]) -> Iterator[Clue]:
    rows = csv.reader(lines, delimiter=max(",;\t", key="".join(lines[:20]).count))
    names: list[str] = []
    try:
        for cells in rows:
            if "clue" not in names:
                names = [
                    "clue" if c.strip().lower().endswith("clue") else name_key(c) for c in cells
                ]
            elif (row := dict(zip(names, map(str.strip, cells), strict=False))).get("clue"):
                count = row.get("qty") or row.get("count") or ""
                if count and not (count.isdecimal() and len(count) < 10):
                    raise Flaw(rows.line_num, f'"{count[:40]}" is not a count', "Write digits.")
                yield Clue(
                    row.get("domain", ""), row["clue"], row.get("aspect", ""), float(count or "inf")
                )
    except csv.Error as error:
        raise Flaw(rows.line_num, f"this row cannot be read: {error}", EXAMPLE) from None
    if "clue" not in names:
        raise Flaw(1, 'this table has no column "clue"', EXAMPLE)
