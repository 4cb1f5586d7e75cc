"""Synthetic reviews with planted effects, drawn from a recipe of probabilities and sentences."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib.resources import files
from math import exp, log
from random import Random
from typing import Self

from ..kb.findings import EffectSign

FILES = files("aspectry.examples")
RECIPES = {"en": "doctors", "pt": "hotels"}

FIRST_DAY, DAYS = date(2022, 1, 1), 1096
USUAL_WORDS = 42
STAR_CUTS = (-2.0, -1.1, -0.5, 0.6)
CHANCE_OF_PRAISE = {1: 0.04, 2: 0.15, 3: 0.5, 4: 0.85, 5: 0.98}  # of each topic, by stars
TONES = {1: "bad", 2: "bad", 3: "mixed", 4: "good", 5: "good"}
BEFORE, AFTER = ("verdict", "background"), ("outcome", "aside", "ending")
CHOICE = re.compile(r"\[([^][]*)\]")

Slots = Mapping[str, str]


@dataclass(frozen=True)
class Topic:
    """An aspect's planted truth, and what reviewers say of it."""

    chance: float  # of a mention in a review of usual length, with no topic that it follows
    odds_ratio: float  # of a lower rating, when it is mentioned
    good: Sequence[str]
    bad: Sequence[str]
    good_traits: Sequence[str] = ()
    bad_traits: Sequence[str] = ()
    follows: Mapping[str, float] = field(default_factory=dict)  # multiplies the odds of a mention
    growth: float = 1  # of the odds of a mention, from the first day to the last
    grave: bool = False  # nobody complains of it and still gives four stars

    @property
    def effect(self) -> EffectSign:
        return "none" if self.odds_ratio == 1 else "negative" if self.odds_ratio > 1 else "positive"


@dataclass(frozen=True)
class Segments:
    """A column whose first value draws more than its share of the unhappy reviews of a topic."""

    values: Sequence[str]
    topic: str
    odds_ratio: float


@dataclass(frozen=True)
class Recipe:
    """One example. Its TOML file explains each part."""

    name: str
    reviews: int
    packs: Sequence[str]
    columns: Mapping[str, str]
    words: Mapping[str, Sequence[str]]
    pronouns: Sequence[Slots]
    subjects: Mapping[str, Sequence[str]]
    cases: Mapping[str, Sequence[Slots]]
    filler: Mapping[str, Mapping[str, Sequence[str]]]
    topics: Mapping[str, Topic]
    segments: Segments

    @classmethod
    def of(cls, language: str) -> Self:
        path = FILES / f"{RECIPES[language]}.toml"
        parts = tomllib.loads(path.read_text("utf-8"))
        parts["topics"] = {name: Topic(**topic) for name, topic in parts["topics"].items()}
        parts["segments"] = Segments(**parts["segments"])
        return cls(**parts)

    @property
    def links(self) -> list[tuple[str, str]]:
        """The arrows of the planted network."""
        return [(source, name) for name, topic in self.topics.items() for source in topic.follows]


@dataclass(frozen=True)
class SyntheticReview:
    """A synthetic review, with the topics that were planted in it."""

    text: str
    rating: int
    subject: str
    category: str
    segment: str
    day: date
    topics: frozenset[str]


def generate(recipe: Recipe, seed: int = 0) -> Iterator[SyntheticReview]:
    """Draws a length, then topics from the planted network, then stars from an ordered logit."""
    random, placing = Random(seed), Random(f"segments {seed}")
    subjects = [
        (name, category, random.choice(recipe.pronouns), random.gauss(0, 0.35))
        for category, names in recipe.subjects.items()
        for name in names
    ]
    for number in range(recipe.reviews):
        name, category, pronouns, merit = random.choice(subjects)
        time, wordiness = number / recipe.reviews, exp(random.gauss(0, 0.45))
        topics = _topics(recipe, time, wordiness, random)
        mood = merit + _noise(random) - sum(log(recipe.topics[t].odds_ratio) for t in topics)
        rating = 1 + sum(mood > cut for cut in STAR_CUTS)
        slots = {"name": name, **pronouns, **random.choice(recipe.cases[category])}
        text = _Writer(recipe, slots, random).review(topics, rating, USUAL_WORDS * wordiness)
        day = FIRST_DAY + timedelta(time * DAYS)
        values, planted = recipe.segments.values, recipe.segments.topic in topics and rating <= 3
        weights = [recipe.segments.odds_ratio if planted else 1] + [1] * len(values[1:])
        (segment,) = placing.choices(values, weights)
        yield SyntheticReview(text, rating, name, category, segment, day, frozenset(topics))


