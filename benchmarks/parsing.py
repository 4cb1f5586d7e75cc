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
    """Whole processes, so both sides pay to start and to load the model."""
    for name, (_, language, _) in CORPORA.items():
        texts = texts_of(data, name, 7_500)
        _assert_same_annotations(texts[:750], language)
        for size in (75, 750, 7_500):
            yield from _extraction(name, texts[:size], language)
    texts = texts_of(data, "doctors", 20_000)
    long = [" ".join(texts[start : start + 50]) for start in range(0, 3_000, 50)]
    yield from _extraction("very long", long, "en")
    yield from _extraction("very short", [" ".join(text.split()[:4]) for text in texts], "en")


def discovered_timings(data: Path, base: KnowledgeBase) -> Iterator[Timing]:
    """We run all of a base's rules, and name reasons. The script still has only its two."""
    texts = texts_of(data, "doctors", 7_500)
    for size in (75, 750, 7_500):
        yield from _extraction("doctors, discovered", texts[:size], "en", base.folder)


def loading_timings(base: KnowledgeBase) -> Iterator[Timing]:
    vocab, corpora = spacy.blank("en").vocab, base.workspace.corpora()
    stored = DocBin(docs=to_docs(base.workspace.corpus().tokens, vocab)).to_bytes()
    peer = seconds(lambda: list(DocBin().from_bytes(stored).get_docs(vocab)))
    case = f"{len(base.workspace.corpus()):,} reviews"
    yield "Open a stored corpus", case, seconds(lambda: corpora.open().tokens, 3), "DocBin", peer


def _extraction(
    name: str, texts: list[str], language: str, folder: Path | None = None
) -> Iterator[Timing]:
    with TemporaryDirectory() as temporary:
        base = KnowledgeBase.create(temporary, language, packs=())
        patterns, file = base.folder / "patterns.json", base.folder / "texts.txt"
        (base.folder / "rules" / "main.rules").write_text(RULES)
        patterns.write_text(json.dumps(base.compile()))
        file.write_text("\n".join(texts), "utf-8")
        model = models.locate(base.knowledge.model)
        peer = process_seconds(sys.executable, SCRIPT, model, patterns, file)
        for workers in (1, 2):
            ours = process_seconds(
                *ASPECTRY, "--kb", folder or base.folder, "extract", file, "--workers", workers
            )
            case = f"{name}, {len(texts):,} reviews, {workers} core{'s' * (workers - 1)}"
            yield "Raw text to mentions", case, ours, "spaCy script", peer


def _assert_same_annotations(texts: list[str], language: str) -> None:
    model = models.locate(models.DEFAULT_MODELS[language])
    ours = parse_texts(texts, model)
    theirs = Tokens.from_docs(spacy.load(model, exclude=["ner"]).pipe(texts))
    assert np.array_equal(ours.head, theirs.head)
    assert all(ours.strings(a, slice(None)) == theirs.strings(a, slice(None)) for a in ATTRIBUTES)
