"""The one compiler, from the rule model to patterns and plans."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from importlib.resources import files
from itertools import product
from typing import Any

from ...dsl.expansion import alternatives, inline, limit
from ...dsl.model import (
    SIDES,
    Action,
    Block,
    Call,
    Definition,
    Entry,
    Extract,
    Growth,
    Lexicon,
    Opinion,
    Pattern,
    Rule,
)
from ...dsl.parser import read_file
from ...dsl.references import find_patterns, list_tests
from ...dsl.rulebook import Rulebook
from ...dsl.word_lists import OPINION_KINDS, match_any
from ...kb.knowledge import digest, meaning
from .conditions import WORD_ATTRIBUTES, ConditionCompiler
from .patterns import Filter, Step, Steps
from .program import (
    CompiledRule,
    Conjunction,
    Effect,
    Extraction,
    Plan,
    Program,
    Scoring,
    Targeting,
)
from .splitting import splitter
from .trees import span_with_trees
from .words import word_list

SAID_OF = "said_of"  # the pattern that tells what a `good` or `bad` word is said of

# spaCy takes a root for its children's sibling. Leaving roots out gives the plain meaning.
_NO_ROOT = Filter("DEP", frozenset({"ROOT"}), negated=True)


def compile_rules(book: Rulebook, language: str, earlier: Program | None = None) -> Program:
    """Takes over the rules of an `earlier` program that an edit has left as they were."""
    reusable = earlier if earlier and earlier.language == language else Program((), ())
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
    compiled = tuple(compiler.rule(rule, reusable.named.get(rule.name)) for rule in rules)
    said_of = _said_of(book, language, reusable.said_of)
    return Program(
        lineages, compiled, said_of, triples, tuple(reasons), opinion_words, language, book
    )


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


def _said_of(book: Rulebook, language: str, known: CompiledRule | None) -> CompiledRule | None:
    """One rule for all the `good` and `bad` words, by the base's pattern or the shipped one."""
    words = frozenset().union(*(aspect.words("good", "bad") for aspect in book.aspects.values()))
    if not words:
        return None
    if SAID_OF not in book.patterns or len(book.patterns[SAID_OF].parameters) != 2:
        book = book.plus(_shipped(SAID_OF, language))
    body = match_any(words) & Block(calls=(Call(SAID_OF, ("word", "thing")),))
    rule = Rule(f"{SAID_OF}.words", body, (Opinion("word", target="thing"),))
    return Compiler(book, language).rule(rule, known)


@lru_cache(maxsize=8)
def _shipped(stem: str, language: str, *known: Definition) -> Rulebook:
    """A file of the opinion pack that applies even where it is not installed."""
    path = files("aspectry.kb.packs") / language / f"{stem}.rules"
    return Rulebook((read_file(path.read_text("utf-8"), path.name, known).file,))


class Compiler:
    def __init__(self, book: Rulebook, language: str) -> None:
        self._book, self._language = book, language
        self._conditions = ConditionCompiler(book, language)
        self.conjunctions = self._conditions.conjunctions

    def rule(self, rule: Rule, known: CompiledRule | None = None) -> CompiledRule:
        """A `known` one is taken over if the rule, and all that it uses, is as it was."""
        aspect, _, kind = rule.name.partition(".")  # a list follows from its name and its words
        if known and known.sources == (rule, *map(self._latest, known.sources[1:])):
            return known
        actions = (self._add_growths(action, rule.body) for action in rule.actions)
        effects = tuple(effect for action in actions for effect in self._effects(action))
        patterns = find_patterns(rule, self._book)
        tests = [test for each in (rule, *patterns) for test in list_tests(each)]
        names = {name for test in tests for name in test.lexicons}
        names |= {a.lexicon for a in rule.actions if isinstance(a, Opinion) and a.lexicon}
        lexicons = list(map(self._book.lexicon, sorted(names)))
        sources = [rule, *patterns, *lexicons]
        listed, weights = frozenset(map(Entry, tests[0].values if kind else ())), None
        if kind == "weights":
            sources.append(self._book.aspects[aspect])
            listed = self._book.aspects[aspect].weights
            weights = word_list(WORD_ATTRIBUTES["word"], self._language, listed)
        word_sets = listed, *(each.entries for each in lexicons)
        outline = [rule.name if kind else meaning(rule), *sorted(names), *map(meaning, patterns)]
        contents = list(map(_digest_entries, word_sets))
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
            word_sets,
            tuple(sources),
        )

    def _latest(self, source: Definition) -> Definition | None:
        """The pattern, lexicon or aspect that now goes by its name."""
        if isinstance(source, Lexicon):
            return self._book.lexicon(source.name)
        named = self._book.patterns if isinstance(source, Pattern) else self._book.aspects
        return named.get(source.name)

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
                met = tuple(
                    Step(s.name, (), s.anchor, s.relation, (), s.passed + s.filters)
                    for s in plan.steps
                )
                unless = tuple(partial(self._plans, part, met) for part in branch.unless)
                maybe = tuple(partial(self._plans, part, met) for part in branch.maybe)
                plans.append(Plan(plan.steps, plan.relations, unless, maybe))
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
        for steps, relations in span_with_trees(block, outer):
            choices = (
                [
                    Step(s.name, c.filters, s.anchor, s.relation, c.memberships, s.passed)
                    for c in options.get(s.name, [Conjunction()])
                ]
                for s in steps
            )
            yield from (Plan(chosen, relations) for chosen in product(*choices))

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
                    words = self._conditions.words(WORD_ATTRIBUTES["word"], (), [action.lexicon])
                    yield Scoring(action.node, words)
                elif action.score is not None:
                    yield Scoring(action.node, float(action.score))
                yield Targeting(action.node, action.target, action.weight)
            case _:
                yield action


@lru_cache(maxsize=1024)
def _digest_entries(entries: frozenset[Entry]) -> str:
    return digest("\n".join(sorted(f"{each.word} {each.score}" for each in entries)))


def _label(growth: Growth) -> Filter:
    return Filter("DEP", frozenset({growth.label}))