def as_csv(recipe: Recipe, reviews: Iterable[SyntheticReview]) -> str:
    """The reviews as a user would have them. The ids say that they are synthetic."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    roles = ("id", "text", "rating", "group", "category", "segment", "date")
    writer.writerow(recipe.columns[role] for role in roles)
    for number, r in enumerate(reviews, 1):
        cells = r.text, r.rating, r.subject, r.category, r.segment, r.day
        writer.writerow((f"synthetic-{number:04}", *cells))
    return text.getvalue()


def _topics(recipe: Recipe, time: float, wordiness: float, random: Random) -> list[str]:
    """Long reviews mention more of everything, as real ones do."""
    chosen: list[str] = []
    for name, topic in recipe.topics.items():
        odds = topic.chance / (1 - topic.chance) * wordiness * topic.growth ** (time - 0.5)
        for earlier in chosen:
            odds *= topic.follows.get(earlier, 1)
        if random.random() < odds / (1 + odds):
            chosen.append(name)
    return chosen


def _noise(random: Random) -> float:
    """A draw from the logistic distribution."""
    return log(random.expovariate(1) / random.expovariate(1))


@dataclass(frozen=True)
class _Writer:
    """Words one review."""

    recipe: Recipe
    slots: Slots
    random: Random

    def review(self, topics: Sequence[str], rating: int, length: float) -> str:
        """Says something of each topic, then fills up to `length` words with talk of none."""
        tones: dict[str, list[Topic]] = {"good": [], "bad": []}
        for name in self.random.sample(topics, len(topics)):
            topic = self.recipe.topics[name]
            praise = 1 if topic.grave and rating > 3 else CHANCE_OF_PRAISE[rating]
            tones["good" if self.random.random() < praise else "bad"].append(topic)
        terse = length < 12 * len(topics)
        order = ("bad", "good") if rating > 3 and self.random.random() < 0.5 else ("good", "bad")
        first, second = (self._remarks(tones[tone], tone, terse) for tone in order)
        if first and second:
            second[0] = self._say(self.recipe.words["contrast"]) + second[0]
        body, filler = first + second, {}
        for part in self.random.sample(BEFORE + AFTER, len(BEFORE + AFTER)):
            said = " ".join([*body, *filler.values()]).split()
            if len(said) + 5 < length or (part == "verdict" and not body):
                bank = self.recipe.filler[part]
                filler[part] = self._say([*bank.get(TONES[rating], ()), *bank.get("any", ())])
        before, after = ([filler[p] for p in parts if p in filler] for parts in (BEFORE, AFTER))
        return self._typed(self._linked([*before, *body, *after]), rating)

    def _remarks(self, topics: Sequence[Topic], tone: str, terse: bool) -> list[str]:
        """Sentences in one tone. Traits share one: "kind, thorough and smart"."""
        traits, clauses = [], []
        for topic in topics:
            adjectives, bank = (
                (topic.good_traits, topic.good) if tone == "good" else (topic.bad_traits, topic.bad)
            )
            if adjectives and self.random.random() < (0.8 if terse else 0.25):
                traits.append(self._say(adjectives))
            else:
                drawn = (self._say(bank) for _ in range(3 if terse else 1))
                clauses.append(min(drawn, key=len))
        if traits:
            and_ = self._say(self.recipe.words["and"])
            listed = f" {and_} ".join(filter(None, [", ".join(traits[:-1]), traits[-1]]))
            clauses.insert(0, self._say(self.recipe.words["traits"]).replace("*", listed))
        return clauses

    def _linked(self, sentences: Sequence[str]) -> list[str]:
        """Names the doctor before saying "he", and joins short sentences with that subject."""
        name, linked, joinable = self.slots["name"], [], False
        pronoun, and_ = self.slots.get("he", name), self._say(self.recipe.words["and"])
        for sentence in sentences:
            rest = re.sub(f"^({re.escape(name)}|{re.escape(pronoun)}) ", "", sentence)
            simple = rest != sentence and not re.search(f"[,.]| {and_} ", rest)
            if rest == sentence:
                linked.append(sentence)
            elif simple and joinable:
                linked[-1] += f" {and_} {rest}"
            else:
                linked.append(f"{pronoun if name in ''.join(linked) else name} {rest}")
            joinable = simple and not joinable
        return linked

    def _say(self, bank: Sequence[str]) -> str:
        """One line of a bank, with its [choices|made] and its {slots} filled."""
        line, more = self.random.choice(bank), True
        while more:
            line, more = CHOICE.subn(lambda m: self.random.choice(m[1].split("|")), line)
        return line.format_map(self.slots)

    def _typed(self, sentences: Sequence[str], rating: int) -> str:
        """Most people punctuate with care. Some exclaim, and some type on a phone."""
        style = self.random.choices(("careful", "excited", "hasty"), (75, 15, 10))[0]
        stops = (".", "!", "!", "!!") if style == "excited" and rating != 3 else (".",)
        ended = [s if s[-1] in "?!" else s + self.random.choice(stops) for s in sentences]
        if style == "hasty":
            return " ".join(ended).lower().replace("n't", "nt").removesuffix(".")
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in ended)
