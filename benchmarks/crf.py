"""The baseline for learning: a linear-chain CRF, with no feature that sees letter case."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pycrfsuite
from sklearn.cluster import MiniBatchKMeans

from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.nlp import models
from aspectry.engine.nlp.embeddings import unit
from aspectry.engine.nlp.spans import Spans
from aspectry.engine.nlp.tokens import Ints, Tokens

SETTINGS = {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
CLUSTERS = 200


def crf_spans(training: ParsedGold, test: Tokens, model: str) -> tuple[Spans, float]:
    """The spans found in `test`, and the CPU seconds that features and training took."""
    clusters(model)
    began = process_time()
    tags = np.full(len(training.tokens), "O")
    for start, end in zip(training.terms.start, training.terms.end, strict=True):
        tags[start:end], tags[start] = "I", "B"
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for start, text in zip(training.tokens.bounds, _features(training.tokens, model), strict=False):
        trainer.append(text, tags[start : start + len(text)].tolist())
    with TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder) / "model"))
        seconds, tagger = process_time() - began, pycrfsuite.Tagger()
        with tagger.open(path):
            found = "".join(tag for text in _features(test, model) for tag in tagger.tag(text))
    spans = np.array([each.span() for each in re.finditer("BI*", found)], np.intp).reshape(-1, 2)
    return Spans(*spans.T), seconds


@cache
def clusters(model: str) -> Ints:
    """The cluster of each of the pipeline's word vectors, and last that of having none."""
    table = np.asarray(models.load(model).vocab.vectors.data)
    table = np.pad(unit(table - table.mean(axis=0)), ((0, 1), (0, 0)))
    return MiniBatchKMeans(CLUSTERS, random_state=0, n_init=1).fit_predict(table)


def _features(tokens: Tokens, model: str) -> Iterator[list[list[str]]]:
    """Words and tags within two places, vector clusters within one, and the syntactic head."""
    words, lemmas, tags, labels = (
        [value.lower().replace("propn", "noun") for value in tokens.strings(name, slice(None))]
        for name in ("LOWER", "LEMMA", "POS", "DEP")
    )
    rows = models.load(model).vocab.vectors.find(keys=words)
    cluster, heads = clusters(model)[rows].tolist(), tokens.head.tolist()

    def of(i: int, start: int, end: int) -> Iterator[str]:
        yield from (f"l={lemmas[i]}", f"s={words[i][-3:]}", f"d={labels[i]}")
        yield from (f"h={lemmas[heads[i]]}", f"hp={tags[heads[i]]}")
        for j in range(max(start, i - 2), min(end, i + 3)):
            yield from (f"{j - i}w={words[j]}", f"{j - i}p={tags[j]}")
            if abs(j - i) < 2:
                yield f"{j - i}c={cluster[j]}"

    for start, end in pairwise(tokens.bounds.tolist()):
        yield [list(of(i, start, end)) for i in range(start, end)]
