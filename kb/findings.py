"""What an analysis found, as plain values. None means no value, and a `note` then says why."""

from dataclasses import dataclass
from typing import Literal

from ..dsl.diagnostics import AspectryError, did_you_mean
from ..dsl.model import Connection, Polarity, Triple, TripleParts
from ..dsl.names import fold_name
from .notes import Note

Method = Literal["default", "paper"]
EffectSign = Literal["negative", "positive", "none"]
# What is counted: negative reviews, or those that mention, complain of or praise an aspect.
Measure = Literal["negative", "mention", "complaint", "praise"]
Verdict = Literal["worse", "better", "none"]
Unit = Literal["week", "month", "quarter", "year"]


@dataclass(frozen=True)
class CutPoint:
    """The log odds of `tag` or worse for a review with no aspect: a constant of Table 2."""

    tag: Polarity
    coef: float
    se: float
    z: float
    p: float


@dataclass(frozen=True)
class AspectEffect:
    """How often an aspect comes up and how it moves opinion; odds over 1 lean negative."""

    aspect: str
    reviews: int
    frequency: float  # of all reviews (equation 3)
    negative_share: float | None = None  # of this aspect's reviews
    objective_share: float | None = None
    positive_share: float | None = None
    negative_frequency: float | None = None  # of all negative reviews (equation 4)
    objective_frequency: float | None = None
    positive_frequency: float | None = None
    coef: float | None = None
    se: float | None = None
    z: float | None = None
    p: float | None = None
    p_adjusted: float | None = None  # the one that decides `effect`
    odds_ratio: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    effect: EffectSign = "none"
    note: str | None = None


@dataclass(frozen=True)
class Edge:
    """A link of the averaged network. Its arrow means nothing unless `directed`."""

    source: str
    target: str
    strength: float  # the share of bootstraps that hold the link
    confidence: float  # the share of those in which it points this way
    directed: bool
    sign: Literal["positive", "negative"]  # negative: the two crowd each other out
    source_polarity: Polarity | None = None  # of the mentions that count; none for any mention
    target_polarity: Polarity | None = None


@dataclass(frozen=True)
class TripleMeasure(TripleParts):
    """The reviews that have all three parts of a triple, and what the network says of it.

    Intervals are 95%. With no ratings, a triple of complaints or praise has a count and no shares.
    """

    first: str
    middle: str
    last: str
    connection: Connection
    mined: bool
    reviews: int
    polarity: Polarity | None  # their commonest tag
    share: float | None  # of that tag among them (equation 5)
    lift: float | None  # `share` over that tag's share of all reviews
    negative_share: float | None
    identified: bool  # the data tell both arrows, and they point as written
    positive_links: bool  # both links are in the network and positive
    supported: bool  # the network has this shape, or one that the data cannot tell from it
    note: str | None = None
    first_polarity: Polarity | None = None  # negative: a complaint; positive: praise
    middle_polarity: Polarity | None = None
    last_polarity: Polarity | None = None
    third: str | None = None  # the part that is set against the other two: the odd one, if any
    pair_share: float | None = None  # the negative share with those two and without the third
    added: float | None = None  # `negative_share` less `pair_share`
    added_low: float | None = None
    added_high: float | None = None
    expected_share: float | None = None  # the negative share that the parts' own effects predict
    interaction: float | None = None  # `negative_share` less `expected_share`
    interaction_low: float | None = None
    interaction_high: float | None = None
    synergy: Verdict = "none"  # than its parts predict, allowing for the number of triples
    held_out_reviews: int | None = None  # those whose ratings had no say in choosing it
    held_out_share: float | None = None  # their negative share

    def to_rule(self, name: str = "") -> Triple:
        return Triple(name, *self.aspects, self.connection, False, *self.polarities)


@dataclass(frozen=True)
class ProbabilityTable:
    """P(aspect | length band, parents), a value for each state; the last parent varies fastest."""

    aspect: str
    parents: tuple[str, ...]
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class LengthBand:
    """The reviews of `shortest` to `longest` words, which the network compares with each other."""

    shortest: int
    longest: int
    share: float


