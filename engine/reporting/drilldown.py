"""The data that lets a reader of the report open a count to its reviews, or choose a segment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...dsl.model import POLARITIES
from ..nlp.tokens import Ints, Mask
from .evidence import Criterion, ReviewEvidence
from .translation import Translator

MOST_CHARACTERS = 4_000_000  # of review text, so that the file can still go by e-mail
MOST_VALUES = 200  # of a column, to choose from


class Drilldown:
    """Collects the sets of reviews that a page counts. Reviews are numbered latest first."""

    def __init__(self, evidence: ReviewEvidence, translate: Translator, quotes: bool) -> None:
        self.evidence, self.translate, self.quotes = evidence, translate, quotes
        counted = np.flatnonzero(evidence.tags > 0)
        age = -evidence.corpus.dates[counted].astype(float)
        self._order = counted[np.argsort(age, kind="stable")]
        self._sets: dict[tuple[str, tuple[Criterion, ...]], Ints] = {}
        self.columns: dict[str, tuple[list[str], Ints]] = {}

    def add_set(self, title: str, criteria: Sequence[Criterion], among: Mask | None = None) -> int:
        """The number of the set of reviews that meet some criteria. Its title tells it apart."""
        if (key := (title, tuple(criteria))) not in self._sets:
            found = self.evidence.reviews(criteria) & (True if among is None else among)
            self._sets[key] = np.flatnonzero(found[self._order])
        return list(self._sets).index(key)

    def add_column(self, name: str, cells: NDArray[np.object_], wanted: Sequence[str]) -> None:
        """Offers a column's commonest values as segments, and those that are `wanted`."""
        codes, names = pd.factorize(cells[self._order], sort=True)
        counts = np.bincount(codes)
        kept = np.argsort(np.argsort(-counts, kind="stable")) < MOST_VALUES
        kept = ((kept & (counts >= 5)) | np.isin(names, wanted)) & (names != "")
        self.columns[name] = names[kept].tolist(), np.where(kept, kept.cumsum() - 1, -1)[codes]

    def segment_key(self, column: str, value: str) -> str:
        return f"{list(self.columns).index(column)}:{self.columns[column][0].index(value)}"

    def data(self) -> dict[str, Any]:
        """As the page's script reads it. A review is its caption, text, mentions and segments; a
        mention is its aspect, tag and reason, then the start and end of each span to mark.

        A set lists only the reviews whose text is kept, so the page does not grow with the corpus.
        """
        codes, translate = self.evidence.aspect_codes, self.translate
        described = self._describe_reviews() if self.quotes else {}
        has_text = np.isin(np.arange(len(self._order)), list(described))
        return {
            "sets": [
                {
                    "title": title,
                    "criteria": [
                        {"aspects": codes(c.aspect), "tag": c.tag, "reason": c.reason}
                        for c in criteria
                    ],
                    "sizes": self._count_segments(reviews),
                    "reviews": reviews[has_text[reviews]].tolist(),
                }
                for (title, criteria), reviews in self._sets.items()
            ],
            "columns": [{"values": values} for values, _ in self.columns.values()],
            "reviews": described,
            "polarities": POLARITIES,
            "words": {
                "review": translate("words.reviews", 1).split()[1],
                "reviews": translate("words.reviews", 2).split()[1],
                "kept": translate("page.kept"),
            },
        }

    def _count_segments(self, reviews: Ints) -> dict[str, int]:
        """By `segment_key`, and under "" all of them."""
        sizes = {"": len(reviews)}
        for column, (_, codes) in enumerate(self.columns.values()):
            counts = enumerate(np.bincount(codes[reviews] + 1)[1:].tolist())
            sizes |= {f"{column}:{value}": count for value, count in counts if count}
        return sizes

    def _describe_reviews(self) -> dict[int, list[Any]]:
        evidence, results = self.evidence, self.evidence.results
        kept = self._choose_texts(evidence.corpus.text_lengths[self._order])
        rows = dict(zip(self._order[kept].tolist(), kept.tolist(), strict=True))
        texts, ids = evidence.corpus.texts(rows), evidence.corpus.ids_of(rows)
        reviews = {
            n: [self._caption(review, id), text, [], [int(c[n]) for _, c in self.columns.values()]]
            for (review, n), text, id in zip(rows.items(), texts, ids, strict=True)
        }
        found = np.flatnonzero(evidence.counted & np.isin(results.documents, list(rows)))
        columns = results.mention_aspects, results.mention_tags, results.reasons.code
        cells = np.array([each[found] for each in (results.documents, *columns)]).T.tolist()
        for (review, *facts), spans in zip(cells, evidence.spans(found), strict=True):
            reviews[rows[review]][2].append([*facts, *(end for span in spans for end in span)])
        return reviews

    def _choose_texts(self, lengths: Ints) -> Ints:
        """All that fit. Failing that, equally many of the latest of each set, and of each set's
        part in each segment."""
        rank = np.full(len(lengths), np.inf)
        for reviews in self._sets.values():
            rank[reviews] = np.minimum(rank[reviews], np.arange(len(reviews)))
            for _, codes in self.columns.values():
                offered = reviews[codes[reviews] >= 0]
                order = np.argsort(codes[offered], kind="stable")
                ordered = codes[offered][order]
                place = np.arange(len(order)) - ordered.searchsorted(ordered)
                rank[offered[order]] = np.minimum(rank[offered[order]], 10 * place)
        order = np.argsort(rank, kind="stable")
        return np.sort(order[lengths[order].cumsum() <= MOST_CHARACTERS])

    def _caption(self, review: int, id: str) -> str:
        corpus, translate = self.evidence.corpus, self.translate
        rating, day = corpus.ratings[review], corpus.dates[review]
        facts = [translate("page.review", id)]
        if not np.isnan(rating):
            facts.append(f"{translate('page.rating')} {translate.number(rating, 'plain')}")
        return " · ".join(facts + [str(day)] * (not np.isnat(day)))
