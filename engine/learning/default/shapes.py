"""The shapes of terms, from which the search for each rule sets out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import or_

import numpy as np

from ....dsl.model import Block, Condition, Extract, Link, Node
from ...nlp.spans import Spans
from ...nlp.tokens import Ints
from .extents import Extent
from .lexicons import Family, Phrases
from .sample import Sample
from .traits import CONTENT, Trait, node

SEQUENCES = 8
SEQUENCE_SUPPORT = 4
NODES = ("term", "second", "third", "fourth")


@dataclass(frozen=True, eq=False)
class Shape:
    """Where `body` binds its node `term` to anchor[i], `action` extracts spans[i]."""

    name: str
    body: Block
    action: Extract
    anchor: Ints
    spans: Spans


def word_shape(sample: Sample, extent: Extent, name: str, kind: Trait, *more: Trait) -> Shape:
    anchor = np.flatnonzero(np.logical_and.reduce([each.tokens for each in (kind, *more)]))
    action = Extract(("term",), extent.growths, implicit=kind is not sample.noun)
    spans = extent.grow(Spans(anchor, anchor + 1), anchor)
    return Shape(name, Block((node("term", kind, *more),)), action, anchor, spans)


def word_shapes(sample: Sample, extent: Extent, family: Family, general: Trait) -> Iterator[Shape]:
    """A word of some grade or better, a proposed word, or a word of which nothing is known."""
    graded = list(accumulate(family.grades, or_))
    for trait in [*graded, *accumulate(family.proposed, or_)]:
        yield word_shape(sample, extent, trait.name, family.kind, trait)
    unknown = ~reduce(or_, [*family.grades, general])
    yield word_shape(sample, extent, f"new_{family.kind.name}", family.kind, unknown)
    yield word_shape(sample, extent, family.kind.name, family.kind)


def plain_shapes(sample: Sample, extent: Extent, nouns: Family, clues: Family) -> Iterator[Shape]:
    """The better words, as a dictionary would list them, and the proposed clues."""
    for name, family, lists in (
        ("known_noun", nouns, nouns.grades[:3]),
        ("known_clue", clues, clues.grades[:3]),
        ("proposed_clue", clues, clues.proposed),
    ):
        yield word_shape(sample, extent, name, family.kind, reduce(or_, lists))


def phrase_shape(extent: Extent, phrases: Phrases) -> Shape:
    body = Block((Node("term", (Condition((phrases.test,)),)),))
    action = Extract(("term",), extent.growths, implicit=phrases.implicit)
    return Shape(phrases.name, body, action, phrases.head, extent.grow(phrases.spans, phrases.head))


def sequence_shapes(sample: Sample, extent: Extent) -> Iterator[Shape]:
    """Runs such as "NOUN of NOUN", which several different gold terms have."""
    words = np.array(sample.words, object)[sample.lower]
    tags = np.array(sample.tokens.values["POS"], object)[sample.tokens.column("POS")]
    slots = np.where(sample.noun.tokens, "NOUN", np.where(sample.content.tokens, tags, words))
    terms = {
        tuple(words[start:end]): tuple(slots[start:end])
        for start, end in zip(sample.gold.start.tolist(), sample.gold.end.tolist(), strict=True)
        if 1 < end - start <= len(NODES)
    }
    runs = {term: run for term, run in terms.items() if {run[0], run[-1]} <= CONTENT}
    general = Counter(run for run in runs.values() if set(run) != {"NOUN"})
    # An adjective or verb often opens a whole series: "easy to use", "easy to carry".
    series = Counter((term[0], *run[1:]) for term, run in runs.items() if run[0] in ("ADJ", "VERB"))
    for counts, least in (general, SEQUENCE_SUPPORT), (series, 2):
        for run, count in counts.most_common(SEQUENCES):
            if count >= least:
                yield _sequence(sample, extent, run)


def _sequence(sample: Sample, extent: Extent, run: Sequence[str]) -> Shape:
    traits = [
        sample.noun
        if slot == "NOUN"
        else sample.trait("pos" if slot in CONTENT else "lower", [slot])
        for slot in run
    ]
    fits = [np.append(trait.tokens, [False])[sample.beside(n)] for n, trait in enumerate(traits)]
    anchor = np.flatnonzero(np.logical_and.reduce(fits))
    names = NODES[: len(run)]
    links = tuple(Link(a, "before", b, distance=1) for a, b in pairwise(names))
    return Shape(
        "_".join(trait.name if trait.name.isalnum() else "mark" for trait in traits),
        Block(tuple(map(node, names, traits)), links),
        Extract(("term", names[-1]), extent.growths, implicit="NOUN" not in run),
        anchor,
        extent.grow(Spans(anchor, anchor + len(run)), anchor, anchor + len(run) - 1),
    )
