"""The one compiler, from the rule model to patterns and plans."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from importlib.resources import files
from itertools import product
from typing import Any

from ...dsl.expansion import alternatives, inline, limit
from ...dsl.model import (
    SIDES,
    Action,
    Block,
    Call,
    Condition,
    Definition,
    Entry,
    Extract,
    Growth,
    Link,
    Opinion,
    Rule,
    Test,
)
from ...dsl.parser import read_file
from ...dsl.references import rule_lexicons, rule_tests
from ...dsl.rulebook import Rulebook
from ...dsl.word_lists import OPINION_KINDS, match_any
from ...kb.knowledge import digest, meaning
from .numerals import Numerals
from .patterns import OPERATORS, Axis, Filter, Relation, Step, Steps
from .program import (
    CompiledRule,
    Conjunction,
    Effect,
    Extraction,
    Membership,
    Plan,
    Program,
    Scoring,
    Targeting,
)
from .splitting import splitter
from .words import WordList, word_list

SAID_OF = "said_of"  # the pattern that tells what a `good` or `bad` word is said of

# As written before by lemma: "better" has a score of its own.
WORD_ATTRIBUTES = {
    "word": ("LOWER", "LEMMA"),
    "text": ("ORTH",),
    "lower": ("LOWER",),
    "lemma": ("LEMMA",),
}
_AXES: dict[str, Axis] = {
    "head of": "child",
    "ancestor of": "descendant",
    "sibling of": "sibling",
    "in the sentence before": "next sentence",
    "refers to": "antecedent",
}
_TIGHTEST_FIRST = [
    "head of",
    "just before",
    "refers to",
    "sibling of",
    "ancestor of",
    "before",
    "in the sentence before",
]
# spaCy takes a root for its children's sibling. Leaving roots out gives the plain meaning.
_NO_ROOT = Filter("DEP", frozenset({"ROOT"}), negated=True)


def compile_rules(book: Rulebook, language: str) -> Program:
    compiler = Compiler(book, language)
    rules = [*book.word_lists.values(), *(rule for rule in book.rules.values() if not rule.off)]
    lineages = tuple(tuple(book.lineage(aspect)) for aspect in book.aspects)
    triples = tuple(
        t for t in book.triples.values() if not t.off and book.aspects.keys() >= {*t.aspects}
    )
    shipped = _shipped("reasons", language, *book.reasons.values()).reasons
    # One of the base's own comes first.
    groups = sorted((shipped | book.reasons).values(), key=lambda each: each.name in shipped)
    reasons = [
        (aspect.name, reason) for aspect in book.aspects.values() for reason in aspect.reasons
    ]
    reasons += [(None, reason) for group in groups for reason in group.reasons]
    opinion_words = tuple(
        (aspect.name, polarity, aspect.words(*kinds))
        for aspect in book.aspects.values()
        for polarity, kinds in OPINION_KINDS.items()
    )
    compiled, said_of = tuple(map(compiler.rule, rules)), _said_of(book, language)
    return Program(lineages, compiled, said_of, triples, tuple(reasons), opinion_words, language)


def dependency_patterns(book: Rulebook, program: Program) -> dict[str, list[list[dict[str, Any]]]]:
    """The patterns of every rule. A triple's are those that give its three aspects."""
    patterns = {rule.name: rule.patterns() for rule in program.rules}
    if program.said_of:
        patterns.setdefault(SAID_OF, program.said_of.patterns())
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


def _said_of(book: Rulebook, language: str) -> CompiledRule | None:
    """One rule for all the `good` and `bad` words, by the base's pattern or the shipped one."""
    words = frozenset().union(*(aspect.words("good", "bad") for aspect in book.aspects.values()))
    if not words:
        return None
    if SAID_OF not in book.patterns or len(book.patterns[SAID_OF].parameters) != 2:
        book = book.plus(_shipped(SAID_OF, language))
    body = match_any(words) & Block(calls=(Call(SAID_OF, ("word", "thing")),))
    rule = Rule(f"{SAID_OF}.words", body, (Opinion("word", target="thing"),))
    return Compiler(book, language).rule(rule)


