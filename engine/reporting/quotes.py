"""Real sentences that bear a finding out, so that a reader can check it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.model import POLARITIES
from ...kb.findings import Measure, Polarity
from ..corpus.corpus import Corpus
from ..matching.annotation import Annotation
from ..matching.opinions import pooled, tags_of
from ..nlp.tokens import Ints, Mask

SHORTEST, LONGEST = 7, 35  # tokens in a sentence that reads well alone
MARGIN = 20  # the most tokens to show on each side of a mention


@dataclass(frozen=True)
class Piece:
    """Some of a quote's text. It has an `aspect` if it is a mention to highlight."""

    text: str
    aspect: str | None = None


@dataclass(frozen=True)
class Quote:
    review: str  # its id
    polarity: Polarity  # the tag of the whole review
    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Quoter:
    """Chooses quotes from the reviews whose tag is not 0, and uses no review twice if it can."""

    def __init__(self, corpus: Corpus, annotation: Annotation, tags: Ints, most: int) -> None:
        self.corpus, self.annotation, self.tags, self.most = corpus, annotation, tags, most
        mentions, tokens = annotation.mentions, annotation.tokens
        sentence = tokens.sentence[mentions.start]
        starts, ends = tokens.sentence_bounds[sentence], tokens.sentence_bounds[sentence + 1]
        self.awkward = np.abs(ends - starts - np.clip(ends - starts, SHORTEST, LONGEST))
        first, last = tokens.column("SHAPE", starts), tokens.column("SHAPE", ends - 1)
        shapes = tokens.values["SHAPE"]
        self.awkward += np.array([not shape.startswith("X") for shape in shapes])[first]
        self.awkward += np.array([shape not in (".", "!") for shape in shapes])[last]
        opinions = annotation.opinions
        size = len(tokens.sentence_bounds)
        self.tone = pooled(tokens.sentence[opinions.start], opinions.score, size)[sentence]
        short = ends - starts <= 2 * MARGIN
        self.starts = np.where(short, starts, np.maximum(starts, mentions.start - MARGIN))
        self.ends = np.where(short, ends, np.minimum(ends, mentions.end + MARGIN))
        self.cut = self.starts > starts, self.ends < ends
        self.used = np.zeros(len(corpus), bool)

    def about(self, aspect: str, measure: Measure, polarity: Polarity) -> tuple[Quote, ...]:
        """Clear complaints, praise or mentions, from reviews of this polarity if possible."""
        scores, documents = self.annotation.mention_scores, self.annotation.documents
        tag = POLARITIES.index(polarity) + 1
        fitting = self.tags[documents] == tag if measure == "mention" else tags_of(scores) == tag
        found = np.flatnonzero(self._of(aspect) & fitting)
        agreement = np.minimum(scores[found] * (tag - 2), self.tone[found] * (tag - 2))
        clarity = np.minimum(agreement, 0.6).round(1)
        order = np.lexsort(
            (
                -self.corpus.dates[documents[found]].astype(float),  # the latest, of equals
                np.abs(self.ends[found] - self.starts[found] - 16) // 4,
                self.annotation.mentions.implicit[found],
                -clarity,
                self.awkward[found],
                clarity < 0,
                self.used[documents[found]],
                self.tags[documents[found]] != tag,
            )
        )
        return self._first([[mention] for mention in found[order][:50].tolist()], [aspect])

    def together(self, aspects: Sequence[str], polarity: Polarity) -> tuple[Quote, ...]:
        """Reviews of this polarity that mention every aspect, in few words of the same tone."""
        documents, tag = self.annotation.documents, POLARITIES.index(polarity) + 1
        clash = tags_of(self.annotation.mention_scores) != tag
        cost = self.ends - self.starts + 3 * self.awkward + 15 * clash
        best = np.full((len(self.corpus), len(aspects)), -1)
        for column, aspect in enumerate(aspects):
            found = np.flatnonzero(self._of(aspect) & (self.tags[documents] == tag))
            found = found[np.argsort(cost[found], kind="stable")]
            reviews, first = np.unique(documents[found], return_index=True)
            best[reviews, column] = found[first]
        whole = (best >= 0).all(axis=1)
        order = np.lexsort((cost[best[whole]].sum(axis=1), self.used[whole]))
        return self._first(best[whole][order][:50].tolist(), aspects)

    def _of(self, aspect: str) -> Mask:
        """The mentions of an aspect or its children. After an edit there may be none."""
        within = np.array([*(aspect in each for each in self.annotation.program.lineages), False])
        return within[self.annotation.mentions.aspect] & (self.tags[self.annotation.documents] > 0)

    def _first(self, candidates: list[list[int]], aspects: Sequence[str]) -> tuple[Quote, ...]:
        quotes: dict[int, Quote] = {}
        for mentions in candidates:
            if len(quotes) == self.most:
                break
            quote = self._quote(dict(zip(mentions, aspects, strict=True)))
            if not any(_alike(quote, other) for other in quotes.values()):
                quotes.setdefault(int(self.annotation.documents[mentions[0]]), quote)
        self.used[list(quotes)] = True
        return tuple(quotes.values())

    def _quote(self, marked: dict[int, str]) -> Quote:
        """The sentences of some mentions of one review, with … for what is left out within."""
        mentions, tokens = self.annotation.mentions, self.annotation.tokens
        places = np.array(sorted(marked))
        review = int(self.annotation.documents[places[0]])
        (text,) = self.corpus.texts([review])
        lows, highs = tokens.characters(self.starts[places], self.ends[places])
        starts, ends = tokens.characters(mentions.start[places], mentions.end[places])
        pieces, at, reach = [], int(lows[0]), int(lows[0])
        lead = "…" * bool(self.cut[0][places[0]])
        for place, low, start, end, high in zip(places, lows, starts, ends, highs, strict=True):
            if text[reach:low].strip():
                lead, at = f"{text[at:reach].rstrip()} … ", low
            pieces += [Piece(lead + text[at:start]), Piece(text[start:end], marked[place])]
            lead, at, reach = "", end, max(reach, high)
        pieces.append(Piece(text[at:reach].rstrip() + "…" * bool(self.cut[1][places[-1]])))
        pieces[0] = Piece(pieces[0].text.lstrip().lstrip(",;:. "))
        tidy = (Piece(re.sub(r"\s+", " ", p.text), p.aspect) for p in pieces if p.text)
        return Quote(self.corpus.ids[review], POLARITIES[self.tags[review] - 1], tuple(tidy))


def _alike(one: Quote, other: Quote) -> bool:
    ours, theirs = (set(re.findall(r"\w+", str(each).lower())) for each in (one, other))
    return len(ours & theirs) > 0.7 * min(len(ours), len(theirs))
