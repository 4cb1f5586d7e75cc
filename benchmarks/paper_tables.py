"""Tables 3 to 7 of "Learning rules for automatic identification of implicit aspects in
Portuguese" beside ours, and the poria packs' scores.

The paper's split is not published, so ours are five contiguous folds. P, R and F are by the
weighted term measure, which fits the paper's figures; "exact" is F1 by spans.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from time import process_time

import pandas as pd
from spacy.matcher import DependencyMatcher
from spacy.vocab import Vocab

from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.clues import with_clues
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.metrics import evaluate, score
from aspectry.engine.learning.paper import frequency, patterns, word2vec
from aspectry.engine.learning.paper.candidates import TokenCoverage, list_candidates
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.predictions import pool_folds, predict
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.learning.training import predict_folds
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.parsing import parse_texts
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs
from aspectry.kb.query.table import Table
from aspectry.kb.scores import Scores
from aspectry.shell.render.tables import print_table

from .peers import to_docs

DOMAINS = ("camera", "livro", "smartphone")
METHODS = ("frequency", "frequency-w2v", "poria", "paper", "default")
FOLDS = 5
UNLABELLED = 3_000  # product reviews, for Word2Vec and the default learner
FIGURES = "P R F explicit% implicit%"

# As printed in the paper: each row ends in the five FIGURES.
TABLE_3 = {
    ("camera", "frequency"): (0.53, 0.57, 0.57, 0.57, 35.16, 0.0),
    ("camera", "frequency-w2v"): (0.53, 0.72, 0.56, 0.63, 34.07, 0.0),
    ("livro", "frequency"): (0.42, 0.47, 0.67, 0.55, 23.17, 0.0),
    ("livro", "frequency-w2v"): (0.42, 0.70, 0.59, 0.64, 15.85, 0.0),
    ("smartphone", "frequency"): (0.40, 0.46, 0.53, 0.49, 27.61, 4.17),
    ("smartphone", "frequency-w2v"): (0.40, 0.56, 0.47, 0.51, 23.88, 0.0),
}
TABLE_4 = {
    "camera": (0.3, 6, 26, 0.50, 0.58, 0.54, 36.26, 15.38),
    "livro": (0.4, 21, 1, 0.81, 0.54, 0.65, 13.41, 20.0),
    "smartphone": (0.1, 18, 3, 0.61, 0.42, 0.50, 20.90, 4.17),
}
PRODUCTS = ("camera", "smartphone")
TABLE_5 = {
    PRODUCTS: (
        "noun_as_nsubj_with_det_as_det",
        "noun_as_obj_with_det_as_det",
        "noun_as_conj_with_punct_as_punct",
    ),
    DOMAINS: ("noun_as_nsubj_with_det_as_det",),
}
TABLE_6 = {
    ("camera", PRODUCTS): (0.49, 0.31, 0.38, 15.38, 0.0),
    ("camera", DOMAINS): (0.62, 0.12, 0.21, 5.49, 0.0),
    ("livro", PRODUCTS): (0.53, 0.57, 0.55, 17.07, 20.0),
    ("livro", DOMAINS): (0.81, 0.54, 0.65, 13.41, 20.0),
    ("smartphone", PRODUCTS): (0.61, 0.42, 0.50, 20.09, 4.17),
    ("smartphone", DOMAINS): (0.73, 0.24, 0.36, 10.45, 0.0),
}
TABLE_7 = {  # F and the percentage of implicit aspects, in each domain
    "frequency": (0.57, 0.0, 0.55, 0.0, 0.49, 4.17),
    "frequency-w2v": (0.63, 0.0, 0.64, 0.0, 0.51, 0.0),
    "poria": (0.10, 0.0, 0.14, 0.0, 0.14, 7.35),
    "paper": (0.54, 15.38, 0.65, 20.0, 0.50, 4.17),
}


def main(data: Path) -> None:
    texts = pd.read_csv(data / "products-pt" / "reviews.csv")["review_text"].dropna()
    model = DEFAULT_MODELS["pt"]
    unlabelled = parse_texts(texts[:UNLABELLED], model)
    tasks = {
        d: LearningTask(_domain(data, d), Rulebook(), "pt", model, unlabelled) for d in DOMAINS
    }
    scores = {
        (domain, method): score(
            task.gold, predict_folds(Knowledge("pt", model), method, task, FOLDS)
        )
        for domain, task in tasks.items()
        for method in METHODS
    }
    selections = {domain: patterns.select(task.gold) for domain, task in tasks.items()}

    rows = []
    for (domain, method), theirs in TABLE_3.items():
        prune = word2vec.make_pruner(tasks[domain]) if "w2v" in method else frozenset
        cutoff = 100 * frequency.find_frequent_terms(tasks[domain], prune).cutoff
        rows += _beside((domain, method), theirs, (cutoff, *_figures(scores[domain, method])))
    _print("Table 3. Frequency", f"domain method by cutoff% {FIGURES} exact", rows)

    rows = []
    for domain, chosen in selections.items():
        grid = chosen.precision, chosen.support, len(patterns.find_common([chosen]))
        rows += _beside((domain,), TABLE_4[domain], (*grid, *_figures(scores[domain, "paper"])))
    _print("Table 4. Learned rules", f"domain by laplace support rules {FIGURES} exact", rows)

    rows = []
    for domains, theirs in TABLE_5.items():
        ours = [each.name for each in patterns.find_common([selections[d] for d in domains])]
        rows += [(list(domains), "paper", name) for name in theirs]
        rows += [(list(domains), "ours", name) for name in ours or ["none"]]
    _print("Table 5. Common rules", "domains by rule", rows)

    rows = []
    for (domain, domains), theirs in TABLE_6.items():
        ours = _figures(_common_scores(data, domain, domains))
        rows += _beside((domain, list(domains)), theirs, ours)
    _print("Table 6. Results of the common rules", f"domain rules by {FIGURES} exact", rows)

    rows = []
    for method in METHODS:
        rows += [(method, "paper", *TABLE_7[method])] if method in TABLE_7 else []
        figures = (_figures(scores[domain, method]) for domain in DOMAINS)
        rows.append((method, "ours", *(each[column] for each in figures for column in (2, 4))))
    columns = " ".join(f"{domain}_F {domain}_implicit%" for domain in DOMAINS)
    _print("Table 7. All methods", f"method by {columns}", rows)
    _print("The poria packs, untrained", f"gold {FIGURES} exact", list(_pack_scores(data)))


def timings(data: Path) -> Iterator[tuple[str, str, float, str, float]]:
    """Counts the hits and matches of about as many candidate rules as the paper had."""
    for domain in DOMAINS:
        gold = _domain(data, domain)
        every = list_candidates(gold)
        sample = every[:: len(every) // 1_200]
        began = process_time()
        coverage = TokenCoverage(gold)
        covered = map(coverage.of, sample)
        counts = [((each & coverage.aspects).bit_count(), each.bit_count()) for each in covered]
        ours = process_time() - began

        vocab, rules = Vocab(), [each.rule(f"r{n:05}") for n, each in enumerate(sample)]
        docs, matcher = list(to_docs(gold.tokens, vocab)), DependencyMatcher(vocab)
        places, found = {}, {rule.name: set() for rule in rules}
        for rule in compile_rules(Rulebook().plus(rules), "pt").rules:
            matcher.add(rule.name, rule.patterns())
            places[rule.name] = [step.name for step in rule.plans[0].steps].index("aspect")
        aspects = set(gold.terms.start[gold.terms.end - gold.terms.start == 1].tolist())
        began = process_time()
        for doc, first in zip(docs, gold.tokens.bounds.tolist(), strict=False):
            for key, tokens in matcher(doc):
                if len(set(tokens)) == len(tokens):
                    found[vocab.strings[key]].add(first + tokens[places[vocab.strings[key]]])
        peer_counts = [(len(tokens & aspects), len(tokens)) for tokens in found.values()]
        peer = process_time() - began
        assert counts == peer_counts, "the two ways of scoring disagree"
        yield (
            "score candidates",
            f"{domain}, {len(sample):,} rules",
            ours,
            "DependencyMatcher",
            peer,
        )


@cache
def _domain(data: Path, domain: str) -> ParsedGold:
    folder = data / "implicit-pt"
    gold = with_clues(
        read_gold(folder / f"domain_{domain}_IOB.csv", "pt"), folder / "clue_types.csv"
    )
    return ParsedGold.parse(gold, DEFAULT_MODELS["pt"])


def _common_scores(data: Path, domain: str, domains: Sequence[str]) -> Scores:
    """Each fold is scored by the rules common to its own training part and the other domains."""
    gold, parts = _domain(data, domain), []
    others = [patterns.select(_domain(data, each)) for each in domains if each != domain]
    for training, test in gold.folds(FOLDS):
        own = [patterns.select(training)] if domain in domains else []
        rules = patterns.write_patterns(patterns.find_common([*own, *others]))
        parts.append(predict(Rulebook().plus(rules), "pt", test))
    return score(gold, pool_folds(parts))


def _pack_scores(data: Path) -> Iterator[tuple[object, ...]]:
    golds = [("pt", _domain(data, domain)) for domain in DOMAINS]
    for name in "Laptops_Test_Gold.xml", "Restaurants_Test_Gold.xml":
        gold = read_gold(data / "semeval2014" / name, "en")
        golds.append(("en", ParsedGold.parse(gold, DEFAULT_MODELS["en"])))
    for language, parsed in golds:
        book = with_packs(Knowledge(language, DEFAULT_MODELS[language]), ["poria"]).rulebook
        yield parsed.gold.name, *_figures(evaluate(book, language, parsed))


def _figures(scores: Scores) -> tuple[float | None, ...]:
    rates = (r and 100 * r.share for r in (scores.explicit_recall, scores.implicit_recall))
    weighted = scores.weighted
    return weighted.precision, weighted.recall, weighted.f1, *rates, scores.exact.f1


def _beside(case: tuple, theirs: tuple, ours: tuple) -> list[tuple]:
    return [(*case, "paper", *theirs, None), (*case, "ours", *ours)]


def _print(title: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}")
    print_table(Table.of(columns, rows))
