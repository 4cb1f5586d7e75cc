"""Checks that a rule makes sense: its nodes are bound and tied, and it can match."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from math import prod

from .diagnostics import did_you_mean
from .expansion import TooLarge, alternatives, inline, limit, rename
from .memo import cache_by_identity
from .model import Action, Block, Extract, Link, Opinion, Rule, Triple, Veto, shape
from .problems import Problem
from .rulebook import Rulebook

MAX_NODES = 16
MAX_WILDCARDS = 3
_LOOSE = ("word", "morph", "number")  # a token can have two of their values


def check_logic(rule: Rule, book: Rulebook) -> Iterator[Problem]:
    try:
        branches = alternatives(inline(rule.body, book.patterns))
        yield from _scopes(rule, branches, Block(), count(1))
    except TooLarge as error:
        yield Problem(rule, f"this rule would explode: {error}", "Split it, or simplify it.")
        return
    except (KeyError, ValueError):  # a pattern that it calls is broken, and is reported itself
        return
    if not all(branch.nodes for branch in branches):
        yield Problem(rule, "this rule matches nothing", "Add match { ... }.")
    if not rule.actions:
        yield Problem(rule, "this rule does nothing", "Add extract, veto, opinion or scale.")
    bound = {name for branch in branches for name in _find_bound_nodes(branch)}
    for action in rule.actions:
        for name in acts_on(action):
            if name not in bound:
                remedy = f"Bind it in match, either or maybe. {did_you_mean(name, bound)}"
                yield Problem(rule, f'unbound node "{name}"', remedy, "node", name)
        if isinstance(action, Opinion) and action == Opinion(action.node):
            remedy = "Add positive, negative, a number, from @lexicon, or about and a node."
            yield Problem(rule, "this opinion has no score and no target", remedy)
    lines = Counter((example.text, example.polarity) for example in set(rule.examples))
    for text, _ in (line for line, times in lines.items() if times > 1):
        yield Problem(rule, "expected and rejected too", "Keep one.", "text", text, warning=True)


def acts_on(action: Action) -> list[str]:
    """The nodes that an action names."""
    if isinstance(action, Extract):
        return list(action.nodes)
    if isinstance(action, Opinion) and action.target:
        return [action.node, action.target]
    return [action.node]


def _find_bound_nodes(block: Block) -> set[str]:
    optional = (branch for part in block.maybe for branch in alternatives(part))
    return {node.name for node in block.nodes}.union(*map(_find_bound_nodes, optional))


def _scopes(
    rule: Rule, branches: list[Block], outer: Block, sizes: Iterator[int]
) -> Iterator[Problem]:
    """Branches and patterns may cross in ways that never match. That is a fault only if all do."""
    found = [list(_scope(rule, branch, outer, sizes)) for branch in branches]
    hopeless = all(any(each.contradiction for each in problems) for problems in found)
    return (each for problems in found for each in problems if hopeless or not each.contradiction)


def _scope(rule: Rule, block: Block, outer: Block, sizes: Iterator[int]) -> Iterator[Problem]:
    """Checks a block without alternatives, inside the `outer` one that is already matched."""
    limit(next(sizes) // 4)
    whole = Block(outer.nodes, outer.links) & Block(block.nodes, block.links)
    names = [node.name for node in whole.nodes]
    if len(names) > MAX_NODES:
        raise TooLarge(f"it has over {MAX_NODES} nodes")
    tests = (c.tests for node in whole.nodes for c in node.conditions)
    limit(prod(sum(1 + (t.attribute == "word" and not t.negated) for t in ts) for ts in tests))
    for name in _find_unconnected(whole)[:1]:
        message = f'node "{name}" is not connected to the others'
        yield Problem(
            rule, message, "Tie it to another node with an arrow or before.", "node", name
        )
    yield from _contradictions(rule, whole)
    labelled = {link.target for link in whole.links if link.labels or link.distance}
    labelled |= {link.source for link in whole.links if link.distance}
    labelled |= {link.target for link in whole.links if link.relation == "refers to"}
    wild = [n.name for n in whole.nodes if not n.conditions and n.name not in labelled]
    if len(wild) > MAX_WILDCARDS:
        message = f"this pattern would explode: {len(wild)} of its nodes match any token"
        yield Problem(rule, message, "Give them conditions or labels.", "node", wild[-1], True)
    optional = Counter(n for part in block.maybe for n in _names(part) - set(names))
    absent = {name for part in block.unless for name in _names(part)}
    for name in (name for name, parts in optional.items() if parts > 1 or name in absent):
        remedy = "Rename it, or move this part inside that maybe."
        yield Problem(rule, f'node "{name}" belongs to another maybe', remedy, "node", name)
    for part in block.unless:
        if _is_implied(part, whole):
            message = "contradiction: unless forbids what match requires"
            yield Problem(rule, message, "Change one of them.", warning=True, contradiction=True)
    for part in block.unless + block.maybe:
        yield from _scopes(rule, alternatives(part), whole, sizes)


def _names(block: Block) -> set[str]:
    return {node.name for inner in block.walk() for node in inner.nodes}


def _find_unconnected(block: Block) -> list[str]:
    reached = {link.source for link in block.links[:1]} or {n.name for n in block.nodes[:1]}
    for _ in block.nodes:
        pairs = ({link.source, link.target} for link in block.links)
        reached = reached.union(*(pair for pair in pairs if pair & reached))
    return [node.name for node in block.nodes if node.name not in reached]


def _is_implied(part: Block, whole: Block) -> bool:
    given = {node.name: set(node.conditions) for node in whole.nodes}
    return (
        part == Block(part.nodes, part.links)
        and set(part.links) <= set(whole.links)
        and all(n.name in given and set(n.conditions) <= given[n.name] for n in part.nodes)
    )


def _contradictions(rule: Rule, block: Block) -> Iterator[Problem]:
    for node in block.nodes:
        incoming = [link for link in block.links if link.target == node.name]
        allowed, banned = defaultdict(list), defaultdict(set)
        allowed["dep"] = [link.labels for link in incoming if link.labels]
        for (test,) in (c.tests for c in node.conditions if len(c.tests) == 1):
            if test.negated:
                banned[test.attribute] |= test.values
            elif test.values and not test.lexicons and test.attribute not in _LOOSE:
                allowed[test.attribute].append(test.values)
        reasons = [
            f"no {attribute} fits"
            for attribute, sets in allowed.items()
            if sets and not frozenset.intersection(*sets) - banned[attribute]
        ]
        if len({link.source for link in incoming if link.relation == "head of"}) > 1:
            reasons.append("there are two heads for")
        if any(_is_circular(link, block) for link in incoming):
            reasons.append("links go in a circle through")
        for reason in reasons:
            message = f'contradiction: {reason} node "{node.name}"'
            remedy = "As written it never matches."
            yield Problem(rule, message, remedy, "node", node.name, True, contradiction=True)


def _is_circular(link: Link, block: Block) -> bool:
    return link.source == link.target or (
        link.relation != "sibling of"
        and any(
            (other.source, other.relation, other.target)
            == (link.target, link.relation, link.source)
            for other in block.links
        )
    )


def check_duplicates(book: Rulebook) -> Iterator[Problem]:
    """Rules that match the same tokens as another, and repeat or contradict it."""
    triples: dict[object, Triple] = {}
    for triple in (triple for triple in book.triples.values() if not triple.off):
        if (first := triples.setdefault(shape(triple), triple)) is not triple:
            yield Problem(triple, f'duplicate of "{first.name}"', "Remove one.", warning=True)
    bodies: dict[object, list[tuple[Rule, set[Action]]]] = defaultdict(list)
    for rule in (rule for rule in book.rules.values() if not rule.off):
        body, actions = _anonymize(rule)
        for other, others in bodies[body][:20]:
            if actions == others:
                yield Problem(rule, f'duplicate of "{other.name}"', "Remove one.", warning=True)
            elif rule.priority == other.priority and any(
                _contradict(a, b) or _contradict(b, a) for a in actions for b in others
            ):
                message = f'contradicts "{other.name}", which matches the same tokens'
                yield Problem(rule, message, "Change one, or give one priority.", warning=True)
        bodies[body].append((rule, actions))


@cache_by_identity
def _anonymize(rule: Rule) -> tuple[Block, set[Action]]:
    """A rule's body and actions with nodes numbered, so that their names make no difference."""
    numbers: dict[str, str] = {}

    def number(name: str) -> str:
        return numbers.setdefault(name, str(len(numbers)))

    def renumber(action: Action) -> Action:
        if isinstance(action, Extract):
            return replace(action, nodes=tuple(map(number, action.nodes)))
        if isinstance(action, Opinion) and action.target:
            action = replace(action, target=number(action.target))
        return replace(action, node=number(action.node))

    return rename(rule.body, number), set(map(renumber, rule.actions))


def _contradict(one: Action, other: Action) -> bool:
    if acts_on(one)[0] != acts_on(other)[0]:
        return False
    match one, other:
        case Extract(aspect=str(this)), Extract(aspect=str(that)):
            return this != that
        case Extract(), Veto():
            return other.aspect in (None, one.aspect)
        case Opinion(score=float(this)), Opinion(score=float(that)):
            return this * that < 0
    return False
