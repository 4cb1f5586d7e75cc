"""Names the reason of each complaint, and of each mention of praise.

A reason is the first of these that there is: one that the aspect pins to some words, the child
aspect, the opinion word with its synonyms merged, the nearest reason that the review gives for the
same aspect, and a last resort such as "poor in general".
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ...dsl.model import POLARITIES, QUALIFIERS, Entry, Polarity, Reason
from ...dsl.names import split_name
from ..nlp.tokens import Ints, Mask, group_rows, is_first
from .index import Index, ranges
from .mentions import Mentions
from .opinions import THRESHOLD, Opinions, Ties, score_mentions, tags_of
from .phrases import Phrase, Thesaurus, get_thesaurus, read_phrases
from .program import Program
from .words import word_list

NO_REASON = NO_WORDING = -1
LOOSE_REACH = 8  # tokens from a mention to a word that names its reason, if the parse has no tie
LAST_RESORTS = {
    "en": {"negative": "poor in general", "positive": "good in general"},
    "pt": {"negative": "ruim em geral", "positive": "bom em geral"},
}


ReasonKey = tuple[str, str, Polarity]  # its name, and its heading: a topic and a polarity


@dataclass(frozen=True)
class MentionReasons:
    """Reason r is `names[r]`, under `topics[r]`. A pinned one is listed even if none gives it."""

    code: Ints  # for each mention, its reason or NO_REASON
    direct: Mask  # for each mention, whether its own words give that reason
    names: tuple[str, ...]
    topics: tuple[str, ...]
    polarities: tuple[Polarity, ...]
    pinned: frozenset[tuple[str, str]]  # pairs of a topic and a name

    @staticmethod
    def of(
        code: Ints, direct: Mask, keys: list[ReasonKey], pinned: Iterable[ReasonKey]
    ) -> "MentionReasons":
        names, topics, polarities = zip(*keys, strict=True) if keys else ((), (), ())
        kept = frozenset((topic, name) for name, topic, _ in pinned)
        return MentionReasons(code, direct, names, topics, tuple(map(Polarity, polarities)), kept)

    def names_of(self, mentions: Ints) -> list[str | None]:
        return np.array([*self.names, None], object).take(self.code.take(mentions)).tolist()


def list_pinned(program: Program) -> list[ReasonKey]:
    topics = {lineage[0]: lineage[-1] for lineage in program.lineages}
    return [(r.label, topics[a], r.polarity) for a, r in program.reasons if a and r.words]


def find_renamed(before: Program, after: Program, aspects: Ints, tags: Ints) -> Mask:
    """Which mentions of one program may have another reason in a second, whatever their words."""
    old, new = _Labels(before), _Labels(after)
    changed = cache(lambda *heading: old.list_sources(*heading) != new.list_sources(*heading))
    table = np.zeros((len(before.aspects) + 1, len(POLARITIES) + 1), bool)  # NO_ASPECT is the last
    for polarity in QUALIFIERS.values():
        table[:-1, polarity.tag] = [changed(each[-1], polarity) for each in before.lineages]
    return table[aspects, tags] if table.any() else np.zeros(len(aspects), bool)


class _Labels:
    """What a program's rules say of reasons."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._lineages = dict(zip(program.aspects, program.lineages, strict=True))
        self._stated = {(a, r.polarity): r.label for a, r in program.reasons if not r.words}
        self.shared = tuple(reason for aspect, reason in program.reasons if aspect is None)
        self.own = [
            (self._lineages[aspect], reason) for aspect, reason in program.reasons if aspect
        ]

    def name_aspect(self, aspect: str, polarity: Polarity) -> str:
        """An aspect's own reason, or "" if it has only a last resort."""
        default = split_name(aspect) if self._lineages[aspect][1:] else ""
        label = self._stated.get((aspect, polarity), default)
        return "" if "{}" in label else label

    def name_last_resort(self, aspect: str, polarity: Polarity) -> str:
        label = self._stated.get((aspect, polarity))
        return (label or LAST_RESORTS[self._program.language][polarity]).replace(
            "{}", split_name(aspect)
        )

    def list_children(self, topic: str, polarity: Polarity) -> tuple[Reason, ...]:
        """A topic's children, as reasons that list their opinion words."""
        return tuple(
            Reason(label, polarity, words)
            for aspect, side, words in self._program.opinion_words
            if words and side == polarity and self._lineages[aspect][-1] == topic
            if (label := self.name_aspect(aspect, polarity))
        )

    def list_sources(self, topic: str, polarity: Polarity) -> tuple[Any, ...]:
        """All that decides the reasons under one heading."""
        own = [(line, r) for line, r in self.own if (line[-1], r.polarity) == (topic, polarity)]
        return self.shared, own, self.list_children(topic, polarity)


