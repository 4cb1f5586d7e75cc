"""Which definitions and aspects a definition refers to."""

from collections.abc import Iterable

from .memo import cache_by_identity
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
    fold_word,
)
from .rulebook import Rulebook


def list_blocks(definition: Definition) -> list[Block]:
    return list(definition.body.walk()) if isinstance(definition, Rule | Pattern) else []


def list_extracts(definition: Definition) -> list[Extract]:
    if isinstance(definition, Pattern):  # what its `with` adds to the rules that call it
        return [Extract(definition.parameters[:1], definition.growths)]
    actions = definition.actions if isinstance(definition, Rule) else ()
    return [action for action in actions if isinstance(action, Extract)]


@cache_by_identity
def list_tests(definition: Definition) -> tuple[Test, ...]:
    """Those on its nodes, and those that limit how a span grows."""
    nodes = [node for block in list_blocks(definition) for node in block.nodes]
    growths = [g for action in list_extracts(definition) for g in action.growths + action.spreads]
    conditions: list[Condition] = [c for each in (*nodes, *growths) for c in each.conditions]
    return tuple(test for condition in conditions for test in condition.tests)


@cache_by_identity
def find_references(definition: Definition) -> frozenset[str]:
    """The keys of the aspects, lexicons and patterns that a definition names."""
    if isinstance(definition, Aspect):
        return frozenset([f"aspect/{definition.parent}"] if definition.parent else [])
    if isinstance(definition, Triple):
        return frozenset(f"aspect/{name}" for name in definition.aspects)
    keys = {f"lexicon/{name}" for test in list_tests(definition) for name in test.lexicons}
    keys |= {f"pattern/{call.pattern}" for each in list_blocks(definition) for call in each.calls}
    for action in definition.actions if isinstance(definition, Rule) else ():
        if isinstance(action, Extract | Veto) and action.aspect:
            keys.add(f"aspect/{action.aspect}")
        elif isinstance(action, Opinion) and action.lexicon:
            keys.add(f"lexicon/{action.lexicon}")
    return frozenset(keys)


def list_names(definition: Definition, keyword: str) -> set[str]:
    """The aspects, the lexicons or the patterns that a definition names."""
    keys = (key.partition("/") for key in find_references(definition))
    return {name for kind, _, name in keys if kind == keyword}


def find_dependencies(users: Iterable[Definition], among: Iterable[Definition]) -> set[str]:
    """The keys of those of `among` that `users` refer to, directly or through one another."""
    left = {each.key: each for each in among if not isinstance(each, Rule | Triple)}
    waiting, found = list(users), set()
    while waiting and left:
        keys = find_references(waiting.pop()) & left.keys()
        waiting += (left.pop(key) for key in keys)
        found |= keys
    return found


def find_patterns(rule: Rule, book: Rulebook) -> list[Pattern]:
    """Those that a rule calls, directly or through one another."""
    if not list_names(rule, "pattern"):
        return []
    keys = find_dependencies([rule], book.patterns.values())
    return [each for each in book.patterns.values() if each.key in keys]


def find_users(definition: Definition, book: Rulebook) -> list[Definition]:
    """The definitions that name this one."""
    return [each for each in book if definition.key in find_references(each)]


def rule_aspects(rule: Rule | Triple, book: Rulebook) -> list[str]:
    """The aspects that a rule names or whose words it extracts, and their ancestors."""
    if isinstance(rule, Triple):
        return list(rule.aspects)
    named = list_names(rule, "aspect")
    for test in _list_term_tests(rule):
        lists = (book.lexicons[name] for name in test.lexicons & book.lexicons.keys())
        for words in (map(fold_word, test.values), *map(lexicon_words, lists)):
            named.update(map(book.owners.__getitem__, book.owners.keys() & words))
    return sorted({ancestor for aspect in named for ancestor in book.lineage(aspect)})


@cache_by_identity
def _list_term_tests(rule: Rule) -> list[Test]:
    """The tests of the words that a rule extracts or vetoes without naming their aspect."""
    nodes = {a.node for a in rule.actions if isinstance(a, Veto) and not a.aspect}
    nodes.update(*(a.nodes for a in rule.actions if isinstance(a, Extract) and not a.aspect))
    return [
        test
        for block in (rule.body.walk() if nodes else ())
        for node in block.nodes
        if node.name in nodes
        for condition in node.conditions
        for test in condition.tests
        if not test.negated and test.attribute in ("text", "lower", "lemma", "word")
    ]


@cache_by_identity
def lexicon_words(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(entry.word.lower() for entry in lexicon.entries)


def rule_lexicons(rule: Rule, book: Rulebook) -> list[str]:
    """The lexicons that a rule uses: itself, through patterns, or through @scored."""
    users = rule, *find_patterns(rule, book)
    names = {name for each in users for name in list_names(each, "lexicon")}
    return sorted(
        names | book.scoring_lexicons if "scored" in names - book.lexicons.keys() else names
    )
