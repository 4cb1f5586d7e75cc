"""The turns of the editing loop once warm, against DependencyMatcher over Docs in memory.

`workbench_timings` yields (step, case, our seconds, peer, its seconds) in CPU time. Ours is a whole
REPL line, drawing included, and the median of three lines with different words, since a repeat
would find its look-ups remembered. The peer only matches, where we also write the rule files,
resolve vetoes and overlaps, and compare polarities. Its time is scaled up from some of the reviews.
"""

import gc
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

import numpy as np
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

from aspectry import KnowledgeBase
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.compiler import Compiler
from aspectry.engine.nlp.splicing import select
from aspectry.engine.workspace import program_of
from aspectry.shell.cli import cli  # noqa: F401  (registers the commands)
from aspectry.shell.repl.interpreter import run_statement
from aspectry.shell.session import Session

from .peers import Timing, to_docs
from .processes import seconds

Patterns = list[list[dict[str, Any]]]
Found = list[tuple[Doc, list[int]]]

PEER = "DependencyMatcher"
PEER_SHARE = 6  # the peer matches one review in so many
PEER_HOLDERS = 10  # of the reviews that hold a complaint word
PATTERNS = {
    "a word": ("{{ thing[lemma={}] }}", "bill fee parking"),
    "a word and a link": ("{{ thing[lemma={}] -amod-> quality }}", "nurse room visit"),
    "no word": ("{{ thing[pos=NOUN] -{}-> quality }}", "amod compound poss"),
}
RULES = {  # each with the word that it has at first, and then three others
    "a rule that few reviews match": (
        "rule narrow {{ match {{ verb[lemma={}] -dobj-> thing }} extract thing implies Staff }}",
        "send return schedule cancel",
    ),
    "a rule that many match": (
        "rule broad {{ match {{ verb[lemma={}] -dobj-> thing[pos=NOUN] }} extract thing }}",
        "have take make give",
    ),
}


class Peer:
    """DependencyMatcher, with some of the stored parses ready as Docs."""

    def __init__(self, base: KnowledgeBase, reviews: np.ndarray, of: int) -> None:
        tokens = select(base.workspace.corpus().tokens, reviews)
        self.docs = [doc for doc in to_docs(tokens, spacy.blank("en").vocab) if len(doc)]
        self._scale = of / len(reviews)

    def seconds(self, patterns: Patterns, use: Callable[[Found], object] = len) -> float:
        """To load some patterns, and to `use` their matches in all the reviews."""
        matcher = DependencyMatcher(self.docs[0].vocab)
        loading = _seconds(lambda: matcher.add("rule", patterns))
        found = ((doc, tokens) for doc in self.docs for _, tokens in matcher(doc))
        return loading + self._scale * _seconds(lambda: use(list(found)))


def workbench_timings(folder: Path, add_seconds: float) -> Iterator[Timing]:
    """`folder` is an analysed knowledge base with an aspect Staff. A copy of it is edited."""
    with TemporaryDirectory() as scratch:
        session = Session(KnowledgeBase(shutil.copytree(folder, Path(scratch) / "copy")))
        base, size = session.base, len(session.base.workspace.corpus())
        peer = Peer(base, np.arange(0, size, PEER_SHARE), size)
        _ours(session, f"add keyword {find_free_word(base, 'NOUN')} to Staff", "analyze")  # warms
        gc.freeze()  # or each side would pay for collecting among the other's objects

        line = "mentions where aspect=Staff group by polarity"
        theirs = peer.seconds(_list_patterns(base, "Staff.keywords"))
        yield "query", "an aspect's mentions", _ours(session, *[line] * 3), PEER, theirs
        line = "rules where aspect=Staff"
        yield "query", "an aspect's rules", _ours(session, *[line] * 3), *_sparql(folder)
        yield from _find_timings(session, peer)
        edits = (f"add keyword {find_free_word(base, 'NOUN')} to Staff" for _ in range(3))
        ours = median(seconds(partial(_ours, session, edit, "analyze")) for edit in edits)
        yield "A keyword edit and `analyze`", "warm, wall time", ours, "`add`", add_seconds
        yield from _edit_timings(session, peer)
        gc.unfreeze()