@lru_cache(maxsize=8)
def _shipped(stem: str, language: str, *known: Definition) -> Rulebook:
    """A file of the opinion pack that applies even where it is not installed."""
    path = files("aspectry.kb.packs") / language / f"{stem}.rules"
    return Rulebook((read_file(path.read_text("utf-8"), path.name, known).file,))


class Compiler:
    def __init__(self, book: Rulebook, language: str) -> None:
        self._book, self._language = book, language

    def rule(self, rule: Rule) -> CompiledRule:
        actions = (self._add_growths(action, rule.body) for action in rule.actions)
        effects = tuple(effect for action in actions for effect in self._effects(action))
        lexicons = list(map(self._book.lexicon, rule_lexicons(rule, self._book)))
        tests = rule_tests(rule, self._book)
        aspect, _, kind = rule.name.partition(".")  # a list follows from its name and its words
        listed, weights = frozenset(map(Entry, tests[0].values if kind else ())), None
        if kind == "weights":
            listed = self._book.aspects[aspect].weights
            weights = word_list(WORD_ATTRIBUTES["word"], self._language, listed)
        outline = [rule.name if kind else meaning(rule), *(each.name for each in lexicons)]
        if any(block.calls for block in rule.body.walk()):
            outline.append(self._patterns_digest)
        contents = [*sorted(f"{e.word} {e.score}" for e in listed), *map(meaning, lexicons)]
        if any(test.lexicons and test.attribute not in WORD_ATTRIBUTES for test in tests):
            outline += contents  # its lexicons hold labels, not words
        split = splitter(self._language)
        return CompiledRule(
            rule.name,
            digest(str([outline, contents])),
            partial(self.plans, rule.body),
            effects,
            rule.priority,
            frozenset(token for entry in listed for token in split(entry.word.lower())),
            weights,
            digest(str(outline)),
            (listed, *(each.entries for each in lexicons)),
        )

    @cached_property
    def _patterns_digest(self) -> str:
        return digest(str(list(map(meaning, self._book.patterns.values()))))

    def _add_growths(self, action: Action, body: Block) -> Action:
        """Gives an extraction the `with` of each pattern that the rule calls on its node."""
        if not isinstance(action, Extract):
            return action
        calls = (call for call in body.calls if call.arguments[0] in action.nodes)
        shared = (growth for call in calls for growth in self._book.patterns[call.pattern].growths)
        return replace(action, growths=(*action.growths, *shared))

    def plans(self, block: Block) -> tuple[Plan, ...]:
        return self._plans(inline(block, self._book.patterns), ())

    def _plans(self, block: Block, outer: Steps) -> tuple[Plan, ...]:
        plans: list[Plan] = []
        for branch in alternatives(block):
            for plan in self._bare_plans(branch, outer):
                unless = tuple(p for part in branch.unless for p in self._plans(part, plan.steps))
                maybe = tuple(self._plans(part, plan.steps) for part in branch.maybe)
                plans.append(replace(plan, unless=unless, maybe=maybe))
                limit(len(plans))
        return tuple(plans)

    def _bare_plans(self, block: Block, outer: Steps) -> Iterator[Plan]:
        options = {node.name: self.conjunctions(node.conditions) for node in block.nodes}
        for link in block.links:
            if link.labels:
                label = Conjunction((Filter("DEP", link.labels),))
                options[link.target] = [option & label for option in options[link.target]]
            for end in (link.source, link.target) if link.relation == "sibling of" else ():
                options[end] = [option & Conjunction((_NO_ROOT,)) for option in options[end]]
        for steps, relations in _trees(block, outer):
            for choice in product(*options.values()):
                chosen = dict(zip(options, choice, strict=True))
                yield Plan(
                    tuple(
                        replace(step, filters=step.filters + chosen[step.name].filters)
                        if step.name in chosen
                        else step
                        for step in steps
                    ),
                    relations,
                    tuple(
                        (name, each)
                        for name, option in chosen.items()
                        for each in option.memberships
                    ),
                )

    def conjunctions(self, conditions: Iterable[Condition]) -> list[Conjunction]:
        """The conditions in disjunctive normal form."""
        found = [Conjunction()]
        for condition in conditions:
            options = [each for test in condition.tests for each in self._test(test)]
            found = [each & option for each in found for option in options]
            limit(len(found))
        return found

    def _test(self, test: Test) -> list[Conjunction]:
        attributes = WORD_ATTRIBUTES.get(test.attribute) or (test.attribute.upper(),)
        memberships: tuple[Membership, ...] = ()
        if test.regex is not None:
            filters = [Filter(attribute, test.regex) for attribute in attributes]
        elif test.attribute == "number":
            numerals = Numerals(self._language, frozenset(map(float, test.values)), test.inequality)
            filters = [] if test.negated else [numerals.filter]
            memberships = (Membership(numerals, test.negated),)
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
            return [Conjunction(opposites, memberships)]
        # Each leaves out what the earlier ones take, so that no token is matched twice.
        return [Conjunction((each, *opposites[:n]), memberships) for n, each in enumerate(filters)]

    def _words(
        self, attributes: tuple[str, ...], values: Iterable[str], lexicons: Iterable[str]
    ) -> WordList:
        groups = map(self._entries, sorted(lexicons))
        return word_list(attributes, self._language, frozenset(map(Entry, values)), *groups)

    def _entries(self, lexicon: str) -> frozenset[Entry]:
        return self._book.lexicon(lexicon).entries

    def _effects(self, action: Action) -> Iterator[Effect]:
        match action:
            case Extract():
                sides = [g for g in action.growths if g.label in SIDES]
                below = tuple(
                    option & Conjunction((_label(growth),))
                    for growth in action.growths
                    if growth not in sides
                    for option in self.conjunctions(growth.conditions)
                )
                left, right = (
                    tuple(
                        w for g in sides if g.label == side for w in self.conjunctions(g.conditions)
                    )
                    for side in SIDES
                )
                across = tuple(
                    (_label(s), tuple(self.conjunctions(s.conditions))) for s in action.spreads
                )
                yield Extraction(
                    action.nodes, action.aspect, action.implicit, below, left, right, across
                )
            case Opinion():
                if action.lexicon:
                    words = self._words(WORD_ATTRIBUTES["word"], (), [action.lexicon])
                    yield Scoring(action.node, words)
                elif action.score is not None:
                    yield Scoring(action.node, float(action.score))
                yield Targeting(action.node, action.target, action.weight)
            case _:
                yield action


