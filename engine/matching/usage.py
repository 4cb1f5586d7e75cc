"""Counts what each rule, and each word of an aspect, does in some reviews."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...dsl.model import POLARITIES, WORD_KINDS, Aspect, Entry, Polarity, Veto, WordKind
from ...kb.usage import RuleUsage
from ..nlp.spans import Spans
from ..nlp.tokens import Ints
from .annotation import Annotation
from .claims import Claim
from .index import concatenate, distinct
from .mentions import apply_vetoes
from .program import CompiledRule, Extraction, Program, Targeting
from .words import WordList


@dataclass(frozen=True)
class WordCount:
    """How often a word of an aspect counts, and the negative share of the reviews where it does."""

    kind: WordKind
    word: str
    count: int
    reviews: int
    negative_share: float | None


def tally_rules(annotation: Annotation, tags: Ints) -> Ints:
    """For each rule, its reviews and then its mentions, by tag. The tallies of shards add up.

    Reviews with the tag 0 are left out.
    """
    tallies = np.zeros((len(annotation.program.rules), 2, len(POLARITIES)), np.int64)
    for number, rule in enumerate(annotation.program.rules):
        tokens, mentions = _reach(annotation, rule, number)
        mentions = mentions[tags.take(annotation.documents.take(mentions)) > 0]
        opinions = annotation.mention_tags.take(mentions)
        tallies[number] = _tally(_tags_at(annotation, tokens, tags)), _tally(opinions)
    return tallies


def describe_usage(program: Program, tallies: Ints) -> Iterator[RuleUsage]:
    judged = program.has_opinions
    for rule, (reviews, mentions) in zip(program.rules, tallies.tolist(), strict=True):
        if not any(reviews):
            yield RuleUsage(rule.name)
            continue
        votes = mentions if judged and any(mentions) else reviews
        leaning = 1 + int(np.sign(votes[2] - votes[0]))
        shares = votes[leaning] / sum(votes), reviews[0] / sum(reviews)
        yield RuleUsage(rule.name, sum(reviews), sum(mentions), POLARITIES[leaning], *shares)


def count_words(shards: Iterable[tuple[Annotation, Ints]], aspect: Aspect) -> list[WordCount]:
    """In some annotations, each with its reviews' tags. The commonest of each list first."""
    words: list[tuple[WordKind, str]] = [
        (kind, word) for kind in WORD_KINDS for word in sorted(aspect.words(kind))
    ]
    totals = np.zeros((len(words), 3), np.int64)
    for annotation, tags in shards:
        program, index = annotation.program, annotation.annotator.runner.index
        lists = {kind: program.named[f"{aspect.name}.{kind}"] for kind, _ in words}
        spans = {kind: find_word_spans(annotation, rule) for kind, rule in lists.items()}
        for total, (kind, word) in zip(totals, words, strict=True):
            found = WordList(("LOWER", "LEMMA"), [Entry(word)], program.language).find(index)
            tokens = spans[kind].start[spans[kind].among(found)]
            tokens = tokens[tags.take(annotation.tokens.document_of(tokens)) > 0]
            reviews = _tags_at(annotation, tokens, tags)
            total += len(tokens), len(reviews), np.sum(reviews == Polarity.NEGATIVE.tag)
    counts = (
        WordCount(kind, word, count, reviews, negative / reviews if reviews else None)
        for (kind, word), (count, reviews, negative) in zip(words, totals.tolist(), strict=True)
    )
    return sorted(counts, key=lambda each: (list(WORD_KINDS).index(each.kind), -each.count))


def find_word_spans(annotation: Annotation, rule: CompiledRule) -> Spans:
    """Where the words of an aspect's list count."""
    claims = [c for c in annotation.claims_by(rule) if not isinstance(c.effect, Targeting)]
    if any(isinstance(effect, Extraction) for effect in rule.effects):
        claims = apply_vetoes([*claims, *annotation.claims(Veto)])
    return Spans.union(claim.spans for claim in claims)


def _reach(annotation: Annotation, rule: CompiledRule, number: int) -> tuple[Ints, Ints]:
    """The tokens where a rule has an effect, and the mentions that it finds or helps to score."""
    if any(isinstance(effect, Extraction) for effect in rule.effects):
        found, rules = annotation.mentions.credits
        return annotation.mentions.start[found[rules == number]], found[rules == number]
    reached = [_claim_reach(annotation, claim) for claim in annotation.claims_by(rule)]
    return concatenate(each[0] for each in reached), distinct(
        concatenate(each[1] for each in reached)
    )


def _claim_reach(annotation: Annotation, claim: Claim) -> tuple[Ints, Ints]:
    if isinstance(claim.effect, Veto):
        return claim.first, concatenate([])
    opinions, ties, mentions = annotation.opinions, annotation.ties, annotation.mentions
    word = opinions.holding(claim.first)
    if isinstance(claim.effect, Targeting):
        mention = mentions.holding(claim.second[word >= 0])
        return claim.second[word >= 0][mention >= 0], mention[mention >= 0]
    return claim.first[word >= 0], ties.mention[np.isin(ties.word, word, kind="table")]


def _tally(tags: Ints) -> Ints:
    return np.bincount(tags, minlength=1 + len(POLARITIES))[1:]


def _tags_at(annotation: Annotation, tokens: Ints, tags: Ints) -> Ints:
    """The tag of each review that counts and holds any of some tokens."""
    found = tags.take(distinct(annotation.tokens.document_of(tokens)))
    return found[found > 0]
