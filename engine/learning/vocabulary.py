"""What a learner knows of words before it sees any gold data: their vectors, and the library."""

import logging
from collections.abc import Sequence
from functools import cache

import numpy as np

from ...dsl.model import Aspect
from ...kb.packs.catalogue import general_stems, packs_of, shipped_file
from ..nlp.embeddings import EncoderUnavailable, Vectors, embed

log = logging.getLogger(__name__)


def embed_if_possible(texts: Sequence[str], language: str) -> Vectors:
    """Without the encoder the vectors have no columns, and learning goes on."""
    return embed(texts, language) if _has_encoder(language) else np.zeros((len(texts), 0), "f")


def embed_centred(texts: Sequence[str], language: str) -> Vectors:
    vectors = embed_if_possible(texts, language)
    return vectors - vectors.sum(axis=0) / max(len(texts), 1)


@cache
def _has_encoder(language: str) -> bool:
    try:
        embed([], language)
    except EncoderUnavailable as error:
        log.warning("%s\nGoing on without it, which finds fewer related words.", error)
        return False
    return True


@cache
def library_aspects(language: str) -> tuple[Aspect, ...]:
    """Every aspect of every pack of the library."""
    stems = [pack.name for pack in packs_of(language).values() if pack.library]
    files = (shipped_file(language, stem) for stem in (*stems, *general_stems(language)))
    return tuple(each for file in files for each in file.definitions if isinstance(each, Aspect))
