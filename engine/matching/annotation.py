"""A program's results on some tokens, each part worked out when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dsl.model import POLARITIES, Polarity, Scale, Veto
from ..nlp.tokens import Floats, Ints, Mask, Tokens
from .aspect_opinions import settle_aspect_opinions
from .cache import ClaimCache
from .claims import Claim, claims_of
from .matchers import ColumnMatcher, Matcher
from .mentions import NO_ASPECT, Mentions, resolve
from .opinions import Opinions, pooled, score_mentions, score_words, tags_of
from .plans import Runner
from .program import CompiledRule, Extraction, Program, Scoring, Targeting
from .spans import holder


@dataclass(frozen=True)
class Mention:
    """An aspect term or clue. `start` and `end` count code points into its review's text."""

    start: int
    end: int
    text: str
    aspect: str | None
    implicit: bool
    polarity: Polarity
    score: float
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    """A text with its mentions, and the balance of its opinions in [-1, 1]."""

    id: str | int
    text: str
    polarity: Polarity
    score: float
    mentions: tuple[Mention, ...]


class Annotator:
    """Runs programs on one set of tokens. A rule that the last program had does not run again."""

    def __init__(self, source: Tokens | Matcher, cache: ClaimCache | None = None) -> None:
        self._cache = cache
        self.runner = Runner(ColumnMatcher(source) if isinstance(source, Tokens) else source)
        self.tokens = self.runner.index.tokens
        self._claims: dict[CompiledRule, list[Claim]] = {}
        self._last: Annotation | None = None

    def annotate(self, program: Program) -> "Annotation":
        if self._last is None or self._last.program != program:
            programs = program, self._last.program if self._last else program
            wanted = {rule for each in programs for rule in (*each.rules, each.said_of) if rule}
            self._claims = {rule: c for rule, c in self._claims.items() if rule in wanted}
            self._last = Annotation(self, program)
            if self._cache:
                self._cache.keep_only(wanted)
        return self._last

    def claims(self, rule: CompiledRule) -> list[Claim]:
        if rule not in self._claims:
            claims = self._cache.load(rule) if self._cache else None
            if claims is None:
                claims = claims_of(rule, self.runner)
                if self._cache:
                    self._cache.save(rule, claims)
            self._claims[rule] = claims
        return self._claims[rule]


