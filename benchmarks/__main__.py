"""python -m benchmarks [STEP]...: runs some steps, or all, and prints Markdown tables."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import click

from aspectry import KnowledgeBase

from .peers import Timing
from .processes import ASPECTRY, CORPORA, process_seconds


class Bench:
    """The real corpora, and knowledge bases made from them when a step first needs one."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch
        self.add_seconds: dict[str, float] = {}

    def base(self, corpus: str) -> KnowledgeBase:
        folder, (file, language, options) = self.scratch / corpus, CORPORA[corpus]
        if corpus not in self.add_seconds:
            KnowledgeBase.create(folder, language)
            flags = [word for name, value in options.items() for word in (f"--{name}", value)]
            command = *ASPECTRY, "--kb", folder, "add", self.data / file, *flags
            self.add_seconds[corpus] = process_seconds(*command)
        return KnowledgeBase(folder)

    @cached_property
    def doctors(self) -> KnowledgeBase:
        """As `start` leaves it, with discovered aspects and the opinion pack."""
        base = self.base("doctors")
        base.discover()
        base.analyze()
        return base


def _module(name: str) -> Any:
    """On use, so that one step's peer need not be installed for another."""
    return import_module(f"{__package__}.{name}")


def _matching(bench: Bench) -> Iterator[Timing]:
    timings, doctors = (
        _module("matching").matching_timings,
        bench.base("doctors").workspace.corpus().tokens,
    )
    for size in (10_000, 100_000):
        yield from timings(doctors, "en", size, [100])
    yield from timings(doctors, "en", 1_000_000, [10, 100, 1_000])
    for corpus in ("NHS", "products"):
        tokens = bench.base(corpus).workspace.corpus().tokens
        yield from timings(tokens, CORPORA[corpus][1], len(tokens), [100])
    yield from _module("parsing").loading_timings(bench.base("NHS"))


def _editing(bench: Bench) -> Iterator[Timing]:
    base, workbench = bench.doctors, _module("workbench")
    edit = base.add_words("Staff", [workbench.find_free_word(base, "NOUN")])
    base.effect(edit.before, edit.after)
    ours, add = (
        process_seconds(*ASPECTRY, "--kb", base.folder, "analyze"),
        bench.add_seconds["doctors"],
    )
    base.undo()
    yield "`analyze` after a keyword edit", "a new process", ours, "`add`", add
    yield from _module("storage").query_timings(base)
    yield from workbench.workbench_timings(base.folder, add)


# A step gives timings against a peer, or prints a table of its own.
Step = Callable[[Bench], Iterable[Timing] | None]
TIMINGS: dict[str, Step] = {
    "parsing": lambda bench: _module("parsing").parsing_timings(bench.data),
    "matching": _matching,
    "editing": _editing,
    "extract": lambda bench: _module("parsing").discovered_timings(bench.data, bench.doctors),
    "start": lambda bench: _module("commands").start_timings(bench.data, bench.scratch),
    "quick": lambda bench: _module("commands").quick_timings(bench.scratch),
    "storage": lambda _: _module("storage").storage_timings(),
    "network": lambda _: _module("statistics_peers").network_timings(),
    "logit": lambda _: _module("statistics_peers").logit_timings(),
    "dense": lambda _: _module("statistics_peers").dense_table(),
    "candidates": lambda bench: _module("paper_tables").timings(bench.data),
    "learner": lambda bench: _module("learning").learning_timings(bench.data),
    "topics": lambda bench: _module("discovery").discovery_timings(bench.data),
    "interfaces": lambda bench: _module("interfaces").main(bench.data, bench.doctors),
    "scale": lambda bench: _module("scale").main(bench.data),
}
SCORES: dict[str, Step] = {
    "polarity": lambda bench: _module("polarity").main(bench.data),
    "audit": lambda bench: _module("audit").main(bench.data, bench.scratch),
    "reasons": lambda bench: _module("reasons").main(bench.data, bench.scratch),
    "paper": lambda bench: _module("paper_tables").main(bench.data),
    "learning": lambda bench: _module("learning").main(bench.data),
    "categories": lambda bench: _module("categories").main(bench.data),
    "first-answer": lambda bench: _module("first_answer").main(bench.data),
    "discovery": lambda bench: _module("discovery").main(bench.data),
}
STEPS = TIMINGS | SCORES


@click.command()
@click.argument("steps", type=click.Choice(list(STEPS)), nargs=-1)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=os.environ.get("ASPECTRY_DATA", "../shared/data"),
    help="The folder of real corpora.",
)
def main(steps: tuple[str, ...], data: Path) -> None:
    with TemporaryDirectory() as scratch:
        bench = Bench(data, Path(scratch))
        for name in steps or TIMINGS:
            _run(name, bench)
    if not steps:  # scores need no quiet machine, so they share it
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for output in pool.map(partial(_run_apart, data), SCORES):
                print(output, end="", flush=True)


def _run(name: str, bench: Bench) -> None:
    print(f"\n## {name}\n", flush=True)
    start = perf_counter()
    if timings := STEPS[name](bench):
        print("| Step | Case | Ours, s | Peer | Its s | Ratio |\n|---|---|--:|---|--:|--:|")
        for step, case, ours, peer, theirs in timings:
            figures = f"{ours:.3f} | {peer} | {theirs:.3f} | {theirs / ours:,.1f}x"
            print(f"| {step} | {case} | {figures} |", flush=True)
    print(f"\nThe step took {perf_counter() - start:.0f} s.", flush=True)


def _run_apart(data: Path, name: str) -> str:
    command = [sys.executable, "-m", __package__, "--data", data, name]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.check_output(command, env=one_thread, text=True)


main()
