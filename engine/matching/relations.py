"""How tokens are related, for whole columns of tokens at once."""

from collections.abc import Callable, Iterator

import numpy as np

from ..nlp.tokens import Ints, Mask
from .index import Index, ranges
from .patterns import Kinship, Tie

Pairs = Iterator[tuple[Ints, Ints]]  # chunks of a place among the given tokens, and a token


def holds(index: Index, tie: Tie, first: Ints, second: Ints) -> Mask:
    """Whether each second token is tied so to its first."""
    return _AKIN[tie.kinship](index, first, second) & _placed(tie, second - first)


def reach(index: Index, tie: Tie, tokens: Ints) -> Pairs:
    """Every token that is tied so to one of `tokens`."""
    if abs(tie.side) == 1:
        neighbours = np.clip(tokens + tie.side, 0, len(index.head) - 1)
        source = np.flatnonzero(holds(index, tie, tokens, neighbours))
        yield source, neighbours.take(source)
    elif tie.kinship == "sentence":
        yield from _along(index, tie, tokens)
    else:
        for source, found in _KIN[tie.kinship](index, tokens):
            if tie.side:
                kept = np.flatnonzero(_placed(tie, found - tokens.take(source)))
                source, found = source.take(kept), found.take(kept)
            yield source, found


def _placed(tie: Tie, gap: Ints) -> Mask:
    if abs(tie.side) == 1:
        return gap == tie.side
    placed = gap > 0 if tie.side > 0 else gap < 0 if tie.side else gap != 0
    return placed & (abs(gap) <= tie.distance) if tie.distance else placed


def _heads(index: Index, tokens: Ints) -> Pairs:
    heads = index.head.take(tokens)
    source = np.flatnonzero(heads != tokens)
    yield source, heads.take(source).astype(np.intp)


def _repeated(step: Callable[[Index, Ints], Pairs], index: Index, tokens: Ints) -> Pairs:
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


def _along(index: Index, tie: Tie, tokens: Ints) -> Pairs:
    sentence = index.tokens.sentence.take(tokens)
    edge = index.tokens.sentence_bounds.take(sentence + (tie.side > 0))
    room = edge - tokens - 1 if tie.side > 0 else tokens - edge
    room = np.minimum(room, tie.distance) if tie.distance else room
    return ranges(tokens + 1 if tie.side > 0 else tokens - room, room)


def _above(index: Index, low: Ints, high: Ints) -> Mask:
    found = np.zeros(len(low), bool)
    for source, ancestors in _repeated(_heads, index, low):
        found[source[ancestors == high.take(source)]] = True
    return found


def _share_head(index: Index, first: Ints, second: Ints) -> Mask:
    head = index.head.take(first)
    return (head == index.head.take(second)) & (head != first) & (head != second)


_KIN: dict[Kinship, Callable[[Index, Ints], Pairs]] = {
    "head": _heads,
    "child": Index.children,
    "ancestor": lambda index, tokens: _repeated(_heads, index, tokens),
    "descendant": lambda index, tokens: _repeated(Index.children, index, tokens),
    "sibling": _siblings,
}
_AKIN: dict[Kinship, Callable[[Index, Ints, Ints], Mask]] = {
    "head": lambda index, a, b: index.head.take(a) == b,
    "child": lambda index, a, b: index.head.take(b) == a,
    "ancestor": _above,
    "descendant": lambda index, a, b: _above(index, b, a),
    "sibling": _share_head,
    "sentence": lambda index, a, b: index.tokens.sentence.take(a) == index.tokens.sentence.take(b),
}
