"""Parsed texts as flat columns, which whole-corpus matching reads with numpy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from spacy.tokens import Doc

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

ATTRIBUTES = ("ORTH", "LOWER", "SHAPE", "LEMMA", "POS", "TAG", "DEP", "MORPH")
FIELD = "FIELD"  # the column of its file that a token is from; see `Tokens.with_fields`
MAX_SENTENCE = 120  # tokens. A rule's cost can grow as the cube of a sentence's length


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of many documents, end to end.

    Tokens that agree in every attribute share a *form*. Forms are far fewer than tokens, so a
    condition is tested once for each form and then looked up.
    """

    values: Mapping[str, Sequence[str]]  # attribute -> its distinct strings
    codes: Mapping[str, Ints]  # attribute -> for each form, an index into `values`
    form: Ints  # for each token
    head: Ints  # for each token, the index of its head; a root is its own head
    offset: Ints  # for each token, its first code point in its document's text
    bounds: Ints  # document d is the tokens bounds[d]:bounds[d + 1]

    @classmethod
    def from_docs(cls, docs: Iterable[Doc]) -> Tokens:
        docs = list(docs)
        tables = [doc.to_array([*ATTRIBUTES, "HEAD", "IDX"]) for doc in docs if len(doc)]
        table: Any = np.concatenate([np.empty((0, len(ATTRIBUTES) + 2), np.uint64), *tables])
        first, form = group_rows(*table[:, :-2].T)
        return cls(
            *decode_forms(table[first, :-2], lambda key: docs[0].vocab.strings[key]),
            form.astype(np.int32),
            (table[:, -2].astype(np.int64) + np.arange(len(table))).astype(np.int32),
            table[:, -1].astype(np.int32),
            np.cumsum([0, *map(len, docs)]),
        )

    def with_fields(self, layouts: Sequence[tuple[Sequence[str], Ints]]) -> Tokens:
        """Adds the attribute FIELD.

        Each layout covers the next documents. It has the names of their text columns, and a row
        for each document with the offsets at which the second and later columns begin.
        """
        names = list(dict.fromkeys(name for columns, _ in layouts for name in columns))
        field, first = np.zeros(len(self), np.int32), 0
        for columns, starts in layouts if names[1:] else ():
            bounds = self.bounds[first : (first := first + len(starts)) + 1]
            here, place = slice(bounds[0], bounds[-1]), np.zeros(bounds[-1] - bounds[0], np.intp)
            for start in starts.T:
                place += self.offset[here] >= np.repeat(start, np.diff(bounds))
            field[here] = np.array(list(map(names.index, columns)))[place]
        return self.with_attribute(FIELD, names, field)

    def with_attribute(self, name: str, values: Sequence[str], codes: Ints) -> Tokens:
        """Adds an attribute, given for each token as an index into `values`."""
        form, kinds = self.form, np.arange(len(self.codes["ORTH"]))
        if values[1:]:
            used = np.bincount(pairs := self.form * len(values) + codes) > 0
            form, kinds = (np.cumsum(used, dtype=np.int32) - 1)[pairs], np.flatnonzero(used)
        old, new = np.divmod(kinds, len(values))
        split = {attribute: each[old] for attribute, each in self.codes.items()} | {name: new}
        return replace(self, values={**self.values, name: values}, codes=split, form=form)

    def fields_of(self, tokens: Ints) -> list[str]:
        return self.strings(FIELD, tokens) if FIELD in self.values else ["text"] * len(tokens)

    def cut_long_sentences(self) -> Tokens:
        """Cuts each run-on into equal parts. In a part, orphaned words hang from the first."""
        sizes = np.diff(self.sentence_bounds)
        if sizes.max(initial=0) <= MAX_SENTENCE:
            return self
        head = self.head.copy()
        for sentence in np.flatnonzero(sizes > MAX_SENTENCE):
            tokens = np.arange(*self.sentence_bounds[sentence : sentence + 2])
            for part in np.array_split(tokens, -(-len(tokens) // MAX_SENTENCE)):
                loose = part[
                    (head[part] < part[0]) | (head[part] > part[-1]) | (head[part] == part)
                ]
                head[loose] = loose[0]
        return replace(self, head=head)

    def __len__(self) -> int:
        return len(self.form)

    @property
    def documents(self) -> int:
        return len(self.bounds) - 1

    def column(self, attribute: str, tokens: Ints | slice = slice(None)) -> Ints:
        """For each of `tokens`, an index into `values[attribute]`."""
        return self.codes[attribute][self.form[tokens]]

    def strings(self, attribute: str, tokens: Ints | slice) -> list[str]:
        values = self.values[attribute]
        codes: list[int] = self.column(attribute, tokens).tolist()
        return [values[code] for code in codes]

    def document_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.bounds, tokens, side="right") - 1

    def characters(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Where the token spans `start:end` lie in their documents' texts."""
        last = end - 1
        return self.offset[start], self.offset[last] + self._lengths[self.column("ORTH", last)]

    @cached_property
    def _lengths(self) -> Ints:
        return np.fromiter(map(len, self.values["ORTH"]), np.int32)

    @cached_property
    def sentence(self) -> Ints:
        """For each token, the number of its sentence: one parse tree, in one piece."""
        root = self.head
        while not np.array_equal(higher := root[root], root):
            root = higher
        return np.cumsum(np.diff(root, prepend=root[:1]) != 0, dtype=np.int32)

    @cached_property
    def sentence_bounds(self) -> Ints:
        """Sentence s is the tokens sentence_bounds[s]:sentence_bounds[s + 1]."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.sentence))])


def group_rows(*columns: Ints | Mask) -> tuple[Ints, Ints]:
    """The first of each distinct row of some columns, sorted, and each row's place among those."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:  # of -1 and up
        radix = int(column.max(initial=0)) + 2
        if (int(keys.max(initial=0)) + 1) * radix >= 1 << 62:  # ranks leave more room
            keys, column = (np.unique(each, return_inverse=True)[1] for each in (keys, column))
            radix = int(column.max(initial=0)) + 2
        keys = keys * radix + column.astype(np.int64, copy=False) + 1
    order = keys.argsort(kind="stable")
    first, places = is_first(keys.take(order)), np.empty(len(keys), np.intp)
    places[order] = first.cumsum() - 1
    return order.compress(first), places


def is_first(numbers: Ints) -> Mask:
    """Which numbers differ from the one before."""
    first = np.ones(len(numbers), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=first[1:])
    return first


def decode_forms(
    forms: Ints, string_of: Callable[[int], str]
) -> tuple[dict[str, list[str]], dict[str, Ints]]:
    """The `values` and `codes` of forms, which are rows of spaCy's hashes of the ATTRIBUTES."""
    values, codes = {}, {}
    for name, column in zip(ATTRIBUTES, forms.T, strict=True):
        hashes, code = np.unique(column, return_inverse=True)
        values[name], codes[name] = list(map(string_of, hashes.tolist())), code.astype(np.int32)
    return values, codes
