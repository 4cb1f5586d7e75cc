"""Raw text to mentions, and opening a stored corpus, against what a spaCy user would write."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from spacy.tokens import DocBin

from aspectry import KnowledgeBase
from aspectry.engine.nlp import models
from aspectry.engine.nlp.normalization import parse_normalized
from aspectry.engine.nlp.parsing import parse_texts
from aspectry.engine.nlp.tokens import ATTRIBUTES, Tokens

from .peers import Timing, to_docs
from .processes import ASPECTRY, CORPORA, process_seconds, seconds, texts_of

# Few rules, which is kind to DependencyMatcher: its time grows with their number.
RULES = """
rule described { match { thing[pos=NOUN] -amod-> _ } extract thing }
rule subject { match { _ -nsubj-> thing[pos=NOUN] } extract thing }
"""
SCRIPT = Path(__file__).with_name("spacy_script.py")


def parsing_timings(data: Path) -> Iterator[Timing]:
    """Both sides run the same two rules, on other kinds of text than the step `extract` has."""
    for name in ("NHS", "products"):
        texts, language = texts_of(data, name, 2_000), CORPORA[name][1]
        _assert_same_annotations(texts[:500], language)
        yield from _extraction(name, texts, language)
    texts = texts_of(data, "doctors", 10_000)
    long = [" ".join(texts[start : start + 50]) for start in range(0, 1_500, 50)]
    yield from _extraction("very long", long, "en")
    yield from _extraction("very short", [" ".join(text.split()[:4]) for text in texts], "en")


def discovered_timings(data: Path, base: KnowledgeBase) -> Iterator[Timing]:
    """We run all of a base's rules, and name reasons. The script still has only its two."""
    texts, name = texts_of(data, "doctors", 7_500), "doctors, discovered"
    yield from _extraction(name, texts[:75], "en", base.folder, repeats=5)
    yield from _extraction(name, texts[:750], "en", base.folder, repeats=2)
    yield from _extraction(name, texts, "en", base.folder, cores=2)


def loading_timings(base: KnowledgeBase) -> Iterator[Timing]:
    vocab, corpora = spacy.blank("en").vocab, base.workspace.corpora()
    stored = DocBin(docs=to_docs(base.workspace.corpus().tokens, vocab)).to_bytes()
    peer = seconds(lambda: list(DocBin().from_bytes(stored).get_docs(vocab)))
    case = f"{len(base.workspace.corpus()):,} reviews"
    yield "Open a stored corpus", case, seconds(lambda: corpora.open().tokens, 3), "DocBin", peer


def _extraction(
    name: str,
    texts: list[str],
    language: str,
    folder: Path | None = None,
    repeats: int = 1,
    cores: int = 1,
) -> Iterator[Timing]:
    """Whole processes, so both sides pay to start and to load the model. A line is a review."""
    with TemporaryDirectory() as temporary:
        base = KnowledgeBase.create(temporary, language, packs=())
        patterns, file = base.folder / "patterns.json", base.folder / "texts.txt"
        (base.folder / "rules" / "main.rules").write_text(RULES)
        patterns.write_text(json.dumps(base.compile()))
        file.write_text("\n".join(" ".join(text.split()) for text in texts), "utf-8")
        model = models.locate(base.knowledge.model)
        peer = process_seconds(sys.executable, SCRIPT, model, patterns, file, repeats=repeats)
        command = *ASPECTRY, "--kb", folder or base.folder, "extract", file
        for workers in range(1, cores + 1):
            ours = process_seconds(*command, "--workers", workers, repeats=repeats)
            case = f"{name}, {len(texts):,} reviews, {workers} core{'s' * (workers - 1)}"
            yield "Raw text to mentions", case, ours, "spaCy script", peer


def _assert_same_annotations(texts: list[str], language: str) -> None:
    model = models.locate(models.DEFAULT_MODELS[language])
    ours, stock = parse_texts(texts, model), spacy.load(model, exclude=["ner"])
    theirs = parse_normalized(texts, language, lambda each: Tokens.from_docs(stock.pipe(each)))
    assert np.array_equal(ours.head, theirs.head)
    assert all(ours.strings(a, slice(None)) == theirs.strings(a, slice(None)) for a in ATTRIBUTES)
