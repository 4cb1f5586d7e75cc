"""Which definitions and aspects a definition refers to."""

from collections.abc import Iterable
from functools import lru_cache

from .model import Definition, Extract, Lexicon, Opinion, Rule, Test, Triple, Veto
from .rulebook import Rulebook
from .symbols import symbols


def find_dependencies(users: Iterable[Definition], among: Iterable[Definition]) -> set[str]:
    """The keys of those of `among` that `users` refer to, directly or through one another."""
    left = {definition.key: definition for definition in among}
    names = {d.name for d in left.values() if not isinstance(d, Rule | Triple)}
    waiting, found = list(users), set()
    for user in waiting:
        if any(name in user.source for name in names):  # far cheaper than parsing it
            keys = {f"{symbol.role}/{symbol.text}" for symbol in symbols(user.source)} & left.keys()
            waiting += (left.pop(key) for key in keys)
            found |= keys
    return found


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
    blocks, called = list(rule.body.walk()), set()
    for block in blocks:
        for name in {call.pattern for call in block.calls} & book.patterns.keys() - called:
            called.add(name)
            blocks += book.patterns[name].body.walk()
    growths = (g for a in rule.actions if isinstance(a, Extract) for g in a.growths + a.spreads)
    holders = (*(node for block in blocks for node in block.nodes), *growths)
    return [test for each in holders for condition in each.conditions for test in condition.tests]


def rule_lexicons(rule: Rule, book: Rulebook) -> list[str]:
    """The lexicons that a rule uses: itself, through patterns, or through @scored."""
    names = {name for test in rule_tests(rule, book) for name in test.lexicons}
    names |= {a.lexicon for a in rule.actions if isinstance(a, Opinion) and a.lexicon}
    return sorted(
        names | book.scoring_lexicons if "scored" in names - book.lexicons.keys() else names
    )
