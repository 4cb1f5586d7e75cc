"""The opinion pack beside DistilBERT and VADER: on sentences, gold terms and rated reviews.

Only data that the pack was not developed on is scored: the second half of each sentence file and of
the Portuguese files, SemEval-2014's test files, and doctor reviews of odd index. VADER scores a
term by its whole sentence. Neither peer knows Portuguese.
"""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from aspectry.dsl.model import POLARITIES
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.polarity import learn_polarity
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.opinions import tags_of
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.parsing import parse_texts
from aspectry.engine.nlp.tokens import Ints, Mask
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs

from .distilbert import recall_complaints

Figures = tuple[str, int, float, str, float]  # the case, its size, ours, the peer and its figure

TERMS = {"laptops": "Laptops_Test_Gold.xml", "restaurants": "Restaurants_Test_Gold.xml"}


def main(data: Path) -> None:
    print(f"{'':52}{'cases':>8}{'aspectry':>10}  peer")
    for case, size, ours, peer, theirs in measure(data):
        print(f"{case:52}{size:8,}{100 * ours:10.1f}  {peer} {100 * theirs:.1f}", flush=True)


def measure(data: Path) -> Iterator[Figures]:
    for name, file in TERMS.items():
        yield score_terms(name, data / "semeval2014" / file)
    yield from score_learning(data / "gold-formats" / "absapt-train.csv")
    doctors = _read(data / "doctors" / "reviews.csv")[1::16]
    yield score_reviews("doctors", [(row["text"], row["rating"]) for row in doctors], "en")
    products = _second_half(_read(data / "products-pt" / "reviews.csv"))
    rated = [(row["review_text"], row["overall_rating"]) for row in products]
    yield score_reviews("products-pt", rated, "pt")
    for name in "laptops", "food":
        yield score_sentences(name, _second_half(_read(data / "sentences" / f"{name}.csv")))


def score_sentences(name: str, rows: Sequence[dict[str, str]]) -> Figures:
    texts = [row["text"] for row in rows]
    gold = np.array([row["polarity"] == "negative" for row in rows])
    ours, theirs = (
        2 * (found & gold).sum() / (found.sum() + gold.sum())
        for found in (_tag(texts, "en") == 1, recall_complaints(texts))
    )
    return f"{name}, F1 of negative sentences", len(rows), ours, "DistilBERT", theirs


def score_terms(name: str, path: Path) -> Figures:
    """Over the terms that are positive, negative or neutral; those in conflict are left out."""
    gold = read_gold(path, "en")
    ours = _accuracy(_pack("en"), ParsedGold.parse(gold, DEFAULT_MODELS["en"]))
    right = [
        span.polarity == POLARITIES[tag - 1]
        for text, tag in zip(gold.texts, _vader(text.text for text in gold.texts), strict=True)
        for span in text.spans
        if span.polarity
    ]
    return f"{name}, three-way accuracy", len(right), ours, "VADER", float(np.mean(right))


def score_learning(path: Path) -> Iterator[Figures]:
    """Learns on the first half of the reviews, and scores the terms of the second."""
    model, book = DEFAULT_MODELS["pt"], _pack("pt")
    held_out, training = next(ParsedGold.parse(read_gold(path, "pt"), model).folds(2))
    learned = book.plus(learn_polarity(LearningTask(training, book, "pt", model)))
    positive = [span.polarity == "positive" for span in held_out.spans if span.polarity]
    for name, rules in ("the pack", book), ("after learn", learned):
        case, ours = f"ABSAPT, three-way accuracy, {name}", _accuracy(rules, held_out)
        yield case, len(positive), ours, "always positive", float(np.mean(positive))


def score_reviews(name: str, rated: Iterable[tuple[str, str]], language: str) -> Figures:
    """Under 2.5 stars against over 3.5. A review tagged objective counts as wrong."""
    kept = [(text, float(stars)) for text, stars in rated if not 2.5 <= float(stars) <= 3.5]
    texts, low = [text for text, _ in kept], np.array([stars < 2.5 for _, stars in kept])
    ours, theirs = (_balanced(tags, low) for tags in (_tag(texts, language), _vader(texts)))
    return f"{name}, balanced accuracy", len(texts), ours, "VADER", theirs


@cache
def _pack(language: str) -> Rulebook:
    return with_packs(Knowledge(language, DEFAULT_MODELS[language]), ["opinion"]).rulebook


def _tag(texts: Sequence[str], language: str) -> Ints:
    annotator = Annotator(parse_texts(texts, DEFAULT_MODELS[language]))
    return tags_of(annotator.annotate(compile_rules(_pack(language), language)).document_scores())


def _accuracy(book: Rulebook, parsed: ParsedGold) -> float:
    rate = evaluate(book, parsed.gold.language, parsed).polarity_accuracy
    assert rate
    return rate.share


def _balanced(tags: Ints, low: Mask) -> float:
    return float(np.mean(tags[low] == 1) + np.mean(tags[~low] == 3)) / 2


def _vader(texts: Iterable[str]) -> Ints:
    vader = SentimentIntensityAnalyzer()
    return tags_of(np.array([vader.polarity_scores(text)["compound"] for text in texts]))


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _second_half(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    return rows[len(rows) // 2 :]
