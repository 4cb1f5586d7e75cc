"""Blocks with their named patterns written out and their branches multiplied out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count

from .diagnostics import AspectryError
from .model import Block, Call, Choice, Pattern

MAX_ALTERNATIVES = 512
MAX_CALLS = 200


class TooLarge(AspectryError):
    """A rule that stands for more patterns than any matcher should be given."""


def inline(block: Block, patterns: Mapping[str, Pattern]) -> Block:
    """`block` without calls. A pattern's own nodes get names such as `praised.verb.1`."""
    uses = count(1)

    def expand(block: Block, depth: int) -> Block:
        result = _map_inner(replace(block, calls=()), lambda inner: expand(inner, depth + 1))
        for call in block.calls:
            if (use := next(uses)) > MAX_CALLS or depth > 64:
                raise TooLarge("its patterns call themselves, or each other without end")
            result &= expand(_instance(patterns[call.pattern], call, use), depth + 1)
        return result

    return expand(block, 0)


def alternatives(block: Block) -> list[Block]:
    """Blocks without `either`, such that `block` matches wherever one of them does."""
    results = [replace(block, either=())]
    for choice in block.either:
        branches = [each for branch in choice.branches for each in alternatives(branch)]
        limit(len(results) * len(branches))
        results = [result & branch for result in results for branch in branches]
    return results


def limit(patterns: int) -> None:
    if patterns > MAX_ALTERNATIVES:
        raise TooLarge(f"its alternatives multiply to over {MAX_ALTERNATIVES} patterns")


def _instance(pattern: Pattern, call: Call, use: int) -> Block:
    given = dict(zip(pattern.parameters, call.arguments, strict=True))
    return rename(pattern.body, lambda name: given.get(name, f"{pattern.name}.{name}.{use}"))


def rename(block: Block, new: Callable[[str], str]) -> Block:
    """`block` with each node's name replaced."""
    links = tuple(replace(k, source=new(k.source), target=new(k.target)) for k in block.links)
    nodes = tuple(replace(node, name=new(node.name)) for node in block.nodes)
    calls = tuple(Call(call.pattern, tuple(map(new, call.arguments))) for call in block.calls)
    inner = _map_inner(block, lambda part: rename(part, new))
    return Block(nodes, links, calls) & replace(inner, nodes=(), links=(), calls=())


def _map_inner(block: Block, change: Callable[[Block], Block]) -> Block:
    return replace(
        block,
        either=tuple(Choice(tuple(map(change, choice.branches))) for choice in block.either),
        unless=tuple(map(change, block.unless)),
        maybe=tuple(map(change, block.maybe)),
    )
