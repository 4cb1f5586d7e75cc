"""The default learner's spans beside those of a CRF and of a dictionary.

SemEval has its official splits. The Portuguese sets have five contiguous folds, pooled, and the
learner is not told which spans are implicit, except to measure how it names them. No setting is to
be chosen on these five. The development sets are for that, and share no text with them.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np

from aspectry.dsl.model import Entry
from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.clues import with_clues
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.default import learn
from aspectry.engine.learning.metrics import score
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.predictions import Predictions, pool_folds, predict
from aspectry.engine.learning.task import Learner, LearningTask
from aspectry.engine.learning.terms.learner import learn_terms
from aspectry.engine.matching.spans import drop_overlaps
from aspectry.engine.matching.words import WordList
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.spans import Spans
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs
from aspectry.kb.query.table import Table
from aspectry.kb.scores import Rate
from aspectry.shell.render.tables import print_table

from .crf import crf_spans

LAPTOPS = "semeval2014/Laptop_Train_v2.xml", "semeval2014/Laptops_Test_Gold.xml"
RESTAURANTS = "semeval2014/Restaurants_Train_v2.xml", "semeval2014/Restaurants_Test_Gold.xml"
# A file, and how many of its first texts to read. The last third of those is held out.
DEVELOPMENT = {
    "ABSAPT": ("gold-formats/absapt-train.csv", "pt", None),
    "ACOS laptops": ("gold-formats/acos-laptops.tsv", "en", None),
    "OATS food": ("gold-formats/oats-food.xml", "en", 3500),
}
DOMAINS = ("camera", "livro", "smartphone")
FOLDS = 5

Split = tuple[ParsedGold, ParsedGold]


def main(data: Path) -> None:
    rows, naming = [], []
    for name, files in ("laptops", LAPTOPS), ("restaurants", RESTAURANTS):
        training, test = (_parse(data / file, "en") for file in files)
        rows += _compare(name, [(training, test)], test)
    for name in DOMAINS:
        plain = _parse(data / "implicit-pt" / f"domain_{name}_IOB.csv", "pt")
        clues = with_clues(plain.gold, data / "implicit-pt" / "clue_types.csv")
        marked = ParsedGold.align(clues, plain.tokens)
        rows += _compare(name, list(plain.folds(FOLDS)), marked)
        told = score(marked, _run_learner(list(marked.folds(FOLDS)))[0])
        rates = told.implicit_recall, told.clue_accuracy
        naming.append((name, 100 * told.exact.f1, *map(_share, rates)))
    for name, (file, language, most) in DEVELOPMENT.items():
        *_, (training, test) = _parse(data / file, language, most).folds(3)
        rows += _compare(f"{name} (development)", [(training, test)], test, learn_terms)
    print_table(Table.of("corpus by exact_F1 weighted_F implicit bytes", rows))
    print("\nWith the training clues and their aspects marked")
    print_table(Table.of("corpus exact_F1 found named", naming))


def learning_timings(data: Path) -> Iterator[tuple[str, str, float, str, float]]:
    """(step, case, our CPU seconds, peer, its seconds). The large sets repeat their sentences."""
    for name, (file, _) in ("laptops", LAPTOPS), ("restaurants", RESTAURANTS):
        whole = _parse(data / file, "en")
        for size in 3_000, 30_000:
            gold = whole.subset(np.arange(size) * 3_000 // size)
            peer = crf_spans(gold, gold.subset(np.arange(1)).tokens, DEFAULT_MODELS["en"])[1]
            task, began = _make_task(gold), process_time()
            learn_terms(task)
            yield "Learn", f"{size:,} sentences, {name}", process_time() - began, "CRFsuite", peer


@cache
def _parse(path: Path, language: str, most: int | None = None) -> ParsedGold:
    gold = read_gold(path, language)
    return ParsedGold.parse(replace(gold, texts=gold.texts[:most]), DEFAULT_MODELS[language])


def _make_task(gold: ParsedGold) -> LearningTask:
    language, model = gold.gold.language, DEFAULT_MODELS[gold.gold.language]
    book = with_packs(Knowledge(language, model), ["opinion"]).rulebook
    return LearningTask(gold, book, language, model)


def _run_learner(splits: list[Split], learner: Learner = learn) -> tuple[Predictions, int]:
    """Scores the text of each rule file. Also returns the size of the last, in bytes."""
    parts, text = [], ""
    for training, test in splits:
        task = _make_task(training)
        text = "\n\n".join(map(print_definition, learner(task)))
        parts.append(predict(task.given.plus(Rulebook.parse(text)), task.language, test))
    return pool_folds(parts), len(text.encode())


def _look_up(training: ParsedGold, test: ParsedGold) -> Spans:
    """A dictionary of the training terms that are marked at half of their occurrences or more."""

    def find(terms: set[str], gold: ParsedGold) -> Spans:
        words = WordList(("LOWER",), list(map(Entry, terms)), gold.gold.language)
        return drop_overlaps(words.find(gold.annotator.runner.index))

    marked = Counter(map(str.lower, training.quote(training.terms)))
    seen = Counter(map(str.lower, training.quote(find(set(marked), training))))
    return find({term for term in marked if 2 * marked[term] >= seen[term]}, test)


def _compare(
    name: str, splits: list[Split], gold: ParsedGold, learner: Learner = learn
) -> Iterator[tuple]:
    model = DEFAULT_MODELS[gold.gold.language]
    for by, (found, size) in {
        "rules": _run_learner(splits, learner),
        "CRF": (pool_folds([_bare(crf_spans(a, b.tokens, model)[0], b) for a, b in splits]), None),
        "dictionary": (pool_folds([_bare(_look_up(a, b), b) for a, b in splits]), None),
    }.items():
        scores = score(gold, found)
        figures = 100 * scores.exact.f1, 100 * scores.weighted.f1, _share(scores.implicit_recall)
        yield name, by, *figures, size


def _bare(spans: Spans, gold: ParsedGold) -> Predictions:
    nothing, terms, sides = [()] * len(spans), np.ones(len(spans), bool), [None] * len(gold.spans)
    bounds = 0, len(gold.tokens)
    return Predictions(spans.start, spans.end, nothing, nothing, terms, sides, (), bounds)


def _share(rate: Rate | None) -> str | None:
    return rate and f"{rate.share:.0%} ({rate.right}/{rate.cases})"
