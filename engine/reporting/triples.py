"""Triple rules as plain sentences, worded as association and never as cause."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import sqrt
from typing import Literal

from ...kb.findings import Findings, TripleMeasure
from .evidence import Criterion
from .translation import Translator

Leaning = Literal["worse", "better", "usual"]

CLEAR = 1.96  # standard errors
FEWEST_FOR_SHARE = 20


def parts_of(triple: TripleMeasure) -> tuple[Criterion, ...]:
    return tuple(map(Criterion, triple.aspects, triple.polarities))


class TripleWriter:
    def __init__(self, findings: Findings, translate: Translator) -> None:
        self.findings, self.translate = findings, translate
        self.usual = findings.negative / max(1, findings.reviews)

    def leaning(self, triple: TripleMeasure) -> Leaning | None:
        """Its negative share against that of all reviews, since most may be positive anyway."""
        few = triple.reviews < FEWEST_FOR_SHARE and not triple.held_out_reviews
        if triple.negative_share is None or few:
            return None
        gap = triple.negative_share - self.usual
        if not _is_clear(gap, self.usual, 1 / triple.reviews):
            return "usual"
        return "worse" if gap > 0 else "better"

    def phrase(self, parts: Sequence[Criterion]) -> str:
        """Such as "complain about Staff and Price but praise Food"."""
        translate, text = self.translate, ""
        for polarity in ("negative", None, "positive"):
            if names := [each.aspect for each in parts if each.polarity == polarity]:
                said = translate(f"part.{polarity or 'any'}", names)
                contrary = polarity == "positive" and any(p.polarity == "negative" for p in parts)
                text = (
                    translate("part.but" if contrary else "part.and", text, said) if text else said
                )
        return text

    def sentence(self, triple: TripleMeasure) -> str:
        translate, count, phrase = self.translate, triple.reviews, self.phrase(parts_of(triple))
        if not (leaning := self.leaning(triple)):
            key = "count" if count >= FEWEST_FOR_SHARE else "few" if count else "none"
            return translate(f"rule.{key}", count, phrase)
        if leaning == "better" and triple.polarity == "positive":
            share, usual = triple.share, self.findings.positive / self.findings.reviews
            return translate(
                "rule.share", count, phrase, share, translate("polarity.positive"), usual
            )
        word = translate("polarity.negative")
        return translate("rule.share", count, phrase, triple.negative_share, word, self.usual)

    def detail(self, triple: TripleMeasure) -> str:
        """What it adds to its parts, and its links. Only positive links are worded as likely."""
        translate, sentences = self.translate, []
        third = next((each for each in parts_of(triple) if each.aspect == triple.third), None)
        added, low, high = triple.added, triple.added_low, triple.added_high
        if third and added is not None and low is not None and high is not None:
            part = translate(f"part.the_{third.polarity or 'any'}", third.aspect)
            key = "adds" if low > 0 else "removes" if high < 0 else "same"
            interval = translate.interval(added, low, high, "points")
            figures = triple.pair_share, part, abs(added), interval, triple.negative_share
            if key != "adds" or third.polarity != "positive":  # praise that harms is noise
                sentences.append(translate(f"rule.{key}", *figures))
        # A share near 0% or 100% has no room left, which says little of the parts.
        if triple.synergy != "none" and 0.1 < (triple.expected_share or 0) < 0.9:
            sentences.append(translate(f"rule.{triple.synergy}", triple.expected_share))
        if not any(triple.polarities) and (triple.positive_links or triple.supported):
            link = triple.connection if triple.positive_links else "crowded"
            sentences.append(translate(f"rule.{link}", *triple.aspects))
        if not triple.mined:
            sentences.append(
                translate(f"rule.{'supported' if triple.supported else 'unsupported'}")
            )
        return " ".join(sentences)

    def contrasts(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """The aspects and sentence of each two triples that share two parts and turn out
        differently, the widest gap first."""
        measured = {frozenset(parts_of(t)): t for t in self.findings.triples if self.leaning(t)}
        ordered = sorted(measured.values(), key=lambda triple: -(triple.negative_share or 0))
        pairs = [pair for pair in combinations(ordered, 2) if self._differ(*pair)]
        for worse, better in sorted(pairs, key=lambda pair: -_gap(*pair)):
            shared = [each for each in parts_of(worse) if each in parts_of(better)]
            thirds = [p for triple in (worse, better) for p in parts_of(triple) if p not in shared]
            if len(shared) == 2:
                phrases = map(self.phrase, (shared, thirds[:1], thirds[1:]))
                text = self.translate("contrast.text", *phrases, worse, better)
                yield tuple(each.aspect for each in (*shared, *thirds)), text

    def _differ(self, worse: TripleMeasure, better: TripleMeasure) -> bool:
        """Clearly, and either in their commonest polarity or in which is worse than usual."""
        mean = ((worse.negative_share or 0) + (better.negative_share or 0)) / 2
        parted = self.leaning(worse) == "worse" and self.leaning(better) != "worse"
        clear = _is_clear(_gap(worse, better), mean, 1 / worse.reviews + 1 / better.reviews)
        return clear and (parted or worse.polarity != better.polarity)


def _gap(worse: TripleMeasure, better: TripleMeasure) -> float:
    return (worse.negative_share or 0) - (better.negative_share or 0)


def _is_clear(gap: float, share: float, scale: float) -> bool:
    """A z-test of a gap between shares, with the correction for continuity."""
    return abs(gap) - scale / 2 > CLEAR * sqrt(share * (1 - share) * scale)
