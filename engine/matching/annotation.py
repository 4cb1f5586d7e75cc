"""A program's results on some tokens, each part worked out when it is first asked for."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap

import numpy as np

from ...dsl.model import POLARITIES, Polarity, Scale, Veto
from ..nlp.tokens import Floats, Ints, Tokens
from .aspect_opinions import settle_aspect_opinions
from .cache import MatchCache
from .changes import Subset, subset_holding
from .claim_store import ClaimStore
from .claims import Claim
from .index import ranges
from .matchers import ColumnMatcher, Matcher
from .mention_table import MentionTable
from .mentions import NO_ASPECT, Mentions, prefer_exact, resolve
from .opinions import (
    Opinions,
    Ties,
    pool_scores,
    score_mentions,
    score_words,
    tags_of,
    tie_opinions,
)
from .plans import Runner
from .program import CompiledRule, Extraction, Program, Scoring, Targeting
from .reasons import MentionReasons, ReasonNamer
from .scorecards import add_weighted


@dataclass(frozen=True)
class ScoredWord:
    """An opinion word behind a mention's score: its own score after scaling, and its weight."""

    start: int
    end: int
    text: str
    score: float
    weight: float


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
    opinions: tuple[ScoredWord, ...] = ()  # the weightiest first
    reason: str | None = None
    field: str = "text"  # the column of the file that it is in


@dataclass(frozen=True)
class Review:
    """A text with its mentions, and the balance of its opinions in [-1, 1]."""

    id: str | int
    text: str
    polarity: Polarity
    score: float
    mentions: tuple[Mention, ...]
    triples: tuple[str, ...] = ()  # the names of those that fire


class Annotator:
    """Runs programs on one set of tokens. It keeps the claims of the last two."""

    def __init__(self, source: Tokens | Matcher, cache: MatchCache | None = None) -> None:
        self.runner = Runner(ColumnMatcher(source) if isinstance(source, Tokens) else source)
        self.tokens, self.store = self.runner.index.tokens, ClaimStore(self.runner, cache)
        self._last: Annotation | None = None

    def claims(self, rule: CompiledRule) -> list[Claim]:
        return self.store.get(rule)

    def annotate(self, program: Program) -> "Annotation":
        if self._last and replace(self._last.program, triples=program.triples) == program:
            self._last = self._last.with_triples(program)
        else:
            self.store.keep_only(program, *([self._last.program] if self._last else []))
            self._last = Annotation(self, program)
        return self._last

    def annotate_changes(
        self, before: Program, after: Program, also: Ints | None = None
    ) -> tuple["Annotation", "Annotation"]:
        """Both programs' results. If there are few documents where their mentions or opinions can
        differ, the results cover only those, and `also` some others."""
        last = self._last
        whole = last if last and last.program == before else Annotation(self, before)
        self.store.keep_only(after, before)
        self._last = last if last and last.program == after else Annotation(self, after)
        lineages = dict(zip(before.aspects, before.lineages, strict=True))
        if all(lineages.get(lineage[0], lineage) == lineage for lineage in after.lineages):
            subset = subset_holding(self.tokens, self.store.find_differences(before, after), also)
            if subset.is_small:
                return Annotation(self, before, subset), Annotation(self, after, subset)
        return whole, self._last


