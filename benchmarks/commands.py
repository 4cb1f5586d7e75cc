"""Whole commands: `start` against a pipeline of small transformers, and the quick ones."""

import csv
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from aspectry import KnowledgeBase
from aspectry.engine.nlp.embeddings import embed

from .distilbert import find_complaints
from .first_answer import ASPECTS, read_sentences
from .peers import Timing
from .processes import ASPECTRY, CORPORA, process_seconds, seconds

PEER_SENTENCES = 1_000  # after which the peer's time is scaled up
RELEASE = "7bcc860"  # the commit of 0.1.0
PACKS = ("hotels", "restaurants", "airlines", "opinion")
QUICK = (("query", "rules"), ("check",), ("query", 'try "The front desk was not very kind."'))


def start_timings(data: Path, scratch: Path, size: int = 10_000) -> Iterator[Timing]:
    """Both on one core. The peer is given its sentences and loaded models, and writes no report."""
    file, folder = scratch / "first.csv", scratch / "started"
    with (
        (data / CORPORA["doctors"][0]).open(encoding="utf-8", newline="") as source,
        file.open("w", encoding="utf-8", newline="") as target,
    ):
        csv.writer(target).writerows(islice(csv.reader(source), size + 1))
    ours = process_seconds(*ASPECTRY, "--kb", folder, "start", file, "--workers", 1)
    sentences = read_sentences(KnowledgeBase(folder))
    sample = sentences[:: max(1, len(sentences) // PEER_SENTENCES)]
    _run_peer(sentences[:ASPECTS])
    peer = seconds(lambda: _run_peer(sample)) * len(sentences) / len(sample)
    yield "`start`, file to report", f"doctors, {size:,}", ours, "MiniLM and DistilBERT", peer


@threadpool_limits.wrap(1)
def _run_peer(sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    clusters = KMeans(ASPECTS, n_init=3, random_state=0).fit_predict(embed(sentences, "en"))
    return clusters, find_complaints(sentences)


def quick_timings(scratch: Path) -> Iterator[Timing]:
    """With several packs, against release 0.1.0 with the doctors pack."""
    if not (peer := _install_release(scratch / "release")):
        print(f"Skipped: this is not a clone that holds commit {RELEASE}, release 0.1.0.")
        return
    several, one = scratch / "several", scratch / "one"
    process_seconds(*ASPECTRY, "init", several, "--lang", "en", *(f"--pack={p}" for p in PACKS))
    process_seconds(peer, "init", one, "--lang", "en", "--pack=doctors")
    for words in QUICK:
        ours = process_seconds(*ASPECTRY, "--kb", several, *words, repeats=5)
        theirs = process_seconds(peer, "--kb", one, *words, repeats=5)
        step = "`try`" if "try" in words[-1] else f"`{' '.join(words)}`"
        yield step, f"{len(PACKS)} packs", ours, "release 0.1.0, one pack", theirs
    ours, theirs = _check_edited(ASPECTRY, several), _check_edited([peer], one)
    yield "`check`, after an edit", f"{len(PACKS)} packs", ours, "release 0.1.0, one pack", theirs


def _check_edited(program: Sequence[object], folder: Path) -> float:
    """Unchanged rules that were found clean are not checked again, so each run has a new rule."""
    times = []
    for number in range(5):
        (folder / "rules" / "own.rules").write_text(f"lexicon own{number} {{ word }}\n", "utf-8")
        times.append(process_seconds(*program, "--kb", folder, "check"))
    return min(times)


def _install_release(folder: Path) -> Path | None:
    """Its `aspectry` program, in an environment of its own, since it needs other libraries."""
    folder.mkdir()
    source, python = folder / "source.tar.gz", folder / "venv" / "bin" / "python"
    archive = ["git", "archive", "--prefix=aspectry/", "--output", source, RELEASE]
    if subprocess.run(archive, cwd=Path(__file__).parents[1]).returncode:
        return None
    uv, same = Path(sys.executable).with_name("uv"), f"spacy=={version('spacy')}"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, source, same], check=True)
    return python.with_name("aspectry")
