"""What every benchmark shares: the form of a result, and parses as a spaCy user has them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from aspectry.engine.nlp.tokens import Tokens

Timing = tuple[str, str, float, str, float]  # step, case, our seconds, the peer, its seconds


def to_docs(tokens: Tokens, vocab: Vocab) -> Iterator[Doc]:
    """The same parses as Docs, so that a peer need not parse again."""
    keys = {
        name: np.array([vocab.strings.add(value) for value in tokens.values[name]], np.uint64)
        for name in ("LEMMA", "POS", "TAG", "DEP")
    }
    keys["MORPH"] = np.array([vocab.morphology.add(v) for v in tokens.values["MORPH"]], np.uint64)
    for start, end in pairwise(tokens.bounds.tolist()):
        places = np.arange(start, end)
        starts, ends = tokens.characters(places, places + 1)
        spaces = (np.append(starts[1:], [0]) > ends).tolist()
        doc = Doc(vocab, tokens.strings("ORTH", places), spaces)
        columns = [keys[name][tokens.column(name, places)] for name in keys]
        heads = (tokens.head[start:end] - places).astype(np.uint64)
        yield doc.from_array([*keys, "HEAD"], np.stack([*columns, heads], axis=1))
