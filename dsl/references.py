"""Which definitions and aspects a definition refers to."""

from collections.abc import Iterable
from functools import lru_cache

from .model import (
    Aspect,
    Block,
    Condition,
    Definition,
    Extract,
    Lexicon,
    Opinion,
    Pattern,
    Rule,
    Test,
    Triple,
    Veto,
)
from .rulebook import Rulebook


def list_blocks(definition: Definition) -> list[Block]:
    return list(definition.body.walk()) if isinstance(definition, Rule | Pattern) else []


def list_extracts(definition: Definition) -> list[Extract]:
    if isinstance(definition, Pattern):  # what its `with` adds to the rules that call it
        return [Extract(definition.parameters[:1], definition.growths)]
    actions = definition.actions if isinstance(definition, Rule) else ()
    return [action for action in actions if isinstance(action, Extract)]


def list_tests(definition: Definition) -> list[Test]:
    """Those on its nodes, and those that limit how a span grows."""
    nodes = [node for block in list_blocks(definition) for node in block.nodes]
    growths = [g for action in list_extracts(definition) for g in action.growths + action.spreads]
    conditions: list[Condition] = [c for each in (*nodes, *growths) for c in each.conditions]
    return [test for condition in conditions for test in condition.tests]


def find_references(definition: Definition) -> set[str]:
    """The keys of the aspects, lexicons and patterns that a definition names."""
    if isinstance(definition, Aspect):
        return {f"aspect/{definition.parent}"} if definition.parent else set()
    if isinstance(definition, Triple):
        return {f"aspect/{name}" for name in definition.aspects}
    keys = {f"lexicon/{name}" for test in list_tests(definition) for name in test.lexicons}
    keys |= {f"pattern/{call.pattern}" for each in list_blocks(definition) for call in each.calls}
    for action in definition.actions if isinstance(definition, Rule) else ():
        if isinstance(action, Extract | Veto) and action.aspect:
            keys.add(f"aspect/{action.aspect}")
        elif isinstance(action, Opinion) and action.lexicon:
            keys.add(f"lexicon/{action.lexicon}")
    return keys


def find_dependencies(users: Iterable[Definition], among: Iterable[Definition]) -> set[str]:
    """The keys of those of `among` that `users` refer to, directly or through one another."""
    left = {each.key: each for each in among if not isinstance(each, Rule | Triple)}
    waiting, found = list(users), set()
    while waiting and left:
        keys = find_references(waiting.pop()) & left.keys()
        waiting += (left.pop(key) for key in keys)
        found |= keys
    return found


def find_users(definition: Definition, book: Rulebook) -> list[Definition]:
    """The definitions that name this one."""
    return [each for each in book if definition.key in find_references(each)]


def rule_aspects(rule: Rule | Triple, book: Rulebook) -> list[str]:
    """The aspects that a rule names or whose words it extracts, and their ancestors."""
    if isinstance(rule, Triple):
        return list(rule.aspects)
    named = {a.aspect for a in rule.actions if isinstance(a, Extract | Veto) and a.aspect}
    open_nodes = {a.node for a in rule.actions if isinstance(a, Veto) and not a.aspect}
    open_nodes.update(*(a.nodes for a in rule.actions if isinstance(a, Extract) and not a.aspect))
    tests = [
        test
        for block in rule.body.walk()
        for node in block.nodes
        if node.name in open_nodes
        for condition in node.conditions
        for test in condition.tests
        if not test.negated and test.attribute in ("text", "lower", "lemma", "word")
    ]
    for test in tests:
        lists = [
            lexicon_words(book.lexicons[name]) for name in test.lexicons if name in book.lexicons
        ]
        for words in ({value.lower() for value in test.values}, *lists):
            named |= {book.owners[word] for word in words.intersection(book.owners)}
    return sorted({ancestor for aspect in named for ancestor in book.lineage(aspect)})


@lru_cache(maxsize=256)
def lexicon_words(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(entry.word.lower() for entry in lexicon.entries)


def rule_tests(rule: Rule, book: Rulebook) -> list[Test]:
    """Every test that a rule makes of a token: itself, or through patterns."""
    keys = find_dependencies([rule], book.patterns.values())
    called = (each for each in book.patterns.values() if each.key in keys)
    return [test for each in (rule, *called) for test in list_tests(each)]


def rule_lexicons(rule: Rule, book: Rulebook) -> list[str]:
    """The lexicons that a rule uses: itself, through patterns, or through @scored."""
    names = {name for test in rule_tests(rule, book) for name in test.lexicons}
    names |= {a.lexicon for a in rule.actions if isinstance(a, Opinion) and a.lexicon}
    return sorted(
        names | book.scoring_lexicons if "scored" in names - book.lexicons.keys() else names
    )
