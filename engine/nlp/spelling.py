"""The standard spelling of a word as it was typed: looove, dissapointed, pessimo, vc.

Short forms are listed in spellings/. Any other word that the dictionary lacks is read as the
commonest word with the same skeleton: its letters without accents, repeats and usual confusions.
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from .models import NORMALIZERS
from .word_tables import V, load_table

COMMON = 100  # uses in the dictionary's corpus, above which a word may be offered as a correction
LONG = 6  # letters; a shorter word is too often a name or an abbreviation to be corrected
RARER = 20  # a word this many times rarer than its accented twin is taken for it: ate, agua

_REPEATS = re.compile(r"(.)\1+")
_STRETCHED = re.compile(r"(.)\1\1|([aiu])\2$")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Speller:
    """The spellings of one language."""

    def __init__(self, language: str) -> None:
        self._language = language
        table = tomllib.loads(_tables()[language])
        self.abbreviations = frozenset(table["abbreviations"].split())
        self.openers = frozenset(table["cannot_end_a_line"].split())
        self.continuers = frozenset(table["cannot_start_a_line"].split())
        self._kept = frozenset(table["kept"].split())
        self._confusions = [(re.compile(old), new) for old, new in table["confusions"]]
        self._listed = {
            typed.strip(): word for word, all in table["words"].items() for typed in all.split(",")
        }
        self._correct = lru_cache(100_000)(self._closest)
        self._after_context = {typed.split()[1] for typed in self._listed if " " in typed}
        self.is_standard = lru_cache(100_000)(self._is_standard)

    def correct(self, word: str, previous: str = "") -> str:
        """The standard spelling of a lower-case word, given that of the word before it."""
        return self._listed.get(f"{previous} {word}") or self._correct(word)

    def knows(self, word: str) -> bool:
        return word.partition("'")[0] in self._words or word in self._words or word in self._kept

    def _is_standard(self, word: str) -> bool:
        """Whether a word is in lower case, and right whatever comes before it."""
        return word.lower() == word == self._correct(word) and word not in self._after_context

    def _closest(self, word: str) -> str:
        if word in self._listed or word in self._kept:
            return self._listed.get(word, word)
        stretched, letters = _STRETCHED.search(word), _REPEATS.sub(r"\1", strip_accents(word))
        if stretched and len(letters) > 1 and letters in self._listed:
            return self._listed[letters]
        if twin := self._twins.get(word):
            return twin
        if word in self._words:
            return word
        candidates = self._by_skeleton.get(self._skeleton(word), "").split()
        if stretched:  # whatever its length, and with no other slip
            same = (c for c in candidates if _REPEATS.sub(r"\1", strip_accents(c)) == letters)
            return next((each for each in same if len(each) > 1), word)
        return candidates[0] if candidates and len(word) >= LONG and word.isascii() else word

    def _skeleton(self, text: str) -> str:
        text = strip_accents(text.replace("ç", "s"))
        for confusion, replacement in self._confusions:
            text = confusion.sub(replacement, text)
        return _REPEATS.sub(r"\1", text)

    @cached_property
    def _words(self) -> Mapping[str, int]:
        return self._load("words", lambda: _count_words(self._language))

    @cached_property
    def _twins(self) -> Mapping[str, str]:
        """The accented word that each of some bare ones is taken for."""

        def build() -> dict[str, str]:
            counts, common = _count_words(self._language), _list_common(self._language)
            accented = {strip_accents(w): w for w in reversed(common) if not w.isascii()}
            return {bare: w for bare, w in accented.items() if counts[w] > RARER * counts[bare]}

        return self._load(f"twins-{COMMON}-{RARER}", build)

    @cached_property
    def _by_skeleton(self) -> Mapping[str, str]:
        """The common words of each skeleton, the commonest first."""

        def build() -> dict[str, str]:
            words, found = _list_common(self._language), dict[str, str]()
            for skeleton, word in zip(self._skeleton(" ".join(words)).split(), words, strict=True):
                found[skeleton] = f"{found.get(skeleton, '')} {word}"
            return found

        return self._load(f"skeletons-{COMMON}-n{NORMALIZERS[self._language]}", build)

    def _load(self, name: str, build: Callable[[], Mapping[str, V]]) -> Mapping[str, V]:
        return load_table(f"{self._language}-{name}", "pyspellchecker", build)


@cache
def get_speller(language: str) -> Speller | None:
    """None for a language that has no file in spellings/."""
    return Speller(language) if language in _tables() else None


@cache
def _tables() -> dict[str, str]:
    paths = (files(__name__.rpartition(".")[0]) / "spellings").iterdir()
    return {path.name.removesuffix(".toml"): path.read_text("utf-8") for path in paths}


@cache
def _count_words(language: str) -> Counter[str]:
    from spellchecker import SpellChecker

    return Counter(SpellChecker(language=language).word_frequency.dictionary)


def _list_common(language: str) -> list[str]:
    counts = _count_words(language)
    return sorted((w for w in counts if counts[w] > COMMON), key=lambda w: (-counts[w], w))


def strip_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))
