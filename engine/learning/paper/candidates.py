"""The paper's candidate rules, and the tokens that each would extract, as bitsets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from ....dsl.model import Block, Condition, Extract, Link, Node, Rule, Test
from ...nlp.tokens import Mask
from ..parsed import ParsedGold

ANY = "*"
MOST_TOKENS = 5
NEAREST = 6  # dependants of an aspect that are combined, which bounds the candidates


@dataclass(frozen=True, order=True)
class Slot:
    """A token of a pattern: the aspect, its head or a child, with a word class and a label."""

    role: str
    pos: str
    dep: str

    @property
    def name(self) -> str:
        label = "" if self.dep == ANY else f"_as_{self.dep.replace(':', '_')}"
        return (self.pos.replace(ANY, "word") + label).lower()


@dataclass(frozen=True, order=True)
class PatternCandidate:
    """An aspect token with one to four of the tokens that are directly related to it."""

    aspect: Slot
    others: tuple[Slot, ...]

    @property
    def name(self) -> str:
        """Such as noun_as_nsubj_with_det."""
        ties = (f"{'under' if s.role == 'head' else 'with'}_{s.name}" for s in self.others)
        return "_".join([self.aspect.name, *ties])

    def rule(self, name: str) -> Rule:
        body, seen = Block((_node("aspect", self.aspect),)), Counter[str]()
        for slot in self.others:
            seen[slot.role] += 1
            other = slot.role + (str(seen[slot.role]) if seen[slot.role] > 1 else "")
            source, target = (other, "aspect") if slot.role == "head" else ("aspect", other)
            body &= Block((_node(other, slot),), (Link(source, "head of", target),))
        return Rule(name, body, (Extract(("aspect",)),))


def _node(name: str, slot: Slot) -> Node:
    tests = Test("pos", frozenset({slot.pos})), Test("dep", frozenset({slot.dep}))
    return Node(name, tuple(Condition((test,)) for test in tests if ANY not in test.values))


def list_candidates(gold: ParsedGold) -> list[PatternCandidate]:
    """The patterns around each aspect of one token, with wildcards."""
    tokens = gold.tokens
    pos, dep = (tokens.strings(attribute, slice(None)) for attribute in ("POS", "DEP"))
    children: dict[int, list[int]] = {
        t: [] for t in gold.terms.start[gold.terms.end - gold.terms.start == 1].tolist()
    }
    heads = tokens.head.tolist()
    for token, head in enumerate(heads):
        if head in children and head != token:
            children[head].append(token)
    plain = set()
    for token, below in children.items():
        near = sorted(below, key=lambda child: abs(child - token))[:NEAREST]
        slots = [Slot("child", pos[child], dep[child]) for child in near]
        slots += [Slot("head", pos[head], dep[head]) for head in {heads[token]} - {token}]
        for size in range(1, MOST_TOKENS):
            aspect = Slot("aspect", pos[token], dep[token])
            plain |= {
                PatternCandidate(aspect, others) for others in combinations(sorted(slots), size)
            }
    return sorted({each for candidate in plain for each in _loosen(candidate)}, key=_simplest)


def _simplest(candidate: PatternCandidate) -> tuple[int, list[tuple[str, str, str]]]:
    return len(candidate.others), [
        (s.role, s.pos, s.dep) for s in (candidate.aspect, *candidate.others)
    ]


def _loosen(candidate: PatternCandidate) -> Iterator[PatternCandidate]:
    """A pair takes wildcards anywhere, as in Table 2. In a larger pattern the other tokens keep
    their labels, and all keep or all lose their classes."""
    aspect, others = candidate.aspect, candidate.others
    labelled = (True, False) if len(others) == 1 else (True,)
    for pos, dep, classes, labels in product(
        (aspect.pos, ANY), (aspect.dep, ANY), (True, False), labelled
    ):
        if classes or labels or (pos, dep) != (ANY, ANY):
            loose = (
                Slot(s.role, s.pos if classes else ANY, s.dep if labels else ANY) for s in others
            )
            yield PatternCandidate(Slot("aspect", pos, dep), tuple(sorted(loose)))


class TokenCoverage:
    """A set of tokens is an integer with a bit for each, so a pattern costs a few ANDs."""

    def __init__(self, gold: ParsedGold) -> None:
        self._tokens = tokens = gold.tokens
        self._dependent = tokens.head != np.arange(len(tokens))
        self._fitting = cache(self._find)
        aspects = np.zeros(len(tokens), bool)
        aspects[gold.terms.start[gold.terms.end - gold.terms.start == 1]] = True
        self.aspects = bitset(aspects)

    def of(self, candidate: PatternCandidate) -> int:
        """The tokens that the candidate extracts. Slots that are alike need a child each."""
        covered = self._fitting(candidate.aspect, 1)
        for slot in candidate.others:
            covered &= self._fitting(slot, candidate.others.count(slot))
        return covered

    def _find(self, slot: Slot, times: int) -> int:
        tokens, fits = self._tokens, np.ones(len(self._tokens), bool)
        for attribute, value in ("POS", slot.pos), ("DEP", slot.dep):
            if value != ANY:
                fits &= (np.array(tokens.values[attribute]) == value)[tokens.column(attribute)]
        if slot.role == "head":
            fits = fits[tokens.head] & self._dependent
        elif slot.role == "child":
            fits = np.bincount(tokens.head[fits & self._dependent], minlength=len(fits)) >= times
        return bitset(fits)


def bitset(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
