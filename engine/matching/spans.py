"""Token spans as columns: how an extraction grows them, and which of them win an overlap."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..nlp.spans import Spans
from ..nlp.tokens import Ints, Mask
from .index import concatenate, ranges
from .patterns import Filter, Relation
from .plans import Matches, Runner
from .program import Conjunction, Extraction
from .relations import reach


def extract_spans(
    runner: Runner, extraction: Extraction, matches: Matches
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Chunks of a row of `matches`, and the start and end of a span that it gives."""
    if not (names := [name for name in extraction.nodes if name in matches.nodes]):
        return
    starts, ends = zip(*map(matches.span, names), strict=True)
    start, end = np.minimum.reduce(starts), np.maximum.reduce(ends)
    heads = [matches.nodes[name] for name in names]
    yield np.arange(len(matches)), *_grow(runner, extraction, heads, start, end)
    for label, options in extraction.across:
        for rows, tokens in _conjuncts(runner, label, heads[0]):
            kept = runner.meets(options, tokens) & (tokens != heads[0].take(rows))
            rows, tokens = rows[kept], tokens[kept]
            yield rows, *_grow(runner, extraction, [tokens], tokens.copy(), tokens + 1)


def _grow(
    runner: Runner, extraction: Extraction, heads: Sequence[Ints], start: Ints, end: Ints
) -> tuple[Ints, Ints]:
    for tokens in heads if extraction.below else ():
        for rows, found in _below(runner, extraction.below, tokens):
            np.minimum.at(start, rows, found)
            np.maximum.at(end, rows, found + 1)
    if extraction.left:
        start = _run(runner, extraction.left, start, -1)
    if extraction.right:
        end = _run(runner, extraction.right, end - 1, 1) + 1
    return start, end


def _below(
    runner: Runner, options: Sequence[Conjunction], tokens: Ints
) -> Iterator[tuple[Ints, Ints]]:
    """Children that meet some conditions, and such children of theirs."""
    waiting: list[tuple[Ints, Ints]] = [(np.arange(len(tokens)), tokens)]
    while waiting:
        rows, level = waiting.pop()
        for source, children in runner.index.children(level):
            if (kept := runner.meets(options, children)).any():
                waiting.append((rows.take(source[kept]), children[kept]))
                yield waiting[-1]


def _run(runner: Runner, options: Sequence[Conjunction], edge: Ints, side: int) -> Ints:
    """Moves each edge to one side for as long as the next token meets some conditions."""
    edge, rows = edge.copy(), np.arange(len(edge))
    while len(rows):
        source, found = next(reach(runner.index, Relation("sentence", side), edge.take(rows)))
        rows = rows.take(source[runner.meets(options, found)])
        edge[rows] += side
    return edge


def _conjuncts(runner: Runner, label: Filter, tokens: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every token joined to one of `tokens` by edges of one label, up or down."""
    index, top = runner.index, tokens.copy()
    while (rising := index.admits(index.select((label,)), top) & (index.head[top] != top)).any():
        top[rising] = index.head.take(top[rising])
    yield np.arange(len(tokens)), top
    yield from _below(runner, [Conjunction((label,))], top)


def winners(start: Ints, end: Ints, *keys: np.ndarray) -> Mask:
    """Takes spans in the order of some keys, skipping any that overlaps one taken."""
    order = np.argsort(start, kind="stable")
    clear = np.ones(len(order) + 1, bool)  # no span crosses from before this one to it
    clear[1:-1] = np.maximum.accumulate(end.take(order))[:-1] <= start.take(order)[1:]
    won = np.zeros(len(order), bool)
    won[order] = clear[:-1] & clear[1:]
    if not len(contested := np.flatnonzero(~won)):
        return won
    rank = np.zeros(len(won), np.intp)
    rank[contested] = ranks(*(key.take(contested) for key in keys))
    chunks = list(ranges(start.take(contested), (end - start).take(contested)))
    span = contested.take(concatenate(source for source, _ in chunks))
    places, token = np.unique(concatenate(tokens for _, tokens in chunks), return_inverse=True)
    while len(span):
        best = np.full(len(places), len(rank))
        np.minimum.at(best, token, rank.take(span))
        beaten = np.zeros(len(won), bool)
        beaten[span[best.take(token) < rank.take(span)]] = True
        won[span[~beaten.take(span)]] = True
        taken = np.zeros(len(places), bool)
        taken[token[won.take(span)]] = True
        settled = np.zeros(len(won), bool)
        settled[span[taken.take(token)]] = True
        span, token = span[~settled.take(span)], token[~settled.take(span)]
    return won


def ranks(*keys: np.ndarray) -> Ints:
    """Each row's place when sorted by the keys, the first of which counts most."""
    rank = np.empty(len(keys[0]), np.intp)
    rank[np.lexsort(keys[::-1])] = np.arange(len(rank))
    return rank


def drop_overlaps(spans: Spans) -> Spans:
    """Those that the engine keeps of spans of one priority: the longer, then the earlier."""
    spans = Spans.union([spans])
    return spans[winners(spans.start, spans.end, spans.start - spans.end, spans.start)]
