"""Each feature through the command line, the REPL and the Python API, on bases of three kinds.

The command line is a whole process. The other two are warm: the better of two runs.
"""

import io
import shlex
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from aspectry import KnowledgeBase, render_report
from aspectry.shell.cli import cli  # noqa: F401  (registers the commands)
from aspectry.shell.repl.interpreter import run_statement
from aspectry.shell.session import Session

from .matching import random_rules
from .processes import ASPECTRY, CORPORA, process_seconds, seconds

SENTENCE = "The front desk was not very kind."
PATTERN = "{ thing[pos=NOUN] -amod-> quality }"

# A command's words, which the REPL takes too, and the same through the API. {0} is an aspect.
FEATURES: dict[str, Callable[[KnowledgeBase, str], object]] = {
    "analyze": lambda base, _: base.analyze(),
    "query rules where aspect={0}": lambda base, name: base.query(f"rules where aspect={name}"),
    "query reviews where aspect={0} limit 3": lambda base, name: base.query(
        f"reviews where aspect={name} limit 3"
    ),
    "query find '{{ thing[pos=NOUN] -amod-> quality }}'": lambda base, _: base.find(PATTERN).lines(
        20
    ),
    f"query try '\"{SENTENCE}\"'": lambda base, _: base.try_text(SENTENCE),
    "suggest {0}": lambda base, name: base.suggest(name),
    "recommend": lambda base, _: base.recommend(),
    "report -o {1}/report.html": lambda base, _: render_report(base),
    "export -o {1}/out.jsonld": lambda base, _: base.export("jsonld"),
    "check": lambda base, _: base.check(),
    "compile": lambda base, _: base.compile(),
}


def main(data: Path, doctors: KnowledgeBase) -> None:
    print("| Case | Feature | Command line, s | REPL, s | API, s |\n|---|---|--:|--:|--:|")
    with TemporaryDirectory() as temporary:
        for case, base in _cases(data, Path(temporary), doctors):
            aspect = next(iter(base.knowledge.rulebook.aspects))
            for line, call in FEATURES.items():
                times = _three_ways(
                    base, line.format(aspect, temporary), partial(call, base, aspect)
                )
                name = line.removeprefix("query ").split()[0]
                print(f"| {case} | {name} | {' | '.join(f'{t:.3f}' for t in times)} |", flush=True)


def _three_ways(base: KnowledgeBase, line: str, call: Callable[[], object]) -> list[float]:
    words = shlex.split(line)
    statement = " ".join(words[1:]) if words[0] == "query" else f"aspectry {line}"
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return [
            process_seconds(*ASPECTRY, "--kb", base.folder, *words),
            seconds(lambda: run_statement(Session(base), statement), 2),
            seconds(call, 2),
        ]


def _cases(data: Path, folder: Path, doctors: KnowledgeBase) -> Iterator[tuple[str, KnowledgeBase]]:
    file, language, options = CORPORA["products"]
    base = KnowledgeBase.create(folder / "products", language)
    base.add(pd.read_csv(data / file, nrows=500), **options)
    base.discover()
    yield "500 products", base
    yield "48,545 doctors", doctors
    yield "NHS, 50 aspects, 5,000 rules", _make_many_rules(data, folder)


def _make_many_rules(data: Path, folder: Path) -> KnowledgeBase:
    base = KnowledgeBase.create(folder / "large", packs=())
    base.add(data / CORPORA["NHS"][0], **CORPORA["NHS"][2])
    terms = (row.value for row in base.find("{ word[pos=NOUN] }").counts("word")[:50])
    aspects = [f'aspect A{n} {{ keywords "{term}" }}' for n, term in zip(count(), terms)]
    rules = random_rules(base.workspace.corpus().tokens, 5_000, "lemma").files[0].text
    (base.folder / "rules" / "large.rules").write_text("\n".join([*aspects, rules]), "utf-8")
    return base
