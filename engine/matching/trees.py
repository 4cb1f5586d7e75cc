"""A block's links as the trees that DependencyMatcher needs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...dsl.model import Block, Link
from .patterns import OPERATORS, Axis, Relation, Step, Steps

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


def span_with_trees(
    block: Block, outer: Steps
) -> Iterator[tuple[Steps, tuple[tuple[str, Relation, str], ...]]]:
    """Spans the nodes with a tree that goes on from `outer`, and gives the links left over.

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


def _relation(link: Link) -> Relation:
    if link.relation != "before":
        return Relation(_AXES[link.relation])
    return Relation("sentence", 1) if link.distance == 1 else Relation("sentence", 2, link.distance)


def _tightness(link: Link) -> int:
    return _TIGHTEST_FIRST.index("just before" if link.distance == 1 else link.relation)