@dataclass(frozen=True)
class Impact:
    """What goes with a complaint, praise or any mention, all else equal; with 95% intervals.

    `change` is how much it adds to a review's chance of being negative, and `tied_share` is the
    share of all negative reviews that this comes to. For praise, read positive for negative.
    """

    aspect: str
    measure: Measure
    reviews: int
    negative_share: float | None = None
    odds_ratio: float | None = None  # over 1 leans negative
    ci_low: float | None = None
    ci_high: float | None = None
    p_adjusted: float | None = None
    effect: EffectSign = "none"
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None
    tied_share: float | None = None
    tied_low: float | None = None
    tied_high: float | None = None
    rank: int | None = None  # 1 is what to improve first
    note: str | None = None


@dataclass(frozen=True)
class Period:
    """A week, month, quarter or year with enough reviews to show."""

    name: str
    step: int  # units since the first period
    reviews: int


@dataclass(frozen=True)
class Trend:
    """The share of reviews that a measure counts in each period, and its slope for a period."""

    aspect: str | None
    measure: Measure
    rates: tuple[float, ...]
    start_share: float  # in the first third of the periods that the line is fitted to
    end_share: float  # in the last third
    change: float
    ci_low: float
    ci_high: float
    p_adjusted: float
    direction: Literal["rising", "falling", "none"]
    since: str | None = None  # the first of those periods, where the trend is a recent one


@dataclass(frozen=True)
class Findings:
    """Everything that one analysis of one set of reviews found."""

    method: Method
    seed: int
    reviews: int
    negative: int
    objective: int
    positive: int
    groups: int | None = None
    concordance: float | None = None  # the share of differently tagged pairs put in order
    cut_points: tuple[CutPoint, ...] = ()
    aspects: tuple[AspectEffect, ...] = ()
    edges: tuple[Edge, ...] = ()
    triples: tuple[TripleMeasure, ...] = ()
    bands: tuple[LengthBand, ...] = ()
    tables: tuple[ProbabilityTable, ...] = ()
    impacts: tuple[Impact, ...] = ()
    unit: Unit | None = None
    periods: tuple[Period, ...] = ()
    trends: tuple[Trend, ...] = ()
    notes: tuple[str, ...] = ()  # on the whole analysis, in English
    remarks: tuple[Note, ...] = ()  # the same notes and those on aspects, by message key
    opinion_edges: tuple[Edge, ...] = ()  # the network of complaints and praise
    rated: bool = True  # else polarity comes from the opinion rules

    @property
    def messages(self) -> tuple[Note, ...]:
        """Every note. Format 1 stored no keys, so its notes come verbatim."""
        own = ((e.aspect, e.note) for e in self.aspects if e.note and e.note not in self.notes)
        stored = (*((None, note) for note in self.notes), *own)
        return self.remarks or tuple(Note("verbatim", about, name=text) for about, text in stored)

    def ends(self, trend: Trend) -> tuple[tuple[Period, ...], tuple[Period, ...]]:
        """The periods that a trend's `start_share` and `end_share` pool."""
        names = [period.name for period in self.periods]
        periods = self.periods[names.index(trend.since) if trend.since else 0 :]
        third = len(periods) // 3
        return periods[:third], periods[-third:]

    @property
    def ranking(self) -> list[Impact]:
        """What to improve, first things first."""
        return sorted((each for each in self.impacts if each.rank), key=lambda each: each.rank or 0)

    @property
    def has_complaints(self) -> bool:
        return any(each.measure == "complaint" for each in self.impacts)

    def find_aspect(self, name: str) -> str:
        """An analysed aspect, by its name in any letter case or spacing."""
        known = [each.aspect for each in self.aspects]
        for each in sorted(known, key=lambda each: each != name):
            if fold_name(each) == fold_name(name):
                return each
        raise AspectryError(
            f'The analysis has no aspect "{name}". {did_you_mean(name, known)}\n'
            'If it is new, run "aspectry analyze" first.'
        )

    def impact(self, aspect: str, measure: Measure) -> Impact | None:
        return next((i for i in self.impacts if (i.aspect, i.measure) == (aspect, measure)), None)
