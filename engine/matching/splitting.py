"""Splits an entry into the tokens that spaCy would make of it: follow-up, didn't, cannot.

Importing spaCy takes longer than matching a corpus, so its answers are kept in the cache folder.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import write_whole
from ..nlp.cache import cache_folder

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer


class Splitter:
    def __init__(self, language: str) -> None:
        self._language = language
        self._path = cache_folder() / "words" / f"{language}-{version('spacy')}.json"
        self._known: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(self._path.read_bytes())
        self._saved = len(self._known)
        if not self._known:  # a run of letters is one token unless it is a listed exception
            for word in filter(str.isalpha, self._tokenizer.rules or ()):
                self._ask(word)

    def __call__(self, entry: str) -> tuple[str, ...]:
        words = entry.split()
        if all(map(str.isalpha, words)) and self._known.keys().isdisjoint(words):
            return tuple(words)
        return tuple(
            token
            for word in words
            for token in self._known.get(word) or ([word] if word.isalpha() else self._ask(word))
        )

    def save(self) -> None:
        if len(self._known) > self._saved:
            self._saved = len(self._known)
            with suppress(OSError, AspectryError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._path, json.dumps(self._known).encode())

    def _ask(self, word: str) -> list[str]:
        self._known[word] = [token.text for token in self._tokenizer(word)]
        return self._known[word]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        import spacy

        return spacy.blank(self._language).tokenizer  # pyright: ignore[reportReturnType]


splitter = cache(Splitter)


@lru_cache(maxsize=100_000)
def vary_hyphens(entry: str) -> set[tuple[str, ...]]:
    """A short phrase with spaces and with hyphens: well made, well-made."""
    words = re.split(r"[ -]", entry.lower())
    if not (1 < len(words) <= 3 and all(map(str.isalpha, words))):
        return set()
    return {tuple(words), tuple(" - ".join(words).split()), ("-".join(words),)}


@lru_cache(maxsize=100_000)
def split_entry(word: str, language: str, keep_case: bool) -> set[tuple[str, ...]]:
    """An entry as one token, and as the tokens that it falls into, with either apostrophe."""
    word = " ".join((word if keep_case else word.lower()).split())
    spellings = {word.replace("’", "'"), word.replace("'", "’")}
    return {tokens for each in spellings for tokens in ((each,), splitter(language)(each))}
