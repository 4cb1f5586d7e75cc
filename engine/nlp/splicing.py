"""Joins and reorders parsed documents. The result does not depend on how they were batched."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .tokens import ATTRIBUTES, FIELD, Ints, Tokens, group_rows

STEP = 2_000  # documents copied at once


class Splicer:
    """Builds token columns from pieces that come in any order, holding no piece for long."""

    def __init__(self, lengths: Ints) -> None:
        self.bounds = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        self.form, self.head, self.offset = (np.zeros(self.bounds[-1], np.int32) for _ in range(3))
        self.values: dict[str, dict[str, int]] = {name: {} for name in ATTRIBUTES}
        self.forms: dict[bytes, int] = {}  # a row of codes -> its number

    def put(self, piece: Tokens, sources: Ints, targets: Ints) -> None:
        """Copies the piece's documents `sources` to the places `targets`."""
        codes = np.empty((len(piece.codes["ORTH"]), len(ATTRIBUTES)), np.int32)
        for column, (name, known) in zip(codes.T, self.values.items(), strict=True):
            column[:] = _number(piece.values[name], known)[piece.codes[name]]
        forms = _number(codes.view(f"V{4 * len(ATTRIBUTES)}").ravel().tolist(), self.forms)
        for start in range(0, len(sources), STEP):
            taken = _tokens_of(piece.bounds, sources[start : start + STEP])
            placed = _tokens_of(self.bounds, targets[start : start + STEP])
            self.form[placed] = forms[piece.form[taken]]
            self.head[placed] = piece.head[taken] + placed - taken
            self.offset[placed] = piece.offset[taken]

    def tokens(self) -> Tokens:
        table = np.frombuffer(b"".join(self.forms), np.int32).reshape(-1, len(ATTRIBUTES))
        values = {name: list(known) for name, known in self.values.items()}
        codes = dict(zip(values, table.T, strict=True))
        return canonicalize(values, codes, self.form, self.head, self.offset, self.bounds)


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    """The documents of all the parts, in order."""
    splicer, start = Splicer(np.concatenate([np.diff(part.bounds) for part in parts])), 0
    for part in parts:
        documents = np.arange(part.documents)
        splicer.put(part, documents, documents + start)
        start += part.documents
    return splicer.tokens()


def select(tokens: Tokens, documents: Ints) -> Tokens:
    """These documents, in this order. One may be taken more than once."""
    taken = _tokens_of(tokens.bounds, documents)
    head = (tokens.head[taken] - taken + np.arange(len(taken))).astype(np.int32)
    bounds = np.concatenate([[0], np.cumsum(np.diff(tokens.bounds)[documents])]).astype(np.int64)
    columns = tokens.form[taken], head, tokens.offset[taken], bounds
    found = canonicalize(tokens.values, tokens.codes, *columns)
    if FIELD not in tokens.values:
        return found
    return found.with_attribute(FIELD, tokens.values[FIELD], tokens.column(FIELD, taken))


def canonicalize(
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
    for name in ATTRIBUTES:
        column, names = codes[name][used], values[name]
        order = sorted(np.flatnonzero(np.bincount(column)).tolist(), key=names.__getitem__)
        renumbered = np.zeros(len(names), np.int32)
        renumbered[order] = np.arange(len(order))
        strings[name], columns[name] = [names[code] for code in order], renumbered[column]
    first, rank = group_rows(*columns.values())
    new_form = np.zeros(len(used), np.int32)
    new_form[used] = rank
    distinct = {name: column[first] for name, column in columns.items()}
    return Tokens(strings, distinct, new_form[form], head, offset, bounds)


def _number(items: Sequence[Any], known: dict[Any, int]) -> Ints:
    return np.array([known.setdefault(item, len(known)) for item in items], np.int32)


def _tokens_of(bounds: Ints, documents: Ints) -> Ints:
    lengths = bounds[documents + 1] - bounds[documents]
    return np.arange(lengths.sum()) + np.repeat(bounds[documents + 1] - np.cumsum(lengths), lengths)
