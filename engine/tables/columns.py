"""The reviews and their mentions as columns, each worked out only if a query needs it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from ...dsl.model import POLARITIES, QUALIFIERS, Polarity
from ...kb.query.selection import Column
from ..analysis.matrix import distinct_rows
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.excerpts import excerpt
from ..matching.opinions import tags_of
from ..matching.reasons import NO_REASON
from ..matching.tags import available_tags, review_tags
from ..nlp.tokens import Ints, Mask
from .schema import Field, Rows, Take

_TAGS = np.array([None, *POLARITIES], object)
_CELLS = np.array([None, "mention", "complaint", "praise", "mixed"], object)


def review_rows(corpus: Corpus, annotation: Annotation, fields: Sequence[Field]) -> Rows:
    def mentioned(polarity: Polarity | None = None) -> Any:
        """A tuple of aspects for each review. Reviews that mention the same share one."""
        present, names = _presence(annotation, polarity), annotation.program.aspects
        alike = distinct_rows(present, np.zeros(len(present), int))
        kinds = (tuple(compress(names, row)) for row in present[alike.examples].tolist())
        return np.fromiter(kinds, object).take(alike.row)

    def reasons() -> list[tuple[str, ...]]:
        given: list[dict[Any, None]] = [{} for _ in range(len(corpus))]
        rows = np.flatnonzero(annotation.reasons.code != NO_REASON)
        for review, name in zip(
            annotation.documents[rows].tolist(), annotation.reasons.names_of(rows), strict=True
        ):
            given[review][name] = None
        return list(map(tuple, given))

    def counted(values: list[tuple[str, ...]]) -> Any:
        """Empty for the reviews that findings leave out, so that the counts agree with theirs."""
        pairs = zip(values, available_tags(corpus, annotation).tolist(), strict=True)
        return np.fromiter((value if tag else () for value, tag in pairs), object)

    judged = corpus.tags.any() or annotation.program.has_opinions
    columns = {
        "id": _lazy(lambda: np.array(corpus.ids, object)),
        "polarity": _lazy(
            lambda: _TAGS[review_tags(corpus, annotation) if judged else corpus.tags]
        ),
        "rating": _lazy(lambda: np.ma.masked_invalid(corpus.ratings)),
        "aspects": _lazy(mentioned),
        "complaints": _lazy(lambda: mentioned(Polarity.NEGATIVE)),
        "praise": _lazy(lambda: mentioned(Polarity.POSITIVE)),
        "reasons": _lazy(lambda: counted(reasons())),
        "triples": _lazy(lambda: counted(annotation.fired)),
        "text": corpus.texts,
        "score": _lazy(lambda: annotation.document_scores().round(4)),
    }
    notes = () if judged else ("With no ratings or opinion rules, there is no polarity.",)
    own = _own_columns(corpus, [field.name for field in fields], lambda: slice(None))
    return Rows(len(corpus), columns.__getitem__, notes, own)


def matrix_rows(corpus: Corpus, annotation: Annotation, fields: Sequence[Field]) -> Rows:
    """The reviews, with a column for what each says of each aspect."""

    @cache
    def cells() -> Ints:
        complaint, praise = (_presence(annotation, each) for each in QUALIFIERS.values())
        return annotation.presence().astype(np.int8) + complaint + 2 * praise.astype(np.int8)

    def column(number: int, aspect: str) -> Column:
        return Column(
            aspect, "text", _lazy(lambda: _CELLS[cells()[:, number]]), _CELLS[1:].tolist()
        )

    taken = {field.name for field in fields}
    names = [f"{a}_aspect" if a.casefold() in taken else a for a in annotation.program.aspects]
    own = _own_columns(corpus, [*taken, *names], lambda: slice(None))
    extra = [*own, *(column(*each) for each in enumerate(names))]
    return replace(review_rows(corpus, annotation, fields), extra=extra)


def mention_rows(corpus: Corpus, annotation: Annotation, fields: Sequence[Field]) -> Rows:
    mentions, tokens = annotation.mentions, annotation.tokens

    def opinions(rows: Sequence[int]) -> list[list[str]]:
        texts = _texts(corpus, annotation.documents[_array(rows)])
        return [
            [w.text.lower() for w in each] for each in annotation.opinions_of(_array(rows), texts)
        ]

    def quote(rows: Sequence[int], margin: int) -> list[str]:
        return quote_mentions(corpus, annotation, _array(rows), margin)

    lineages = np.fromiter((*annotation.program.lineages, ()), object)  # NO_ASPECT is the last
    columns: dict[str, Take] = {
        "review": _lazy(lambda: np.array(corpus.ids, object)[annotation.documents]),
        "text": lambda rows: [text.lower() for text in quote(rows, 0)],
        "start": _lazy(lambda: tokens.characters(mentions.start, mentions.end)[0]),
        "end": _lazy(lambda: tokens.characters(mentions.start, mentions.end)[1]),
        "aspects": _lazy(lambda: lineages[mentions.aspect]),
        "implicit": _lazy(lambda: mentions.implicit),
        "polarity": _lazy(lambda: _TAGS[tags_of(annotation.mention_scores)]),
        "score": _lazy(lambda: annotation.mention_scores.round(4)),
        "reason": lambda rows: annotation.reasons.names_of(_array(rows)),
        "opinions": opinions,
        "field": lambda rows: tokens.fields_of(mentions.start[_array(rows)]),
        "rules": lambda rows: annotation.rules_of(_array(rows)),
        "context": lambda rows: quote(rows, 50),
        "rating": _lazy(lambda: np.ma.masked_invalid(corpus.ratings)[annotation.documents]),
    }
    own = _own_columns(corpus, [field.name for field in fields], lambda: annotation.documents)
    return Rows(len(mentions), columns.__getitem__, (), own)


def quote_mentions(corpus: Corpus, annotation: Annotation, rows: Ints, margin: int) -> list[str]:
    """Some mentions, each in brackets in its context, or alone if there is no margin."""
    mentions, documents = annotation.mentions, annotation.documents[rows]
    starts, ends = annotation.tokens.characters(mentions.start[rows], mentions.end[rows])
    texts = _texts(corpus, documents)
    spans = zip(documents.tolist(), starts.tolist(), ends.tolist(), strict=True)
    return [excerpt(texts[d], a, b, margin) if margin else texts[d][a:b] for d, a, b in spans]


def _texts(corpus: Corpus, documents: Ints) -> dict[int, str]:
    return dict(zip(unique := set(documents.tolist()), corpus.texts(unique), strict=True))


def _presence(annotation: Annotation, polarity: Polarity | None) -> Mask:
    among = tags_of(annotation.mention_scores) == polarity.tag if polarity else None
    return annotation.presence(among)


def _own_columns(
    corpus: Corpus, fields: Sequence[str], reviews: Callable[[], Ints | slice]
) -> list[Column]:
    """The date and the other columns of the user's files. One named like a field gets `own_`."""
    taken = set(map(str.casefold, fields))
    roles = [vars(info.columns) for info in corpus.corpora]
    repeated = {each.get(role) for each in roles for role in ("text", "id", "rating")} | {"rating"}
    repeated |= {name for info in corpus.corpora for name in info.columns.several}
    filed = {name for info in corpus.corpora for name in info.header}

    def column(name: str) -> Column:
        if name.casefold() == "date" and not (undated := np.isnat(corpus.dates)).all():
            dates = _lazy(lambda: np.ma.array(corpus.dates.astype(str), mask=undated)[reviews()])
            return Column("date", "date", dates)
        label = f"own_{name}" if name.casefold() in taken else name
        shown = name in filed and name not in repeated
        return Column(label, "cell", _lazy(lambda: corpus.column(name)[reviews()]), shown=shown)

    return list(map(column, {name.casefold(): name for name in corpus.header}.values()))


def _lazy(values: Callable[[], Any]) -> Take:
    values = cache(values)
    return lambda rows: values()[_array(rows)].tolist()


def _array(rows: Sequence[int]) -> Ints:
    return np.arange(len(rows)) if isinstance(rows, range) else np.array(rows, np.intp)
