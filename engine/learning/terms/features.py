"""What a rule may ask of a term's word and of the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....dsl.model import Block, Link, Node, Test
from ...matching.index import distinct
from ...nlp.tokens import Ints
from .folds import FoldedGold, TokenFeature, to_node

SUPPORT = 5  # occurrences that a feature needs
FUNCTION_WORDS = 25
TAGS = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "NUM": "number",
    "PRON": "pronoun",
    "PUNCT": "punctuation mark",
    "VERB": "verb",
}
ROLES = {
    "nsubj": "subject",
    "nsubjpass": "passive subject",
    "dobj": "object",
    "obj": "object",
    "pobj": "prepositional object",
    "amod": "adjective",
    "det": "determiner",
    "poss": "owner",
    "conj": "conjunct",
    "prep": "preposition",
    "case": "preposition",
    "nummod": "number",
    "nmod": "noun modifier",
    "advmod": "adverb",
    "attr": "predicate",
    "acomp": "quality",
    "cop": "copula",
    "cc": "conjunction",
    "relcl": "relative clause",
    "appos": "apposition",
}


@dataclass(frozen=True, eq=False)
class ContextFeature:
    """Facts about the node `term`, their denial, and the tokens of which the facts hold."""

    phrase: str  # completes "it is ...", such as "the subject of an opinion word"
    facts: Block
    denial: Block
    tokens: Ints
    reach: str = "own"  # or where its other node is: "previous", "next" or "tree"


@dataclass(frozen=True, eq=False)
class _Position:
    """Token other[i] stands in this position to token term[i]. `{}` stands for that other."""

    phrase: str
    node: str
    link: Link
    term: Ints
    other: Ints

    def feature(self, *tests: TokenFeature) -> ContextFeature:
        facts = Block((to_node(self.node, *tests), Node("term")), (self.link,))
        phrase = self.phrase.format(with_article(tests[0].name if tests else "word"))
        tokens = self.term[tests[0].tokens[self.other]] if tests else self.term
        reach = "tree" if self.link.labels else self.node
        return ContextFeature(phrase, facts, Block(unless=(facts,)), distinct(tokens), reach)


def with_article(noun: str) -> str:
    return noun if noun[0] == '"' else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def list_features(data: FoldedGold, *lexicons: TokenFeature) -> Iterator[ContextFeature]:
    """Simpler features come first, and so win a tie."""
    lists = [*lexicons, *_opinion_words(data)]
    classes = [data.noun, *(data.feature("pos", [tag], name) for tag, name in TAGS.items())]
    for own in [*lists, *classes]:
        facts, denial = (Block((to_node("term", each),)) for each in (own, ~own))
        yield ContextFeature(with_article(own.name), facts, denial, np.flatnonzero(own.tokens))
    for position in _list_positions(data):
        linked = bool(position.link.labels)
        yield from [position.feature()] * linked
        for other in lists if linked else [*classes, *_function_words(data, position), *lists]:
            if other.tokens[position.other].sum() >= SUPPORT:
                yield position.feature(other)


def _list_positions(data: FoldedGold) -> Iterator[_Position]:
    content, head = data.content.tokens, data.tokens.head
    for phrase, other, beside, (first, second) in (
        ("after {}", "previous", data.previous, ("previous", "term")),
        ("before {}", "next", data.next, ("term", "next")),
    ):
        term = np.flatnonzero(content & (beside >= 0))
        yield _Position(
            phrase, other, Link(first, "before", second, distance=1), term, beside[term]
        )
    for label in sorted(set(data.tokens.values["DEP"]) - {"punct", "dep", ""}):
        labelled = data.feature("dep", [label], label).tokens & (head != data.every)
        role, labels = ROLES.get(label, label), frozenset({label})
        child = np.flatnonzero(labelled & content)
        if data.inside[child].sum() >= SUPPORT:
            link = Link("head", "head of", "term", labels)
            yield _Position(f"the {role} of {{}}", "head", link, child, head[child])
        child = np.flatnonzero(labelled & content[head])
        if data.inside[head[child]].sum() >= SUPPORT:
            link = Link("term", "head of", re.sub(r"\W", "_", role), labels)
            yield _Position(f"with {{}} as its {role}", link.target, link, head[child], child)


def _opinion_words(data: FoldedGold) -> Iterator[TokenFeature]:
    if lexicon := data.task.given.lexicons.get("sentiment"):
        words = {entry.word for entry in lexicon.entries}
        listed = np.array([word in words for word in data.words], bool)
        test = Test("word", lexicons=frozenset({lexicon.name}))
        yield TokenFeature("opinion word", test, listed[data.lower] | listed[data.lemma])


def _function_words(data: FoldedGold, position: _Position) -> Iterator[TokenFeature]:
    counts = np.bincount(data.lower[position.other[~data.content.tokens[position.other]]])
    for number in np.argsort(-counts, kind="stable")[:FUNCTION_WORDS]:
        if counts[number] >= 2 * SUPPORT and (word := data.words[number]).isalpha():
            yield data.feature("lower", [word], f'"{word}"')
