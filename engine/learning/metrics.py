"""Scores predictions against gold data."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ...dsl.rulebook import Rulebook
from ...kb.scores import PRFScore, Rate, RuleScore, Scores
from ..io.gold.texts import name_key
from ..nlp.spans import Spans
from ..nlp.tokens import Ints
from .parsed import ParsedGold, span_keys
from .predictions import Predictions, predict


def evaluate(book: Rulebook, language: str, parsed: ParsedGold) -> Scores:
    """Runs the rules with the ordinary engine, and scores their mentions."""
    return score(parsed, predict(book, language, parsed))


def score(parsed: ParsedGold, found: Predictions) -> Scores:
    """A span that is not aligned counts as a miss, and as a wrong polarity."""
    row_of = {key: row for row, key in enumerate(span_keys(found.start, found.end).tolist())}
    rows = [row_of.get(key) for key in span_keys(parsed.start, parsed.end).tolist()]
    spans = [*parsed.spans, *(each.span for each in parsed.unaligned)]
    lost = [None] * len(parsed.unaligned)
    matched = list(zip(spans, [*rows, *lost], strict=True))
    judged = zip(spans, [*found.polarities, *lost], strict=True) if any(found.polarities) else ()
    named = [
        (span.implicit, name_key(span.aspect) in map(name_key, found.aspects[row]))
        for span, row in matched
        if span.aspect and row is not None
    ]
    categories, unnamed = _categories(parsed, found)
    return Scores(
        parsed.gold.name,
        _rule_scores(parsed, found),
        texts=len(parsed),
        spans=len(spans),
        unaligned=len(lost),
        exact=exact(parsed, found.start, found.end),
        overlap=overlap(parsed, found.start, found.end),
        weighted=weighted(parsed, found.start, found.end, found.bounds),
        categories=categories,
        explicit_recall=_rate(row is not None for span, row in matched if not span.implicit),
        implicit_recall=_rate(row is not None for span, row in matched if span.implicit),
        unnamed_recall=unnamed,
        polarity_accuracy=_rate(span.polarity == given for span, given in judged if span.polarity),
        aspect_accuracy=_rate(right for _, right in named),
        clue_accuracy=_rate(right for implicit, right in named if implicit),
    )


def exact(parsed: ParsedGold, start: Ints, end: Ints) -> PRFScore:
    """Of distinct token spans: one is right if it starts and ends where a gold span does."""
    hits = int(parsed.holds(Spans(start, end)).sum())
    return PRFScore.of(hits, len(start), hits, len(parsed.spans) + len(parsed.unaligned))


def overlap(parsed: ParsedGold, start: Ints, end: Ints) -> PRFScore:
    """A span is right, and a gold span is found, if it shares a token with one of the others."""

    def touching(these: tuple[Ints, Ints], those: tuple[Ints, Ints]) -> int:
        begun = np.searchsorted(np.sort(those[0]), these[1])
        return int((begun > np.searchsorted(np.sort(those[1]), these[0], side="right")).sum())

    found, gold = (start, end), (parsed.start, parsed.end)
    wanted = len(parsed.spans) + len(parsed.unaligned)
    return PRFScore.of(touching(found, gold), len(start), touching(gold, found), wanted)


def weighted(parsed: ParsedGold, start: Ints, end: Ints, folds: Sequence[int] = ()) -> PRFScore:
    """Finding a term once credits all its gold occurrences, and each wrong term costs one.

    `folds` are the tokens at which folds start. A term found in one earns nothing in another.
    """
    fold_of = np.searchsorted(folds, parsed.tokens.bounds[:-1], side="right").tolist()
    gold = Counter(
        (fold, text.text[span.start : span.end].lower())
        for fold, text in zip(fold_of, parsed.gold.texts, strict=True)
        for span in text.spans
    )
    found = zip(parsed.tokens.document_of(start), parsed.written(start, end), strict=True)
    terms = {(fold_of[document], term.lower()) for document, term in found}
    credit = sum(gold[term] for term in terms)
    return PRFScore.of(credit, credit + len(terms - gold.keys()), credit, gold.total())


def laplace(hits: int, errors: int) -> float:
    return (hits + 1) / (hits + errors + 2)


def _rule_scores(parsed: ParsedGold, found: Predictions) -> tuple[RuleScore, ...]:
    hits, errors, alone = Counter[str](), Counter[str](), Counter[str]()
    for right, rules in zip(parsed.holds(Spans(found.start, found.end)), found.rules, strict=True):
        (hits if right else errors).update(rules)
        alone.update(rules if right and len(rules) == 1 else ())
    return tuple(
        RuleScore(name, hits[name], errors[name], alone[name], laplace(hits[name], errors[name]))
        for name in found.extractors
    )


def _categories(parsed: ParsedGold, found: Predictions) -> tuple[PRFScore | None, Rate | None]:
    """Scores the pairs of a text and an aspect. A mention counts for the nearest gold ancestor."""
    listed = [(d, c) for d, text in enumerate(parsed.gold.texts) for c in text.categories]
    if not listed:
        return None, None
    wanted = {(document, name_key(category.aspect)) for document, category in listed}
    known = {name for _, name in wanted}
    given = {
        (document, next((key for key in map(name_key, lineage) if key in known), lineage[0]))
        for document, lineage in zip(
            parsed.tokens.document_of(found.start).tolist(), found.aspects, strict=True
        )
        if lineage
    }
    unnamed = wanted - {(document, name_key(c.aspect)) for document, c in listed if c.named}
    hits = len(given & wanted)
    return PRFScore.of(hits, len(given), hits, len(wanted)), _rate(p in given for p in unnamed)


def _rate(outcomes: Iterable[bool]) -> Rate | None:
    counts = Counter(outcomes)
    return Rate(counts[True], counts.total()) if counts else None