def _label(growth: Growth) -> Filter:
    return Filter("DEP", frozenset({growth.label}))


def _features(features: Iterable[str]) -> str:
    """Finds Number=Plur in Gender=Fem|Number=Plur, and PronType=Rel in PronType=Int,Rel."""
    pairs = (map(re.escape, feature.partition("=")[::2]) for feature in sorted(features))
    either = "|".join(f"{name}=([^|]*,)?{value}" for name, value in pairs)
    return rf"(^|\|)({either or '(?!)'})([,|]|$)"


def _relation(link: Link) -> Relation:
    if link.relation != "before":
        return Relation(_AXES[link.relation])
    return Relation("sentence", 1) if link.distance == 1 else Relation("sentence", 2, link.distance)


def _tightness(link: Link) -> int:
    return _TIGHTEST_FIRST.index("just before" if link.distance == 1 else link.relation)


def _trees(
    block: Block, outer: Steps
) -> Iterator[tuple[Steps, tuple[tuple[str, Relation, str], ...]]]:
    """Spans the nodes with a tree, as DependencyMatcher needs, and gives the links left over.

    A link in the tree and one of order between the same two nodes become a single operator.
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
        relation = _relation(link) if link.source == known else _relation(link).inverse
        for other in [k for k in links if {k.source, k.target} == {known, new}]:
            more = _relation(other) if other.source == known else _relation(other).inverse
            kin, order = (relation, more) if more.side else (more, relation)
            if order.side and not kin.side and (kin.axis, order.side) in OPERATORS:
                relation = replace(order, axis=kin.axis)
                links.remove(other)
        unsided = (relation.axis, relation.side) == ("sibling", 0)  # spaCy's are left or right
        relations = [replace(relation, side=side) for side in (2, -2)] if unsided else [relation]
        options.append([Step(new, (), places[known], each) for each in relations])
        places[new] = len(places)
    for steps in product(*options):
        limited = [
            (steps[s.anchor].name, s.relation, s.name)
            for s in steps
            if s.relation and s.relation.distance
        ]
        yield steps, (*limited, *((link.source, _relation(link), link.target) for link in links))
