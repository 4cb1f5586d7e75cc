"""What to improve and what to keep, and the triple rules as sentences (sections 6 and 7.2)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import copysign, sqrt
from typing import TYPE_CHECKING, Literal

from ...kb.findings import Findings, Impact, Polarity, Trend, TripleMeasure
from ...kb.query.table import Table
from .wording import Wording

if TYPE_CHECKING:
    from .quotes import Quote, Quoter

Kind = Literal["improve", "neutral", "keep", "rule", "contrast"]
Leaning = Literal["worse", "better", "usual"]

CLEAR = 1.96  # standard errors
FEWEST_FOR_SHARE = 20


@dataclass(frozen=True)
class Recommendation:
    """One finding in plain words, with the figures and quotes behind it."""

    kind: Kind
    aspects: tuple[str, ...]
    title: str
    text: str
    detail: str = ""  # the estimates and the trend, for those who want more
    rank: int | None = None
    reviews: int | None = None
    polarity: Polarity | None = None
    leaning: Leaning | None = None  # of a rule's negative share, against that of all reviews
    negative_share: float | None = None
    tied_share: float | None = None
    quotes: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class Recommendations:
    """The advice on one analysis. `stale` says what has changed since, if anything has."""

    findings: Findings
    summary: str
    items: tuple[Recommendation, ...]
    where: str = ""
    stale: str = ""
    notes: tuple[str, ...] = ()

    def of(self, *kinds: Kind) -> list[Recommendation]:
        return [item for item in self.items if item.kind in kinds]

    def table(self) -> Table:
        names = (*Recommendation.__annotations__, "stale")
        rows = (
            vars(item)
            | {"aspects": list(item.aspects), "quotes": list(map(str, item.quotes))}
            | {"stale": bool(self.stale)}
            for item in self.items
        )
        return Table(
            names, tuple(rows), self.notes, ("kind", "rank", "title", "text", "detail", "stale")
        )


class Adviser:
    """Words findings as association, never as cause."""

    def __init__(self, findings: Findings, say: Wording, quoter: Quoter | None = None) -> None:
        self.findings, self.say, self.quoter = findings, say, quoter
        self.usual = findings.negative / max(1, findings.reviews)

    def summary(self) -> str:
        counts = self.say("summary.counts", self.findings.reviews, self.usual)
        if not (ranking := self.findings.ranking):
            return f"{counts} {self.say('summary.nothing')}"
        basis = ranking[0].measure if ranking[0].effect == "negative" else "counted"
        return f"{counts} {self.say(f'summary.{basis}', [each.aspect for each in ranking[:3]])}"

    def items(self, aspect: str | None = None) -> tuple[Recommendation, ...]:
        """Everything worth saying, or all that there is to say of one aspect."""
        findings = self.findings
        improve = [each for each in findings.ranking if aspect in (None, each.aspect)]
        keep = [each for each in self._strengths() if aspect in (None, each.aspect)]
        items = [self._impact("improve", each) for each in improve]
        if aspect and not improve:
            plain = findings.impact(aspect, "complaint") or findings.impact(aspect, "mention")
            items += [self._impact("neutral", plain)] if plain and plain not in keep else []
        items += [self._impact("keep", each) for each in keep]
        rules = [rule for rule in findings.triples if aspect in (None, *_aspects(rule))]
        rules.sort(key=lambda rule: self._leaning(rule) != "worse")
        return (*items, *map(self._rule, rules), *self._contrasts(aspect))

    def trend(self, trend: Trend) -> str:
        periods = self.findings.periods
        third = len(periods) // 3
        return self.say(
            f"trend.{trend.direction}",
            subject=self.say(f"trend.{trend.measure}", trend.aspect),
            trend=trend,
            early=self.say.span(periods[:third]),
            late=self.say.span(periods[-third:]),
        )

    def _strengths(self) -> list[Impact]:
        """As for what to improve: by praise where it is measured, and else by mentions."""
        liked = [each for each in self.findings.impacts if each.effect == "positive"]
        praised = [each for each in liked if each.measure == "praise"]
        chosen = praised or [each for each in liked if each.measure == "mention"]
        return sorted(chosen, key=lambda each: -abs(each.tied_share or 0))

    def _impact(self, kind: Kind, impact: Impact) -> Recommendation:
        say, measure, aspect = self.say, impact.measure, impact.aspect
        fields = vars(impact) | {"usual": self.usual}
        fields["frequency"] = impact.reviews / max(1, self.findings.reviews)
        sentences = []
        wanted = "positive" if kind == "keep" else "negative"
        if impact.effect == wanted and impact.change is not None:
            # A welcome mention lowers the chance of a negative review, so its figures are negative.
            key = "welcome" if (kind, measure) == ("keep", "mention") else measure
            change = _range(impact.change, impact.change_low, impact.change_high)
            tied = _range(impact.tied_share or 0, impact.tied_low, impact.tied_high)
            spans = self._interval(change, "points"), self._interval(tied, "percent")
            sentences.append(say(f"cost.{key}", change[0], spans[0], tied[0], spans[1]))
        elif impact.p_adjusted is not None:
            sentences.append(say("cost.none"))
        sentences += [
            self.trend(trend)
            for trend in self.findings.trends
            if (trend.aspect, trend.measure) == (aspect, measure) and trend.direction != "none"
        ]
        return Recommendation(
            kind,
            (aspect,),
            aspect,
            say(f"count.{measure}" if impact.reviews else f"count.no_{measure}", **fields),
            " ".join(sentences),
            impact.rank,
            impact.reviews,
            None if impact.effect == "none" else impact.effect,
            negative_share=impact.negative_share,
            tied_share=impact.tied_share if impact.effect != "none" else None,
            quotes=self.quoter.about(aspect, measure, wanted) if self.quoter else (),
        )

    def _interval(self, figures: Sequence[float], style: str) -> str:
        ends = [self.say.number(each, style) for each in figures[1:]]
        return self.say("cost.interval", *ends) if ends else ""

    def _leaning(self, rule: TripleMeasure) -> Leaning:
        gap = (rule.negative_share or 0) - self.usual
        if not rule.reviews or not _clear(gap, self.usual, 1 / rule.reviews):
            return "usual"
        return "worse" if gap > 0 else "better"

    def _rule(self, rule: TripleMeasure) -> Recommendation:
        """Only positive links are worded as likely. Most reviews may be positive whatever they
        mention, so the negative share is also set against the usual one."""
        say, aspects, leaning = self.say, _aspects(rule), self._leaning(rule)
        link = rule.connection if rule.positive_links else "crowded" if rule.supported else "absent"
        sentences = []
        if rule.polarity:
            word = say(f"plural.{rule.polarity}")
            sentences.append(say("rule.polarity", rule.reviews, rule.share, word))
            sentences.append(say(f"rule.{leaning}", rule.negative_share, self.usual))
        if rule.reviews < FEWEST_FOR_SHARE:
            sentences.append(say("rule.few" if rule.reviews else "rule.none"))
        if not rule.mined:
            sentences.append(say("rule.supported" if rule.supported else "rule.unsupported"))
        tone = "negative" if leaning == "worse" else rule.polarity
        return Recommendation(
            "rule",
            aspects,
            " + ".join(aspects),
            say(f"rule.{link}", *aspects),
            " ".join(sentences),
            reviews=rule.reviews,
            polarity=rule.polarity,
            leaning=leaning,
            negative_share=rule.negative_share,
            quotes=self.quoter.together(aspects, tone) if self.quoter and tone else (),
        )

    def _contrasts(self, aspect: str | None) -> Iterator[Recommendation]:
        """Rules that share two aspects and differ in polarity, the widest gap first."""
        rules = {frozenset(_aspects(rule)): rule for rule in self.findings.triples if rule.reviews}
        ordered = sorted(rules.values(), key=lambda rule: -(rule.negative_share or 0))
        pairs = [pair for pair in combinations(ordered, 2) if self._differ(*pair)]
        for worse, better in sorted(pairs, key=lambda pair: -_gap(*pair)):
            shared = [each for each in _aspects(worse) if each in _aspects(better)]
            thirds = [a for rule in (worse, better) for a in _aspects(rule) if a not in shared]
            if len(shared) == 2 and aspect in (None, *shared, *thirds):
                key = (
                    "contrast.leaning" if worse.polarity == better.polarity else "contrast.polarity"
                )
                words = [self.say(f"plural.{rule.polarity}") for rule in (worse, better)]
                text = self.say(key, *thirds, *words, shared=shared, worse=worse, better=better)
                title = self.say("contrast.title", *shared, *thirds)
                yield Recommendation("contrast", (*shared, *thirds), title, text)

    def _differ(self, worse: TripleMeasure, better: TripleMeasure) -> bool:
        """In their commonest tag; or clearly, with only the first worse than usual."""
        mean = ((worse.negative_share or 0) + (better.negative_share or 0)) / 2
        clear = _clear(_gap(worse, better), mean, 1 / worse.reviews + 1 / better.reviews)
        parted = self._leaning(worse) == "worse" and self._leaning(better) != "worse"
        return worse.polarity != better.polarity or (clear and parted)


def _aspects(rule: TripleMeasure) -> tuple[str, str, str]:
    return rule.first, rule.middle, rule.last


def _gap(worse: TripleMeasure, better: TripleMeasure) -> float:
    return (worse.negative_share or 0) - (better.negative_share or 0)


def _clear(gap: float, share: float, scale: float) -> bool:
    """A z-test of a gap between shares, with the correction for continuity."""
    return abs(gap) - scale / 2 > CLEAR * sqrt(share * (1 - share) * scale)


def _range(value: float, low: float | None, high: float | None) -> list[float]:
    """A figure's size, and then the ends of its interval if it has one."""
    sign = copysign(1, value)
    return [abs(value), *sorted(sign * end for end in (low, high) if end is not None)]
