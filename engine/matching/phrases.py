"""Puts an opinion word in a few plain words, and finds the reason that lists them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import numpy as np

from ...dsl.model import Polarity, Reason
from .index import Index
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


class PhraseReader:
    """Reads opinion words off their tokens."""

    def __init__(self, index: Index, words: Opinions, mentions: Mentions, language: str) -> None:
        self._index, self._language = index, language
        self._describe, self._build = cache(self._describe_form), cache(self._build_phrase)
        start, sentence = words.start, index.tokens.sentence
        head = index.head.take(start)
        negations = np.array(
            [each in NEGATIONS[language] for each in index.tokens.values["LOWER"]], bool
        )
        denied = np.zeros(len(start), bool)  # a rule may have scored the denial itself
        for before in (start - gap for gap in (1, 2, 3)):
            near = (before >= 0) & (sentence.take(before, mode="clip") == sentence.take(start))
            denied |= near & negations.take(index.tokens.column("LOWER", before.clip(0)))
        named = mentions.holding(head) >= 0
        columns = start, words.end, index.form.take(start), head, named, words.turned
        self._words = np.column_stack([*columns, denied & ~words.listed])

    def read(self, word: int) -> Phrase:
        """A bare "too", "no" or "hard" takes in the word that it is about."""
        start, end, form, head, head_named, negated, denied = self._words[word].tolist()
        (first, _, pos), forms, named = self._describe(form), self._index.form, False
        if end - start == 1 and first in NEGATIONS[self._language]:
            start, end, negated, named = head, head + 1, head != start, head_named
        elif end - start == abs(head - start) == 1 and first in EXCESSES[self._language]:
            start, end = min(start, head), max(start, head) + 1
        elif pos == "ADJ" and end + 1 < len(forms) and self._opens_infinitive(end):
            end += 2  # hard to find, difícil de montar
        elif pos in ("VERB", "NOUN"):
            negated |= denied
        return self._build(bool(negated), bool(named), *forms[start:end].tolist())

    def _build_phrase(self, negated: bool, named: bool, *forms: int) -> Phrase:
        tokens = list(map(self._describe, forms))
        return Phrase(tuple(each[:2] for each in tokens), tokens[-1][2], negated, named)

    def _opens_infinitive(self, token: int) -> bool:
        link, verb = map(self._describe, self._index.form[token : token + 2].tolist())
        return link[0] in ("to", "de") and verb[2] == "VERB"

    def _describe_form(self, form: int) -> tuple[str, str, str]:
        values, codes = self._index.tokens.values, self._index.tokens.codes
        lower, lemma, pos = (values[a][int(codes[a][form])] for a in ("LOWER", "LEMMA", "POS"))
        return lower, lemma.lower() or lower, pos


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
        denied = any(word in self._negations for word, _ in phrase.words)
        for size in range(min(len(options), 5), len(options) - 1 if whole else 0, -1):
            for start in range(len(options) - size, -1, -1):
                for words in product(*options[start : start + size]):
                    key = polarity, phrase.negated or denied, self._split(words)[1]
                    if key in self._labels:
                        return self._labels[key]
        return None

    def _split(self, words: tuple[str, ...]) -> tuple[bool, tuple[str, ...]]:
        """Whether some words hold a negation, and the words after it."""
        last = max((n for n, word in enumerate(words[:-1]) if word in self._negations), default=-1)
        return last >= 0, words[last + 1 :]


get_thesaurus = lru_cache(256)(Thesaurus)
