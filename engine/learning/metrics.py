"""Scores predictions against gold data, each beside a trivial baseline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...dsl.rulebook import Rulebook
from ...kb.scores import PRFScore, Rate, RuleScore, Scores
from ..io.gold.texts import name_key
from ..nlp.spans import Spans
from .parsed import ParsedGold
from .predictions import Predictions, predict

Label = tuple[int, str]  # a text, and the `name_key` of a category


def evaluate(book: Rulebook, language: str, parsed: ParsedGold) -> Scores:
    """Runs the rules with the ordinary engine, and scores their mentions."""
    return score(parsed, predict(book, language, parsed))


def score(parsed: ParsedGold, found: Predictions) -> Scores:
    """A span that is not aligned counts as a miss, and as a wrong polarity."""
    terms, nouns = found.terms, _find_noun_runs(parsed)
    row_of = {key: row for row, key in enumerate(found.keys.tolist()) if found.is_term[row]}
    spans = [*parsed.spans, *(each.span for each in parsed.unaligned)]
    lost = [None] * len(parsed.unaligned)
    matched = list(zip(spans, [*map(row_of.get, parsed.terms.keys.tolist()), *lost], strict=True))
    nominal = list(zip(spans, [*parsed.terms.among(nouns).tolist(), *lost], strict=True))
    judged = zip(spans, [*found.polarities, *lost], strict=True) if any(found.polarities) else ()
    named = [
        (span.implicit, key, key in map(name_key, found.aspects[row]))
        for span, row in matched
        if row is not None and (key := name_key(span.aspect or ""))
    ]

    def recall(implicit: bool) -> Rate | None:
        own = (row is not None for span, row in matched if span.implicit == implicit)
        return _rate(own, sum(bool(hit) for span, hit in nominal if span.implicit == implicit))

    def compare(measure: PRFScore, baseline: PRFScore) -> PRFScore:
        return replace(measure, baseline=baseline.f1)

    categories, unnamed = _score_categories(parsed, found)
    return Scores(
        parsed.gold.name,
        _score_rules(parsed, found),
        texts=len(parsed),
        spans=len(spans),
        unaligned=len(lost),
        exact=compare(*(score_exact(parsed, each) for each in (terms, nouns))),
        overlap=compare(*(score_overlap(parsed, each) for each in (terms, nouns))),
        weighted=compare(*(score_weighted(parsed, each, found.bounds) for each in (terms, nouns))),
        categories=categories,
        explicit_recall=recall(False),
        implicit_recall=recall(True),
        unnamed_recall=unnamed,
        polarity_accuracy=_accuracy((s.polarity, s.polarity == p) for s, p in judged if s.polarity),
        aspect_accuracy=_accuracy(each[1:] for each in named),
        clue_accuracy=_accuracy(each[1:] for each in named if each[0]),
    )


def score_f1(parsed: ParsedGold, found: Predictions) -> float:
    """Of exact spans or, if the gold data marks none, of categories."""
    categories = None if parsed.marks_spans else _score_categories(parsed, found)[0]
    return (categories or score_exact(parsed, found.terms)).f1


def score_exact(parsed: ParsedGold, found: Spans) -> PRFScore:
    """Of distinct token spans: one is right if it starts and ends where a gold span does."""
    hits = int(parsed.holds(found).sum())
    return PRFScore.of(hits, len(found), hits, len(parsed.spans) + len(parsed.unaligned))


def score_overlap(parsed: ParsedGold, found: Spans) -> PRFScore:
    """A span is right, and a gold span is found, if it shares a token with one of the others."""
    right, recalled = found.touches(parsed.terms).sum(), parsed.terms.touches(found).sum()
    wanted = len(parsed.spans) + len(parsed.unaligned)
    return PRFScore.of(int(right), len(found), int(recalled), wanted)


def score_weighted(parsed: ParsedGold, found: Spans, folds: Sequence[int] = ()) -> PRFScore:
    """Finding a term once credits all its gold occurrences, and each wrong term costs one.

    `folds` are the tokens at which folds start. A term found in one earns nothing in another.
    """
    fold_of = np.searchsorted(folds, parsed.tokens.bounds[:-1], side="right").tolist()
    gold = Counter(
        (fold, text.text[span.start : span.end].lower())
        for fold, text in zip(fold_of, parsed.gold.texts, strict=True)
        for span in text.spans
    )
    placed = zip(parsed.tokens.document_of(found.start), parsed.quote(found), strict=True)
    terms = {(fold_of[document], term.lower()) for document, term in placed}
    credit = sum(gold[term] for term in terms)
    return PRFScore.of(credit, credit + len(terms - gold.keys()), credit, gold.total())


def score_topics(parsed: ParsedGold, found: Predictions) -> dict[str, PRFScore]:
    """Each category by itself, the commonest first. Its baseline is to give it to every text."""
    given, topics = set(label_mentions(parsed, found)), {}
    for key, count in Counter(key for _, key in parsed.labels).most_common():
        own = [label for label in given if label and label[1] == key]
        hits = sum(label in parsed.labels for label in own)
        name = next(each.aspect for (_, other), each in parsed.labels.items() if other == key)
        baseline = 2 * count / (count + len(parsed))
        topics[name] = replace(PRFScore.of(hits, len(own), hits, count), baseline=baseline)
    return topics


def label_mentions(parsed: ParsedGold, found: Predictions) -> list[Label | None]:
    """The category that each mention claims for its text: its nearest ancestor in the gold data.

    A mention with no aspect claims none, nor does one of ENTITY where labels are ENTITY#ATTRIBUTE.
    """
    known = {key for _, key in parsed.labels}
    entities = {name_key(each.aspect.partition("#")[0]) for each in parsed.labels.values()} - known

    def nearest(lineage: Sequence[str]) -> str | None:
        keys = list(map(name_key, lineage))
        key = next((key for key in keys if key in known), keys[0] if keys else None)
        return None if key in entities else key

    keys = {lineage: nearest(lineage) for lineage in set(found.aspects)}
    pairs = zip(parsed.tokens.document_of(found.start).tolist(), found.aspects, strict=True)
    return [(text, key) if (key := keys[lineage]) else None for text, lineage in pairs]


def laplace_precision(hits: int, errors: int) -> float:
    return (hits + 1) / (hits + errors + 2)


def _find_noun_runs(parsed: ParsedGold) -> Spans:
    """The baseline for spans: every run of nouns is a term."""
    tokens = parsed.tokens
    noun = np.isin(tokens.values["POS"], ["NOUN", "PROPN"])[tokens.column("POS")]
    runs_on = noun[1:] & noun[:-1] & (np.diff(tokens.sentence) == 0)
    first, last = noun & ~np.append(False, runs_on), noun & ~np.append(runs_on, False)
    return Spans(np.flatnonzero(first), np.flatnonzero(last) + 1)


def _score_rules(parsed: ParsedGold, found: Predictions) -> tuple[RuleScore, ...]:
    hits, errors, alone = Counter[str](), Counter[str](), Counter[str]()
    columns = found.rules, found.is_term, parsed.holds(found), label_mentions(parsed, found)
    for rules, is_term, marked, label in zip(*columns, strict=True):
        if is_term or (label and parsed.labels):
            right = marked if is_term else label in parsed.labels
            if not is_term:  # a rule that only found the term is not judged by its topic
                rules = [name for name in rules if name.endswith(".weights")] or rules
            (hits if right else errors).update(rules)
            alone.update(rules if right and len(rules) == 1 else ())
    return tuple(
        RuleScore(n, hits[n], errors[n], alone[n], laplace_precision(hits[n], errors[n]))
        for n in found.extractors
        if parsed.marks_spans or hits[n] or errors[n]
    )


def _score_categories(
    parsed: ParsedGold, found: Predictions
) -> tuple[PRFScore | None, Rate | None]:
    """Scores the pairs of a text and a category.

    The baseline gives every text the commonest categories, as many as make the best F1.
    """
    if not (wanted := parsed.labels):
        return None, None
    given = set(filter(None, label_mentions(parsed, found)))
    hits, ranked = len(given & wanted.keys()), Counter(key for _, key in wanted).most_common()
    sizes = np.arange(1, len(ranked) + 1) * len(parsed)
    baselines = 2 * np.cumsum([count for _, count in ranked]) / (sizes + len(wanted))
    guessed = dict(ranked[: baselines.argmax() + 1])
    unnamed = [label for label, each in wanted.items() if not each.named and parsed.marks_spans]
    return (
        replace(PRFScore.of(hits, len(given), hits, len(wanted)), baseline=float(baselines.max())),
        _rate((label in given for label in unnamed), sum(key in guessed for _, key in unnamed)),
    )


def _accuracy(cases: Iterable[tuple[object, bool]]) -> Rate | None:
    """From gold answers and whether each was given. The baseline always gives the commonest."""
    cases = list(cases)
    commonest = max(Counter(answer for answer, _ in cases).values(), default=0)
    return _rate((right for _, right in cases), commonest)


def _rate(outcomes: Iterable[bool], baseline: int) -> Rate | None:
    counts = Counter(outcomes)
    return Rate(counts[True], counts.total(), baseline / counts.total()) if counts else None
