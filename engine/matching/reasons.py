"""Names the reason of each complaint, and of each mention of praise.

A reason is the first of these that there is: one that the aspect pins to some words, the child
aspect, the opinion word with its synonyms merged, the nearest reason that the review gives for the
same aspect, and a last resort such as "poor in general".
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...dsl.model import POLARITIES, Entry, Polarity, Reason
from ...dsl.names import split_name
from ..nlp.tokens import Ints, Mask
from .mentions import NO_ASPECT, Mentions
from .opinions import THRESHOLD, Opinions, Ties, score_mentions, tags_of
from .phrases import Phrase, PhraseReader, Thesaurus, get_thesaurus
from .plans import Runner
from .program import Program
from .words import word_list

NO_REASON = -1
LOOSE_REACH = 8  # tokens from a mention to a word that names its reason, if the parse has no tie
LAST_RESORTS = {
    "en": {"negative": "poor in general", "positive": "good in general"},
    "pt": {"negative": "ruim em geral", "positive": "bom em geral"},
}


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
class _Judgement:
    """A complaint or a mention of praise, while its reason is being chosen."""

    mention: int
    lineage: tuple[str, ...]
    polarity: Polarity
    name: str = ""
    phrase: Phrase | None = None  # the opinion word behind its reason

    @property
    def heading(self) -> tuple[str, Polarity]:
        """The topic and polarity under which its reason is listed."""
        return self.lineage[-1], self.polarity


class ReasonNamer:
    """Works out the reasons of some mentions, from the opinion words tied to them."""

    def __init__(
        self, program: Program, runner: Runner, mentions: Mentions, words: Opinions, ties: Ties
    ) -> None:
        self._program, self._runner, self._language = program, runner, program.language
        self._mentions, self._words, self._ties = mentions, words, ties
        self._lineages = dict(zip(program.aspects, program.lineages, strict=True))
        self._labels = {(a, r.polarity): r.label for a, r in program.reasons if not r.words}
        self._scores = score_mentions(ties, words, len(mentions))
        tags = tags_of(self._scores)
        judged = np.flatnonzero((tags != Polarity.OBJECTIVE.tag) & (mentions.aspect != NO_ASPECT))
        columns = judged.tolist(), mentions.aspect[judged].tolist(), tags[judged].tolist()
        self._judgements = {
            mention: _Judgement(mention, program.lineages[aspect], POLARITIES[tag - 1])
            for mention, aspect, tag in zip(*columns, strict=True)
        }
        self._label, self._thesauri = cache(self._find_label), cache(self._build_thesauri)

    def assign(self) -> MentionReasons:
        judgements = self._judgements.values()
        for each in judgements:
            each.name = self._label(each.lineage, each.polarity)
        self._name_by_words()
        pins = [(self._lineages[a], r) for a, r in self._program.reasons if a and r.words]
        for lineage, reason in sorted(pins, key=lambda pin: len(pin[0])):
            self._pin(lineage[0], reason)
        direct = np.zeros(len(self._mentions), bool)
        direct[[each.mention for each in judgements if each.name]] = True
        self._name_the_rest()
        keys = [(each.name, *each.heading) for each in judgements]
        pinned = {(reason.label, lineage[-1], reason.polarity) for lineage, reason in pins}
        numbers = {key: number for number, key in enumerate(sorted({*keys, *pinned}))}
        code = np.full(len(self._mentions), NO_REASON)
        code[list(self._judgements)] = [numbers[key] for key in keys]
        names, topics, polarities = zip(*numbers, strict=True) if numbers else ((), (), ())
        spell = cache(lambda phrase: phrase.spell(self._language))
        wordings = {each.mention: spell(each.phrase) for each in judgements if each.phrase}
        kept = frozenset((topic, name) for name, topic, _ in pinned)
        return MentionReasons(code, direct, names, topics, polarities, kept, wordings)

    def _find_label(self, lineage: tuple[str, ...], polarity: Polarity) -> str:
        """An aspect's own reason, or "" if it has only a last resort."""
        default = split_name(lineage[0]) if lineage[1:] else ""
        label = self._labels.get((lineage[0], polarity), default)
        return "" if "{}" in label else label

    def _name_by_words(self) -> None:
        """Takes each judgement's first specific word. One in a child's mention names the child."""
        homes = self._mentions.holding(self._words.start).tolist()
        reader = PhraseReader(self._runner.index, self._words, self._mentions, self._language)
        read, name = cache(reader.read), cache(self._name_phrase)
        for mention, word, close in self._rank_words():
            each, home = self._judgements.get(mention), self._judgements.get(homes[word])
            if each is None or (each.name and each.phrase):
                continue
            if home and home.heading == each.heading:
                each.name = each.name or self._label(home.lineage, home.polarity)
            elif home and not close:  # it is a complaint about something else
                continue
            each.name = each.name or name(read(word), *each.heading)
            if each.name or not each.phrase:
                each.phrase = read(word)

    def _name_phrase(self, phrase: Phrase, topic: str, polarity: Polarity) -> str:
        """A child that lists the phrase, or its commonest synonym, takes it: cold, "cold food"."""
        shared, children = self._thesauri(topic)
        label = shared.name(phrase, polarity)
        synonym = Phrase(tuple((word, word) for word in label.split()), "ADJ")
        listed = label and (
            children.find(phrase, polarity, True) or children.find(synonym, polarity, True)
        )
        return listed or label

    def _build_thesauri(self, topic: str) -> tuple[Thesaurus, Thesaurus]:
        """The shared reasons, and a topic's children as reasons that list their opinion words."""
        shared = tuple(reason for aspect, reason in self._program.reasons if aspect is None)
        children = tuple(
            Reason(label, polarity, words)
            for aspect, polarity, words in self._program.opinion_words
            if self._lineages[aspect][-1] == topic
            if (label := self._label(self._lineages[aspect], polarity))
        )
        return get_thesaurus(shared, self._language), get_thesaurus(children, self._language)

    def _rank_words(self) -> Iterator[tuple[int, int, bool]]:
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
        columns = ties.mention, ties.word, firm | (gap <= LOOSE_REACH / 2)
        return zip(*(column[rows].tolist() for column in columns), strict=True)

    def _pin(self, aspect: str, reason: Reason) -> None:
        """Takes the judgements whose reason is one of its words, or that are nearest to one."""
        judgements = (each for each in self._judgements.values() if aspect in each.lineage)
        own = [each for each in judgements if each.polarity == reason.polarity]
        find = cache(get_thesaurus((reason,), self._language).find)
        names = set(map(str.lower, reason.words))
        for each in own:
            if each.name.lower() in names or (each.phrase and find(each.phrase, each.polarity)):
                each.name = reason.label
        words = word_list(("LOWER", "LEMMA"), self._language, frozenset(map(Entry, reason.words)))
        index = self._runner.index
        starts = self._mentions.start[np.array([each.mention for each in own], np.intp)]
        tokens, sentence = index.occurrences(words).token, index.tokens.sentence
        for place in _find_nearest(starts, tokens, sentence).tolist():
            own[place].name = reason.label

    def _name_the_rest(self) -> None:
        """A vague opinion, such as "the food was awful", takes the nearest reason in its review."""
        documents = self._runner.index.tokens.document_of(self._mentions.start).tolist()
        named: dict[tuple[int, Polarity], list[_Judgement]] = defaultdict(list)
        for each in (each for each in self._judgements.values() if each.name):
            named[documents[each.mention], each.polarity].append(each)
        for each in (each for each in self._judgements.values() if not each.name):
            aspect, others = each.lineage[0], named[documents[each.mention], each.polarity]
            gaps = ((abs(o.mention - each.mention), o.name) for o in others if aspect in o.lineage)
            label = (
                self._labels.get((aspect, each.polarity))
                or LAST_RESORTS[self._language][each.polarity]
            )
            each.name = min(gaps, default=(0, ""))[1] or label.replace("{}", split_name(aspect))


def _find_nearest(starts: Ints, tokens: Ints, sentence: Ints) -> Ints:
    """The places among some sorted starts that are nearest to a token, in that token's sentence."""
    if not len(starts):
        return starts
    sides = (np.searchsorted(starts, tokens) - np.array([[1], [0]])).clip(0, len(starts) - 1)
    gaps = np.where(
        sentence[starts[sides]] == sentence[tokens], abs(starts[sides] - tokens), np.inf
    )
    return np.choose(gaps.argmin(axis=0), sides)[np.isfinite(gaps.min(axis=0))]
