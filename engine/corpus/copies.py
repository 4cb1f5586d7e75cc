"""Finds long texts that were pasted more than once, whole or with small changes.

Texts are compared by their pairs of adjacent words, with MinHash and locality-sensitive hashing
(Broder, 1997), so the time grows with the number of words and not with its square.
"""

import io
import string
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import delete_own, write_whole
from ..nlp.tokens import Ints, Mask
from .index import DIGEST, Part, short_digest
from .parts import path_of, read_batches

LONG = 10  # words; two people hardly write the same text of this length
STOCK = 0.015  # the share of texts from which a pair of words is a stock phrase
SIMILAR = 0.55  # the Jaccard similarity of near-copies
HASHES, BAND = 63, 3
COPIES = rf"{DIGEST}\.npy"  # in the folder "copies"
VERSION = 1  # of this method, for its cache
PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def load_copies(folder: Path, parts: Sequence[Part]) -> Mask:
    """`find_copies` for the stored reviews. The answer is kept until they change."""
    name = short_digest(" ".join([str(VERSION), *(part.digest for part in parts)]).encode())
    path = folder / "copies" / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    batches = (batch for part in parts for batch in read_batches(path_of(folder, part)))
    copies, data = find_copies([*batch["text"].to_pylist()] for batch in batches), io.BytesIO()
    copies &= np.repeat([part.format > 1 for part in parts], [part.info.reviews for part in parts])
    np.save(data, copies)
    with suppress(OSError, AspectryError):  # a read-only knowledge base still opens
        path.parent.mkdir(exist_ok=True)
        write_whole(path, data.getvalue())
        delete_own(path.parent, COPIES, keep=[path])
    return copies


def find_copies(batches: Iterable[Sequence[str]]) -> Mask:
    """Which texts are copies of an earlier one. Letter case and punctuation do not count."""
    copies: list[bool] = []
    seen: set[bytes] = set()
    places, signatures = [], []  # of the distinct long texts
    for texts in batches:
        distinct = []
        for text in texts:
            words = text.casefold().encode().translate(PUNCTUATION).split()
            key = blake2b(b" ".join(words), digest_size=8).digest()
            if len(words) >= LONG and key not in seen:
                distinct.append(words)
                places.append(len(copies))
            copies.append(key in seen)
            if len(words) >= LONG:
                seen.add(key)
        signatures += [_sign(distinct)] if distinct else []
    found = np.array(copies, np.bool_)
    if signatures:
        found[places] = _find_near_copies(np.concatenate(signatures))
    return found


def _sign(texts: Sequence[Sequence[bytes]]) -> Ints:
    """A row for each text. Two rows agree in a share of places that estimates their similarity."""
    words = np.array([crc32(word) for text in texts for word in text], np.uint64)
    ends = np.cumsum([len(text) for text in texts])
    pairs = np.delete(words[:-1] << np.uint64(32) | words[1:], ends[:-1] - 1)
    starts = np.append(0, ends[:-1]) - np.arange(len(texts))
    factors = np.random.default_rng(0).integers(2**63, size=HASHES, dtype=np.uint64) * 2 + 1
    least = [np.minimum.reduceat(pairs * factor, starts) for factor in factors]
    return (np.transpose(least) >> np.uint64(16)).astype(np.uint32)


def _find_near_copies(signatures: Ints) -> Mask:
    every = np.arange(len(signatures))
    original = every.copy()
    for band in np.split(signatures, HASHES // BAND, axis=1):
        keys = band.astype(np.uint64) @ np.array([1, 2**21 + 1, 2**42 + 1], np.uint64)
        _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
        rows = np.flatnonzero(first[bucket] < original)
        rows = rows[(signatures[rows] == signatures[first[bucket[rows]]]).mean(axis=1) >= SIMILAR]
        original[rows] = first[bucket[rows]]
    shared = signatures == signatures[original]
    while not np.array_equal(earlier := original[original], original):
        original = earlier
    family = np.bincount(original)[original]
    # Stock phrases make texts alike too. Copies share words that other reviews lack.
    most = np.maximum(1.5 * family, STOCK * len(every))
    rare = np.zeros_like(shared)
    for hashes, column in zip(signatures.T, rare.T, strict=True):
        _, kind, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        column[:] = counts[kind] <= most
    formulaic = (rare.mean(axis=1) < 0.5) | (family >= max(20, len(every) / 20))
    if formulaic.mean() > 0.5:  # the texts were put together from a form's phrases
        return np.zeros(len(every), np.bool_)
    return (original < every) & ((shared & rare).mean(axis=1) >= 0.25)
