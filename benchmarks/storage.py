"""Opening and saving the graph, and the start-up of a query."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from rdflib import Graph

from aspectry import KnowledgeBase
from aspectry.kb.rdf import writing
from aspectry.kb.store.store import Store

from .peers import Timing
from .processes import ASPECTRY, process_seconds, seconds

RULE = """# Rule number {0}.
rule r{0} {{
  match {{ verb[lemma=verb{0}] -nsubj-> thing[pos in (NOUN, PROPN)] }}
  extract thing with compound
}}
"""


def storage_timings() -> Iterator[Timing]:
    """We also build the rule model from the triples, and the triples from it."""
    for rules in (19, 190, 1_900):
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(folder, packs=())
            (base.folder / "rules" / "many.rules").write_text(
                "\n".join(map(RULE.format, range(rules)))
            )
            size, path = len(base.graph()), base.folder / "kb.ttl"
            ours, peer = seconds(lambda: _ours(path), 3), seconds(lambda: _peer(path))  # noqa: B023
            yield "Open and save the graph", f"{size:,} triples", ours, "rdflib", peer


def _ours(path: Path) -> None:
    path.with_name("ours.ttl").write_text(writing.to_turtle(Store(path.parent).read()), "utf-8")


def _peer(path: Path) -> None:
    Graph().parse(path).serialize(path.with_name("peer.ttl"))


def query_timings(base: KnowledgeBase) -> Iterator[Timing]:
    peer = process_seconds(sys.executable, "-c", "import spacy", repeats=5)
    for query in ("rules where aspect=Staff", "factors"):
        ours = process_seconds(*ASPECTRY, "--kb", base.folder, "query", query, repeats=5)
        yield "`aspectry query`, whole process", query, ours, "import spacy", peer
