"""Learned aspects beside two classifiers, on texts that are labelled with their topics.

SemEval has its official splits. The other sets train on their first texts and test on the next.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.svm import LinearSVC

from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.default import learn
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.scorecards import join_sentences
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.nlp.embeddings import Vectors, embed, unit
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.tokens import Tokens
from aspectry.kb.query.table import Table
from aspectry.shell.render.tables import print_table

# A training file, and a test file or the number of its texts to train on.
CORPORA = {
    "NHS": ("topics/patients.csv", 4000),
    "OATS food": ("gold-formats/oats-food.xml", 4000),
    "laptops 2016": ("gold-formats/laptops16-train.xml", "gold-formats/laptops16-test.xml"),
    "restaurants": (
        "semeval2014/Restaurants_Train_v2.xml",
        "semeval2014/Restaurants_Test_Gold.xml",
    ),
}
FEW, MOST_TESTED, FOLDS = 300, 2000, 3


def main(data: Path) -> None:
    rows = []
    for name, source in CORPORA.items():
        whole, test = _split(data, *source)
        few = whole.subset(np.arange(FEW) * len(whole) // FEW)
        for training, stored in (whole, None), (few, None), (few, whole.tokens):
            case = f"{len(training):,}" + ", with all stored" * bool(stored)
            peers = [None] * 3 if stored else _run_peers(training, test)
            rows.append((name, case, *peers, *_run_learner(training, stored, test)))
    columns = "corpus labelled TF-IDF TF-IDF_tuned MiniLM_tuned rules unnamed aspects bytes"
    print_table(Table.of(columns, rows))


def _split(data: Path, training: str, test: str | int) -> tuple[ParsedGold, ParsedGold]:
    def parse(file: str, most: int | None = None) -> ParsedGold:
        gold = read_gold(data / file, "en")
        return ParsedGold.parse(replace(gold, texts=gold.texts[:most]), DEFAULT_MODELS["en"])

    if isinstance(test, str):
        return parse(training), parse(test)
    whole = parse(training, test + MOST_TESTED)
    return whole.subset(np.arange(test)), whole.subset(np.arange(test, len(whole)))


def _run_learner(training: ParsedGold, stored: Tokens | None, test: ParsedGold) -> tuple:
    """Scores the text of the rule file, and gives its size."""
    task = LearningTask(training, Rulebook(), "en", DEFAULT_MODELS["en"], stored)
    book = Rulebook.parse(text := "\n\n".join(map(print_definition, learn(task))))
    scores = evaluate(book, "en", test)
    assert scores.categories
    unnamed = (rate := scores.unnamed_recall) and f"{rate.right}/{rate.cases}"
    return 100 * scores.categories.f1, unnamed, len(book.aspects), len(text.encode())


def _run_peers(training: ParsedGold, test: ParsedGold) -> list[float]:
    """Micro F1 of a classifier for each category. A tuned one has the threshold that is best by
    folds of the training texts. Untuned, the logistic regression would be a straw man."""
    keys = [key for key, count in Counter(key for _, key in training.labels).items() if count > 2]
    known, wanted = (
        np.array([[(n, key) in gold.labels for key in keys] for n in range(len(gold))])
        for gold in (training, test)
    )

    def decide(classifier: Any, rows: Any, labels: Any, new: Any) -> Any:
        columns = (
            classifier.fit(rows, y).decision_function(new) if y.any() else np.full(new.shape[0], -9)
            for y in labels.T
        )
        return np.column_stack(list(columns))

    def compare(classifier: Any, rows: Any, new: Any) -> list[float]:
        fold = np.arange(len(known)) * FOLDS // len(known)
        parts = [(rows[fold != n], known[fold != n], rows[fold == n]) for n in range(FOLDS)]
        held_out = np.vstack([decide(classifier, *part) for part in parts])
        precision, recall, thresholds = precision_recall_curve(known.ravel(), held_out.ravel())
        best = thresholds[np.argmax(precision * recall / (precision + recall + 1e-9))]
        scores = decide(classifier, rows, known, new)
        found = scores > 0, scores >= best
        return [float(200 * (f & wanted).sum() / (f.sum() + len(test.labels))) for f in found]

    texts = [[each.text for each in gold.gold.texts] for gold in (training, test)]
    bags = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(texts[0])
    svm = compare(LinearSVC(class_weight="balanced", random_state=0), *map(bags.transform, texts))
    return [*svm, compare(LogisticRegression(C=10), _embed(training), _embed(test))[1]]


def _embed(gold: ParsedGold) -> Vectors:
    """The mean of each text's sentences, so that the encoder cuts no long text short."""
    sentences, tokens = embed(join_sentences(gold.tokens), "en"), gold.tokens
    sums = np.zeros((len(gold), sentences.shape[1]))
    np.add.at(sums, tokens.document_of(tokens.sentence_bounds[:-1]), sentences)
    return unit(sums)
