"""Aspect discovery against gensim's LDA: stability, coherence, agreement with labels, and time.

The NHS comments and their topic labels are NHS England's.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from aspectry import KnowledgeBase
from aspectry.engine.discovery import default, lda
from aspectry.engine.discovery.proposals import WordGroup
from aspectry.engine.discovery.sample import ReviewSample
from aspectry.engine.discovery.terms import lemmas

from .peers import Timing

Topics = Sequence[Sequence[str]]

PEER = "gensim's LDA at 20 passes"
SEEDS = (0, 1, 2)
NHS_COLUMNS = {"text": "FFT answer", "rating": "FFT categorical answer", "scale": "5..1"}
PAPER_SIZE = 1_832


def discovery_timings(
    data: Path, sizes: tuple[int, ...] = (183, PAPER_SIZE, 5_000)
) -> Iterator[Timing]:
    """CPU time from parsed reviews to keywords. Both sides pre-process in the same way."""
    for size in sizes:
        with TemporaryDirectory() as folder:
            base = _base(folder, "en", _rows(data / "doctors/reviews.csv", size), text="text")
            for method in METHODS.values() if size == sizes[0] else ():
                method(_sample(base), 0)  # imports its libraries
            seconds = {name: _seconds(method, base) for name, method in METHODS.items()}
        for name in "paper", "default":
            case = f"{size:,} doctor reviews"
            yield f"discover --method {name}", case, seconds[name], PEER, seconds["gensim"]


def _keywords(
    find: Callable[[ReviewSample, None, int], list[WordGroup]],
) -> Callable[[ReviewSample, int], Topics]:
    return lambda sample, seed: [topic.keywords for topic in find(sample, None, seed)]


def _default(sample: ReviewSample, seed: int) -> Topics:
    """Without the library, which a topic model has not."""
    return [proposal.words for proposal in default.find_aspects(sample, None, seed, library=False)]


def _peer(sample: ReviewSample, seed: int) -> Topics:
    return [topic[:10] for topic in lda.gensim_lda(lda.preprocess(sample), lda.TOPICS, seed)]


METHODS = {
    "default": _default,
    "paper": _keywords(lda.find_paper_topics),
    "gensim": _peer,
}


class Occurrences:
    """Which reviews hold a keyword, by lemma or written form: the same count for every method."""

    def __init__(self, sample: ReviewSample) -> None:
        tokens = sample.tokens
        words, word = lemmas(tokens)
        spellings = np.array(words, object)[word], tokens.strings("LOWER", slice(None))
        self._found: dict[str, np.ndarray] = {}
        self._texts = [
            " | ".join(f" {' '.join(each[start:end])} " for each in spellings).replace(" - ", "-")
            for start, end in zip(tokens.bounds, tokens.bounds[1:], strict=False)
        ]

    def of(self, keyword: str) -> np.ndarray:
        if keyword not in self._found:
            self._found[keyword] = np.array([f" {keyword} " in text for text in self._texts])
        return self._found[keyword]


def coherence(topics: Topics, occurrences: Occurrences) -> float:
    """Mean NPMI of each topic's first ten keywords, in pairs, over whole reviews (Bouma, 2009).

    A phrase is not paired with a word inside it. Keywords that never meet score -1.
    """
    scores = []
    for topic in topics:
        found, pairs = {word: occurrences.of(word) for word in topic[:10]}, []
        for a, b in combinations(found, 2):
            if set(a.split()).isdisjoint(b.split()):
                both = (found[a] & found[b]).mean()
                chance = found[a].mean() * found[b].mean()
                pairs.append(np.log(both / chance) / -np.log(both) if both else -1)
        scores += [mean(pairs)] if pairs else []
    return float(np.mean(scores))


def stability(runs: Sequence[Topics]) -> float:
    """The share of keywords that another seed's best-matching topic has too."""
    return mean(
        sum(max(len(set(a) & set(b)) for b in second) for a in first) / sum(map(len, first))
        for first, second in permutations(runs, 2)
    )


def agreement(topics: Topics, occurrences: Occurrences, labels: np.ndarray) -> float:
    """For each label, the best correlation of any topic's mentions with it; weighted by size."""
    mentions = np.array([np.any([occurrences.of(w) for w in topic], axis=0) for topic in topics])
    correlations = np.corrcoef(mentions, labels.T)[: len(topics), len(topics) :]
    return float(np.average(correlations.max(axis=0), weights=labels.sum(axis=0)))


def _nhs_labels(sample: ReviewSample) -> np.ndarray:
    """The topics of 50 comments or more, less those that only record a sentiment or a gap."""
    header = sample.corpus.header
    names = header[
        header.index("Organisation & efficiency") : header.index("Learning organisation")
    ]
    columns = (sample.corpus.column(name) for name in names if name != "Labelling not possible")
    labels = np.array([column[sample.reviews] != "" for column in columns]).T
    return labels[:, labels.sum(axis=0) >= 50]


def report(name: str, base: KnowledgeBase) -> None:
    sample = _sample(base)
    occurrences = Occurrences(sample)
    for method, find in METHODS.items():
        runs = [find(sample, seed) for seed in SEEDS]
        line = f"{name:9} {method:8} stability {stability(runs):.0%}"
        line += f"  NPMI {mean(coherence(run, occurrences) for run in runs):.3f}"
        if name == "NHS":
            labels = _nhs_labels(sample)
            line += f"  agreement {mean(agreement(run, occurrences, labels) for run in runs):.3f}"
        print(line, flush=True)


def main(data: Path) -> None:
    products = _rows(data / "products-pt/reviews.csv", 3_000)
    corpora = {
        "doctors": ("en", _rows(data / "doctors/reviews.csv", PAPER_SIZE), {"text": "text"}),
        "NHS": ("en", data / "nhs/friends_and_family.csv", NHS_COLUMNS),
        "products": ("pt", products, {"text": "review_text"}),
    }
    for name, (language, source, options) in corpora.items():
        with TemporaryDirectory() as folder:
            report(name, _base(folder, language, source, **options))


def _rows(path: Path, size: int) -> pd.DataFrame:
    return pd.read_csv(path).sample(size, random_state=0)


def _base(folder: str, language: str, source: Path | pd.DataFrame, **options: str) -> KnowledgeBase:
    base = KnowledgeBase.create(Path(folder) / "base", language, packs=())
    base.add(source, **options)
    return base


def _sample(base: KnowledgeBase) -> ReviewSample:
    return ReviewSample(base.workspace.corpus(), base.knowledge)


def _seconds(method: Callable[[ReviewSample, int], Topics], base: KnowledgeBase) -> float:
    start = time.process_time()
    method(_sample(base), 0)
    return time.process_time() - start
