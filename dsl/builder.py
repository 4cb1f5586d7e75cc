"""A definition's parse tree to the model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import count, pairwise
from operator import and_
from typing import Any, TypeVar, get_args

from lark import Token, Transformer, Tree, v_args
from lark.exceptions import VisitError

from .diagnostics import did_you_mean
from .model import (
    QUALIFIERS,
    SCORES,
    WORD_KINDS,
    Action,
    Aspect,
    Attribute,
    Block,
    Call,
    Choice,
    Condition,
    Definition,
    Entry,
    Example,
    Extract,
    Growth,
    Lexicon,
    Link,
    Node,
    Opinion,
    Pattern,
    Polarity,
    Reason,
    Reasons,
    Rule,
    Scale,
    Test,
    Triple,
    Veto,
)
from .syntax import Mistake, unquote

MAX_NAME_CHARACTERS = 100
MAX_BLOCK_FACTS = 200

RESERVED = re.compile(r"_\d+|before|after|just|up|in|refers|sibling|unless|maybe|either|or")

T = TypeVar("T")


def build_definition(tree: Tree[Token]) -> Definition:
    """Raises a `Mistake` for what the grammar lets through but the language does not."""
    try:
        return _Builder().transform(tree)
    except VisitError as error:
        raise error.orig_exc from None


@dataclass(frozen=True)
class _Part:
    """A named piece of a definition, on its way up the parse tree."""

    name: str
    value: Any


def _all(items: Iterable[Any], kind: type[T]) -> tuple[T, ...]:
    return tuple(item for item in items if isinstance(item, kind))


def _words(items: Iterable[Any]) -> tuple[str, ...]:
    """The values and node names among `items`, which unlike tokens are plain strings."""
    return tuple(item for item in items if type(item) is str)


def _named(items: Iterable[Any], name: str) -> list[Any]:
    return [part.value for part in _all(items, _Part) if part.name == name]


def _single(items: Iterable[Any], name: str) -> Token | None:
    first, *more = _named(items, name) or [None]
    if more:
        raise Mistake.at(more[0], f"a second {name}", "Keep one.")
    return first


def _identifier(token: Token) -> str:
    if not re.fullmatch(r"\w+", token) or len(token) > MAX_NAME_CHARACTERS:
        remedy = f"Use up to {MAX_NAME_CHARACTERS} letters, digits and underscores."
        raise Mistake.at(token, f'"{token[:40]}" cannot be a name', remedy)
    return str(token)


def _whole(token: Token) -> int:
    if "." in token:
        raise Mistake.at(token, f"{token} is not a whole number", "Round it.")
    return int(token)


def _together(items: Iterable[Any], place: Token) -> Block:
    blocks = _all(items, Block)
    links = sum(len(block.links) or 1 for block in blocks)
    tests = sum(len(c.tests) for block in blocks for node in block.nodes for c in node.conditions)
    if max(links, tests) > MAX_BLOCK_FACTS:
        raise Mistake.at(place, f"more than {MAX_BLOCK_FACTS} facts together", "Split the rule.")
    return reduce(and_, blocks, Block())


def _link(left: str, relation: Token | _Part, right: str) -> Link:
    if isinstance(relation, Token):
        labels = frozenset(relation.strip("<->").split("|")) - {""}
        head, child = (right, left) if relation.startswith("<") else (left, right)
        far = ">>" in relation or "<<" in relation
        return Link(head, "ancestor of" if far else "head of", child, labels)
    if relation.name in ("sibling of", "refers to"):
        return Link(left, relation.name, right)
    first, second = (left, right) if relation.name == "before" else (right, left)
    if relation.value == "sentence":
        return Link(first, "in the sentence before", second)
    return Link(first, "before", second, distance=relation.value)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """Builds one definition. Each method is named for its rule in the grammar."""

    def __init__(self) -> None:
        super().__init__(visit_tokens=False)
        self._anonymous = count(1)

    def _word(self, word: Token) -> Token:
        return word

    name = aspect_name = pattern_name = label = polarity = _word

    def lexicon(self, name: Token, *entries: Entry) -> Lexicon:
        return Lexicon(_identifier(name), frozenset(entries))

    def entry(self, word: str, score: Token | None = None) -> Entry:
        return Entry(word, None if score is None else float(score))

    weighted = entry

    def value(self, token: Token) -> str:
        if not unquote(token).strip():
            raise Mistake.at(token, "an empty word", "Write the word, or remove the quotes.")
        return unquote(token)

    def aspect(self, name: Token, *items: Any) -> Aspect:
        parent = _single(items, "parent")
        words = {
            kind: frozenset[str]().union(*map(_words, _named(items, kind))) for kind in WORD_KINDS
        }
        return Aspect(
            _identifier(name),
            words["keywords"],
            words["clues"],
            parent and str(parent),
            _all(items, Example),
            words["complaints"],
            words["praise"],
            words["good"],
            words["bad"],
            words["except"],
            _all(items, Reason),
            frozenset().union(*(_all(words, Entry) for words in _named(items, "clues"))),
        )

    def reasons(self, name: Token, *reasons: Reason) -> Reasons:
        return Reasons(_identifier(name), reasons)

    def reason(self, label: Token, *items: Any) -> Reason:
        polarity = Polarity(next(iter(_all(items, Token)), "negative"))
        return Reason(self.value(label), polarity, frozenset(_words(items)))

    def parent(self, name: Token) -> _Part:
        return _Part("parent", name)

    def words(self, kind: Token, *words: str | Entry) -> _Part:
        if kind != "clues" and (weighted := _all(words, Entry)):
            remedy = f'Remove the weight of "{weighted[0].word}", or list it under clues.'
            raise Mistake.at(kind, "only clues take weights", remedy)
        return _Part(str(kind), words)

    def triple(self, name: Token, path: tuple[Any, ...], *items: Any) -> Triple:
        left, right = path[1::2]
        first, middle, last = path[::-2] if left == right == "<-" else path[::2]
        connection = "chain" if left == right else "common cause" if left == "<-" else None
        return Triple(
            _identifier(name),
            first.name,
            middle.name,
            last.name,
            connection or "common effect",
            bool(_named(items, "off")),
            first.value,
            middle.value,
            last.value,
            _all(items, Example),
        )

    def path(self, *path: Any) -> tuple[Any, ...]:
        for arrow in path[1::2]:
            if arrow not in ("->", "<-"):
                raise Mistake.at(arrow, "a triple takes plain arrows", "Write -> or <-.")
        return path

    def member(self, *words: Any) -> _Part:
        *polarity, aspect = words
        return _Part(str(aspect), next(iter(polarity), None))

    def qualifier(self, word: Token) -> str:
        if word not in QUALIFIERS:
            remedy = 'Write "complaint" or "praise" before an aspect, and arrows between aspects.'
            raise Mistake.at(word, f'unexpected "{word}"', remedy)
        return QUALIFIERS[word]

    def pattern(self, name: Token, *items: Any) -> Pattern:
        growths = sum(_named(items, "growths"), ())
        return Pattern(_identifier(name), _words(items), *_all(items, Block), growths=growths)

    def rule(self, name: Token, *items: Any) -> Rule:
        priority = _single(items, "priority")
        return Rule(
            _identifier(name),
            _together(items, name),
            tuple(item for item in items if isinstance(item, Action)),
            _all(items, Example),
            _whole(priority) if priority else 0,
            bool(_named(items, "off")),
        )

    def off(self) -> _Part:
        return _Part("off", True)

    def priority(self, number: Token) -> _Part:
        return _Part("priority", number)

    def example(self, keyword: Token, text: Token, polarity: Any = None) -> Example:
        return Example(unquote(text), keyword == "expect", polarity and Polarity(polarity))

    def match(self, block: Block) -> Block:
        return block

    def unless(self, block: Block) -> Block:
        return Block(unless=(block,))

    def maybe(self, block: Block) -> Block:
        return Block(maybe=(block,))

    def either(self, *branches: Block) -> Block:
        return Block(either=(Choice(branches),))

    @v_args(meta=True)
    def block(self, meta: Any, facts: list[Block]) -> Block:
        brace = Token("LBRACE", "{", meta.start_pos)
        if not facts:
            raise Mistake.at(brace, "an empty block", "Describe a token: word[lemma=price].")
        return _together(facts, brace)

    def call(self, pattern: Token, *arguments: str) -> Block:
        return Block(calls=(Call(str(pattern), arguments),))

    def chain(self, *items: Any) -> Block:
        nodes, relations = items[::2], items[1::2]
        pairs = zip(pairwise(nodes), relations, strict=True)
        links = tuple(_link(left.name, relation, right.name) for (left, right), relation in pairs)
        return Block(nodes, links)

    def node(self, name: Token, *conditions: Condition) -> Node:
        return Node(self.node_name(name), conditions)

    def node_name(self, name: Token) -> str:
        if RESERVED.fullmatch(name):
            raise Mistake.at(name, f'"{name}" cannot name a node', "Choose another name.")
        return f"_{next(self._anonymous)}" if name == "_" else _identifier(name)

    def order(self, *tokens: Token) -> _Part:
        *limit, side = tokens
        if limit == ["sentence"]:
            return _Part(str(side), "sentence")
        distance = None if not limit else 1 if limit[0] == "just" else _whole(limit[0])
        if distance is not None and distance < 1:
            raise Mistake.at(limit[0], "a distance is at least 1", 'Write "just" for neighbours.')
        return _Part(str(side), distance)

    def sibling(self) -> _Part:
        return _Part("sibling of", None)

    def reference(self) -> _Part:
        return _Part("refers to", None)

    def condition(self, *tests: Test) -> Condition:
        return Condition(tests)

    def attribute(self, word: Token) -> str:
        if word not in get_args(Attribute):
            remedy = did_you_mean(word, get_args(Attribute))
            raise Mistake.at(word, f'unknown attribute "{word}"', remedy)
        return str(word)

    def test(self, attribute: Attribute, *items: Any) -> Test:
        signs = {token.type: token for token in _all(items, Token)}
        if sign := signs.get("COMPARISON"):
            if attribute != "number":
                raise Mistake.at(sign, f"{attribute} is no number", f"Write number{sign}...")
            return Test(attribute, frozenset({str(signs["NUMBER"])}), inequality=sign.value)
        return Test(
            attribute,
            frozenset(_words(items)),
            frozenset(_named(items, "lexicon")),
            signs["REGEX"][1:-1] if "REGEX" in signs else None,
            bool(signs.keys() & {"NOT", "DIFFERS", "MISSES"}),
        )

    def lexicon_name(self, name: Token) -> _Part:
        return _Part("lexicon", str(name))

    def extract(self, *items: Any) -> Extract:
        how, *aspect = _all(items, Token) or ["as"]
        growths, spreads = (sum(_named(items, name), ()) for name in ("growths", "spreads"))
        named = str(aspect[0]) if aspect else None
        return Extract(_words(items), growths, spreads, named, implicit=how != "as")

    def growths(self, *growths: Growth) -> _Part:
        return _Part("growths", growths)

    def spreads(self, *growths: Growth) -> _Part:
        return _Part("spreads", growths)

    def growth(self, label: Token, *conditions: Condition) -> Growth:
        return Growth(str(label), conditions)

    def veto(self, node: str, *aspect: Token) -> Veto:
        return Veto(node, str(aspect[-1]) if aspect else None)

    def opinion(self, node: str, *items: Any) -> Opinion:
        scores = [SCORES[t] if t in SCORES else float(t) for t in _all(items, Token)]
        lexicon = next(iter(_named(items, "lexicon")), None)
        target = next(iter(_named(items, "target")), ())
        return Opinion(node, scores[0] if scores else None, lexicon, *target)

    def target(self, node: str, weight: str = "1") -> _Part:
        return _Part("target", (node, float(weight)))

    def scale(self, node: str, factor: Token) -> Scale:
        return Scale(node, float(factor))
