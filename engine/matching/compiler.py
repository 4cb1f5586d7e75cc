"""The one compiler, from the rule model to patterns and plans."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ...dsl.expansion import alternatives, inline, limit
from ...dsl.model import (
    SIDES,
    Action,
    Aspect,
    Block,
    Condition,
    Entry,
    Extract,
    Growth,
    Lexicon,
    Link,
    Node,
    Opinion,
    Rule,
    Test,
)
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import digest, meaning
from .patterns import OPERATORS, Filter, Kinship, Step, Steps, Tie
from .program import (
    Aiming,
    CompiledRule,
    Effect,
    Extraction,
    Membership,
    Plan,
    Program,
    Scoring,
    Way,
)
from .words import WordList, word_list

# As written before by lemma: "better" has a score of its own.
WORD_ATTRIBUTES = {
    "word": ("LOWER", "LEMMA"),
    "text": ("ORTH",),
    "lower": ("LOWER",),
    "lemma": ("LEMMA",),
}
_KINSHIPS: dict[str, Kinship] = {
    "head of": "child",
    "ancestor of": "descendant",
    "sibling of": "sibling",
}
_TIGHTEST_FIRST = ["head of", "just before", "sibling of", "ancestor of", "before"]
# spaCy takes a root for its children's sibling. Leaving roots out gives the plain meaning.
_NO_ROOT = Filter("DEP", frozenset({"ROOT"}), negated=True)


def compile_rules(book: Rulebook, language: str) -> Program:
    compiler = Compiler(book, language)
    rules = [rule for aspect in book.aspects.values() for rule in word_rules(aspect)]
    rules += [rule for rule in book.rules.values() if not rule.off]
    lineages = tuple(tuple(book.lineage(aspect)) for aspect in book.aspects)
    return Program(lineages, tuple(map(compiler.rule, rules)))


def dependency_patterns(book: Rulebook, program: Program) -> dict[str, list[list[dict[str, Any]]]]:
    """The patterns of every rule. A triple's are those that give its three aspects."""
    patterns = {rule.name: rule.patterns() for rule in program.rules}
    gives = {
        rule.name: {
            aspect
            for effect in rule.effects
            if isinstance(effect, Extraction)
            for aspect in book.lineage(effect.aspect or "")
        }
        for rule in program.rules
    }
    for triple in (triple for triple in book.triples.values() if not triple.off):
        names = (name for name, aspects in gives.items() if aspects & set(triple.aspects))
        patterns[triple.name] = [pattern for name in names for pattern in patterns[name]]
    return patterns


def word_rules(aspect: Aspect) -> Iterator[Rule]:
    """An aspect's keywords and clues, as the rules that they stand for."""
    for kind, words in ("keywords", aspect.keywords), ("clues", aspect.clues):
        if words:
            body = Block((Node("word", (Condition((Test("word", words),)),)),))
            action = Extract(("word",), aspect=aspect.name, implicit=kind == "clues")
            yield Rule(f"{aspect.name}.{kind}", body, (action,))