class Annotation(MentionTable):
    """With a subset, its results hold only for those documents."""

    def __init__(
        self, annotator: Annotator, program: Program, subset: Subset | None = None
    ) -> None:
        self.annotator, self.program, self.subset = annotator, program, subset
        self.tokens = annotator.tokens

    def with_triples(self, program: Program) -> "Annotation":
        """The results of a program that differs at most in its triples, as after mining."""
        if program.triples == self.program.triples:
            return self
        other = copy(self)
        other.program = program
        vars(other).pop("fired", None)
        return other

    def _claims_of(self, rule: CompiledRule) -> list[Claim]:
        claims = self.annotator.claims(rule)
        return self.subset.restrict(rule, claims) if self.subset else claims

    def claims(self, *kinds: type) -> list[Claim]:
        """The claims whose effects are of these kinds."""
        return [
            *self._rule_claims(kinds),
            *(c for c in self._list_claims if isinstance(c.effect, kinds)),
        ]

    def claims_by(self, rule: CompiledRule) -> list[Claim]:
        """One rule's claims. An aspect's words claim only where they count."""
        if rule.weights:
            found, rules = self.mentions.credits
            spans = self.mentions[found[rules == self.program.rules.index(rule)]]
            return [Claim(rule, rule.effects[0], spans.start, spans.end)]
        if rule.is_list:
            return [claim for claim in self._list_claims if claim.rule.name == rule.name]
        return self._claims_of(rule)

    def _rule_claims(self, kinds: tuple[type, ...]) -> list[Claim]:
        rules = (rule for rule in self.program.rules if not rule.is_list)
        wanted = (rule for rule in rules if any(isinstance(e, kinds) for e in rule.effects))
        claims = (claim for rule in wanted for claim in self._claims_of(rule))
        return [claim for claim in claims if isinstance(claim.effect, kinds)]

    @cached_property
    def _list_claims(self) -> list[Claim]:
        program, index = self.program, self.annotator.runner.index
        lists = (rule for rule in program.rules if rule.is_list and not rule.weights)
        found = [claim for rule in lists for claim in self._claims_of(rule)]
        words = prefer_exact(
            [c for c in found if isinstance(c.effect, Extraction | Scoring)], index
        )
        words += [claim for claim in found if isinstance(claim.effect, Veto)]
        plain = [claim for claim in words if not isinstance(claim.effect, Scoring)]
        if len(plain) == len(words):
            return plain
        said_of = self._claims_of(program.said_of) if program.said_of else []
        claims = [*self._rule_claims((Extraction, Veto)), *words]
        return plain + settle_aspect_opinions(claims, said_of, program, index)

    @cached_property
    def mentions(self) -> Mentions:
        runner = self.annotator.runner
        mentions = resolve(self.claims(Extraction, Veto), self.program, runner.index)
        if not any(rule.weights for rule in self.program.rules):
            return mentions
        among = self.subset.places if self.subset else None
        return add_weighted(mentions, self.program, runner, self.claims(Veto), among)

    @cached_property
    def documents(self) -> Ints:
        """The document of each mention."""
        return self.tokens.document_of(self.mentions.start)

    @cached_property
    def opinions(self) -> Opinions:
        return score_words(self.claims(Scoring, Scale), self.annotator.runner)

    @cached_property
    def ties(self) -> Ties:
        return tie_opinions(self.claims(Targeting), self.opinions, self.mentions)

    @cached_property
    def mention_scores(self) -> Floats:
        return score_mentions(self.ties, self.opinions, len(self.mentions))

    @cached_property
    def reasons(self) -> MentionReasons:
        """The reason of each complaint, and of each mention of praise."""
        return self._namer.list_reasons()

    @cached_property
    def wordings(self) -> tuple[list[str], Ints]:
        """The opinion words behind reasons, and each mention's place among them or NO_WORDING."""
        return self._namer.list_wordings()

    @cached_property
    def _namer(self) -> ReasonNamer:
        index = self.annotator.runner.index
        return ReasonNamer(self.program, index, self.mentions, self.opinions, self.ties)

    @cached_property
    def mention_tags(self) -> Ints:
        return tags_of(self.mention_scores)

    @cached_property
    def mention_aspects(self) -> Ints:
        return self.mentions.aspect

    @cached_property
    def size(self) -> int:
        return self.tokens.documents

    @cached_property
    def sentence_scores(self) -> Floats:
        tokens, opinions = self.tokens, self.opinions
        size = len(tokens.sentence_bounds) - 1
        return pool_scores(tokens.sentence[opinions.start], opinions.score, size)

    def document_scores(self, aspect_words: bool = True) -> Floats:
        """Without `aspect_words`, "helpful" cannot go on to prove that Helpfulness helps."""
        start, score = self.opinions.start, self.opinions.score
        if not aspect_words:
            named = self.mentions.aspect != NO_ASPECT
            spans = self.mentions[named]
            apart = (spans.holding(start) < 0) & (spans.holding(self.opinions.end - 1) < 0)
            start, score = start[apart], score[apart]
        return pool_scores(self.tokens.document_of(start), score, self.tokens.documents)

    def rules_of(self, mentions: Ints) -> list[tuple[str, ...]]:
        found, rules = self.mentions.credits
        names = [rule.name for rule in self.program.rules]
        lows, highs = (np.searchsorted(found, mentions + step).tolist() for step in (0, 1))
        return [
            tuple(sorted(names[rule] for rule in rules[low:high].tolist()))
            for low, high in zip(lows, highs, strict=True)
        ]

    def opinions_of(self, mentions: Ints, texts: Mapping[int, str]) -> list[tuple[ScoredWord, ...]]:
        """The opinion words behind some mentions, given the texts of their documents."""
        ties, opinions = self.ties, self.opinions
        low, high = (np.searchsorted(ties.mention, mentions + step) for step in (0, 1))
        found: list[list[ScoredWord]] = [[] for _ in mentions]
        for rows, places in ranges(low, high - low):
            word = ties.word.take(places)
            spans = self.tokens.characters(opinions.start.take(word), opinions.end.take(word))
            figures = opinions.score.take(word).round(4), ties.weight.take(places)
            columns = rows, self.documents.take(mentions.take(rows)), *spans, *figures
            for row, document, start, end, *more in zip(
                *(c.tolist() for c in columns), strict=True
            ):
                found[row].append(ScoredWord(start, end, texts[document][start:end], *more))
        return [tuple(sorted(words, key=lambda w: -abs(w.score * w.weight))) for words in found]

    def describe(self, rows: Ints, texts: Mapping[int, str]) -> list[Mention]:
        """Some mentions as plain values, given the texts of their documents."""
        mentions, aspects = self.mentions, (*self.program.aspects, None)  # NO_ASPECT is the last
        starts, ends = (
            each.tolist()
            for each in self.tokens.characters(mentions.start[rows], mentions.end[rows])
        )
        places = zip(self.documents[rows].tolist(), starts, ends, strict=True)
        judgements = _judge(self.mention_scores[rows])
        columns = (
            starts,
            ends,
            [texts[document][start:end] for document, start, end in places],
            [aspects[aspect] for aspect in mentions.aspect[rows].tolist()],
            mentions.implicit[rows].tolist(),
            [polarity for polarity, _ in judgements],
            [score for _, score in judgements],
            self.rules_of(rows),
            self.opinions_of(rows, texts),
            self.reasons.names_of(rows),
            self.tokens.fields_of(mentions.start[rows]),
        )
        return list(starmap(Mention, zip(*columns, strict=True)))

    def reviews(
        self, texts: Sequence[str], ids: Sequence[str | int], documents: Ints | None = None
    ) -> list[Review]:
        """Some documents, or all, with their mentions."""
        documents = np.arange(self.tokens.documents) if documents is None else documents
        rows = np.flatnonzero(np.isin(self.documents, documents))
        text_of = dict(zip(documents.tolist(), texts, strict=True))
        found: dict[int, list[Mention]] = {document: [] for document in text_of}
        for document, mention in zip(
            self.documents[rows].tolist(), self.describe(rows, text_of), strict=True
        ):
            found[document].append(mention)
        judgements = _judge(self.document_scores().take(documents))
        return [
            Review(name, text, *judgement, tuple(found[document]), self.fired[document])
            for document, name, text, judgement in zip(
                documents.tolist(), ids, texts, judgements, strict=True
            )
        ]


def _judge(scores: Floats) -> list[tuple[Polarity, float]]:
    pairs = zip(tags_of(scores).tolist(), scores.round(4).tolist(), strict=True)
    return [(POLARITIES[tag - 1], score + 0.0) for tag, score in pairs]
