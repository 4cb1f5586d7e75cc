"""One text, parsed and run through the rules, with every step kept in sight."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import Span
from ...dsl.model import POLARITIES, Polarity, Scale, Veto
from ..matching.annotation import Annotator, Review
from ..matching.claims import Claim
from ..matching.examples import with_typed_fields
from ..matching.mentions import apply_vetoes
from ..matching.opinions import scaled_tokens, tags_of
from ..matching.program import Extraction, Program, Scoring, Targeting
from ..nlp.parsing import parse_texts

MAX_CHARACTERS = 5_000


@dataclass(frozen=True)
class ParsedToken:
    """A token as the parser sees it. A root is its own head."""

    index: int
    text: str
    lemma: str
    pos: str
    tag: str
    dep: str
    head: int
    morph: str
    shape: str


@dataclass(frozen=True)
class TracedOpinion:
    """A scored word, the mentions that it is tied to, and the rules that did either."""

    text: str
    polarity: Polarity
    score: float
    about: tuple[str, ...]
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Vetoed:
    """A term that a rule found and others removed."""

    text: str
    rule: str
    by: tuple[str, ...]


@dataclass(frozen=True)
class FiredTriple:
    """A triple that fires, with its polarity and share in the analysed reviews."""

    name: str
    path: str
    polarity: Polarity | None = None
    share: float | None = None


@dataclass(frozen=True)
class Outcome:
    """What all the rules make of a text."""

    review: Review
    opinions: tuple[TracedOpinion, ...]
    vetoed: tuple[Vetoed, ...]
    triples: tuple[FiredTriple, ...] = ()


class Trial:
    def __init__(self, text: str, model: str, program: Program | None = None) -> None:
        if not text.strip() or len(text) > MAX_CHARACTERS:
            raise AspectryError(f"Give a text of 1 to {MAX_CHARACTERS:,} characters.")
        self.text, self.tokens = text, with_typed_fields(parse_texts([text], model), [text])
        if not len(self.tokens):
            raise AspectryError("That text has only invisible characters. Give a sentence.")
        self.annotator = Annotator(self.tokens)
        self.annotation = self.annotator.annotate(program or Program((), ()))
        attributes = "ORTH", "LEMMA", "POS", "TAG", "DEP", "MORPH", "SHAPE"
        columns = [self.tokens.strings(attribute, slice(None)) for attribute in attributes]
        columns.insert(5, self.tokens.head.tolist())
        self.words = [ParsedToken(n, *row) for n, row in enumerate(zip(*columns, strict=True))]

    def characters(self, span: Span) -> Span:
        start, end = self.tokens.characters(np.array(span[:1]), np.array(span[1:]))
        return int(start[0]), int(end[0])

    def quote(self, span: Span) -> str:
        return self.text[slice(*self.characters(span))]

    def claims(self, *kinds: type) -> list[Claim]:
        return self.annotation.claims(*kinds)

    def scaled(self, claim: Claim) -> list[int]:
        """The tokens that a `scale` acts on."""
        return scaled_tokens(claim, self.annotation.opinions).tolist()

    def vetoes(self, claim: Claim, span: Span) -> tuple[str, ...]:
        """The rules that remove one of the terms of a claim."""
        one = Claim(claim.rule, claim.effect, np.array(span[:1]), np.array(span[1:]))
        fatal = (veto for veto in self.claims(Veto) if not len(apply_vetoes([one, veto])[0].first))
        return tuple(dict.fromkeys(veto.rule.name for veto in fatal))

    def outcome(self) -> Outcome:
        vetoed = (
            Vetoed(self.quote(span), claim.rule.name, by)
            for claim in self.claims(Extraction)
            for span in pairs(claim)
            if (by := self.vetoes(claim, span))
        )
        (review,) = self.annotation.reviews([self.text], [1])
        return Outcome(review, tuple(self.opinions().values()), tuple(dict.fromkeys(vetoed)))

    def mention_spans(self) -> list[Span]:
        mentions = self.annotation.mentions
        return list(zip(mentions.start.tolist(), mentions.end.tolist(), strict=True))

    def opinions(self) -> dict[Span, TracedOpinion]:
        found, scored = {}, self.annotation.opinions
        columns = scored.start, scored.end, tags_of(scored.score), scored.score.round(4)
        for start, end, tag, score in zip(*(column.tolist() for column in columns), strict=True):
            rules = [c.rule.name for c in self.claims(Scoring) if (start, end) in pairs(c)]
            targets = {span for span in self.mention_spans() if span[0] <= start < span[1]}
            for claim in self.claims(Scale):
                rules += [claim.rule.name for token in self.scaled(claim) if start <= token < end]
            for claim in self.claims(Targeting):
                for second in (second for first, second in pairs(claim) if start <= first < end):
                    held = {span for span in self.mention_spans() if span[0] <= second < span[1]}
                    targets |= held
                    rules += [claim.rule.name] if held else []
            about, names = tuple(map(self.quote, sorted(targets))), tuple(dict.fromkeys(rules))
            text = self.quote((start, end))
            found[start, end] = TracedOpinion(text, POLARITIES[tag - 1], score + 0.0, about, names)
        return found


def pairs(claim: Claim) -> Iterator[Span]:
    return zip(claim.first.tolist(), claim.second.tolist(), strict=True)
