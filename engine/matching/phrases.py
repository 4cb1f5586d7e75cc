"""Puts an opinion word in a few plain words, and finds the reason that lists them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from ...dsl.model import Polarity, Reason
from .inflections import inflect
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
    pos: str  # of its head
    negated: bool = False

    def spell(self, language: str) -> str:
        """Such as "stale", "too small", "not clean" or "no showers"."""
        (written, lemma), *rest = self.words
        plain = language != "en" and self.pos == "ADJ" and lemma[:-2] == written[: len(lemma) - 2]
        text = (
            lemma if plain and not rest and lemma[-1] != "r" else " ".join(w for w, _ in self.words)
        )
        text = text.replace(" - ", "-").replace(" n't", "n't").replace(" '", "'")
        return f"{NEGATIONS[language][self.pos == 'NOUN']} {text}" if self.negated else text


class Thesaurus:
    """Looks up phrases among some reasons' words, in any inflection. The first listed wins."""

    def __init__(self, reasons: Iterable[Reason], language: str) -> None:
        self._negations = NEGATIONS[language]
        self._labels: dict[tuple[Polarity, bool, tuple[str, ...]], str] = {}
        for reason in reasons:
            for entry in reason.words:
                words = splitter(language)(entry.lower().replace("-", " "))
                self._labels.setdefault((reason.polarity, *self._split(words)), reason.label)
        splitter(language).save()
        listed = sorted({word for *_, words in self._labels for word in words})
        self._lemmas = {form: word for word in listed for form in inflect(word, language)}

    def find(self, phrase: Phrase, polarity: Polarity) -> str | None:
        """The label for the whole phrase, or else for the longest part of it, the last first."""
        options = [
            dict.fromkeys((w, lemma, self._lemmas.get(w, w)))
            for w, lemma in phrase.words
            if w != "-"
        ]
        denied = any(word in self._negations for word, _ in phrase.words)
        for size in range(min(len(options), 5), 0, -1):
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


get_thesaurus = lru_cache(64)(Thesaurus)
