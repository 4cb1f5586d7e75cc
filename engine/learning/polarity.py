"""Learns opinion words from gold spans that have a polarity.

A mention's score is a weighted sum of the words tied to it, so it is linear in their scores. The
rules give the weights, and an ordinal regression with an L1 penalty gives the scores of the words
that no rule scores yet.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from spacy.util import get_lang_class

from ...dsl.model import Definition, Entry, Polarity
from ...dsl.rulebook import Rulebook
from ..matching.opinions import THRESHOLD, tags_of, tie_opinions
from ..matching.program import Targeting
from ..matching.spans import drop_overlaps
from ..nlp.tokens import Floats, Ints, Mask
from .task import LearningTask

NAME = "learned_opinions"
FEWEST_SPANS = 50
FEWEST_TEXTS = 3  # that use a word
FAINTEST = THRESHOLD  # a smaller score could not tip a mention by itself, and is left out
SOFTNESS = 0.15  # the width of the smoothed step that counts an error, in units of score
PENALTIES = (4.0, 8.0, 16.0)
FOLDS = 4
LEAST_GAIN = 0.01  # in accuracy, on held-out spans
CONTENT = ("ADJ", "ADV", "NOUN", "VERB")

_SCORING = f"""
# Words that go with the gold data's complaints and praise, and that no other rule scores.
lexicon {NAME} {{ }}

