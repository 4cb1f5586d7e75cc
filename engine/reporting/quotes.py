"""Real sentences that bear a finding out, so that a reader can check it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...dsl.model import POLARITIES, Polarity
from ..nlp.tokens import Floats, Ints
from .evidence import Criterion, ReviewEvidence

SHORTEST, LONGEST = 6, 22  # tokens in a sentence that reads well alone
MARGIN = 14  # the most tokens to show on each side of a mention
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
        self.evidence, self.annotation = evidence, evidence.annotation
        mentions, tokens = self.annotation.mentions, self.annotation.tokens
        self.sentence = tokens.sentence[mentions.start]
        starts, ends = (tokens.sentence_bounds[self.sentence + step] for step in (0, 1))
        first, last = tokens.column("SHAPE", starts), tokens.column("SHAPE", ends - 1)
        shapes = tokens.values["SHAPE"]
        # How badly each mention's sentence would read alone.
        self.awkward = np.abs(ends - starts - np.clip(ends - starts, SHORTEST, LONGEST)) / 3
        self.awkward += np.array([not shape.startswith("Xx") for shape in shapes])[first] / 2
        self.awkward += np.array([shape not in (".", "!") for shape in shapes])[last] / 2
        # A sentence that judges several topics is a poor example of any.
        topics = np.array([lineage[-1] for lineage in self.annotation.program.lineages] + [""])
        topic = np.unique(topics, return_inverse=True)[1][mentions.aspect]
        pairs = np.unique((self.sentence.astype(np.int64) << 32 | topic)[evidence.counted])
        self.awkward += np.bincount(pairs >> 32, minlength=len(tokens.sentence_bounds))[
            self.sentence
        ]
        short = ends - starts <= 2 * MARGIN
        self.starts = np.where(short, starts, np.maximum(starts, mentions.start - MARGIN))
        self.ends = np.where(short, ends, np.minimum(ends, mentions.end + MARGIN))
        self.cut = self.starts > starts, self.ends < ends
        self.used = np.zeros(len(evidence.tags), bool)

    def find(
        self, criteria: Sequence[Criterion], polarity: Polarity, most: int = 1
    ) -> tuple[Quote, ...]:
        """From reviews that have a mention of every kind, and this polarity if possible."""
        evidence, documents = self.evidence, self.annotation.documents
        tag = polarity.tag
        reviews = np.flatnonzero(evidence.reviews(criteria))
        best, costs = [], 4.0 * self.used[reviews] + 3 * abs(evidence.tags[reviews] - tag)
        for criterion in criteria:
            found = evidence.mentions(criterion)
            found = found[np.isin(documents[found], reviews)]
            cost = self._cost(found, criterion, tag)
            if criteria[1:]:  # several sentences must each be short
                cost += (self.ends[found] - self.starts[found]) / 8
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
        own, tone = self.annotation.mention_scores[found], self.evidence.sentence_scores
        clarity = np.minimum(own * sign, tone[self.sentence[found]] * sign)
        cost = self.awkward[found] - 4 * np.minimum(clarity, 0.45) + 3 * (clarity < 0)
        if criterion.polarity:
            reasons = self.annotation.reasons
            cost += (1 if criterion.reason is None else 10) * ~reasons.direct[found]
            wordings = [reasons.wordings.get(mention) for mention in found.tolist()]
            usual = Counter(filter(None, wordings))  # a common wording is seldom a misreading
            counts = np.array([usual[each or ""] for each in wordings])
            cost -= 2 * np.sqrt(counts / counts.max(initial=1))
        return cost + abs(self.ends[found] - self.starts[found] - 13) / 25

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
        evidence, annotation, places = self.evidence, self.annotation, np.array(sorted(mentions))
        review = int(annotation.documents[places[0]])
        (text,) = evidence.corpus.texts([review])
        marks: list[_Mark] = [_UNMARKED] * len(text)
        for place, spans in zip(places, evidence.spans(places), strict=True):
            aspect = annotation.program.aspects[annotation.mentions.aspect[place]]
            for start, end in spans:
                mark = aspect, POLARITIES[evidence.mention_tags[place] - 1]
                marks[start:end] = [mark] * (end - start)
        lows, highs = annotation.tokens.characters(self.starts[places], self.ends[places])
        letters: list[tuple[str, _Mark]] = [("…", _UNMARKED)] * bool(self.cut[0][places[0]])
        reach = int(lows[0])
        for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
            if text[reach:low].strip():
                letters, reach = [*letters, (" … ", _UNMARKED)], low
            for at in range(reach + 1, high - 1):  # neighbouring marks join
                if text[at] == " " and marks[at - 1] == marks[at + 1]:
                    marks[at] = marks[at - 1]
            letters += zip(text[reach:high], marks[reach:high], strict=True)
            reach = max(reach, high)
        letters += [("…", _UNMARKED)] * bool(self.cut[1][places[-1]])
        pieces = tuple(
            Piece(re.sub(r"\s+", " ", "".join(letter for letter, _ in run)), *mark)
            for mark, run in groupby(letters, lambda pair: pair[1])
        )
        polarity = POLARITIES[evidence.tags[review] - 1]
        return review, Quote(evidence.corpus.ids[review], polarity, pieces)


def _alike(one: Quote, other: Quote) -> bool:
    ours, theirs = (set(re.findall(r"\w+", str(each).lower())) for each in (one, other))
    return len(ours & theirs) > 0.7 * min(len(ours), len(theirs))
