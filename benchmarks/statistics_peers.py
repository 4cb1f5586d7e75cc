"""The network against R's bnlearn, and the logit against statsmodels' stock OrderedModel.

Each function yields (step, case, our seconds, peer, its seconds), in CPU time on synthetic reviews.
The network needs `Rscript` on PATH, with bnlearn (conda-forge's r-bnlearn).
"""

import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.analysis.factors import find_factors
from aspectry.engine.analysis.matrix import AspectMatrix
from aspectry.engine.analysis.network import BOOTSTRAPS, learn_network

from .peers import Timing

METHODS = ("paper", "default")


def network_timings() -> Iterator[Timing]:
    """100 bootstraps of MMHC. On the large cases bnlearn runs five, and is scaled up."""
    for case, matrix, peer_bootstraps in (
        ("1,832 x 10", simulate(1_832, 10), BOOTSTRAPS),
        ("1,832 x 10, dense", simulate(1_832, 10, dense=True), BOOTSTRAPS),
        ("18,320 x 10, dense", simulate(18_320, 10, dense=True), 5),
        ("100,000 x 30", simulate(100_000, 30), 5),
    ):
        peer = _bnlearn_seconds(matrix, peer_bootstraps) * BOOTSTRAPS
        name = (
            "bnlearn" if peer_bootstraps == BOOTSTRAPS else f"bnlearn, from {peer_bootstraps} runs"
        )
        for method in METHODS:
            yield (
                "network",
                f"{case}, {method}",
                _seconds(learn_network, matrix, method),
                name,
                peer,
            )


def logit_timings() -> Iterator[Timing]:
    """The whole factor table, against a bare fit of the paper's model."""
    for reviews in (2_000, 20_000, 200_000):
        matrix = simulate(reviews, 10)
        model = OrderedModel(matrix.tags, matrix.present.astype(float), distr="logit")
        peer = _seconds(model.fit, method="bfgs", disp=False)
        for method in METHODS:
            ours = _seconds(find_factors, matrix, method)
            yield "ordered logit", f"{reviews:,} x 10, {method}", ours, "OrderedModel, BFGS", peer


def dense_table() -> None:
    """A whole analysis in which every aspect is tied to every other: its time, and its memory."""
    print("| Reviews x aspects | Seconds | Peak MB, over the imports |\n|---|--:|--:|")
    sizes = 50, 100, 150
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # so that each starts afresh
        for aspects, (seconds, size) in zip(sizes, pool.map(_analyze_dense, sizes), strict=True):
            print(f"| 10,000 x {aspects} | {seconds:.1f} | {size >> 20} |")


def _analyze_dense(aspects: int) -> tuple[float, int]:
    """Seconds, and the most bytes that the process grew by. tracemalloc would take minutes."""
    matrix, process = simulate(10_000, aspects, dense=True), psutil.Process()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor() as pool:
        running = pool.submit(_seconds, analyze, matrix)
        while wait([running], timeout=0.05).not_done:
            peak = max(peak, process.memory_info().rss)
    return running.result(), peak - before


def simulate(reviews: int, aspects: int, dense: bool = False) -> AspectMatrix:
    """A random tree of aspects. When dense, a hidden trait also ties each to every other."""
    random = np.random.default_rng(0)
    size, trait = random.normal(size=(2, reviews))
    present = np.zeros((reviews, aspects), bool)
    for aspect in range(aspects):
        parent = present[:, random.integers(max(aspect, 1))]
        present[:, aspect] = random.random(reviews) < expit(parent + dense * trait - 1.2)
    anger = present @ random.normal(0, 0.6, aspects) + random.logistic(size=reviews)
    names = tuple(f"A{aspect:02}" for aspect in range(aspects))
    lengths = np.exp(4 + 0.8 * size).astype(int) + 1
    return AspectMatrix(names, present, 3 - np.digitize(anger, [0.2, 0.6]), lengths)


def _bnlearn_seconds(matrix: AspectMatrix, bootstraps: int) -> float:
    with TemporaryDirectory() as folder:
        data = Path(folder) / "matrix.csv"
        pd.DataFrame(matrix.present.astype(int)).to_csv(data, index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), data, str(bootstraps)]
        return float(subprocess.check_output(command))


def _seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start
