"""Puts an opinion word in a few plain words, and finds the reason that lists them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from ...dsl.model import Polarity, Reason
from ..nlp.spans import Spans
from ..nlp.tokens import Ints, Mask, Tokens, group_rows
from .index import Index, distinct
from .inflections import inflect
from .mentions import Mentions
from .opinions import Opinions
from .splitting import splitter

NEGATIONS = {
    "en": ("not", "no", "n't", "never", "nothing", "without", "cannot", "hardly", "barely", "zero"),
    "pt": ("não", "sem", "nunca", "nem", "nada", "nenhum", "nenhuma", "jamais"),
}
EXCESSES = {"en": ("too", "overly", "excessively"), "pt": ("demais", "demasiado")}


@dataclass(frozen=True)
class Phrase:
    """What an opinion word says: each token's spelling and lemma, and whether it is denied."""

    words: tuple[tuple[str, str], ...]
    pos: str  # of its last token
    negated: bool = False
    named: bool = False  # whether it is a mention, as "showers" is in "no showers"

    def spell(self, language: str) -> str:
        """Such as "stale", "too small", "not clean" or "no shower"."""
        *first, (written, lemma) = self.words
        agreeing = self.pos == "NOUN" or (self.pos == "ADJ" and language == "pt" and not first)
        plain = (
            agreeing and written.startswith(lemma[:-2]) and not lemma.endswith(("ar", "er", "ir"))
        )
        last = lemma if plain or (agreeing and written == f"{lemma}s") else written
        text = " ".join([*(word for word, _ in first), last])
        text = (
            re.sub(r"^n't", "not", text)
            .replace(" - ", "-")
            .replace(" n't", "n't")
            .replace(" '", "'")
        )
        return f"{NEGATIONS[language][self.pos == 'NOUN']} {text}" if self.negated else text

    @property
    def is_reason(self) -> bool:
        """Whether it reads as a reason by itself, as "soggy" does and "bother" does not."""
        if self.words[1:]:
            return self.pos in ("ADJ", "ADV", "NOUN", "VERB")
        return self.pos == "ADJ" or (self.pos == "NOUN" and self.negated and self.named)


def read_phrases(
    index: Index, words: Opinions, chosen: Ints, mentions: Mentions, language: str
) -> tuple[list[Phrase], Ints]:
    """The distinct phrases that some opinion words say, and each one's place among them.

    A bare "too", "no" or "hard" takes in the word that it is about.
    """

    def has(tokens: Ints, attribute: str, *values: str) -> Mask:
        codes = [code for code in map(index.lookup(attribute).get, values) if code is not None]
        return np.isin(index.tokens.column(attribute, tokens.clip(0, len(index.form) - 1)), codes)

    tokens, start, end = index.tokens, words.start[chosen], words.end[chosen]
    head, single = index.head.take(start), end - start == 1
    negation = single & has(start, "LOWER", *NEGATIONS[language])
    excess = single & (abs(head - start) == 1) & has(start, "LOWER", *EXCESSES[language])
    plain = ~negation & ~excess
    linked = plain & has(start, "POS", "ADJ") & has(end, "LOWER", "to", "de")  # hard to find
    linked &= has(end + 1, "POS", "VERB") & (
        tokens.document_of(end + 1) == tokens.document_of(start)
    )
    denied = np.zeros(len(start), bool)  # a rule may have scored the denial itself
    for before in (start - gap for gap in (1, 2, 3)):
        near = (before >= 0) & (tokens.sentence.take(before, mode="clip") == tokens.sentence[start])
        denied |= near & has(before, "LOWER", *NEGATIONS[language])
    denied &= plain & ~words.listed[chosen] & has(start, "POS", "VERB", "NOUN")
    negated = np.where(negation, head != start, words.turned[chosen] | denied)
    named = negation & (mentions.holding(head) >= 0)
    start, end = (
        np.select([negation, excess], [head, np.minimum(start, head)], start),
        np.select([negation, excess], [head + 1, np.maximum(start, head) + 1], end + 2 * linked),
    )
    return _build_phrases(tokens, Spans(start, end), negated, named)


def _build_phrases(
    tokens: Tokens, spans: Spans, negated: Mask, named: Mask
) -> tuple[list[Phrase], Ints]:
    phrases, places, sizes = [], np.empty(len(spans), np.intp), spans.end - spans.start
    for size in distinct(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        grid = spans.start[rows] + np.arange(size)[:, None]
        codes = (*tokens.column("LOWER", grid), *tokens.column("LEMMA", grid))
        examples, kinds = group_rows(
            *codes, tokens.column("POS", grid[-1]), negated[rows], named[rows]
        )
        places[rows], grid, rows = len(phrases) + kinds, grid[:, examples], rows[examples]
        words = zip(*(_read_words(tokens, each) for each in grid), strict=True)
        flags = negated[rows].tolist(), named[rows].tolist()
        phrases += map(Phrase, words, tokens.strings("POS", grid[-1]), *flags)
    return phrases, places


def _read_words(tokens: Tokens, places: Ints) -> list[tuple[str, str]]:
    pairs = zip(tokens.strings("LOWER", places), tokens.strings("LEMMA", places), strict=True)
    return [(lower, lemma.lower() or lower) for lower, lemma in pairs]


class Thesaurus:
    """Looks up phrases among some reasons' words, in any inflection. The first listed wins."""

    def __init__(self, reasons: Iterable[Reason], language: str) -> None:
        self._language, self._negations = language, NEGATIONS[language]
        self._labels: dict[tuple[Polarity, bool, tuple[str, ...]], str] = {}
        for reason in reasons:
            for entry in reason.words:
                words = splitter(language)(entry.lower().replace("-", " "))
                self._labels.setdefault((reason.polarity, *self._split(words)), reason.label)
        splitter(language).save()
        listed = sorted({word for *_, words in self._labels for word in words})
        self._lemmas = {form: word for word in listed for form in inflect(word, language)}
        self._listed = {*listed}

    def name(self, phrase: Phrase, polarity: Polarity) -> str:
        """The reason that a phrase gives, or "" if it says nothing specific."""
        own = phrase.spell(self._language) if phrase.is_reason else ""
        label = self.find(phrase, polarity) or own
        return "" if "{}" in label else label

    def find(self, phrase: Phrase, polarity: Polarity, whole: bool = False) -> str | None:
        """The label for the whole phrase, or else for the longest part of it, the last first."""
        options = [
            dict.fromkeys((w, lemma, self._lemmas.get(w, w)))
            for w, lemma in phrase.words
            if w != "-"
        ]
        if all(map(self._listed.isdisjoint, options)):
            return None
        negations = [word in self._negations for word, _ in phrase.words]
        for size in range(min(len(options), 5), len(options) - 1 if whole else 0, -1):
            for start in range(len(options) - size, -1, -1):
                for words in product(*options[start : start + size]):
                    listed = start + size == len(options) and negations[-1]  # "até agora nada"
                    denied = phrase.negated or any(negations[:-1] if listed else negations)
                    key = polarity, denied, self._split(words)[1]
                    if key in self._labels:
                        return self._labels[key]
        return None

    def _split(self, words: tuple[str, ...]) -> tuple[bool, tuple[str, ...]]:
        """Whether some words hold a negation, and the words after it."""
        last = max((n for n, word in enumerate(words[:-1]) if word in self._negations), default=-1)
        return last >= 0, words[last + 1 :]


get_thesaurus = lru_cache(256)(Thesaurus)
