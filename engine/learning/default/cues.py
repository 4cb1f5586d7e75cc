"""What a rule may ask of a term's word and of the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....dsl.model import Block, Link, Node, Test
from ...matching.index import distinct
from ...matching.words import Floats
from ...nlp.tokens import Ints
from .lexicons import Family
from .sample import Sample
from .traits import NOUNS, Trait, node

SUPPORT = 5  # gold terms that must have a cue
FUNCTION_WORDS = 25
TELLING = 0.7  # standard deviations
ROLES = {
    "nsubj": "subject",
    "nsubjpass": "passive_subject",
    "dobj": "object",
    "obj": "object",
    "pobj": "prepositional_object",
    "amod": "adjective",
    "det": "determiner",
    "poss": "owner",
    "conj": "conjunct",
    "prep": "preposition",
    "case": "preposition",
    "nummod": "number",
    "advmod": "adverb",
    "attr": "predicate",
    "acomp": "quality",
    "cop": "copula",
    "cc": "conjunction",
    "relcl": "relative_clause",
    "appos": "apposition",
}


@dataclass(frozen=True, eq=False)
class Cue:
    """Facts about the node `term`, their denial, and the tokens of which the facts hold."""

    name: str
    facts: Block
    denial: Block
    tokens: Ints
    reach: str = "own"  # or where its other node is: "previous", "next" or "tree"


@dataclass(frozen=True, eq=False)
class Place:
    """Token other[i] stands in this place to token term[i]. The name has `{}` for its trait."""

    name: str
    node: str
    link: Link
    term: Ints
    other: Ints

    def cue(self, *traits: Trait) -> Cue:
        facts = Block((node(self.node, *traits), Node("term")), (self.link,))
        name = self.name.format(traits[0].name if traits else "").replace("__", "_")
        tokens = self.term[traits[0].tokens[self.other]] if traits else self.term
        reach = "tree" if self.link.labels else self.node
        return Cue(
            name.removesuffix("_of_"), facts, Block(unless=(facts,)), distinct(tokens), reach
        )


def cues(sample: Sample, nouns: Family, clues: Family, general: Trait) -> Iterator[Cue]:
    """Plainer cues come first, and so win a tie."""
    lists = [nouns.grades[0] | nouns.grades[1], general, *_opinion_words(sample)]
    tags = sorted(set(sample.tokens.values["POS"]) - NOUNS - {"", "SPACE", "X"})
    classes = [sample.noun, *(sample.trait("pos", [tag]) for tag in tags)]
    for trait in [*lists, *classes]:
        facts, denial = (Block((node("term", each),)) for each in (trait, ~trait))
        yield Cue(trait.name, facts, denial, np.flatnonzero(trait.tokens))
    surprise = _surprise(sample, nouns, clues, general)
    for place in _places(sample):
        traits = lists if place.link.labels else [*classes, *_function_words(sample, place), *lists]
        yield from [place.cue()] if place.link.labels else []
        for trait in [*traits, *_telling_words(sample, place, surprise)]:
            if trait.tokens[place.other].sum() >= SUPPORT:
                yield place.cue(trait)


def _places(sample: Sample) -> Iterator[Place]:
    content, head = sample.content.tokens, sample.tokens.head
    for name, other, beside, ends in (
        ("after_{}", "previous", sample.previous, ("previous", "term")),
        ("before_{}", "next", sample.next, ("term", "next")),
    ):
        term = np.flatnonzero(content & (beside >= 0))
        yield Place(name, other, Link(ends[0], "before", ends[1], distance=1), term, beside[term])
    for label in sorted(set(sample.tokens.values["DEP"]) - {"punct", "dep", ""}):
        labelled = sample.trait("dep", [label]).tokens & (head != sample.every)
        role, labels = ROLES.get(label, re.sub(r"\W", "_", label)), frozenset({label})
        child = np.flatnonzero(labelled & content)
        if sample.inside[child].sum() >= SUPPORT:
            yield Place(
                f"as_{role}_of_{{}}",
                "head",
                Link("head", "head of", "term", labels),
                child,
                head[child],
            )
        child = np.flatnonzero(labelled & content[head])
        if sample.inside[head[child]].sum() >= SUPPORT:
            yield Place(
                f"with_{{}}_{role}", role, Link("term", "head of", role, labels), head[child], child
            )


def _opinion_words(sample: Sample) -> Iterator[Trait]:
    if lexicon := sample.lesson.given.lexicons.get("sentiment"):
        words = {entry.word for entry in lexicon.entries}
        listed = np.array([word in words for word in sample.words], bool)
        test = Test("word", lexicons=frozenset({lexicon.name}))
        yield Trait("opinion", test, listed[sample.lower] | listed[sample.lemma])


def _function_words(sample: Sample, place: Place) -> Iterator[Trait]:
    counts = np.bincount(sample.lower[place.other[~sample.content.tokens[place.other]]])
    for number in np.argsort(-counts, kind="stable")[:FUNCTION_WORDS]:
        if counts[number] >= 2 * SUPPORT and sample.words[number].isalpha():
            yield sample.trait("lower", [sample.words[number]])


def _surprise(sample: Sample, nouns: Family, clues: Family, general: Trait) -> Floats:
    """For each token, whether it is in a term, less the chance of that which its grade gives."""
    lists = [(f.kind, each) for f in (nouns, clues) for each in (*f.grades, *f.proposed)]
    masks = [kind.tokens & each.tokens for kind, each in [*lists, (nouns.kind, general)]]
    grade = np.select([*masks, sample.noun.tokens], range(1, len(masks) + 2))
    chance = np.bincount(grade, sample.inside) / (np.bincount(grade) + 1)
    return np.where(grade > 0, sample.inside - chance[grade], 0)


def _telling_words(sample: Sample, place: Place, surprise: Floats) -> Iterator[Trait]:
    """The words in a place that go with more terms than the grades foretell, or with fewer."""
    if len(place.term) < 40 * SUPPORT:
        return
    amounts = surprise[place.term]
    score = sample.tally(place.other, amounts) / np.sqrt(sample.tally(place.other, amounts**2) + 1)
    label = re.sub(r"\W", "_", "_".join(place.link.labels))
    where = f"{label}_heads" if place.node == "head" else f"{place.node}_words"
    for sign, kind, more in (1, "telling", "more"), (-1, "misleading", "less"):
        comment = f"A word {place.name.format('such a').replace('_', ' ')}"
        comment += f"{'' if place.name.startswith('with') else ' word'} is {more} often a term."
        listed = sample.listing(f"{kind}_{where}", comment, sign * score > TELLING)
        yield replace(listed, name=kind if place.name.startswith("with") else f"{kind}_word")