def _find_timings(session: Session, peer: Peer) -> Iterator[Timing]:
    def time_peer(blocks: list[str], use: Callable[[Found], object] = len) -> float:
        rules = (f"rule found {{ match {block} extract thing }}" for block in blocks)
        return median(peer.seconds(_compile(session.base, rule), use) for rule in rules)

    for case, (pattern, words) in PATTERNS.items():
        blocks = list(map(pattern.format, words.split()))
        yield "find", case, _ours(session, *(f"find {b}" for b in blocks)), PEER, time_peer(blocks)
    blocks = list(map(PATTERNS["no word"][0].format, ("det", "prep", "conj")))
    ours = _ours(session, *(f"find {block} group by quality" for block in blocks))
    theirs = time_peer(blocks, lambda found: Counter(doc[t[-1]].lemma_ for doc, t in found))
    yield "find", "counts by lemma", ours, PEER, theirs


def _edit_timings(session: Session, peer: Peer) -> Iterator[Timing]:
    base, ours, theirs = session.base, [], []
    for _ in range(3):
        ours.append(_ours(session, f"add keyword {find_free_word(base, 'NOUN')} to Staff"))
        theirs.append(peer.seconds(_list_patterns(base, "Staff.keywords")))
    yield "edit", "a keyword", median(ours), PEER, median(theirs)
    for case, (text, words) in RULES.items():
        first, *lines = map(text.format, words.split())
        _ours(session, first)
        theirs = [peer.seconds(_compile(base, line)) for line in lines]
        yield "edit", case, _ours(session, *lines), PEER, median(theirs)
        base.drop(first.split()[1])

    # It changes every rule that uses @scored. Like us, the peer reruns those only where it occurs.
    before, ours, word = set(program_of(base.knowledge).rules), [], ""
    for _ in range(3):
        ours.append(
            _ours(session, f"add complaint {(word := find_free_word(base, 'ADJ'))} to Staff")
        )
    changed = (rule for rule in program_of(base.knowledge).rules if rule not in before)
    patterns = [pattern for rule in changed for pattern in rule.patterns()]
    tokens = base.workspace.corpus().tokens
    uses = tokens.column("LOWER") == tokens.values["LOWER"].index(word)
    holders = np.unique(tokens.document_of(np.flatnonzero(uses)))
    rerun = Peer(base, holders[:PEER_HOLDERS], len(holders)).seconds(patterns)
    theirs = peer.seconds(_list_patterns(base, "Staff.complaints")) + rerun
    yield "edit", "a complaint word", median(ours), f"{PEER}, on the rules that it changes", theirs


def find_free_word(base: KnowledgeBase, pos: str) -> str:
    """The commonest word that no list has, after the first hundred."""
    book = base.knowledge.rulebook
    taken = {*book.owners, *(entry.word for entry in book.lexicon("scored").entries)}
    words = (row.value for row in base.find(f"{{ word[pos={pos}] }}").counts("word")[100:])
    return next(word for word in words if word.isalpha() and word not in taken)


def _seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


def _ours(session: Session, *lines: str) -> float:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return median(_seconds(partial(run_statement, session, line)) for line in lines)


def _list_patterns(base: KnowledgeBase, name: str) -> Patterns:
    return program_of(base.knowledge).named[name].patterns()


def _compile(base: KnowledgeBase, text: str) -> Patterns:
    (rule,) = Rulebook.parse(text).rules.values()
    return Compiler(base.knowledge.rulebook, "en").rule(rule).patterns()


def _sparql(folder: Path) -> tuple[str, float]:
    """DependencyMatcher has no knowledge base to ask, so this peer is a query over the graph."""
    from rdflib import Graph

    graph = Graph().parse(folder / "kb.ttl")
    query = 'SELECT * WHERE { ?rule asp:involves/skos:prefLabel "Staff"@en ; asp:kind ?kind }'
    taken = median(_seconds(lambda: list(graph.query(query))) for _ in range(3))
    return "SPARQL over a loaded rdflib graph, not drawn", taken
