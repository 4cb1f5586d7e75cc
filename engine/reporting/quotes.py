"""Real sentences that bear a finding out, so that a reader can check it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...dsl.model import POLARITIES, Polarity
from ..matching.reasons import NO_WORDING
from ..nlp.tokens import Floats, Ints
from .evidence import Criterion, ReviewEvidence

CANDIDATES = 50
_Mark = tuple[str | None, Polarity | None]
_UNMARKED: _Mark = None, None


@dataclass(frozen=True)
class Piece:
    """Some of a quote's text. A mention or opinion word to mark has its aspect and polarity."""

    text: str
    aspect: str | None = None
    polarity: Polarity | None = None


@dataclass(frozen=True)
class Quote:
    review: str  # its id
    polarity: Polarity  # of the whole review
    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Quoter:
    """Chooses short, clear sentences, and quotes no review twice if it can help it."""

    def __init__(self, evidence: ReviewEvidence) -> None:
        self.evidence, self.results = evidence, evidence.results
        self.lengths = self.results.column("passage_lengths")
        self.used = np.zeros(len(evidence.tags), bool)

    def find(
        self, criteria: Sequence[Criterion], polarity: Polarity, most: int = 1
    ) -> tuple[Quote, ...]:
        """From reviews that have a mention of every kind, and this polarity if possible."""
        evidence, documents = self.evidence, self.results.documents
        tag = polarity.tag
        reviews = np.flatnonzero(evidence.reviews(criteria))
        best, costs = [], 4.0 * self.used[reviews] + 3 * abs(evidence.tags[reviews] - tag)
        for criterion in criteria:
            found = evidence.mentions(criterion)
            found = found[np.isin(documents[found], reviews)]
            cost = self._cost(found, criterion, tag)
            if criteria[1:]:  # several sentences must each be short
                cost += self.lengths[found] / 8
            order = np.argsort(cost, kind="stable")
            first = order[np.unique(documents[found[order]], return_index=True)[1]]
            best.append(found[first])
            costs += cost[first]
        age = -evidence.corpus.dates[reviews].astype(float)  # the latest, of equals
        chosen = np.lexsort((age, costs.round(1)))[:CANDIDATES]
        return self._distinct((self._quote([each[row] for each in best]) for row in chosen), most)

    def _cost(self, found: Ints, criterion: Criterion, tag: int) -> Floats:
        """Low for a sentence that reads well and plainly says what the criterion does."""
        sign = (criterion.tag or tag) - 2
        names = "mention_scores", "sentence_scores", "awkwardness"
        own, tone, awkward = (self.results.column(name)[found] for name in names)
        clarity = np.minimum(own * sign, tone * sign)
        cost = awkward - 4 * np.minimum(clarity, 0.45) + 3 * (clarity < 0)
        if criterion.polarity:
            cost += (1 if criterion.reason is None else 10) * ~self.results.reasons.direct[found]
            wordings = self.results.wordings[1][found]  # a common one is seldom a misreading
            counts = np.bincount(wordings + 1)[wordings + 1] * (wordings != NO_WORDING)
            cost -= 2 * np.sqrt(counts / counts.max(initial=1))
        return cost + abs(self.lengths[found] - 13) / 25

    def _distinct(self, candidates: Iterable[tuple[int, Quote]], most: int) -> tuple[Quote, ...]:
        quotes: list[Quote] = []
        for review, quote in candidates:
            if len(quotes) == most:
                break
            if not any(_alike(quote, other) for other in quotes):
                quotes.append(quote)
                self.used[review] = True
        return tuple(quotes)

    def _quote(self, mentions: list[int]) -> tuple[int, Quote]:
        """The sentences of some mentions of one review, with … for what is left out."""
        evidence, results, places = self.evidence, self.results, np.array(sorted(mentions))
        review = int(results.documents[places[0]])
        (text,) = evidence.corpus.texts([review])
        marks: list[_Mark] = [_UNMARKED] * len(text)
        for place, spans in zip(places, evidence.spans(places), strict=True):
            aspect = results.program.aspects[results.mention_aspects[place]]
            for start, end in spans:
                mark = aspect, POLARITIES[results.mention_tags[place] - 1]
                marks[start:end] = [mark] * (end - start)
        lows, highs, cut_before, cut_after = zip(*results.take("passages", places), strict=True)
        letters: list[tuple[str, _Mark]] = [("…", _UNMARKED)] * cut_before[0]
        reach = lows[0]
        for low, high in zip(lows, highs, strict=True):
            if text[reach:low].strip():
                letters, reach = [*letters, (" … ", _UNMARKED)], low
            for at in range(reach + 1, high - 1):  # neighbouring marks join
                if text[at] == " " and marks[at - 1] == marks[at + 1]:
                    marks[at] = marks[at - 1]
            letters += zip(text[reach:high], marks[reach:high], strict=True)
            reach = max(reach, high)
        letters += [("…", _UNMARKED)] * cut_after[-1]
        pieces = tuple(
            Piece(re.sub(r"\s+", " ", "".join(letter for letter, _ in run)), *mark)
            for mark, run in groupby(letters, lambda pair: pair[1])
        )
        polarity = POLARITIES[evidence.tags[review] - 1]
        return review, Quote(evidence.corpus.ids_of([review])[0], polarity, pieces)


def _alike(one: Quote, other: Quote) -> bool:
    ours, theirs = (set(re.findall(r"\w+", str(each).lower())) for each in (one, other))
    return len(ours & theirs) > 0.7 * min(len(ours), len(theirs))