class Compiler:
    def __init__(self, book: Rulebook, language: str) -> None:
        self._book, self._language = book, language
        self._used: set[Lexicon] = set()  # by the rule in hand

    def rule(self, rule: Rule) -> CompiledRule:
        self._used.clear()
        effects = tuple(effect for action in rule.actions for effect in self._effects(action))
        plans = self.plans(rule.body)
        used = {meaning(rule), *map(meaning, self._used)}
        if any(block.calls for block in rule.body.walk()):
            used.update(map(meaning, self._book.patterns.values()))
        return CompiledRule(rule.name, digest(str(sorted(used))), plans, effects, rule.priority)

    def plans(self, block: Block) -> tuple[Plan, ...]:
        return self._plans(inline(block, self._book.patterns), ())

    def _plans(self, block: Block, outer: Steps) -> tuple[Plan, ...]:
        plans: list[Plan] = []
        for way in alternatives(block):
            for plan in self._bare_plans(way, outer):
                unless = tuple(p for part in way.unless for p in self._plans(part, plan.steps))
                maybe = tuple(self._plans(part, plan.steps) for part in way.maybe)
                plans.append(replace(plan, unless=unless, maybe=maybe))
                limit(len(plans))
        return tuple(plans)

    def _bare_plans(self, block: Block, outer: Steps) -> Iterator[Plan]:
        options = {node.name: self.ways(node.conditions) for node in block.nodes}
        for link in block.links:
            if link.labels:
                label = Way((Filter("DEP", link.labels),))
                options[link.target] = [way & label for way in options[link.target]]
            for end in (link.source, link.target) if link.relation == "sibling of" else ():
                options[end] = [way & Way((_NO_ROOT,)) for way in options[end]]
        for steps, ties in _trees(block, outer):
            for choice in product(*options.values()):
                ways = dict(zip(options, choice, strict=True))
                yield Plan(
                    tuple(
                        replace(step, filters=step.filters + ways[step.name].filters)
                        if step.name in ways
                        else step
                        for step in steps
                    ),
                    ties,
                    tuple((name, each) for name, way in ways.items() for each in way.memberships),
                )

    def ways(self, conditions: Iterable[Condition]) -> list[Way]:
        ways = [Way()]
        for condition in conditions:
            options = [way for test in condition.tests for way in self._test(test)]
            ways = [way & option for way in ways for option in options]
            limit(len(ways))
        return ways

    def _test(self, test: Test) -> list[Way]:
        attributes = WORD_ATTRIBUTES.get(test.attribute) or (test.attribute.upper(),)
        memberships: tuple[Membership, ...] = ()
        if test.regex is not None:
            filters = [Filter(attribute, test.regex) for attribute in attributes]
        elif test.attribute in WORD_ATTRIBUTES:
            words = self._words(attributes, test.values, test.lexicons)
            filters = words.singles if test.negated else words.pieces
            memberships = (Membership(words, test.negated),) if words.has_phrases else ()
        else:
            groups = map(self._entries, test.lexicons)
            values = test.values.union(*({entry.word for entry in group} for group in groups))
            filters = [
                Filter(attributes[0], _features(values) if test.attribute == "morph" else values)
            ]
        opposites = tuple(replace(each, negated=True) for each in filters)
        if test.negated:
            return [Way(opposites, memberships)]
        # Each way leaves out what the earlier ones take, so that no token is matched twice.
        return [Way((each, *opposites[:n]), memberships) for n, each in enumerate(filters)]

    def _words(
        self, attributes: tuple[str, ...], values: Iterable[str], lexicons: Iterable[str]
    ) -> WordList:
        groups = map(self._entries, sorted(lexicons))
        return word_list(attributes, self._language, frozenset(map(Entry, values)), *groups)

    def _entries(self, lexicon: str) -> frozenset[Entry]:
        self._used.add(self._book.lexicons[lexicon])
        return self._book.lexicons[lexicon].entries

    def _effects(self, action: Action) -> Iterator[Effect]:
        match action:
            case Extract():
                sides = [g for g in action.growths if g.label in SIDES]
                below = tuple(
                    way & Way((_label(growth),))
                    for growth in action.growths
                    if growth not in sides
                    for way in self.ways(growth.conditions)
                )
                left, right = (
                    tuple(w for g in sides if g.label == side for w in self.ways(g.conditions))
                    for side in SIDES
                )
                across = tuple((_label(s), tuple(self.ways(s.conditions))) for s in action.spreads)
                yield Extraction(
                    action.nodes, action.aspect, action.implicit, below, left, right, across
                )
            case Opinion():
                if action.lexicon:
                    words = self._words(WORD_ATTRIBUTES["word"], (), [action.lexicon])
                    yield Scoring(action.node, words)
                elif action.score is not None:
                    yield Scoring(action.node, float(action.score))
                yield Aiming(action.node, action.target, action.weight)
            case _:
                yield action


def _label(growth: Growth) -> Filter:
    return Filter("DEP", frozenset({growth.label}))


def _features(features: Iterable[str]) -> str:
    """Finds Number=Plur in Gender=Fem|Number=Plur, and PronType=Rel in PronType=Int,Rel."""
    pairs = (map(re.escape, feature.partition("=")[::2]) for feature in sorted(features))
    either = "|".join(f"{name}=([^|]*,)?{value}" for name, value in pairs)
    return rf"(^|\|)({either or '(?!)'})([,|]|$)"


def _tie(link: Link) -> Tie:
    if link.relation != "before":
        return Tie(_KINSHIPS[link.relation])
    return Tie("sentence", 1) if link.distance == 1 else Tie("sentence", 2, link.distance)


def _tightness(link: Link) -> int:
    return _TIGHTEST_FIRST.index("just before" if link.distance == 1 else link.relation)


def _trees(block: Block, outer: Steps) -> Iterator[tuple[Steps, tuple[tuple[str, Tie, str], ...]]]:
    """Spans the nodes with a tree, as DependencyMatcher needs, and gives the links left over.

    A link of kinship and one of order between the same two nodes become a single operator.
    """
    links = sorted(block.links, key=_tightness)
    root = links[0].source if links else block.nodes[0].name if block.nodes else ""
    options = [[step] for step in outer or (Step(root),)]
    places = {option[0].name: place for place, option in enumerate(options)}
    while link := next((k for k in links if (k.source in places) != (k.target in places)), None):
        links.remove(link)
        known, new = (
            (link.source, link.target) if link.source in places else (link.target, link.source)
        )
        tie = _tie(link) if link.source == known else _tie(link).inverse
        for other in [k for k in links if {k.source, k.target} == {known, new}]:
            more = _tie(other) if other.source == known else _tie(other).inverse
            kin, order = (tie, more) if more.side else (more, tie)
            if order.side and not kin.side and (kin.kinship, order.side) in OPERATORS:
                tie = replace(order, kinship=kin.kinship)
                links.remove(other)
        unsided = (tie.kinship, tie.side) not in OPERATORS  # spaCy's siblings are left or right
        ties = [replace(tie, side=side) for side in (2, -2)] if unsided else [tie]
        options.append([Step(new, (), places[known], each) for each in ties])
        places[new] = len(places)
    for steps in product(*options):
        limited = [(steps[s.anchor].name, s.tie, s.name) for s in steps if s.tie and s.tie.distance]
        yield steps, (*limited, *((link.source, _tie(link), link.target) for link in links))
