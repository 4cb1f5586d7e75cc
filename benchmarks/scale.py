"""How the costs of `add` and `analyze` grow, up to two million reviews."""

import csv
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from shutil import rmtree
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from unittest.mock import patch

import numpy as np
import psutil
from arro3.core import RecordBatch, Table
from distributed import LocalCluster

from aspectry import KnowledgeBase
from aspectry.engine.corpus import copies, parts
from aspectry.engine.corpus.identity import hash_text
from aspectry.engine.corpus.index import parses_folders, read_index, write_index
from aspectry.engine.corpus.parses import KeyedTokens, Parses, shard_bounds
from aspectry.engine.nlp.splicing import select

from .processes import ASPECTRY, CORPORA

SENTENCES = 6_000  # real ones, which are all that is parsed
BATCH = 250  # reviews, which divides a shard


def main(data: Path) -> None:
    print("| Reviews | Tokens | Step | Seconds | CPU seconds | Peak MB, all processes |")
    print("|--:|--:|---|--:|--:|--:|")
    measure_adding(data, (5_000, 100_000))
    measure_analysis(data, (200_000, 2_000_000))


def measure_adding(data: Path, sizes: tuple[int, ...]) -> None:
    """Synthetic reviews, all distinct: each is five real sentences with one rating."""
    sentences: dict[int, list[str]] = {}
    for text, stars in _read_sentences(data):
        sentences.setdefault(stars, []).append(text)
    for size in sizes:
        rng, reviews = Random(0), {}
        while len(reviews) < size:
            (stars,) = rng.choices(list(sentences), list(map(len, sentences.values())))
            reviews[" ".join(rng.choices(sentences[stars], k=5))] = stars, rng.randrange(size // 8)
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(folder, packs=["doctors"])
            with (path := base.folder / "reviews.csv").open(
                "w", encoding="utf-8", newline=""
            ) as file:
                rows = ((text, *others) for text, others in reviews.items())
                csv.writer(file).writerows([("text", "rating", "doctor_id"), *rows])
            cost = _cost("--kb", folder, "add", path)
            tokens = sum(len(shard.corpus.tokens) for shard in base.workspace.shards())
            print(f"| {size:,} | {tokens:,} | add | {cost} |", flush=True)


def measure_analysis(data: Path, sizes: tuple[int, ...]) -> None:
    short = {s: n for s, n in _read_sentences(data) if re.fullmatch(r"(\w+,? ){3,9}\w+[.!]", s)}
    chosen = list(short)[:: len(short) // SENTENCES]
    seeds = [{"text": text, "rating": short[text], "doctor": "0"} for text in chosen]
    for size in sizes:
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(folder, packs=["doctors", "opinion"])
            base.add(seeds, group="doctor", workers=1)
            tokens = _multiply(base, size)
            for step in ("analyze", "query reasons", "query mentions limit 10", "report -o"):
                page = [base.folder / "report.html"] if step.startswith("report") else []
                cost = _cost("--kb", folder, *step.split(), *page)
                print(f"| {size:,} | {tokens:,} | {step} | {cost} |", flush=True)
            if size == sizes[-1]:
                _compare_with_cluster(base)


def _compare_with_cluster(base: KnowledgeBase) -> None:
    expected = base.analysis()
    rmtree(base.folder / "corpora" / "matches")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        cost = _cost("--kb", base.folder, "analyze", "--scheduler", cluster.scheduler_address)
    verdict = "the same" if base.analysis() == expected else "OTHER"
    print(f"| | | analyze, two Dask workers (not counted): {verdict} findings | {cost} |")


def _read_sentences(data: Path) -> Iterator[tuple[str, int]]:
    """Real sentences, each with the rating of its review."""
    with (data / CORPORA["doctors"][0]).open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for sentence in re.split(r"(?<=[.!?]) +", row["text"]):
                yield sentence, round(float(row["rating"]))


def _multiply(base: KnowledgeBase, size: int) -> int:
    """Replaces the stored sentences by synthetic reviews, and counts their tokens. Each review is
    two sentences with one rating, and its parse is theirs, end to end."""
    folder, corpus, rng = base.folder / "corpora", base.workspace.corpus(), np.random.default_rng(0)
    (seed,), parses, total = read_index(folder), Parses(*parses_folders(folder)), []
    (old,), stored = parses.files(), list(parts.read_batches(parts.path_of(folder, seed)))
    (table,) = Table.from_batches(stored).combine_chunks().to_batches()
    texts, order = corpus.texts(range(len(corpus))), np.argsort(corpus.ratings)

    def write_shards() -> Iterator[RecordBatch]:
        for ids in np.split(np.arange(size), shard_bounds(size)[1:-1]):
            first = rng.integers(len(corpus), size=len(ids))
            peers = (
                corpus.ratings[order].searchsorted(corpus.ratings[first], s)
                for s in ("left", "right")
            )
            pairs = np.column_stack([first, order[rng.integers(*peers)]])
            joined = [f"{texts[a]} {texts[b]}" for a, b in pairs.tolist()]
            keys = np.array(list(map(hash_text, joined)), np.uint64)
            tokens = select(corpus.tokens, pairs.ravel())
            shifts = np.outer(corpus.text_lengths[first] + 1, [0, 1]).ravel().astype(np.int32)
            offset = tokens.offset + np.repeat(shifts, np.diff(tokens.bounds))
            tokens = replace(tokens, offset=offset, bounds=tokens.bounds[::2])
            parses.save(KeyedTokens(keys, tokens), "corpus")
            total.append(len(tokens))
            own = {"text": joined, "key": keys, "row": keys, "id": ids.astype(str).tolist()}
            own[f"{parts.CELL}doctor"] = rng.integers(size // 8, size=len(ids)).astype(str).tolist()
            rows = table.take(first)
            shard = parts.make_batch({name: rows[name] for name in rows.column_names} | own)
            # In batches as short as those of `add`.
            yield from (shard.slice(start, BATCH) for start in range(0, len(ids), BATCH))

    parts.write_batches(draft := folder / "draft", write_shards())
    write_index(folder, [part := parts.seal(folder, draft, replace(seed.info, reviews=size))])
    with patch.object(copies, "find_copies", lambda _: np.zeros(size, bool)):  # none is pasted
        copies.load_copies(folder, [part])
    old.unlink()
    return sum(total)


def _cost(*arguments: object) -> str:
    start, peak, cpu = perf_counter(), 0, {}
    process = psutil.Popen([*ASPECTRY, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        sleep(0.1)
    assert process.returncode == 0
    return f"{perf_counter() - start:.1f} | {sum(cpu.values()):.1f} | {peak / 1e6:,.0f}"
