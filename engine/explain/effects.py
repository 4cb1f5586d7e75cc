"""What a change of rules does to the mentions in the stored reviews."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ...kb.knowledge import Audit
from ..corpus.corpus import Corpus
from ..learning.metrics import score_f1
from ..learning.parsed import ParsedGold
from ..learning.predictions import read_predictions
from ..matching.annotation import Annotation
from ..matching.excerpts import excerpt
from ..matching.mentions import NO_ASPECT, Mentions
from ..matching.opinions import tags_of
from ..matching.program import Program
from ..nlp.tokens import Ints, Mask

EXAMPLES = 3

ChangeKind = Literal["gained", "lost", "now negative", "now objective", "now positive"]


@dataclass(frozen=True)
class MentionChange:
    """The mentions of one aspect, or of none, that came, went or changed polarity."""

    kind: ChangeKind
    aspect: str | None
    mentions: int
    examples: tuple[str, ...]


@dataclass(frozen=True)
class EditEffect:
    """`changes` is None with no stored reviews, and F1 is None with no gold data."""

    changes: tuple[MentionChange, ...] | None
    f1_before: float | None = None
    f1_after: float | None = None
    audits: tuple[tuple[Audit, Audit], ...] = ()  # those whose scores changed, before and after


def compare_mentions(
    corpus: Corpus, before: Annotation, after: Annotation
) -> Iterator[MentionChange]:
    """A mention stays the same one for as long as it keeps its span and its aspect.

    A term that takes an aspect, or loses it, counts only as gained or lost by that aspect.
    """
    old, new = before.mentions, after.mentions
    numbers = {name: number for number, name in enumerate(after.program.aspects)}
    went, came = (
        set(before.program.aspects) - set(numbers),
        set(numbers) - set(before.program.aspects),
    )
    renamed = dict(zip(went, came, strict=True)) if len(went) == len(came) == 1 else {}
    translated = [numbers.get(renamed.get(name, name), -2) for name in before.program.aspects]
    aspect = np.array([*translated, -1]).take(old.aspect)
    was = np.flatnonzero(np.isin(old.start, new.start, kind="table"))
    now = np.searchsorted(new.start, old.start.take(was))
    same = (new.end.take(now) == old.end.take(was)) & (new.aspect.take(now) == aspect.take(was))
    was, now = was[same], now[same]
    gained, lost = _others(now, len(new)), _others(was, len(old))
    yield from _by_aspect("gained", corpus, after, gained & ~_is_recast(new, gained, old, lost))
    yield from _by_aspect("lost", corpus, before, lost & ~_is_recast(old, lost, new, gained))
    earlier, later = tags_of(before.mention_scores.take(was)), tags_of(after.mention_scores)[now]
    kinds: tuple[ChangeKind, ...] = "now negative", "now objective", "now positive"
    for tag, kind in enumerate(kinds, 1):
        if len(rows := now[(later == tag) & (earlier != tag)]):
            yield MentionChange(
                kind, None, len(rows), quote_spans(corpus, new.start[rows], new.end[rows])
            )


def merge_changes(changes: Iterable[MentionChange]) -> tuple[MentionChange, ...]:
    """Adds up the changes of several shards."""
    groups: dict[tuple[ChangeKind, str | None], list[MentionChange]] = {}
    for change in changes:
        groups.setdefault((change.kind, change.aspect), []).append(change)
    merged, kinds = [], get_args(ChangeKind)
    for key, group in groups.items():
        examples = [example for change in group for example in change.examples]
        shown = tuple(examples[place] for place in spread(len(examples), EXAMPLES))
        merged.append(MentionChange(*key, sum(change.mentions for change in group), shown))
    return tuple(sorted(merged, key=lambda c: (kinds.index(c.kind), not c.aspect, -c.mentions)))


def measure_f1(program: Program, gold: ParsedGold) -> float:
    return score_f1(gold, read_predictions(gold.annotator.annotate(program), gold))


def quote_spans(corpus: Corpus, start: Ints, end: Ints, count: int = EXAMPLES) -> tuple[str, ...]:
    """A few spans in their context, from all over the corpus."""
    rows = spread(len(start), count)
    texts = corpus.texts(corpus.tokens.document_of(start.take(rows)))
    starts, ends = corpus.tokens.characters(start.take(rows), end.take(rows))
    places = zip(texts, starts.tolist(), ends.tolist(), strict=True)
    return tuple(excerpt(text, a, b, max(12, (70 - b + a) // 2)) for text, a, b in places)


def spread(size: int, count: int) -> Ints:
    """Up to `count` evenly spaced places among `size`."""
    count = min(count, size)
    return (2 * np.arange(count) + 1) * size // (2 * count or 1)


def _is_recast(mentions: Mentions, changed: Mask, others: Mentions, rivals: Mask) -> Mask:
    """Which `changed` mentions have no aspect, and overlap one of the `rivals` that has."""
    recast = changed & (mentions.aspect == NO_ASPECT)
    recast[recast] = mentions[recast].touches(others[rivals & (others.aspect != NO_ASPECT)])
    return recast


def _others(rows: Ints, size: int) -> Mask:
    others = np.ones(size, bool)
    others[rows] = False
    return others


def _by_aspect(
    kind: ChangeKind, corpus: Corpus, annotation: Annotation, among: Mask
) -> Iterator[MentionChange]:
    mentions, names = annotation.mentions, (*annotation.program.aspects, None)
    for aspect in np.unique(mentions.aspect[among]).tolist():
        rows = np.flatnonzero(among & (mentions.aspect == aspect))
        quoted = quote_spans(corpus, mentions.start.take(rows), mentions.end.take(rows))
        yield MentionChange(kind, names[aspect], len(rows), quoted)
