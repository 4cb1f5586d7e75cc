"""The stored reviews and their mentions, as sources that queries can select from."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from ...dsl.model import POLARITIES
from ...kb.query.selection import Column, Kind, Source
from ..analysis.matrix import distinct_rows
from ..corpus.corpus import Corpus
from ..nlp.tokens import Ints
from .annotation import Annotation
from .opinions import tags_of

_TAGS = np.array([None, *POLARITIES], object)


def _column(
    name: str, kind: Kind, values: Callable[[], Any], choices: Any = None, shown: bool = True
) -> Column:
    """A column over an array that is worked out only if the query needs it."""
    values = cache(values)
    return Column(name, kind, lambda rows: values()[_array(rows)].tolist(), choices, shown)


def _array(rows: Sequence[int]) -> Ints:
    return np.arange(len(rows)) if isinstance(rows, range) else np.array(rows, np.intp)


def _cells(corpus: Corpus, taken: set[str], reviews: Callable[[], Ints | slice]) -> list[Column]:
    """The date and the other columns of the user's files, for filters and groups."""

    def column(name: str) -> Column:
        if name.casefold() != "date" or (undated := np.isnat(corpus.dates)).all():
            return _column(name, "cell", lambda: corpus.column(name)[reviews()], shown=False)
        return _column(
            "date", "date", lambda: np.ma.array(corpus.dates.astype(str), mask=undated)[reviews()]
        )

    names = {name.casefold(): name for name in corpus.header}
    return [column(name) for folded, name in names.items() if folded not in taken]


def review_source(corpus: Corpus, annotation: Annotation, tags: Callable[[], Ints]) -> Source:

    def mentioned() -> Any:
        """A tuple of aspects for each review. Reviews that mention the same share one."""
        present, names = annotation.presence(), annotation.program.aspects
        alike = distinct_rows(present, np.zeros(len(present), int))
        kinds = (tuple(compress(names, row)) for row in present[alike.examples].tolist())
        return np.fromiter(kinds, object).take(alike.row)

    columns = [
        _column("id", "cell", lambda: np.array(corpus.ids, object)),
        _column("polarity", "text", lambda: _TAGS[tags()], POLARITIES),
        _column("rating", "number", lambda: np.ma.masked_invalid(corpus.ratings)),
        _column("aspects", "list", mentioned, annotation.program.aspects),
        Column("text", "text", corpus.texts),
        _column("score", "number", lambda: annotation.document_scores().round(4), shown=False),
    ]
    columns += _cells(corpus, {column.name for column in columns}, lambda: slice(None))
    return Source(len(corpus), columns, brief=("id", "polarity", "aspects", "text"))


def mention_source(corpus: Corpus, annotation: Annotation) -> Source:
    mentions, tokens, program = annotation.mentions, annotation.tokens, annotation.program

    def quoted(rows: Sequence[int], margin: int) -> list[str]:
        places = _array(rows)
        starts, ends = tokens.characters(mentions.start[places], mentions.end[places])
        documents = annotation.documents[places].tolist()
        texts = dict(zip(unique := set(documents), corpus.texts(unique), strict=True))
        spans = zip(documents, starts.tolist(), ends.tolist(), strict=True)
        return [excerpt(texts[d], a, b, margin) if margin else texts[d][a:b] for d, a, b in spans]

    lineages = np.fromiter((*program.lineages, ()), object)  # NO_ASPECT is the last
    names = [rule.name for rule in program.rules]
    columns = [
        _column("review", "cell", lambda: np.array(corpus.ids, object)[annotation.documents]),
        Column("text", "text", lambda rows: [text.lower() for text in quoted(rows, 0)]),
        _column("aspects", "list", lambda: lineages[mentions.aspect], program.aspects),
        _column("implicit", "flag", lambda: mentions.implicit),
        _column("polarity", "text", lambda: _TAGS[tags_of(annotation.mention_scores)], POLARITIES),
        Column("rules", "list", lambda rows: annotation.rules_of(_array(rows)), names),
        Column("context", "text", lambda rows: quoted(rows, 50)),
    ]
    columns += _cells(corpus, {column.name for column in columns}, lambda: annotation.documents)
    return Source(len(mentions), columns, brief=("aspects", "polarity", "rules", "context"))


def excerpt(text: str, start: int, end: int, margin: int) -> str:
    """A span in brackets, with about `margin` characters of whole words on each side."""
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    if start > margin:
        before = "…" + before.partition(" ")[2]
    if end + margin < len(text):
        after = after.rpartition(" ")[0] + "…"
    return " ".join(f"{before}[{text[start:end]}]{after}".split())
