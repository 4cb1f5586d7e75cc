"""The standard spelling of a word as it was typed: looove, dissapointed, pessimo, vc.

Short forms are listed in spellings/. Any other word that the dictionary lacks is read as the
commonest word with the same skeleton: its letters without accents, repeats and usual confusions.
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from functools import cache, cached_property, lru_cache, partial
from importlib.resources import files
from typing import Any

from .word_tables import load_table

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

    def correct(self, word: str, previous: str = "") -> str:
        """The standard spelling of a lower-case word, given that of the word before it."""
        return self._listed.get(f"{previous} {word}") or self._correct(word)

    def knows(self, word: str) -> bool:
        return word.partition("'")[0] in self._words or word in self._words or word in self._kept

    def _closest(self, word: str) -> str:
        if word in self._listed or word in self._kept:
            return self._listed.get(word, word)
        stretched, letters = _STRETCHED.search(word), _REPEATS.sub(r"\1", _strip_accents(word))
        if stretched and len(letters) > 1 and letters in self._listed:
            return self._listed[letters]
        if twin := self._dictionary["twins"].get(word):
            return twin
        if word in self._words:
            return word
        candidates = self._by_skeleton.get(self._skeleton(word), ())
        if stretched:  # whatever its length, and with no other slip
            same = (c for c in candidates if _REPEATS.sub(r"\1", _strip_accents(c)) == letters)
            return next((each for each in same if len(each) > 1), word)
        return candidates[0] if candidates and len(word) >= LONG and word.isascii() else word

    def _skeleton(self, text: str) -> str:
        text = _strip_accents(text.replace("ç", "s"))
        for confusion, replacement in self._confusions:
            text = confusion.sub(replacement, text)
        return _REPEATS.sub(r"\1", text)

    @cached_property
    def _dictionary(self) -> dict[str, Any]:
        name = f"{self._language}-spellings-{COMMON}-{RARER}"
        return load_table(name, "pyspellchecker", partial(_read_dictionary, self._language))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._dictionary["words"].split("\n"))

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        """The common words of each skeleton, the commonest first."""
        words, found = self._dictionary["common"], dict[str, list[str]]()
        for skeleton, word in zip(self._skeleton(" ".join(words)).split(), words, strict=True):
            found.setdefault(skeleton, []).append(word)
        return found


@cache
def get_speller(language: str) -> Speller | None:
    """None for a language that has no file in spellings/."""
    return Speller(language) if language in _tables() else None


@cache
def _tables() -> dict[str, str]:
    paths = (files(__name__.rpartition(".")[0]) / "spellings").iterdir()
    return {path.name.removesuffix(".toml"): path.read_text("utf-8") for path in paths}


def _read_dictionary(language: str) -> dict[str, Any]:
    """All its words, the common ones in order, and the accented twin that a word is taken for."""
    from spellchecker import SpellChecker

    counts = SpellChecker(language=language).word_frequency.dictionary
    common = sorted((w for w in counts if counts[w] > COMMON), key=lambda w: (-counts[w], w))
    accented = {_strip_accents(word): word for word in reversed(common) if not word.isascii()}
    twins = {bare: word for bare, word in accented.items() if counts[word] > RARER * counts[bare]}
    return {"words": "\n".join(counts), "common": common, "twins": twins}


def _strip_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))
