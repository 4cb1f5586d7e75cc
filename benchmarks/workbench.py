"""The turns of the editing loop once warm, against DependencyMatcher over a DocBin.

`workbench_timings` yields (step, case, our seconds, peer, its seconds) in CPU time. Ours is a whole
REPL line, drawing included. The peer is warm too: its Docs are already out of the DocBin. It only
matches, where we also resolve vetoes and overlaps and compare polarities.
"""

import io
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin

from aspectry import KnowledgeBase
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.compiler import Compiler
from aspectry.engine.workspace import program_of
from aspectry.shell.cli import cli  # noqa: F401  (registers the commands)
from aspectry.shell.repl.interpreter import run_statement
from aspectry.shell.session import Session

from .peers import Timing, to_docs
from .processes import seconds

Patterns = list[list[dict[str, Any]]]

PEER = "DependencyMatcher over a loaded DocBin"
PEER_DOCS = 300  # for an edit that changes many rules, after which the peer's time is scaled up
PATTERNS = {
    "a word": "{ thing[lemma=bill] }",
    "a word and a link": "{ thing[lemma=nurse] -amod-> quality }",
    "no word": "{ thing[pos=NOUN] -amod-> quality }",
}
RULE = "rule tried {{ match {{ verb[lemma={}] -dobj-> thing[pos=NOUN] }} extract thing }}"


def workbench_timings(folder: Path, add_seconds: float) -> Iterator[Timing]:
    """`folder` is an analysed knowledge base with an aspect Staff. A copy of it is edited."""
    with TemporaryDirectory() as scratch:
        session = Session(KnowledgeBase(shutil.copytree(folder, Path(scratch) / "copy")))
        base, vocab = session.base, spacy.blank("en").vocab
        stored = DocBin(docs=to_docs(base.workspace.corpus().tokens, vocab)).to_bytes()
        docs = list(DocBin().from_bytes(stored).get_docs(vocab))
        _ours(session, RULE.format("have"), "analyze")  # warms the index and the imports

        line = "mentions where aspect=Staff group by polarity"
        staff = base.compile()["Staff.keywords"]
        peer = _seconds(lambda: len(_matches(staff, docs)))
        yield "query", "an aspect's mentions", _ours(session, *[line] * 3), PEER, peer
        line = "rules where aspect=Staff"
        yield "query", "an aspect's rules", _ours(session, *[line] * 3), *_sparql(folder)

        for case, pattern in PATTERNS.items():
            patterns = _compiled(base, f"rule found {{ match {pattern} extract thing }}")
            peer = _seconds(partial(_matches, patterns, docs))
            # One run, as the next would find its look-ups remembered.
            yield "find", case, _ours(session, f"find {pattern}"), PEER, peer
        peer = _seconds(lambda: Counter(docs[d][t[-1]].lemma_ for d, t in _matches(patterns, docs)))
        line = f"find {PATTERNS['no word']} group by quality"
        yield "find", "counts by lemma", _ours(session, line), PEER, peer

        old, new = (_compiled(base, RULE.format(verb)) for verb in ("have", "take"))
        earlier = _matches(old, docs)
        peer = _seconds(lambda: _matches(new, docs) ^ earlier)
        yield "edit", "a rule", _ours(session, RULE.format("take")), PEER, peer
        ours, patterns = _edit(session, f"add keyword {find_free_word(base, 'NOUN')} to Staff")
        yield "edit", "a keyword", ours, PEER, _seconds(partial(_matches, patterns, docs))
        ours, patterns = _edit(session, f"add complaint {find_free_word(base, 'ADJ')} to Staff")
        sample = docs[:: max(1, len(docs) // PEER_DOCS)]
        loading = _seconds(partial(_matches, patterns, [Doc(vocab)]))
        matching = _seconds(partial(_matches, patterns, sample)) - loading
        yield "edit", "a complaint word", ours, PEER, loading + matching * len(docs) / len(sample)

        lines = f"add keyword {find_free_word(base, 'NOUN')} to Staff", "analyze"
        ours = seconds(lambda: _ours(session, *lines))
        yield "A keyword edit and `analyze`", "warm, wall time", ours, "`add`", add_seconds


def find_free_word(base: KnowledgeBase, pos: str) -> str:
    """The commonest word that no list has, after the first hundred."""
    book = base.knowledge.rulebook
    taken = {*book.owners, *(entry.word for entry in book.lexicon("scored").entries)}
    words = (row.value for row in base.find(f"{{ word[pos={pos}] }}").counts("word")[100:])
    return next(word for word in words if word.isalpha() and word not in taken)


def _edit(session: Session, line: str) -> tuple[float, Patterns]:
    """Our time for an edit, and the patterns of the rules that it changes."""
    before = set(program_of(session.base.knowledge).rules)
    ours, after = _ours(session, line), program_of(session.base.knowledge).rules
    return ours, [pattern for rule in after if rule not in before for pattern in rule.patterns()]


def _seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


def _ours(session: Session, *lines: str) -> float:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return median(_seconds(partial(run_statement, session, line)) for line in lines)


def _compiled(base: KnowledgeBase, text: str) -> Patterns:
    (rule,) = Rulebook.parse(text).rules.values()
    return Compiler(base.knowledge.rulebook, "en").rule(rule).patterns()


def _matches(patterns: Patterns, docs: list[Doc]) -> set[tuple[int, tuple[int, ...]]]:
    matcher = DependencyMatcher(docs[0].vocab)
    matcher.add("rule", patterns)
    found = ((number, matcher(doc)) for number, doc in enumerate(docs) if len(doc))
    return {(number, tuple(tokens)) for number, matches in found for _, tokens in matches}


def _sparql(folder: Path) -> tuple[str, float]:
    """DependencyMatcher has no knowledge base to ask, so this peer is a query over the graph."""
    from rdflib import Graph

    graph = Graph().parse(folder / "kb.ttl")
    query = 'SELECT * WHERE { ?rule asp:involves/skos:prefLabel "Staff"@en ; asp:kind ?kind }'
    taken = median(_seconds(lambda: list(graph.query(query))) for _ in range(3))
    return "SPARQL over a loaded rdflib graph, not drawn", taken
