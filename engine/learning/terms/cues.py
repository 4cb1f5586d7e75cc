"""What a rule may ask of the words around a term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ....dsl.model import Block, Choice, Condition, Link, Node, Test
from ...matching.index import concatenate
from ...nlp.tokens import Ints
from .folds import FoldedGold, TokenFeature

SUPPORT = 8  # occurrences that a cue needs
COMMON_WORDS = 200
NEAR = 3, 10  # distances at which only the words of lexicons count
TAGS = "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "NUM", "PRON", "PUNCT", "VERB"


@dataclass(frozen=True, eq=False)
class Position:
    """Token other[i] stands to token term[i] as the node `other` does to `term` in the links."""

    links: tuple[Link, ...]
    term: Ints
    other: Ints


@dataclass(frozen=True, eq=False)
class Cue:
    """A token that passes a test, or any token, in some position."""

    position: Position
    test: Test | None


def list_cues(
    data: FoldedGold, terms: Ints, lexicons: Sequence[TokenFeature]
) -> tuple[list[Cue], sparse.csr_array]:
    """The cues, and which hold for each of `terms`. Simpler cues come first, and so win a tie."""
    lexicons = [each for each in (*lexicons, _find_opinion_words(data)) if each.test.lexicons]
    tags = (data.feature("pos", [tag], tag) for tag in TAGS)
    kinds = [data.noun, *tags, *lexicons, *_list_common_words(data)]
    tests, size = [None, *(kind.test for kind in kinds)], len(data.every)
    members = [data.every, *(np.flatnonzero(kind.tokens) for kind in kinds)]
    ends = np.cumsum([0, *map(len, members)])
    passing = sparse.csr_array(
        (np.ones(ends[-1], "f"), concatenate(members), ends), (len(tests), size)
    ).T.tocsr()
    listed, tested = np.array([[bool(t and t.lexicons), bool(t)] for t in tests]).T
    cues, columns = [], []
    for position in _list_positions(data):
        pairs = np.ones(len(position.term), "f"), (position.term, position.other)
        holds = sparse.csr_array(pairs, (size, size))[terms] @ passing > 0
        link = position.links[0]
        telling = True if link.labels else tested if link.distance == 1 else listed
        usable = np.flatnonzero((holds.sum(axis=0) >= SUPPORT) & telling)
        cues += [Cue(position, tests[number]) for number in usable]
        columns.append(holds[:, usable])
    return cues, sparse.csr_array(sparse.hstack(columns, dtype=np.float32))


def match_any_cue(cues: Sequence[Cue]) -> Block:
    """A branch for each position."""
    branches = []
    for position in dict.fromkeys(cue.position for cue in cues):
        own, merged = [cue.test for cue in cues if cue.position is position], {}
        for test in filter(None, own) if all(own) else ():
            old = merged.get(test.attribute, test)
            members = old.values | test.values, old.lexicons | test.lexicons
            merged[test.attribute] = Test(test.attribute, *members)
        ends = (Node(name) for link in position.links for name in (link.source, link.target))
        other = Node("other", (Condition(tuple(merged.values())),) if merged else ())
        branches.append(Block(tuple(ends), position.links) & Block((other,)))
    return Block(either=(Choice(tuple(branches)),)) if branches[1:] else branches[0]


def _find_opinion_words(data: FoldedGold) -> TokenFeature:
    lower, lemma = (
        data.feature(each, data.opinion_words, "").tokens for each in ("lower", "lemma")
    )
    test = Test("word", lexicons=frozenset(["sentiment"] if data.opinion_words else []))
    return TokenFeature("opinion word", test, lower | lemma)


def _list_common_words(data: FoldedGold) -> Iterator[TokenFeature]:
    counts, words = np.bincount(data.tokens.column("LOWER")), data.tokens.values["LOWER"]
    for code in np.argsort(-counts, kind="stable")[:COMMON_WORDS]:
        if (word := words[int(code)]).isalpha():
            yield data.feature("lower", [word], word)


def _list_positions(data: FoldedGold) -> Iterator[Position]:
    for distance in 1, *NEAR:
        first, second = data.pair_up(distance)
        yield Position((Link("other", "before", "term", distance=distance),), second, first)
        yield Position((Link("term", "before", "other", distance=distance),), first, second)
    head, children = data.tokens.head, {}
    for label in sorted(set(data.tokens.values["DEP"]) - {"punct", "dep", "ROOT", ""}):
        labelled = data.feature("dep", [label], label).tokens & (head != data.every)
        child = children[label] = np.flatnonzero(labelled)
        yield Position((_link("other", label, "term"),), child, head[child])
        yield Position((_link("term", label, "other"),), head[child], child)
    if "nsubj" in children and "acomp" in children:  # in Portuguese the predicate is the head
        subject = np.full(len(head), -1)
        subject[head[children["nsubj"]]] = children["nsubj"]
        quality = children["acomp"][subject[head[children["acomp"]]] >= 0]
        links = _link("verb", "nsubj", "term"), _link("verb", "acomp", "other")
        yield Position(links, subject[head[quality]], quality)


def _link(head: str, label: str, child: str) -> Link:
    return Link(head, "head of", child, frozenset({label}))
