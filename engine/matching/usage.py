"""Counts what each rule, and each word of an aspect, does in some reviews."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...dsl.model import POLARITIES, WORD_KINDS, Aspect, Entry, Polarity, Veto, WordKind
from ...kb.usage import RuleUsage
from ..nlp.spans import Spans
from ..nlp.tokens import Ints
from .annotation import Annotation
from .claims import Claim
from .index import distinct, joined
from .mentions import unvetoed
from .opinions import tags_of
from .program import CompiledRule, Extraction, Targeting
from .words import WordList


@dataclass(frozen=True)
class WordCount:
    """How often a word of an aspect counts, and the negative share of the reviews where it does."""

    kind: WordKind
    word: str
    count: int
    reviews: int
    negative_share: float | None


def count_rules(annotation: Annotation, tags: Ints) -> Iterator[RuleUsage]:
    """Reviews with the tag 0 are left out."""
    opinions, judged = tags_of(annotation.mention_scores), annotation.program.has_opinions
    for number, rule in enumerate(annotation.program.rules):
        tokens, mentions = _reach(annotation, rule, number)
        mentions = mentions[tags.take(annotation.documents.take(mentions)) > 0]
        reviews = _tags_at(annotation, tokens, tags)
        if not len(reviews):
            yield RuleUsage(rule.name)
            continue
        votes = np.bincount(
            opinions[mentions] if judged and len(mentions) else reviews, minlength=4
        )[1:]
        leaning = 1 + int(np.sign(votes[2] - votes[0]))
        shares = (
            float(votes[leaning] / votes.sum()),
            float(np.mean(reviews == Polarity.NEGATIVE.tag)),
        )
        yield RuleUsage(rule.name, len(reviews), len(mentions), POLARITIES[leaning], *shares)


def count_words(annotation: Annotation, aspect: Aspect, tags: Ints) -> Iterator[WordCount]:
    """The commonest of each list first."""
    program, index = annotation.program, annotation.annotator.runner.index
    for kind in WORD_KINDS:
        if not aspect.words(kind):
            continue
        spans = find_word_spans(annotation, program.named[f"{aspect.name}.{kind}"])
        counts = []
        for word in sorted(aspect.words(kind)):
            found = WordList(("LOWER", "LEMMA"), [Entry(word)], program.language).find(index)
            tokens = spans.start[spans.among(found)]
            tokens = tokens[tags.take(annotation.tokens.document_of(tokens)) > 0]
            reviews = _tags_at(annotation, tokens, tags)
            share = float(np.mean(reviews == Polarity.NEGATIVE.tag)) if len(reviews) else None
            counts.append(WordCount(kind, word, len(tokens), len(reviews), share))
        yield from sorted(counts, key=lambda each: -each.count)


def find_word_spans(annotation: Annotation, rule: CompiledRule) -> Spans:
    """Where the words of an aspect's list count."""
    claims = [c for c in annotation.claims_by(rule) if not isinstance(c.effect, Targeting)]
    if any(isinstance(effect, Extraction) for effect in rule.effects):
        claims = unvetoed([*claims, *annotation.claims(Veto)])
    return Spans.union(claim.spans for claim in claims)


def _reach(annotation: Annotation, rule: CompiledRule, number: int) -> tuple[Ints, Ints]:
    """The tokens where a rule has an effect, and the mentions that it finds or helps to score."""
    if any(isinstance(effect, Extraction) for effect in rule.effects):
        found, rules = annotation.mentions.credits
        return annotation.mentions.start[found[rules == number]], found[rules == number]
    reached = [_claim_reach(annotation, claim) for claim in annotation.claims_by(rule)]
    return joined(each[0] for each in reached), distinct(joined(each[1] for each in reached))


def _claim_reach(annotation: Annotation, claim: Claim) -> tuple[Ints, Ints]:
    if isinstance(claim.effect, Veto):
        return claim.first, joined([])
    opinions, ties, mentions = annotation.opinions, annotation.ties, annotation.mentions
    word = opinions.holding(claim.first)
    if isinstance(claim.effect, Targeting):
        mention = mentions.holding(claim.second[word >= 0])
        return claim.second[word >= 0][mention >= 0], mention[mention >= 0]
    return claim.first[word >= 0], ties.mention[np.isin(ties.word, word, kind="table")]


def _tags_at(annotation: Annotation, tokens: Ints, tags: Ints) -> Ints:
    """The tag of each review that counts and holds any of some tokens."""
    found = tags.take(distinct(annotation.tokens.document_of(tokens)))
    return found[found > 0]
