"""Says which aspect a term names or a clue implies, of those defined or labelled."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....dsl.model import Aspect, Block, Condition, Extract, Link, Node, Rule
from ...io.gold.texts import name_key
from ...nlp.tokens import Mask
from .lexicons import Family, Phrases
from .likeness import nearest_aspects
from .sample import WHOLE, Record, Sample
from .traits import Trait, node
from .writing import lexicons_of, matches

MOST_ASPECTS = 20
TEXTS = 3  # that must list a category, for it to become an aspect
SURE = 0.6  # the chance that a term's aspect is the right one
HINTED = 0.8  # the same for a word in a sentence with no term
HINTS = 3  # texts that must bear out such a word
PRECISION = 0.4  # of a rule for terms or hints, on the gold data
LIKE = 0.4  # between a clue of the gold data and a word whose aspect is known
VERY_LIKE = 0.55  # the same for a clue that the vectors proposed


class Namer:
    """Writes up to three rules for an aspect: for its terms, its clues, and unnamed mentions."""

    def __init__(
        self, sample: Sample, nouns: Family, clues: Family, phrases: Sequence[Phrases]
    ) -> None:
        self._sample, self._nouns, self._clues, self._phrases = sample, nouns, clues, phrases
        self._names = {name_key(name): name for name in sample.lesson.given.aspects}
        self.aspects: list[Aspect] = []  # those that only the gold data has
        labels = dict(self._labels().most_common(MOST_ASPECTS))
        for label, count in labels.items():
            if name_key(label) not in self._names:
                words = [word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", label)]
                name = sample.name(
                    "_".join(words if words and words[0][0].isalpha() else ["Aspect", *words])
                )
                self._names[name_key(label)] = name
                comment = f"Labelled {count:,} times in the gold data."
                self.aspects.append(Aspect(name, comment=comment))
        labelled = [self._names[key] for key in map(name_key, labels) if key in self._names]
        self._about = {name: sample.about(name) for name in labelled}

    def rules(self, finding: Sequence[Rule]) -> Iterator[Rule]:
        terms = dict(self._terms())
        clues = self._clue_words(terms, finding)
        hints = dict(self._hints())
        for kind, words in ("term", terms), ("clue", clues), ("hint", hints):
            for aspect, _ in Counter(words.values()).most_common():
                own = {word for word in words if words[word] == aspect}
                if own := own - self._sample.lesson.given.owners.keys():
                    least = 0 if kind == "clue" else PRECISION
                    yield from self._measured(self._rule(aspect, kind, own), aspect, least)

    def _labels(self) -> Counter[str]:
        gold = self._sample.gold
        listed = Counter(c.aspect for text in gold.gold.texts for c in text.categories)
        marked = Counter(span.aspect for span in gold.spans if span.aspect)
        return marked | Counter({label: n for label, n in listed.items() if n >= TEXTS})

    def _words(self, *traits: Trait | Phrases) -> list[str]:
        names = (name for trait in traits for name in trait.test.lexicons)
        return sorted({e.word for name in names for e in self._sample.lexicons[name].entries})

    def _likeliest(self, among: Mask, chance: float, least: int) -> dict[str, str]:
        """The aspect that each word of these tokens goes with, where one stands out."""
        sample = self._sample
        aspects = list(self._about)
        if not aspects:
            return {}
        tokens = np.flatnonzero(among & np.logical_or.reduce(list(self._about.values())))
        records = [Record(sample, tokens, about[tokens]) for about in self._about.values()]
        rates = np.array([record.rate[WHOLE] * (record.hits[WHOLE] >= least) for record in records])
        best = rates.argmax(axis=0)
        return {
            sample.words[n]: aspects[best[n]] for n in np.flatnonzero(rates.max(axis=0) >= chance)
        }

    def _terms(self) -> Iterator[tuple[str, str]]:
        """Nouns that are found anyway. A longer term takes the aspect of a noun inside it."""
        sample = self._sample
        explicit = sample.inside & ~np.append(sample.gold.implicit, [False])[sample.term]
        aspects = self._likeliest(explicit & sample.content.tokens, SURE, 1)
        return (
            (word, aspects[word])
            for word in self._words(*self._nouns.grades[:2])
            if word in aspects
        )

    def _clue_words(self, terms: dict[str, str], finding: Sequence[Rule]) -> dict[str, str]:
        """By their labels where they have some, and otherwise by likeness."""
        sample, gold = self._sample, self._sample.gold
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for text, span in zip(gold.written(gold.start, gold.end), gold.spans, strict=True):
            if span.implicit and (aspect := self._names.get(name_key(span.aspect or ""))):
                votes[" ".join(text.lower().split())][aspect] += 1
        marked = {text: counts.most_common(1)[0][0] for text, counts in votes.items()}
        labelled = self._likeliest(sample.inside & self._clues.kind.tokens, SURE, 1) | marked
        names = {name.lower().replace("_", " "): name for name in self._names.values()}
        known = marked | names | sample.lesson.given.owners
        seen = self._words(
            *self._clues.grades[:2], *(each for each in self._phrases if each.implicit)
        )
        nominal = sample.tally(sample.every, np.where(sample.noun.tokens, 1.0, -1.0))[WHOLE] > 0
        seen = [
            word for word in seen if word not in sample.number or not nominal[sample.number[word]]
        ]
        seen += sorted(marked.keys() & self._words(self._nouns.grades[0], *self._phrases))
        clues = {}
        proposed = self._words(*self._clues.proposed)
        # Naming a proposed word also extracts it, which takes a clue like it or a rule that does.
        given = sample.lesson.given.aspects.values()
        examples = marked | {clue.lower(): each.name for each in given for clue in each.clues}
        used = any(
            self._clues.proposed[0].test.lexicons == {each.name}
            for each in lexicons_of(sample, finding)
        )
        for words, anchors, least in (
            (seen, terms | known, LIKE),
            (proposed, known if used else examples, VERY_LIKE),
        ):
            guesses = zip(words, nearest_aspects(sample.vectors, anchors, words), strict=True)
            clues |= {word: aspect for word, (aspect, like) in guesses if like >= least}
        clues |= {word: labelled[word] for word in seen if word in labelled}
        return {
            word: aspect for word, aspect in clues.items() if word in marked or word not in terms
        }

    def _hints(self) -> Iterator[tuple[str, str]]:
        """Words that tell the category of a text which names no target: "overpriced"."""
        sample = self._sample
        bare = np.array([not text.spans for text in sample.gold.gold.texts], bool)[sample.document]
        aspects = self._likeliest(bare & sample.content.tokens, HINTED, HINTS)
        # What most such texts have is a catch-all, of which no word is a clue.
        rare = {name for name, about in self._about.items() if 2 * about[bare].sum() < bare.sum()}
        # A word must point the same way beside named targets, or it only tells that there is none.
        everywhere = self._likeliest(~sample.inside & sample.content.tokens, HINTED, HINTS)
        return (
            (word, aspect)
            for word, aspect in aspects.items()
            if everywhere.get(word) == aspect and aspect in rare
        )

    def _rule(self, aspect: str, kind: str, words: Collection[str]) -> Rule:
        sample, name = self._sample, f"{aspect.lower()}_{kind}"
        what = {"term": "name", "clue": "imply", "hint": "give away"}[kind]
        test = sample.shelve(f"{name}s", f"Words that {what} {aspect}.", words)
        body = Block((Node("word", (Condition((test,)),)),))
        body = Block((node("word", sample.noun if kind == "term" else sample.content),)) & body
        if kind == "hint":
            body = replace(
                body, unless=tuple(_beside(self._nouns.grades[0] | self._nouns.grades[1]))
            )
        action = Extract(("word",), aspect=aspect, implicit=kind != "term")
        return Rule(sample.name(name), body, (action,))

    def _measured(self, rule: Rule, aspect: str, least: float) -> Iterator[Rule]:
        """The rule with its record as a comment, unless the gold data mostly speaks against it."""
        starts = matches(self._sample, rule).start
        right, count = self._sample.about(aspect)[starts].sum(), len(starts)
        if not right:
            comment = f"Matches {count:,} times in the gold data. The aspect is a guess."
            yield replace(rule, comment=comment)
        elif right >= least * count:
            comment = f"The gold data has {aspect} at {right:,} of its {count:,} matches."
            yield replace(rule, comment=comment)


def _beside(terms: Trait) -> Iterator[Block]:
    for first, second in [("term", "word"), ("word", "term")] * bool(terms.test.lexicons):
        yield Block((node("term", terms), Node("word")), (Link(first, "before", second),))
