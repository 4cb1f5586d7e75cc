"""Joins and reorders parsed documents. The result does not depend on how they were batched."""

from collections.abc import Mapping, Sequence

import numpy as np

from .tokens import ATTRIBUTES, Ints, Tokens


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    """The documents of all the parts, in order."""
    values, codes = {}, {}
    for name in ATTRIBUTES:
        known: dict[str, int] = {}
        columns = []
        for part in parts:
            renumbered = [known.setdefault(value, len(known)) for value in part.values[name]]
            columns.append(np.array(renumbered, np.int32)[part.codes[name]])
        values[name], codes[name] = list(known), _joined(columns)
    forms = np.cumsum([0, *(len(part.codes["ORTH"]) for part in parts)]).tolist()
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    return canonical(
        values,
        codes,
        _joined([part.form + first for part, first in zip(parts, forms, strict=False)]),
        _joined([part.head + start for part, start in zip(parts, starts, strict=False)]),
        _joined([part.offset for part in parts]),
        np.concatenate([[0], *(p.bounds[1:] + s for p, s in zip(parts, starts, strict=False))]),
    )


def select(tokens: Tokens, documents: Ints) -> Tokens:
    """These documents, in this order. One may be taken more than once."""
    lengths = np.diff(tokens.bounds)[documents]
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    shift = np.repeat((tokens.bounds[documents] - bounds[:-1]).astype(np.int32), lengths)
    taken = np.arange(len(shift), dtype=np.int32) + shift
    form, head, offset = tokens.form[taken], tokens.head[taken] - shift, tokens.offset[taken]
    return canonical(tokens.values, tokens.codes, form, head, offset, bounds)


def canonical(
    values: Mapping[str, Sequence[str]],
    codes: Mapping[str, Ints],
    form: Ints,
    head: Ints,
    offset: Ints,
    bounds: Ints,
) -> Tokens:
    """Tokens whose strings and forms are sorted, distinct and all in use."""
    used = np.zeros(len(codes["ORTH"]), np.bool_)
    used[form] = True
    strings, columns = {}, {}
    rank = np.zeros(used.sum(), np.int64)
    for name in ATTRIBUTES:
        column, names = codes[name][used], values[name]
        order = sorted(np.flatnonzero(np.bincount(column)).tolist(), key=names.__getitem__)
        renumbered = np.zeros(len(names), np.int32)
        renumbered[order] = np.arange(len(order))
        strings[name], columns[name] = [names[code] for code in order], renumbered[column]
        if int(rank.max(initial=0)) * len(order) > 2**62:
            rank = np.unique(rank, return_inverse=True)[1]
        rank = rank * len(order) + columns[name]
    _, first, rank = np.unique(rank, return_index=True, return_inverse=True)
    new_form = np.zeros(len(used), np.int32)
    new_form[used] = rank
    distinct = {name: column[first] for name, column in columns.items()}
    return Tokens(strings, distinct, new_form[form], head, offset, bounds)


def _joined(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int32), *arrays])
