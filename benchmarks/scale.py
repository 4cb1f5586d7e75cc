"""Half a million distinct reviews through `add` and `analyze`: does time grow in step?"""

import csv
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil

from aspectry import KnowledgeBase

from .processes import ASPECTRY, CORPORA


def main(data: Path) -> None:
    print("| Reviews | Tokens | Step | Seconds | CPU seconds | Peak MB, all processes |")
    print("|--:|--:|---|--:|--:|--:|")
    for size in (5_000, 50_000, 500_000):
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(Path(folder) / "base", packs=["doctors"])
            file = _spliced(data, size, Path(folder) / "reviews.csv")
            costs = [
                (step[0], _cost("--kb", base.folder, *step))
                for step in (["add", file], ["analyze"])
            ]
            for step, cost in costs:
                print(
                    f"| {size:,} | {len(base.workspace.corpus().tokens):,} | {step} | {cost} |",
                    flush=True,
                )


def _spliced(data: Path, size: int, path: Path) -> Path:
    """Synthetic reviews: each is five real sentences, from reviews with the same rating."""
    sentences: dict[int, list[str]] = {}
    with (data / CORPORA["doctors"][0]).open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            stars = round(float(row["rating"]))
            sentences.setdefault(stars, []).extend(re.split(r"(?<=[.!?]) +", row["text"]))
    rng, reviews = Random(0), {}
    while len(reviews) < size:
        (stars,) = rng.choices(list(sentences), list(map(len, sentences.values())))
        reviews[" ".join(rng.choices(sentences[stars], k=5))] = stars, rng.randrange(size // 8)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((text, *others) for text, others in reviews.items())
        csv.writer(file).writerows([("text", "rating", "doctor_id"), *rows])
    return path


def _cost(*arguments: object) -> str:
    start, peak, cpu = perf_counter(), 0, {}
    process = psutil.Popen(
        [*ASPECTRY, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        sleep(0.1)
    assert process.returncode == 0
    return f"{perf_counter() - start:.1f} | {sum(cpu.values()):.1f} | {peak / 1e6:,.0f}"
