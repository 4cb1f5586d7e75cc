"""The default learner beside a CRF: accuracy, the naming of clues, and speed.


SemEval-2014 has its official split. The Portuguese sets have five contiguous folds, pooled, and the
learner is not told which of their spans are implicit, except to measure how it names them.
"""

from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np

from aspectry.dsl.model import Definition
from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.clues import read_clues, with_clues
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.default.learner import learn
from aspectry.engine.learning.default.likeness import nearest_aspects
from aspectry.engine.learning.default.vectors import vectors_of
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.learning.metrics import score
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.predictions import Predictions, pool_folds, predict
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.tokens import Ints
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs
from aspectry.kb.query.table import Table
from aspectry.kb.scores import Rate, Scores
from aspectry.shell.render.tables import print_table

from .crf import crf_spans

SEMEVAL = {
    "laptops": ("Laptop_Train_v2.xml", "Laptops_Test_Gold.xml"),
    "restaurants": ("Restaurants_Train_v2.xml", "Restaurants_Test_Gold.xml"),
}
DOMAINS = ("camera", "livro", "smartphone")
FOLDS = 5

Split = tuple[ParsedGold, ParsedGold]


def main(data: Path) -> None:
    rows, naming = [], []
    for name, files in SEMEVAL.items():
        training, test = (_parsed(data / "semeval2014" / file, "en") for file in files)
        rows += _compared(name, "en", [(training, test)], test)
    for name in DOMAINS:
        plain = _parsed(data / "implicit-pt" / f"domain_{name}_IOB.csv", "pt")
        clues = with_clues(plain.gold, data / "implicit-pt" / "clue_types.csv")
        marked = ParsedGold.align(clues, plain.tokens)
        rows += _compared(name, "pt", list(plain.folds(FOLDS)), marked)
        told = score(marked, _ours("pt", list(marked.folds(FOLDS))))
        rates = told.implicit_recall, told.clue_accuracy, *_unseen_clues(data, name)
        naming.append((name, told.exact.f1, *map(_share, rates)))
    print_table(
        Table.of("corpus by exact_F1 weighted_F implicit category_F1 unnamed_category", rows)
    )
    print("\nWith the training clues and their aspects marked; then each clue of the lexicon alone")
    print_table(Table.of("corpus exact_F1 found named by_other_clues by_aspect_names", naming))


def learning_timings(data: Path) -> Iterator[tuple[str, str, float, str, float]]:
    """(step, case, our CPU seconds, peer, its seconds). The large sets repeat their sentences."""
    model = DEFAULT_MODELS["en"]
    for name, (file, _) in SEMEVAL.items():
        whole = _parsed(data / "semeval2014" / file, "en")
        for size in 3_000, 30_000:
            gold = whole.subset(np.arange(size) * 3_000 // size)
            peer = crf_spans(gold, gold.subset(np.arange(1)).tokens, model)[2]
            task, began = _make_task(gold, "en"), process_time()
            learn(task)
            yield "Learn", f"{size:,} sentences, {name}", process_time() - began, "CRFsuite", peer


def _parsed(path: Path, language: str) -> ParsedGold:
    return ParsedGold.parse(read_gold(path, language), DEFAULT_MODELS[language])


def _make_task(gold: ParsedGold, language: str) -> LearningTask:
    model = DEFAULT_MODELS[language]
    return LearningTask(
        gold, with_packs(Knowledge(language, model), ["opinion"]).rulebook, language, model
    )


def _ours(language: str, splits: list[Split]) -> Predictions:
    parts = []
    for training, test in splits:
        task = _make_task(training, language)
        parts.append(predict(_written(task.given, learn(task)), language, test))
    return pool_folds(parts)


def _written(given: Rulebook, learned: list[Definition]) -> Rulebook:
    """What is scored is the text of the rule file."""
    return given.plus(Rulebook.parse("\n".join(map(print_definition, learned))))


def _compared(name: str, language: str, splits: list[Split], gold: ParsedGold) -> list[tuple]:
    peer = [
        _bare(*crf_spans(training, test.tokens, DEFAULT_MODELS[language])[:2], test)
        for training, test in splits
    ]
    found = {"rules": _ours(language, splits), "CRF": pool_folds(peer)}
    return [(name, by, *_figures(score(gold, each))) for by, each in found.items()]


def _bare(start: Ints, end: Ints, gold: ParsedGold) -> Predictions:
    nothing, polarities = [()] * len(start), [None] * len(gold.spans)
    return Predictions(start, end, nothing, nothing, polarities, (), (0, len(gold.tokens)))


def _figures(scores: Scores) -> tuple[object, ...]:
    categories = scores.categories and scores.categories.f1
    implicit, unnamed = _share(scores.implicit_recall), _share(scores.unnamed_recall)
    return scores.exact.f1, scores.weighted.f1, implicit, categories, unnamed


def _share(rate: Rate | None) -> str | None:
    return rate and f"{rate.share:.0%} ({rate.right}/{rate.cases})"


def _unseen_clues(data: Path, domain: str) -> Iterator[Rate]:
    """Names each clue from the aspects' names and the other clues, then from the names alone."""
    lexicon = read_clues(data / "implicit-pt" / "implicit_aspect_clues.xml")
    clues = {clue.term: clue.aspect for clue in lexicon if clue.domain == domain}
    names = {aspect.lower().replace("_", " "): aspect for aspect in clues.values()}
    vectors = vectors_of(DEFAULT_MODELS["pt"])
    for others in clues, {}:
        right = 0
        for clue, aspect in clues.items():
            known = names | {term: each for term, each in others.items() if term != clue}
            right += nearest_aspects(vectors, known, [clue])[0][0] == aspect
        yield Rate(right, len(clues))
