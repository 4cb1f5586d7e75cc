"""The reviews and their mentions as columns, each worked out only if a query needs it."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from ...dsl.model import POLARITIES
from ...kb.query.selection import Column
from ..analysis.matrix import distinct_rows
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.excerpts import excerpt
from ..matching.opinions import tags_of
from ..matching.tags import review_tags
from ..nlp.tokens import Ints
from .schema import Field, Rows, Take

_TAGS = np.array([None, *POLARITIES], object)


def review_rows(corpus: Corpus, annotation: Annotation, fields: Sequence[Field]) -> Rows:
    def mentioned() -> Any:
        """A tuple of aspects for each review. Reviews that mention the same share one."""
        present, names = annotation.presence(), annotation.program.aspects
        alike = distinct_rows(present, np.zeros(len(present), int))
        kinds = (tuple(compress(names, row)) for row in present[alike.examples].tolist())
        return np.fromiter(kinds, object).take(alike.row)

    judged = corpus.tags.any() or annotation.program.has_opinions
    columns = {
        "id": _lazy(lambda: np.array(corpus.ids, object)),
        "polarity": _lazy(
            lambda: _TAGS[review_tags(corpus, annotation) if judged else corpus.tags]
        ),
        "rating": _lazy(lambda: np.ma.masked_invalid(corpus.ratings)),
        "aspects": _lazy(mentioned),
        "text": corpus.texts,
        "score": _lazy(lambda: annotation.document_scores().round(4)),
    }
    notes = () if judged else ("With no ratings or opinion rules, there is no polarity.",)
    own = _own_columns(corpus, fields, lambda: slice(None))
    return Rows(len(corpus), columns.__getitem__, notes, own)


def mention_rows(corpus: Corpus, annotation: Annotation, fields: Sequence[Field]) -> Rows:
    mentions, tokens = annotation.mentions, annotation.tokens

    def quote(rows: Sequence[int], margin: int) -> list[str]:
        places = _array(rows)
        starts, ends = tokens.characters(mentions.start[places], mentions.end[places])
        documents = annotation.documents[places].tolist()
        texts = dict(zip(unique := set(documents), corpus.texts(unique), strict=True))
        spans = zip(documents, starts.tolist(), ends.tolist(), strict=True)
        return [excerpt(texts[d], a, b, margin) if margin else texts[d][a:b] for d, a, b in spans]

    lineages = np.fromiter((*annotation.program.lineages, ()), object)  # NO_ASPECT is the last
    columns: dict[str, Take] = {
        "review": _lazy(lambda: np.array(corpus.ids, object)[annotation.documents]),
        "text": lambda rows: [text.lower() for text in quote(rows, 0)],
        "aspects": _lazy(lambda: lineages[mentions.aspect]),
        "implicit": _lazy(lambda: mentions.implicit),
        "polarity": _lazy(lambda: _TAGS[tags_of(annotation.mention_scores)]),
        "rules": lambda rows: annotation.rules_of(_array(rows)),
        "context": lambda rows: quote(rows, 50),
    }
    own = _own_columns(corpus, fields, lambda: annotation.documents)
    return Rows(len(mentions), columns.__getitem__, (), own)


def _own_columns(
    corpus: Corpus, fields: Sequence[Field], reviews: Callable[[], Ints | slice]
) -> list[Column]:
    """The date and the other columns of the user's files, where no field has their name."""

    def column(name: str) -> Column:
        if name.casefold() != "date" or (undated := np.isnat(corpus.dates)).all():
            return Column(name, "cell", _lazy(lambda: corpus.column(name)[reviews()]), shown=False)
        dates = _lazy(lambda: np.ma.array(corpus.dates.astype(str), mask=undated)[reviews()])
        return Column("date", "date", dates)

    names, taken = {name.casefold(): name for name in corpus.header}, {f.name for f in fields}
    return [column(name) for folded, name in names.items() if folded not in taken]


def _lazy(values: Callable[[], Any]) -> Take:
    values = cache(values)
    return lambda rows: values()[_array(rows)].tolist()


def _array(rows: Sequence[int]) -> Ints:
    return np.arange(len(rows)) if isinstance(rows, range) else np.array(rows, np.intp)
