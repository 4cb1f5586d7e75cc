"""How tokens are related, for whole columns of tokens at once."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..nlp.tokens import Ints, Mask
from .anaphora import REACH, antecedents
from .index import Index, ranges
from .patterns import Axis, Relation

Pairs = Iterator[tuple[Ints, Ints]]  # chunks of a place among the given tokens, and a token


def holds(index: Index, relation: Relation, first: Ints, second: Ints) -> Mask:
    """Whether each second token is so related to its first."""
    return _HOLDS[relation.axis](index, first, second) & _is_placed(relation, second - first)


def reach(index: Index, relation: Relation, tokens: Ints) -> Pairs:
    """Every token that is so related to one of `tokens`."""
    if abs(relation.side) == 1:
        neighbours = np.clip(tokens + relation.side, 0, len(index.head) - 1)
        source = np.flatnonzero(holds(index, relation, tokens, neighbours))
        yield source, neighbours.take(source)
    elif relation.axis == "sentence":
        yield from _along(index, relation, tokens)
    else:
        for source, found in _REACH[relation.axis](index, tokens):
            if relation.side:
                kept = np.flatnonzero(_is_placed(relation, found - tokens.take(source)))
                source, found = source.take(kept), found.take(kept)
            yield source, found


def _is_placed(relation: Relation, gap: Ints) -> Mask:
    if abs(relation.side) == 1:
        return gap == relation.side
    placed = gap > 0 if relation.side > 0 else gap < 0 if relation.side else gap != 0
    return placed & (abs(gap) <= relation.distance) if relation.distance else placed


def _heads(index: Index, tokens: Ints) -> Pairs:
    heads = index.head.take(tokens)
    source = np.flatnonzero(heads != tokens)
    yield source, heads.take(source).astype(np.intp)


def _closure(step: Callable[[Index, Ints], Pairs], index: Index, tokens: Ints) -> Pairs:
    waiting: list[tuple[Ints, Ints]] = [(np.arange(len(tokens)), tokens)]
    while waiting:
        origin, level = waiting.pop()
        for source, found in step(index, level):
            if len(found):
                waiting.append((origin.take(source), found))
                yield waiting[-1]


def _siblings(index: Index, tokens: Ints) -> Pairs:
    for origin, heads in _heads(index, tokens):
        for source, found in index.children(heads):
            yield origin.take(source), found


def _along(index: Index, relation: Relation, tokens: Ints) -> Pairs:
    sentence = index.tokens.sentence.take(tokens)
    edge = index.tokens.sentence_bounds.take(sentence + (relation.side > 0))
    room = edge - tokens - 1 if relation.side > 0 else tokens - edge
    room = np.minimum(room, relation.distance) if relation.distance else room
    return ranges(tokens + 1 if relation.side > 0 else tokens - room, room)


def _adjacent(step: int, index: Index, tokens: Ints) -> Pairs:
    """The tokens of the next sentence of the same document, or of the previous one."""
    edges = index.tokens.sentence_bounds
    sentence = np.clip(index.tokens.sentence.take(tokens) + step, 0, len(edges) - 2)
    start, end = edges.take(sentence), edges.take(sentence + 1)
    return ranges(start, (end - start) * _follows(step, index, tokens, start))


def _follows(step: int, index: Index, first: Ints, second: Ints) -> Mask:
    sentence, document_of = index.tokens.sentence, index.tokens.document_of
    adjacent = sentence.take(second) - sentence.take(first) == step
    return adjacent & (document_of(first) == document_of(second))


def _antecedents(index: Index, tokens: Ints) -> Pairs:
    found = antecedents(index, tokens)
    yield np.flatnonzero(found >= 0), found[found >= 0]


def _anaphors(index: Index, tokens: Ints) -> Pairs:
    for source, found in ranges(tokens + 1, np.minimum(REACH, len(index.head) - 1 - tokens)):
        kept = antecedents(index, found) == tokens.take(source)
        yield source[kept], found[kept]


def _above(index: Index, low: Ints, high: Ints) -> Mask:
    found = np.zeros(len(low), bool)
    for source, ancestors in _closure(_heads, index, low):
        found[source[ancestors == high.take(source)]] = True
    return found


def _share_head(index: Index, first: Ints, second: Ints) -> Mask:
    head = index.head.take(first)
    return (head == index.head.take(second)) & (head != first) & (head != second)


_REACH: dict[Axis, Callable[[Index, Ints], Pairs]] = {
    "head": _heads,
    "child": Index.children,
    "ancestor": lambda index, tokens: _closure(_heads, index, tokens),
    "descendant": lambda index, tokens: _closure(Index.children, index, tokens),
    "sibling": _siblings,
    "next sentence": partial(_adjacent, 1),
    "previous sentence": partial(_adjacent, -1),
    "antecedent": _antecedents,
    "anaphor": _anaphors,
}
_HOLDS: dict[Axis, Callable[[Index, Ints, Ints], Mask]] = {
    "head": lambda index, a, b: index.head.take(a) == b,
    "child": lambda index, a, b: index.head.take(b) == a,
    "ancestor": _above,
    "descendant": lambda index, a, b: _above(index, b, a),
    "sibling": _share_head,
    "next sentence": partial(_follows, 1),
    "previous sentence": partial(_follows, -1),
    "antecedent": lambda index, a, b: antecedents(index, a) == b,
    "anaphor": lambda index, a, b: antecedents(index, b) == a,
    "sentence": lambda index, a, b: index.tokens.sentence.take(a) == index.tokens.sentence.take(b),
}
