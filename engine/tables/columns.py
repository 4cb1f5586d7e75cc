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
from ..matching.reasons import NO_REASON
from ..matching.results import Results
from ..nlp.tokens import Ints
from .schema import Field, Rows, Take

_TAGS = np.array([None, *POLARITIES], object)
_CELLS = np.array([None, "mention", "complaint", "praise", "mixed"], object)


def review_rows(results: Results, fields: Sequence[Field]) -> Rows:
    corpus = results.corpus

    def mentioned(polarity: Polarity | None = None) -> Any:
        """A tuple of aspects for each review. Reviews that mention the same share one."""
        present, names = results.presence(polarity), results.program.aspects
        alike = distinct_rows(present, np.zeros(len(present), int))
        kinds = (tuple(compress(names, row)) for row in present[alike.examples].tolist())
        return np.fromiter(kinds, object).take(alike.row)

    def reasons() -> list[tuple[str, ...]]:
        given: list[tuple[Any, ...]] = [()] * len(corpus)
        rows = np.flatnonzero(results.reasons.code != NO_REASON)
        names = results.reasons.names_of(rows)
        for review, name in zip(results.documents[rows].tolist(), names, strict=True):
            if name not in given[review]:
                given[review] += (name,)
        return given

    def counted(values: list[tuple[str, ...]]) -> Any:
        """Empty for the reviews that findings leave out, so that the counts agree with theirs."""
        pairs = zip(values, results.available_tags.tolist(), strict=True)
        return np.fromiter((value if tag else () for value, tag in pairs), object)

    judged = results.judged
    columns = {
        "id": corpus.ids_of,
        "polarity": _lazy(lambda: _TAGS[results.tags if judged else corpus.tags]),
        "rating": _lazy(lambda: np.ma.masked_invalid(corpus.ratings)),
        "aspects": _lazy(mentioned),
        "complaints": _lazy(lambda: mentioned(Polarity.NEGATIVE)),
        "praise": _lazy(lambda: mentioned(Polarity.POSITIVE)),
        "reasons": _lazy(lambda: counted(reasons())),
        "triples": _lazy(lambda: counted(results.fired)),
        "text": corpus.texts,
        "score": _lazy(lambda: results.column("scores").round(4)),
    }
    notes = () if judged else ("With no ratings or opinion rules, there is no polarity.",)
    own = _own_columns(corpus, [field.name for field in fields], lambda: slice(None))
    return Rows(len(corpus), columns.__getitem__, notes, own)


def matrix_rows(results: Results, fields: Sequence[Field]) -> Rows:
    """The reviews, with a column for what each says of each aspect."""

    @cache
    def cells() -> Ints:
        complaint, praise = map(results.presence, QUALIFIERS.values())
        return results.presence().astype(np.int8) + complaint + 2 * praise.astype(np.int8)

    def column(number: int, aspect: str) -> Column:
        return Column(
            aspect, "text", _lazy(lambda: _CELLS[cells()[:, number]]), _CELLS[1:].tolist()
        )

    taken = {field.name for field in fields}
    names = [f"{a}_aspect" if a.casefold() in taken else a for a in results.program.aspects]
    own = _own_columns(results.corpus, [*taken, *names], lambda: slice(None))
    extra = [*own, *(column(*each) for each in enumerate(names))]
    return replace(review_rows(results, fields), extra=extra)


def mention_rows(results: Results, fields: Sequence[Field]) -> Rows:
    corpus, documents = results.corpus, results.documents

    def parsed(describe: Callable[[Annotation, Ints, Corpus], Sequence[Any]]) -> Take:
        """A column that no summary holds, from the shards that hold the rows."""

        def read(shard: int, own: Ints) -> Sequence[Any]:
            return describe(*results.annotate_mentions(shard, own), results.shards[shard].corpus)

        return lambda rows: results.for_mentions(_array(rows), read)

    lineages = np.fromiter((*results.program.lineages, ()), object)  # NO_ASPECT is the last
    columns: dict[str, Take] = {
        "review": lambda rows: corpus.ids_of(documents[_array(rows)]),
        "text": lambda rows: [text.lower() for text in results.quote(_array(rows), 0)],
        "start": _lazy(lambda: results.column("characters")[:, 0]),
        "end": _lazy(lambda: results.column("characters")[:, 1]),
        "aspects": _lazy(lambda: lineages[results.mention_aspects]),
        "implicit": _lazy(lambda: results.column("implicit")),
        "polarity": _lazy(lambda: _TAGS[results.mention_tags]),
        "score": _lazy(lambda: results.column("mention_scores").round(4)),
        "reason": lambda rows: results.reasons.names_of(_array(rows)),
        "opinions": parsed(_list_opinions),
        "field": parsed(lambda found, own, _: found.tokens.fields_of(found.mentions.start[own])),
        "rules": parsed(lambda found, own, _: found.rules_of(own)),
        "context": lambda rows: results.quote(_array(rows), 50),
        "rating": _lazy(lambda: np.ma.masked_invalid(corpus.ratings)[documents]),
    }
    own = _own_columns(corpus, [field.name for field in fields], lambda: documents)
    return Rows(len(documents), columns.__getitem__, (), own)


def _list_opinions(annotation: Annotation, mentions: Ints, corpus: Corpus) -> list[list[str]]:
    reviews = set(annotation.documents[mentions].tolist())
    texts = dict(zip(reviews, corpus.texts(reviews), strict=True))
    return [[w.text.lower() for w in each] for each in annotation.opinions_of(mentions, texts)]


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
        shown = (name in filed or name.startswith("own_")) and name not in repeated
        return Column(label, "cell", _lazy(lambda: corpus.column(name)[reviews()]), shown=shown)

    return list(map(column, {name.casefold(): name for name in corpus.header}.values()))


def _lazy(values: Callable[[], Any]) -> Take:
    values = cache(values)
    return lambda rows: values()[_array(rows)].tolist()


def _array(rows: Sequence[int]) -> Ints:
    return np.arange(len(rows)) if isinstance(rows, range) else np.array(rows, np.intp)
