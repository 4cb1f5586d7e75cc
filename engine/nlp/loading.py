"""Loads a spaCy pipeline. Of one made of spaCy's own parts, it reads only what parsing needs."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.strings import hash_string  # pyright: ignore[reportAttributeAccessIssue]
from spacy.tokenizer import Tokenizer
from spacy.vectors import Vectors  # pyright: ignore[reportMissingImports]
from srsly import read_msgpack
from thinc.api import Model, NumpyOps

from .word_tables import load_table

# These look words up by their hashes, so they need no list of the model's 700,000 strings.
STOCK = {"tok2vec", "tagger", "morphologizer", "parser", "attribute_ruler"}
STOCK |= {"lemmatizer", "trainable_lemmatizer"}
VECTORS = {"@vectors": "spacy.Vectors.v1"}
CHUNKS = 200_000  # runs of characters whose tokens the tokenizer remembers


def load_pipeline(folder: Path) -> Language:
    """Without its entity recogniser and disabled components, and tuned for speed."""
    config = spacy.util.load_config(folder / "config.cfg")
    unused, nlp = ["ner", *config["nlp"].get("disabled", [])], None
    names = (name for name in config["nlp"]["pipeline"] if name not in unused)
    stock = {config["components"][name].get("factory") for name in names} <= STOCK
    if stock and config["nlp"].get("vectors", VECTORS) == VECTORS:
        with suppress(Exception):  # spaCy's own way then loads it, or says what is wrong
            nlp = _load_lean(folder, config, unused)
    nlp = nlp or spacy.load(folder, exclude=unused)
    ops = NumpyOps(use_blis=False)  # numpy's BLAS knows newer processors than BLIS does
    for _, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model) and model.ops.name == "numpy":
            for node in model.walk():
                node.ops = ops
        if (lookups := getattr(pipe, "lookups", None)) and "lemma_index" in lookups:
            index = lookups.get_table("lemma_index")  # lists, which each new word is sought in
            index.update({key: frozenset(lemmas) for key, lemmas in index.items()})
    nlp.batch_size = 32  # larger batches fall out of the processor's cache
    return nlp


def _load_lean(folder: Path, config: Any, unused: list[str]) -> Language:
    if config["nlp"]["tokenizer"] == {"@tokenizers": "spacy.Tokenizer.v1"}:
        config["nlp"]["tokenizer"] = {"@tokenizers": "aspectry.EmptyTokenizer.v1"}
    meta, vocab = spacy.util.get_model_meta(folder), folder / "vocab"
    nlp: Any = spacy.util.load_model_from_config(config, meta=meta, exclude=unused)
    rows, strings = vocab / "key2row", vocab / "strings.json"
    data = np.asarray(np.load(vocab / "vectors", mmap_mode="c"))
    nlp.vocab.vectors = Vectors(data=data, **json.loads((vocab / "vectors.cfg").read_bytes()))
    read_rows: Any = partial(read_msgpack, rows)
    nlp.vocab.vectors.key2row = load_table(_name(rows), "spacy", read_rows)
    nlp.from_disk(folder, exclude=[*unused, "strings", "vectors"])
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == "trainable_lemmatizer":  # it stores hashes
            table = _name(strings, folder / name / "trees")
            for affix in load_table(table, "spacy", partial(_find_affixes, pipe.trees, strings)):
                nlp.vocab.strings.add(affix)
    return nlp


@spacy.util.registry.tokenizers("aspectry.EmptyTokenizer.v1")
def _create_empty_tokenizer() -> Callable[[Language], Tokenizer]:
    """spaCy's own would take in the language's rules, only to replace them with the model's."""
    return lambda nlp: Tokenizer(nlp.vocab, max_cache_size=CHUNKS)


def _find_affixes(trees: Any, strings: Path) -> dict[str, str]:
    hashes = {trees[number].get(part) for number in range(len(trees)) for part in ("orig", "subst")}
    return {each: "" for each in json.loads(strings.read_bytes()) if hash_string(each) in hashes}


def _name(*paths: Path) -> str:
    """For a table made from these files. It changes with any byte of them."""
    parts = []
    for path in paths:
        with path.open("rb") as file:
            parts += [path.stem, file_digest(file, "sha256").hexdigest()[:16]]
    return "-".join(parts)
