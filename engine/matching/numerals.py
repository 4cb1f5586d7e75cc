"""Finds numerals and reads their values: 2, 1,500, 2hrs, forty-five, cento e vinte."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .index import Index, concatenate
from .occurrences import Occurrences
from .patterns import Filter

_NAMES = {
    "en": """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty|fourty fifty sixty seventy
        eighty ninety hundred thousand""",
    "pt": """zero um|uma dois|duas três|tres quatro cinco seis sete oito nove dez onze doze treze
        catorze|quatorze quinze dezesseis|dezasseis dezessete|dezassete dezoito dezenove|dezanove
        vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem|cento mil
        duzentos|duzentas trezentos|trezentas quatrocentos|quatrocentas quinhentos|quinhentas
        seiscentos|seiscentas setecentos|setecentas oitocentos|oitocentas novecentos|novecentas""",
}
_VALUES = [*range(20), *range(20, 101, 10), 1000, *range(200, 1000, 100)]
_WORDS = {
    language: {
        word: value
        for spellings, value in zip(names.split(), _VALUES, strict=False)
        for word in spellings.split("|")
    }
    for language, names in _NAMES.items()
}
_DIGITS = r"(?:r?\$)?([1-9]\d{0,2}(?:[.,]\d{3})+(?!\d)|\d+)(?:[.,](\d+))?(?![\d/:.,])"
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Numerals:
    """The numerals whose value is one of `limits`, or in an inequality with it; or all of them."""

    language: str
    limits: frozenset[float] = frozenset()
    inequality: str | None = None

    @property
    def filter(self) -> Filter:
        """Passes any token that may be part of a numeral."""
        return Filter("LOWER", rf"^(?:{_DIGITS}|(?:{'|'.join(_WORDS[self.language])})$)")

    def find(self, index: Index) -> Occurrences:
        """Each word of a numeral has the span of the whole, and its value for a score."""
        if not self.limits:
            return self._find_all(index)
        every = index.occurrences(Numerals(self.language))
        holds = _SIGNS.get(self.inequality or "", operator.eq)
        kept = np.any([holds(every.score, limit) for limit in self.limits], axis=0)
        start, end, token = every.start[kept], every.end[kept], every.token[kept]
        return Occurrences(start, end, token, every.score[kept], every.searched)

    def _find_all(self, index: Index) -> Occurrences:
        tokens = np.sort(concatenate(index.members(index.select((self.filter,)))))
        words = index.tokens.strings("LOWER", tokens)
        between = index.tokens.strings("LOWER", np.maximum(tokens - 1, 0))
        sentences = index.tokens.sentence.take(tokens).tolist()
        places, runs = tokens.tolist(), []
        for n, word in enumerate(words):
            gap = places[n] - places[n - 1] - (between[n] in ("-", "and", "e"))
            adjacent = n and gap == 1 and sentences[n] == sentences[n - 1]
            if adjacent and self._continues(words[n - 1], word):
                runs[-1].append(n)
            else:
                runs.append([n])
        rows = [(places[n], places[run[0]], places[run[-1]] + 1) for run in runs for n in run]
        token, start, end = np.array(rows, np.intp).reshape(-1, 3).T
        values = np.array([self._value(words[run[0] : run[-1] + 1]) for run in runs])
        return Occurrences(start, end, token, values.repeat([*map(len, runs)]), len(index.form))

    def _continues(self, before: str, word: str) -> bool:
        """Whether two words are one numeral, as "forty five" is and "two three" is not."""
        last, this = self._value([before]), _WORDS[self.language].get(word, 0)
        if this in (100, 1000) and last < this:
            return True
        room = next((size for size in (1000, 100, 10) if last % size == 0), 0)
        return before.isalpha() and last >= 20 and 0 < this < room

    def _value(self, words: Sequence[str]) -> float:
        thousands = rest = 0.0
        for word in words:
            if digits := re.match(_DIGITS, word):
                rest = float(f"{re.sub('[.,]', '', digits[1])}.{digits[2] or 0}")
            elif (value := _WORDS[self.language][word]) == 1000:
                thousands, rest = 1000 * (rest or 1), 0
            else:
                rest = rest * 100 if value == 100 and rest else rest + value
        return thousands + rest
