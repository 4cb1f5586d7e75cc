"""The opinion pack beside VADER, on SemEval-2014's test terms and on rated reviews.

The pack was developed on SemEval's training files and on the reviews of even index, so only the
test files and the other reviews are held out. VADER scores a term by its whole sentence, and
knows no Portuguese.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from aspectry import KnowledgeBase
from aspectry.dsl.model import POLARITIES
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.matching.opinions import tags_of
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.tokens import Ints, Mask
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs

Figures = tuple[str, int, float, float]  # the case, its size, ours and VADER's

TERMS = {"laptops": "Laptops_Test_Gold.xml", "restaurants": "Restaurants_Test_Gold.xml"}
REVIEWS = {"doctors": "en", "products-pt": "pt"}


def main(data: Path) -> None:
    print(f"{'':48}{'cases':>8}{'aspectry':>10}{'VADER':>8}")
    figures = [term_accuracy(name, data / "semeval2014" / file) for name, file in TERMS.items()]
    for name, language in REVIEWS.items():
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(Path(folder) / name, language, ["opinion"])
            base.add(data / name / "reviews.csv")
            figures += review_accuracy(name, base)
    for case, size, ours, theirs in figures:
        print(f"{case:48}{size:8,}{ours:10.3f}{theirs:8.3f}")


def term_accuracy(name: str, path: Path) -> Figures:
    """Over the terms that are positive, negative or neutral; those in conflict are left out."""
    gold, model = read_gold(path, "en"), DEFAULT_MODELS["en"]
    book = with_packs(Knowledge("en", model), ["opinion"]).rulebook
    ours = evaluate(book, "en", ParsedGold.parse(gold, model)).polarity_accuracy
    assert ours
    right = [
        span.polarity == POLARITIES[tag - 1]
        for text, tag in zip(gold.texts, _vader(text.text for text in gold.texts), strict=True)
        for span in text.spans
        if span.polarity
    ]
    return f"{name}, three-way accuracy", len(right), ours.share, float(np.mean(right))


def review_accuracy(name: str, base: KnowledgeBase) -> Iterator[Figures]:
    """Under 2.5 stars against over 3.5. A review tagged objective counts as wrong."""
    corpus = base.workspace.corpus()
    every = np.arange(len(corpus))
    ours, theirs = (
        tags_of(base.workspace.annotation().document_scores()),
        _vader(corpus.texts(every)),
    )
    for part, chosen in ("held out", every % 2 == 1), ("all", every >= 0):
        low, high = chosen & (corpus.ratings < 2.5), chosen & (corpus.ratings > 3.5)
        case = f"{name}, balanced accuracy, {part}"
        yield (
            case,
            int((low | high).sum()),
            _balanced(ours, low, high),
            _balanced(theirs, low, high),
        )


def _balanced(tags: Ints, low: Mask, high: Mask) -> float:
    return float(np.mean(tags[low] == 1) + np.mean(tags[high] == 3)) / 2


def _vader(texts: Iterable[str]) -> Ints:
    vader = SentimentIntensityAnalyzer()
    return tags_of(np.array([vader.polarity_scores(text)["compound"] for text in texts]))
