"""Names the reason of each complaint, and of each mention of praise.

A reason is the first of these that there is: one that the aspect pins to some words, the child
aspect, the opinion word with its synonyms merged, another reason that the review gives for the same
topic, and the aspect's last resort, such as "poor food".
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ...dsl.model import POLARITIES, Entry, Polarity, Reason
from ..nlp.tokens import Ints, Mask
from .mentions import NO_ASPECT
from .opinions import THRESHOLD, tags_of
from .phrases import EXCESSES, NEGATIONS, Phrase, get_thesaurus
from .spans import holder
from .words import word_list

if TYPE_CHECKING:
    from .annotation import Annotation

NO_REASON = -1
LOOSE_REACH = 6  # tokens from a mention to a word that names its reason, if the parse has no tie
_LAST_RESORTS = {"en": ("poor {}", "good {}"), "pt": ("{} ruim", "{} excelente")}


@dataclass(frozen=True)
class MentionReasons:
    """Reason r is `names[r]`, under `topics[r]`. A pinned one is listed even if none gives it."""

    code: Ints  # for each mention, its reason or NO_REASON
    direct: Mask  # for each mention, whether its own words give that reason
    names: tuple[str, ...]
    topics: tuple[str, ...]
    polarities: tuple[Polarity, ...]
    pinned: frozenset[tuple[str, str]]  # pairs of a topic and a name
    wordings: Mapping[int, str]  # for a mention, the opinion word behind its reason: "not clean"

    def names_of(self, mentions: Ints) -> list[str | None]:
        return np.array([*self.names, None], object).take(self.code.take(mentions)).tolist()


@dataclass
class _Opinion:
    """A complaint or a mention of praise, while its reason is being chosen."""

    mention: int
    lineage: tuple[str, ...]
    polarity: Polarity
    name: str | None = None
    word: int | None = None  # the opinion word behind its reason


def assign_reasons(annotation: Annotation) -> MentionReasons:
    return _Namer(annotation).assign()


def split_name(aspect: str) -> str:
    """LongWait as "long wait". An acronym stays as it is."""
    spaced = "".join(
        f" {letter}"
        if letter.isupper() and (before.islower() or (before.isupper() and after.islower()))
        else letter
        for before, letter, after in zip(f" {aspect}", aspect, f"{aspect[1:]} ", strict=False)
    )
    return " ".join(w if w[1:].isupper() else w.lower() for w in re.split(r"[\s_]+", spaced) if w)


class _Namer:
    def __init__(self, annotation: Annotation) -> None:
        self.annotation, self.program = annotation, annotation.program
        self.index, self.language = annotation.annotator.runner.index, annotation.program.language
        self.mentions, self.words = annotation.mentions, annotation.opinions
        shared = tuple(reason for aspect, reason in self.program.reasons if aspect is None)
        self.find = cache(get_thesaurus(shared, self.language).find)
        self.pins = [(a, reason) for a, reason in self.program.reasons if a and reason.words]
        self.labels = {(a, r.polarity): r.label for a, r in self.program.reasons if not r.words}
        tags = tags_of(annotation.mention_scores)
        judged = np.flatnonzero((tags != 2) & (self.mentions.aspect != NO_ASPECT))
        columns = judged.tolist(), self.mentions.aspect[judged].tolist(), tags[judged].tolist()
        self.opinions = {
            mention: _Opinion(mention, self.program.lineages[aspect], POLARITIES[tag - 1])
            for mention, aspect, tag in zip(*columns, strict=True)
        }
        self.label, self.phrase = cache(self._label), cache(self._phrase)
        self.read = cache(self._read)

    def assign(self) -> MentionReasons:
        for opinion in self.opinions.values():
            if "{}" not in (label := self.label(opinion.lineage, opinion.polarity)):
                opinion.name = label
        self._name_by_words()
        for aspect, reason in sorted(self.pins, key=lambda pin: len(self._lineage(pin[0]))):
            self._pin(aspect, reason)
        direct = np.zeros(len(self.mentions), bool)
        direct[[each.mention for each in self.opinions.values() if each.name]] = True
        self._name_the_rest()
        keys = [
            (each.name or "", each.lineage[-1], each.polarity) for each in self.opinions.values()
        ]
        pinned = {(r.label, self._lineage(aspect)[-1], r.polarity) for aspect, r in self.pins}
        numbers = {key: number for number, key in enumerate(sorted({*keys, *pinned}))}
        code = np.full(len(self.mentions), NO_REASON)
        code[list(self.opinions)] = [numbers[key] for key in keys]
        names, topics, polarities = zip(*numbers, strict=True) if numbers else ((), (), ())
        spell = cache(lambda word: self.phrase(word).spell(self.language))
        wordings = {
            m: spell(each.word) for m, each in self.opinions.items() if each.word is not None
        }
        kept = frozenset((topic, name) for name, topic, _ in pinned)
        return MentionReasons(code, direct, names, topics, polarities, kept, wordings)

    def _lineage(self, aspect: str) -> tuple[str, ...]:
        return self.program.lineages[self.program.aspects.index(aspect)]

    def _label(self, lineage: tuple[str, ...], polarity: Polarity) -> str:
        """An aspect's own reason. One with `{}` in it gives way to anything more specific."""
        last_resort = _LAST_RESORTS[self.language][polarity == "positive"]
        default = split_name(lineage[0]) if lineage[1:] else last_resort
        return self.labels.get((lineage[0], polarity), default)

    def _name_by_words(self) -> None:
        """Takes each opinion's first specific word. One in a child's mention names the child."""
        homes = holder(self.mentions.start, self.mentions.end, self.words.start).tolist()
        for mention, word in self._candidates():
            if (opinion := self.opinions.get(mention)) is None:
                continue
            opinion.word = word if opinion.word is None else opinion.word
            if opinion.name:
                continue
            home = self.opinions.get(homes[word])
            akin = home and (home.lineage[-1], home.polarity) == (
                opinion.lineage[-1],
                opinion.polarity,
            )
            label = self.label(home.lineage, home.polarity) if home and akin else "{}"
            if "{}" in label:
                label = self._word_label(self.phrase(word), opinion.polarity)
            if "{}" not in label:
                opinion.name, opinion.word = label, word

    def _word_label(self, phrase: Phrase, polarity: Polarity) -> str:
        """A word that no reason lists is its own, if it reads as one: "soggy", "no showers"."""
        readable = (
            phrase.pos == "ADJ" or len(phrase.words) > 1 or phrase.negated == (phrase.pos == "NOUN")
        )
        return self.find(phrase, polarity) or (phrase.spell(self.language) if readable else "{}")

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """Mentions with the words that agree with them, by weight and then by nearness.

        A word that merely shares a sentence is left out where the parse ties it to another mention.
        """
        ties, words = self.annotation.ties, self.words
        score, firm = words.score.take(ties.word), ties.weight >= 1
        agrees = score * np.sign(self.annotation.mention_scores.take(ties.mention)) > THRESHOLD
        rows = np.flatnonzero(agrees & (firm | ~np.isin(ties.word, ties.word[firm])))
        mention, word = ties.mention.take(rows), ties.word.take(rows)
        gap = abs(words.start.take(word) - self.mentions.start.take(mention))
        order = np.lexsort((gap, ~firm.take(rows)))
        order = order[(firm.take(rows) | (gap <= LOOSE_REACH)).take(order)]
        return zip(mention.take(order).tolist(), word.take(order).tolist(), strict=True)

    def _read(self, form: int) -> tuple[str, str, str]:
        tokens = self.index.tokens
        lower, lemma, pos = (
            tokens.values[a][tokens.codes[a][form]] for a in ("LOWER", "LEMMA", "POS")
        )
        return lower, lemma.lower(), pos

    def _phrase(self, word: int) -> Phrase:
        """A bare "too" or "no" takes in the word that it is about."""
        start, end = int(self.words.start[word]), int(self.words.end[word])
        negations, heads, forms = NEGATIONS[self.language], self.index.head, self.index.form
        first, negated = self.read(int(forms[start]))[0], bool(self.words.turned[word])
        if end - start == 1 and first in (*negations, *EXCESSES[self.language]):
            other = int(heads[start])
            if first in negations:
                start, end, negated = other, other + 1, True
            elif abs(other - start) == 1:
                start, end = min(start, other), max(start, other) + 1
        elif not negated and self.read(int(forms[start]))[2] in ("VERB", "NOUN"):
            sentence = self.index.tokens.sentence
            before = (n for n in range(max(start - 3, 0), start) if sentence[n] == sentence[start])
            denied = any(self.read(int(forms[n]))[0] in negations for n in before)
            negated = denied and not self.words.listed[word]
        read = [self.read(form) for form in forms[start:end].tolist()]
        return Phrase(tuple(each[:2] for each in read), read[-1][2], negated)

    def _pin(self, aspect: str, reason: Reason) -> None:
        """Takes the opinions that have one of its words as their reason, or are nearest to one."""
        own = [
            o
            for o in self.opinions.values()
            if aspect in o.lineage and o.polarity == reason.polarity
        ]
        thesaurus, names = (
            get_thesaurus((reason,), self.language),
            set(map(str.lower, reason.words)),
        )
        for opinion in own:
            said = opinion.word is not None and thesaurus.find(
                self.phrase(opinion.word), reason.polarity
            )
            if said or (opinion.name or "").lower() in names:
                opinion.name = reason.label
        words = word_list(("LOWER", "LEMMA"), self.language, frozenset(map(Entry, reason.words)))
        found = self.annotation.annotator.runner.occurrences(words).token
        starts = (
            self.mentions.start.take([opinion.mention for opinion in own]) if own else found[:0]
        )
        for place in _nearest(starts, found, self.index.tokens.sentence).tolist():
            if place >= 0:
                own[place].name = reason.label

    def _name_the_rest(self) -> None:
        """A vague opinion, such as "the food was awful", takes the nearest reason in its review."""
        documents = self.annotation.documents.tolist()
        groups: dict[tuple[int, str, Polarity], list[_Opinion]] = {}
        for each in self.opinions.values():
            groups.setdefault(
                (documents[each.mention], each.lineage[-1], each.polarity), []
            ).append(each)
        for group in groups.values():
            named = [each for each in group if each.name]
            for each in (each for each in group if not each.name):
                akin = (other for other in named if each.lineage[0] in other.lineage)
                other = min(akin, key=lambda other: abs(other.mention - each.mention), default=None)
                last_resort = self.label(each.lineage, each.polarity)
                each.name = (
                    other.name if other else last_resort.replace("{}", split_name(each.lineage[0]))
                )


def _nearest(starts: Ints, tokens: Ints, sentence: Ints) -> Ints:
    """For each token, which of some sorted starts is nearest in its sentence; -1 for none."""
    if not len(starts):
        return np.full(len(tokens), -1)
    sides = (np.searchsorted(starts, tokens) - np.array([[1], [0]])).clip(0, len(starts) - 1)
    gaps = np.where(
        sentence[starts[sides]] == sentence[tokens], abs(starts[sides] - tokens), np.inf
    )
    return np.where(np.isinf(gaps.min(axis=0)), -1, np.choose(gaps.argmin(axis=0), sides))
