"""Reads a `kb.ttl` in which git has left a conflict.

The rule files settle the rules. Annotations and provenance live in the graph alone, so they are
taken from both sides.
"""

import re
from dataclasses import replace

from ..knowledge import Knowledge

_CONFLICT = re.compile(
    rb"^<{7} [^\n]*\n(.*?)(?:^\|{7} .*?)?^={7}\r?\n(.*?)^>{7} [^\n]*\n", re.M | re.S
)


def is_conflicted(graph: bytes) -> bool:
    return b"\n<<<<<<< " in graph


def read_graph(graph: bytes, name: str) -> Knowledge:
    from ..rdf.reading import from_turtle  # a snapshot usually spares its import

    if not is_conflicted(graph):
        return from_turtle(graph, name)
    ours, theirs = (from_turtle(_CONFLICT.sub(side, graph), name) for side in (rb"\1", rb"\2"))
    origins = {origin.definition: origin for origin in (*theirs.origins, *ours.origins)}
    return replace(
        ours,
        origins=frozenset(origins.values()),
        deletions=ours.deletions | theirs.deletions,
        annotations=ours.annotations | theirs.annotations,
        # Lines of two different measurements may be mixed, which would be true of neither.
        analysis=ours.analysis if ours.analysis == theirs.analysis else None,
        evaluation=ours.evaluation if ours.evaluation == theirs.evaluation else None,
        audits=tuple(each for each in ours.audits if each in theirs.audits),
        slices=tuple(each for each in ours.slices if each in theirs.slices),
    )