class Annotation:
    def __init__(self, annotator: Annotator, program: Program) -> None:
        self.annotator, self.program, self.tokens = annotator, program, annotator.tokens

    def claims(self, *kinds: type) -> list[Claim]:
        """The claims whose effects are of these kinds."""
        stated = (c for c in self._stated(kinds) if not _is_aspect_opinion(c))
        return [*stated, *(c for c in self.aspect_opinions if isinstance(c.effect, kinds))]

    def claims_by(self, rule: CompiledRule) -> list[Claim]:
        """One rule's claims. An aspect's opinion words claim only where they count."""
        stated = (c for c in self.annotator.claims(rule) if not _is_aspect_opinion(c))
        return [*stated, *(c for c in self.aspect_opinions if c.rule == rule)]

    def _stated(self, kinds: tuple[type, ...]) -> list[Claim]:
        rules = (r for r in self.program.rules if any(isinstance(e, kinds) for e in r.effects))
        claims = (claim for rule in rules for claim in self.annotator.claims(rule))
        return [claim for claim in claims if isinstance(claim.effect, kinds)]

    @cached_property
    def aspect_opinions(self) -> list[Claim]:
        annotator, program = self.annotator, self.program
        listed = (c for rule in program.rules if rule.is_list for c in annotator.claims(rule))
        if not (words := list(filter(_is_aspect_opinion, listed))):
            return []
        said_of = annotator.claims(program.said_of) if program.said_of else []
        claims = [*self._stated((Extraction, Veto)), *words]
        return settle_aspect_opinions(claims, said_of, program, annotator.runner.index)

    @cached_property
    def vetoes(self) -> list[Claim]:
        return self._stated((Veto,))

    @cached_property
    def mentions(self) -> Mentions:
        return resolve(self.claims(Extraction, Veto), self.program, self.annotator.runner.index)

    @cached_property
    def documents(self) -> Ints:
        """The document of each mention."""
        return self.tokens.document_of(self.mentions.start)

    @cached_property
    def opinions(self) -> Opinions:
        return score_words(self.claims(Scoring, Scale), self.annotator.runner)

    @cached_property
    def mention_scores(self) -> Floats:
        return score_mentions(self.claims(Targeting), self.opinions, self.mentions)

    def document_scores(self, aspect_words: bool = True) -> Floats:
        """Without `aspect_words`, "helpful" cannot go on to prove that Helpfulness helps."""
        start, score = self.opinions.start, self.opinions.score
        if not aspect_words:
            named = self.mentions.aspect != NO_ASPECT
            spans = self.mentions.start[named], self.mentions.end[named]
            apart = (holder(*spans, start) < 0) & (holder(*spans, self.opinions.end - 1) < 0)
            start, score = start[apart], score[apart]
        return pooled(self.tokens.document_of(start), score, self.tokens.documents)

    def presence(self, among: Mask | None = None) -> Mask:
        """Which documents mention which aspects, counting a mention for its ancestors too."""
        aspects = self.program.aspects
        named = (self.mentions.aspect != NO_ASPECT) & (True if among is None else among)
        direct = np.zeros((self.tokens.documents, len(aspects)), bool, order="F")
        direct[self.documents[named], self.mentions.aspect[named]] = True
        present = direct.copy(order="F")
        for column, lineage in enumerate(self.program.lineages):
            for ancestor in lineage[1:]:
                present[:, aspects.index(ancestor)] |= direct[:, column]
        return present

    def rules_of(self, mentions: Ints) -> list[tuple[str, ...]]:
        found, rules = self.mentions.credits
        names = [rule.name for rule in self.program.rules]
        lows, highs = (np.searchsorted(found, mentions + step).tolist() for step in (0, 1))
        return [
            tuple(sorted(names[rule] for rule in rules[low:high].tolist()))
            for low, high in zip(lows, highs, strict=True)
        ]

    def reviews(
        self, texts: Sequence[str], ids: Sequence[str | int], documents: Ints | None = None
    ) -> list[Review]:
        """Some documents, or all, with their mentions as plain values."""
        documents = np.arange(self.tokens.documents) if documents is None else documents
        rows = np.flatnonzero(np.isin(self.documents, documents))
        mentions, scores = self.mentions, self.mention_scores.take(rows)
        starts, ends = self.tokens.characters(mentions.start.take(rows), mentions.end.take(rows))
        text_of = dict(zip(documents.tolist(), texts, strict=True))
        found: dict[int, list[Mention]] = {document: [] for document in text_of}
        aspects = (*self.program.aspects, None)  # NO_ASPECT is the last
        columns = self.documents[rows], starts, ends, mentions.aspect[rows], mentions.implicit[rows]
        cells = zip(*(column.tolist() for column in columns), strict=True)
        for (document, start, end, aspect, implicit), (polarity, score), rules in zip(
            cells, _judged(scores), self.rules_of(rows), strict=True
        ):
            text, name = text_of[document][start:end], aspects[aspect]
            found[document].append(
                Mention(start, end, text, name, implicit, polarity, score, rules)
            )
        opinions = _judged(self.document_scores().take(documents))
        return [
            Review(name, text, *opinion, tuple(found[document]))
            for document, name, text, opinion in zip(
                documents.tolist(), ids, texts, opinions, strict=True
            )
        ]


def _is_aspect_opinion(claim: Claim) -> bool:
    return claim.rule.is_list and isinstance(claim.effect, Scoring)


def _judged(scores: Floats) -> list[tuple[Polarity, float]]:
    pairs = zip(tags_of(scores).tolist(), scores.round(4).tolist(), strict=True)
    return [(POLARITIES[tag - 1], score + 0.0) for tag, score in pairs]
