"""Finds the rules: which classes of word give a term in which contexts, and which terms join."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from scipy.special import logit

from ....dsl.model import Block, Call, Link, Pattern
from ...matching.spans import drop_overlaps
from ...nlp.spans import Spans
from ...nlp.tokens import Floats, Ints
from .cues import list_cues, match_any_cue
from .folds import MODIFIERS, FoldedGold, TokenFeature, to_node
from .growth import SpanGrower
from .lexicons import OFFERED, Grades
from .points import Evidence, fit_points

MODIFIER_BAR = 0.5  # of the bar: most implicit aspects are adjectives or verbs, and each is rare
REFITS = 4  # of the cues and points, each without some folds
JOIN_REACH = 3  # tokens from a linking word to the second term
JOIN_COST = 1.0  # in right terms
# Whether a rule asks for favour, and for no doubt; how its name and its sentence then end.
CONTEXTS = {
    (False, False): ("", ""),
    (False, True): (" not doubted", ", unless its context casts doubt"),
    (True, False): (" favoured", ", where its context favours a term"),
    (True, True): (" clearly favoured", ", where its context favours a term and casts no doubt"),
}
SIGNS = {
    "favoured": "Contexts that raise a word's odds of giving a term, about {:.1f} times.",
    "doubted": "Contexts that lower a word's odds of giving a term, about {:.1f} times.",
}


@dataclass(frozen=True, eq=False)
class RuleCandidate:
    """A rule in the making, and the spans that it finds in held-out texts."""

    name: str
    finds: str  # completes "Finds ..."
    body: Block
    spans: Spans
    nodes: tuple[str, ...] = ("term",)


class WordSearch:
    """Weighs single words as terms. Only a noun grows.

    A span raises F1 if its chance of being right is over half of that F1, which is `bar`.
    """

    def __init__(
        self,
        data: FoldedGold,
        grades: Grades,
        grower: SpanGrower,
        tokens: Ints,
        chances: Floats,
        bar: float,
    ) -> None:
        self._data, self._grades, self._grower, self._bar = data, grades, grower, bar
        adjective = data.feature("pos", ["ADJ"], "adjective")
        kinds = data.noun, adjective, data.feature("pos", MODIFIERS - {"ADJ"}, "verb")
        self._classes = [(kind, grade) for kind in kinds for grade in grades.listed]
        self._classes.append((data.noun, grades.unlisted))
        lowered = [kind is not data.noun for kind, _ in self._classes]
        self._bars = logit(bar * np.where(lowered, MODIFIER_BAR, 1))
        fits = np.array([(kind.tokens & grade.tokens)[tokens] for kind, grade in self._classes])
        classed = fits.any(axis=0) & ~grades.odd.tokens[tokens]
        self._tokens, word_class = tokens[classed], fits.argmax(axis=0)[classed]
        self._spans = grower.grow_nouns(self._tokens)
        _, span, sharing = np.unique(self._spans.keys, return_inverse=True, return_counts=True)
        self._cues, holding = list_cues(data, self._tokens, [grades.likely, grades.general])
        right = data.gold.holds(self._spans)
        self._evidence = Evidence(word_class, holding, right, 1 / sharing[span])
        sums = np.bincount(word_class, chances[self._tokens], len(fits))
        self._chances = (sums + 0.2) / (np.bincount(word_class, minlength=len(fits)) + 1)

    def cross_validate(self) -> Spans:
        """What each fold gives, by cues and points that were chosen without it."""
        folds, taken = self._data.fold[self._tokens], np.zeros(len(self._tokens), bool)
        for held in (folds % REFITS == fold for fold in range(REFITS)):
            points = fit_points(self._evidence[~held], self._chances, self._bar)
            test = self._evidence[held]
            taken[held] = points.add_up(test) > self._bars[test.word_class]
        return self._spans[taken]

    def find_rules(self) -> tuple[list[RuleCandidate], list[Pattern]]:
        """A rule for each kind of word and context, with the grades that need that context."""
        points = fit_points(self._evidence, self._chances, self._bar)
        patterns = {
            sign: Pattern(
                self._data.take_name(name),
                ("term",),
                match_any_cue([self._cues[number] for number in points.cues[sign]]),
                comment=comment.format(np.exp(abs(points.signs[sign]))),
            )
            for sign, (name, comment) in enumerate(SIGNS.items())
            if points.signs[sign]
        }
        groups, signs = defaultdict(list), points.find_signs(self._evidence)
        for number, (kind, grade) in enumerate(self._classes):
            margin = points.classes[number] - self._bars[number]
            enough = [c for c in CONTEXTS if margin + points.signs @ (c[0], not c[1]) > 0]
            for context in enough if grade.test.lexicons else ():
                if not any(sum(other) < sum(context) for other in enough):
                    groups[kind, grade.test.negated, context].append(number)
        rules = []
        for (kind, _, (favoured, sure)), numbers in groups.items():
            grade = reduce(or_, (self._classes[number][1] for number in numbers))
            body = Block((to_node("term", kind, grade, ~self._grades.odd),))
            body &= self._grower.call("term") if kind is self._data.noun else Block()
            body &= _call(patterns[0]) if favoured else Block()
            body &= Block(unless=(_call(patterns[1]),)) if sure else Block()
            rows = (kind.tokens & grade.tokens)[self._tokens]
            rows &= (signs[:, 0] | (not favoured)) & ~(signs[:, 1] & sure)
            suffix, where = CONTEXTS[favoured, sure]
            names = [self._classes[number][1].name.split()[0] for number in numbers]
            name = f"{sorted(names, key=lambda each: each not in OFFERED)[-1]} {kind.name}"
            better = " or a likelier one" * bool(numbers[1:])
            finds = f"{'an' if name[0] in 'aeiou' else 'a'} {name}{better}{where}"
            rules.append(RuleCandidate(name + suffix, finds, body, self._spans[rows]))
        return rules, list(patterns.values())


def join_terms(
    data: FoldedGold, likely: TokenFeature, grower: SpanGrower, found: Spans, bar: float
) -> Iterator[RuleCandidate]:
    """A rule for two terms that a word such as "with" makes one, if it gains on those `found`."""
    found, terms = drop_overlaps(found), data.noun.tokens & likely.tokens
    link, second = data.pair_up(JOIN_REACH)
    linking = data.feature("pos", ["ADP"], "preposition")
    rows = linking.tokens[link] & terms[second] & np.append(terms, False)[data.previous[link]]
    link, second = link[rows], second[rows]
    spans = Spans(grower.grow(link - 1).start, grower.grow(second).end)

    def worth(spans: Spans) -> float:
        return float((data.gold.holds(drop_overlaps(Spans.union([found, spans]))) - bar).sum())

    words = np.array(data.tokens.strings("LOWER", link), str)
    least = worth(found) + JOIN_COST
    if chosen := [w for w in sorted(set(words.tolist())) if worth(spans[words == w]) > least]:
        nodes = (
            to_node("link", linking, data.feature("lower", chosen, "")),
            *(to_node(name, data.noun, likely) for name in ("term", "second")),
        )
        links = (
            Link("term", "before", "link", distance=1),
            Link("link", "before", "second", distance=JOIN_REACH),
        )
        body = Block(nodes, links) & grower.call("term")
        finds = "two likely nouns that a preposition makes one term"
        spans = spans[np.isin(words, chosen)]
        yield RuleCandidate("joined terms", finds, body, spans, ("term", "second"))


def _call(pattern: Pattern) -> Block:
    return Block(calls=(Call(pattern.name, ("term",)),))