class ReasonNamer:
    """Works out the reasons of some mentions, from the opinion words tied to them.

    A *judgement* is a complaint or a mention of praise. The columns here have a row for each.
    """

    def __init__(
        self, program: Program, index: Index, mentions: Mentions, words: Opinions, ties: Ties
    ) -> None:
        self._program, self._index, self._labels = program, index, _Labels(program)
        self._mentions, self._words, self._ties = mentions, words, ties
        self._scores = score_mentions(ties, words, len(mentions))
        tags = tags_of(self._scores)
        self._judged = np.flatnonzero((tags != Polarity.OBJECTIVE.tag) & (mentions.aspect >= 0))
        self._aspect, self._tag = mentions.aspect[self._judged], tags[self._judged]
        topics = [program.aspects.index(lineage[-1]) for lineage in program.lineages]
        self._topics = np.array(topics, np.intp)  # of each aspect
        self._topic = self._topics[self._aspect]
        self._numbers = {"": 0}  # of the names
        self._name = self._name_aspects(self._labels.name_aspect)
        self._phrases: list[Phrase] = []
        self._phrase = np.full(len(self._judged), NO_WORDING)  # the opinion word behind its reason
        self._token = np.full(len(self._judged), -1)  # where that word starts
        self._thesauri = cache(self._build_thesauri)
        self._name_by_words()
        for lineage, reason in sorted(self._labels.own, key=lambda pin: len(pin[0])):
            if reason.words:
                self._pin(lineage[0], reason)
        self._direct = self._name > 0
        self._name_the_rest()

    def list_reasons(self) -> MentionReasons:
        names, aspects = list(self._numbers), self._program.aspects
        keys, codes = _sort(
            *_apply(
                lambda name, topic, tag: (names[name], aspects[topic], POLARITIES[tag - 1]),
                *(self._name, self._topic, self._tag),
            )
        )
        return MentionReasons.of(
            self._spread(codes, NO_REASON), self._spread(self._direct, False), keys, ()
        )

    def list_wordings(self) -> tuple[list[str], Ints]:
        """The opinion words behind reasons ("not clean"), and each mention's place among them."""
        language, rows = self._program.language, np.flatnonzero(self._phrase != NO_WORDING)
        spelt = _apply(lambda phrase: self._phrases[phrase].spell(language), self._phrase[rows])
        wordings, codes = _sort(*spelt)
        found = np.full(len(self._mentions), NO_WORDING, np.int32)
        found[self._judged[rows]] = codes
        return wordings, found

    def _spread(self, column: Any, otherwise: int) -> Any:
        """A column for the judgements, as one for all the mentions."""
        spread = np.full(len(self._mentions), otherwise, column.dtype)
        spread[self._judged] = column
        return spread

    def _number(self, name: Callable[..., str], *columns: Ints) -> Ints:
        """The number of the name that a function gives to each row of some columns."""
        names, rows = _apply(name, *columns)
        numbers = [self._numbers.setdefault(each, len(self._numbers)) for each in names]
        return np.array(numbers, np.intp).take(rows)

    def _name_aspects(self, name: Callable[[str, Polarity], str]) -> Ints:
        aspects = self._program.aspects
        return self._number(
            lambda a, t: name(aspects[a], POLARITIES[t - 1]), self._aspect, self._tag
        )

    def _name_by_words(self) -> None:
        """Takes each judgement's first specific word. One in a child's mention names the child."""
        places = np.append(self._spread(np.arange(len(self._judged)), -1), -1)
        mention, word, close = self._rank_words()
        own, home = places[mention], places[self._mentions.holding(self._words.start[word])]
        judged = own >= 0
        own, home, word, close = own[judged], home[judged], word[judged], close[judged]
        heading = self._topic * len(POLARITIES) + self._tag
        kin = (home >= 0) & (heading[home] == heading[own])
        kept = kin | close | (home < 0)  # else it is a complaint about something else
        own, home, word, kin = own[kept], home[kept], word[kept], kin[kept]
        language, name = self._program.language, self._name[own]
        self._phrases, phrase = read_phrases(
            self._index, self._words, word, self._mentions, language
        )
        name = np.where((name == 0) & kin, self._name[home], name)
        vague = np.flatnonzero(name == 0)
        columns = phrase[vague], self._topic[own[vague]], self._tag[own[vague]]
        name[vague] = self._number(self._name_phrase, *columns)
        order = np.argsort(2 * own + (name == 0), kind="stable")
        best = order[is_first(own[order])]
        self._name[own[best]], self._phrase[own[best]] = name[best], phrase[best]
        self._token[own[best]] = self._words.start[word[best]]

    def _name_phrase(self, number: int, topic: int, tag: int) -> str:
        """A child that lists the phrase, or its commonest synonym, takes it: cold, "cold food"."""
        phrase, polarity = self._phrases[number], POLARITIES[tag - 1]
        shared, children = self._thesauri(self._program.aspects[topic], polarity)
        if not (label := shared.name(phrase, polarity)):
            return ""
        synonym = Phrase(tuple((word, word) for word in label.split()), "ADJ")
        return (
            children.find(phrase, polarity, True) or children.find(synonym, polarity, True) or label
        )

    def _build_thesauri(self, topic: str, polarity: Polarity) -> tuple[Thesaurus, Thesaurus]:
        children, language = self._labels.list_children(topic, polarity), self._program.language
        return get_thesaurus(self._labels.shared, language), get_thesaurus(children, language)

    def _rank_words(self) -> tuple[Ints, Ints, Mask]:
        """Mentions with the words that agree with them, and whether the two are closely bound.

        Words that the parse ties come first, and then the nearest. A word that merely shares a
        sentence is left out where the parse ties it to another mention.
        """
        ties, starts = self._ties, self._words.start
        agrees = self._words.score[ties.word] * np.sign(self._scores[ties.mention]) > THRESHOLD
        gap = abs(starts[ties.word] - self._mentions.start[ties.mention])
        firm, free = ties.weight >= 1, ~np.isin(ties.word, ties.word[ties.weight > 1])
        rows = np.flatnonzero(agrees & (firm | (free & (gap <= LOOSE_REACH))))
        rows = rows[np.lexsort((gap[rows], ~firm[rows]))]
        return ties.mention[rows], ties.word[rows], (firm | (gap <= LOOSE_REACH / 2))[rows]

    def _pin(self, aspect: str, reason: Reason) -> None:
        """Takes the judgements whose reason is one of its words, or that are nearest to one."""
        program, names = self._program, list(self._numbers)
        within = np.array([aspect in lineage for lineage in program.lineages])
        own = np.flatnonzero(within[self._aspect] & (self._tag == reason.polarity.tag))
        listed, thesaurus = (
            set(map(str.lower, reason.words)),
            get_thesaurus((reason,), program.language),
        )

        def rename(name: int, phrase: int) -> str:
            said = phrase != NO_WORDING and thesaurus.find(self._phrases[phrase], reason.polarity)
            return reason.label if said or names[name].lower() in listed else names[name]

        self._name[own] = self._number(rename, self._name[own], self._phrase[own])
        words = word_list(("LOWER", "LEMMA"), program.language, frozenset(map(Entry, reason.words)))
        starts, tokens = (
            self._mentions.start[self._judged[own]],
            self._index.occurrences(words).token,
        )
        nearest = own[_find_nearest(starts, tokens, self._index.tokens.sentence)]
        self._name[nearest] = number = self._numbers.setdefault(reason.label, len(self._numbers))
        # In "the staff were not helpful", "staff" borrowed its reason from a child, so it follows.
        if lent := self._numbers.get(self._labels.name_aspect(aspect, reason.polarity)):
            kin = self._topic == self._topics[program.aspects.index(aspect)]
            borrowed = kin & (self._name == lent) & (self._tag == reason.polarity.tag)
            self._name[borrowed & ~within[self._aspect] & np.isin(self._token, tokens)] = number

    def _name_the_rest(self) -> None:
        """A vague opinion, such as "the food was awful", takes the nearest reason in its review."""
        aspects, lineages = self._program.aspects, self._program.lineages
        within = np.array([[aspect in lineage for lineage in lineages] for aspect in aspects], bool)
        documents = self._index.tokens.document_of(self._mentions.start[self._judged])
        vague, named = np.flatnonzero(~self._direct), np.flatnonzero(self._direct)
        low, high = (documents[named].searchsorted(documents[vague] + step) for step in (0, 1))
        alphabetical = np.argsort(np.argsort(np.array(list(self._numbers), object)))
        self._name[vague] = self._name_aspects(self._labels.name_last_resort)[vague]
        for source, places in ranges(low, high - low):
            own, other = vague[source], named[places]
            fits = (self._tag[own] == self._tag[other]) & within[
                self._aspect[own], self._aspect[other]
            ]
            own, other = own[fits], other[fits]
            gap = abs(self._judged[own] - self._judged[other])
            order = np.lexsort((alphabetical[self._name[other]], gap, own))
            best = order[is_first(own[order])]
            self._name[own[best]] = self._name[other[best]]


def _apply(function: Callable[..., Any], *columns: Ints) -> tuple[list[Any], Ints]:
    """A function's value for each distinct row of some columns, and each row's place there."""
    examples, places = group_rows(*columns)
    return list(map(function, *(column[examples].tolist() for column in columns))), places


def _sort(values: list[Any], places: Ints) -> tuple[list[Any], Ints]:
    """Some values sorted and distinct, and places among them as they now lie."""
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    return list(numbers), np.array([numbers[value] for value in values], np.int32)[places]


def _find_nearest(starts: Ints, tokens: Ints, sentence: Ints) -> Ints:
    """The places among some sorted starts that are nearest to a token, in that token's sentence."""
    if not len(starts):
        return starts
    sides = (np.searchsorted(starts, tokens) - np.array([[1], [0]])).clip(0, len(starts) - 1)
    gaps = np.where(
        sentence[starts[sides]] == sentence[tokens], abs(starts[sides] - tokens), np.inf
    )
    return np.choose(gaps.argmin(axis=0), sides)[np.isfinite(gaps.min(axis=0))]