# Gives each learned word its score. Any other rule that scores the word outranks this one.
rule {NAME}_word {{
  priority -3
  match {{ word[lower in @{NAME}] }}
  opinion word from @{NAME}
}}
"""
_TYING = f"""
# Ties each learned word to the nouns near it, as no other rule ties opinions to anything.
rule {NAME}_target {{
  match {{ word[lower in @{NAME}]  thing[pos in (NOUN, PROPN)] }}
  either {{ word up to 5 before thing }} or {{ word up to 5 after thing }}
  opinion word about thing
}}
"""


@dataclass(frozen=True)
class _Regression:
    """Span i has the sum base[i] + weights[i] @ scores, and the gold tag tags[i]."""

    weights: csr_array
    base: Floats
    mass: Floats  # the sum of the sizes of what makes up `base`
    tags: Ints

    def rows(self, rows: Ints) -> "_Regression":
        return _Regression(self.weights[rows], self.base[rows], self.mass[rows], self.tags[rows])

    def count_right(self, scores: Floats) -> int:
        mass = self.mass + abs(self.weights) @ abs(scores)
        return int((tags_of((self.base + self.weights @ scores) / (1 + mass)) == self.tags).sum())

    def fit(self, penalty: float) -> Floats:
        """Minimises a smoothed count of errors, which a few hopeless spans cannot sway.

        Each score is the difference of two parts that are never negative, to make L1 smooth.
        """
        size, edge = len(self.weights.sum(axis=0)), THRESHOLD * (1 + self.mass)
        floor = np.array([-np.inf, -1, 1])[self.tags - 1] * edge
        ceiling = np.array([-1, 1, np.inf])[self.tags - 1] * edge

        def loss(parts: Floats) -> tuple[float, Floats]:
            sums = self.base + self.weights @ (parts[:size] - parts[size:])
            under, over = expit((floor - sums) / SOFTNESS), expit((sums - ceiling) / SOFTNESS)
            slope = self.weights.T @ (over * (1 - over) - under * (1 - under)) / SOFTNESS
            return (under + over).sum() + penalty * parts.sum(), np.concatenate(
                [slope, -slope]
            ) + penalty

        start, bounds = np.zeros(2 * size), [(0, 1)] * 2 * size
        parts = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 100}).x
        scores = (parts[:size] - parts[size:]).round(2)
        return np.where(abs(scores) >= FAINTEST, scores, 0)


def learn_polarity(task: LearningTask) -> list[Definition]:
    """A scored lexicon and its rules; nothing, unless they help on spans that they did not see."""
    if NAME in task.given.lexicons:  # a person has edited it, so it stands and keeps its rules
        return [each for each in _write(task, ())[1:] if each.name not in task.given.rules]
    if sum(bool(span.polarity) for span in task.gold.spans) < FEWEST_SPANS:
        return []
    scored = task.annotate().opinions.holding(np.arange(len(task.gold.tokens))) >= 0
    if not (words := _find_candidates(task, scored)):
        return []
    regression = _build_regression(task, words, scored)
    if (penalty := _choose_penalty(regression)) is None:
        return []
    # Other rules read @scored, so the weights are measured again with only the words that stay.
    words = [word for word, score in zip(words, regression.fit(penalty), strict=True) if score]
    scores = _build_regression(task, words, scored).fit(penalty).tolist() if words else []
    entries = [Entry(word, score) for word, score in zip(words, scores, strict=True) if score]
    return _write(task, entries) if entries else []


def _find_candidates(task: LearningTask, scored: Mask) -> list[str]:
    """The content words of several texts that no rule ever scores. Function words and the things
    judged would only learn that most gold spans have one polarity."""
    tokens = task.gold.tokens
    every = np.arange(len(tokens))
    lower, size = tokens.column("LOWER").astype(np.int64), len(tokens.values["LOWER"])
    content = np.isin(tokens.strings("POS", every), CONTENT) & ~scored
    content &= ~np.isin(lower, lower[task.gold.terms.end - 1])
    uses = np.unique(tokens.document_of(every[content]) * size + lower[content])
    common = np.flatnonzero(np.bincount(uses % size) >= FEWEST_TEXTS).tolist()
    stops = get_lang_class(task.language).Defaults.stop_words
    words = (tokens.values["LOWER"][code] for code in common)
    return [word for word in words if word.isalpha() and word not in stops]


def _write(task: LearningTask, entries: Iterable[Entry]) -> list[Definition]:
    given = task.annotate().program.rules
    ties = any(isinstance(effect, Targeting) for rule in given for effect in rule.effects)
    book = Rulebook.parse(_SCORING + ("" if ties else _TYING))
    lexicon = replace(book.lexicons[NAME], entries=frozenset(entries), source="")
    return [lexicon, *book.rules.values()]


def _build_regression(task: LearningTask, words: Sequence[str], scored: Mask) -> _Regression:
    """Runs the rules with a score of 1 for each word, which lays its weights bare."""
    gold, probe = task.gold, _write(task, (Entry(word, 1.0) for word in words))
    annotation = task.annotate(*probe)
    apart = gold.terms.among(drop_overlaps(gold.terms))
    tags = np.array([Polarity(span.polarity).tag if span.polarity else 0 for span in gold.spans])
    rows = np.flatnonzero(apart & (tags > 0))
    opinions = annotation.opinions  # its trial scores must not make a review seem glowing
    opinions = replace(opinions, stray=np.zeros_like(opinions.stray))
    ties = tie_opinions(annotation.claims(Targeting), opinions, gold.terms[rows])
    terms, tokens = opinions.score[ties.word] * ties.weight, opinions.start[ties.word]
    numbers = {word: number for number, word in enumerate(words)}
    column = np.array([numbers.get(w, -1) for w in gold.tokens.strings("LOWER", tokens)], np.intp)
    new = (column >= 0) & ~scored[tokens]
    return _Regression(
        csr_array((terms[new], (ties.mention[new], column[new])), shape=(len(rows), len(words))),
        np.bincount(ties.mention[~new], terms[~new], len(rows)).astype(float),
        np.bincount(ties.mention[~new], abs(terms[~new]), len(rows)).astype(float),
        tags[rows],
    )


def _choose_penalty(regression: _Regression) -> float | None:
    """By contiguous folds. None if learning gains too little."""
    every = np.arange(len(regression.tags))
    parts = np.array_split(every, FOLDS)
    folds = [(regression.rows(np.delete(every, part)), regression.rows(part)) for part in parts]
    right = {p: sum(held.count_right(rest.fit(p)) for rest, held in folds) for p in PENALTIES}
    best = max(right, key=lambda penalty: (right[penalty], penalty))
    before = int((tags_of(regression.base / (1 + regression.mass)) == regression.tags).sum())
    return best if right[best] - before >= LEAST_GAIN * len(every) else None
