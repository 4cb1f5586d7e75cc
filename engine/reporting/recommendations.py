"""What to fix and what to keep, with reasons and quotes (the paper's sections 6 and 7.2)."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from ...dsl.model import QUALIFIERS
from ...kb.findings import Findings, Impact, Measure, Polarity, Trend, TripleMeasure
from ...kb.query.table import Table
from .evidence import Criterion, ReviewEvidence
from .quotes import Quote, Quoter
from .translation import Translator
from .triples import Leaning, TripleWriter, parts_of

AdviceKind = Literal["improve", "neutral", "keep", "rule", "contrast"]

FIRST_FIXES = 5  # none of these is also named as a thing to keep
MOST_REASONS = 6
RARE = 0.03  # of the commonest reason; rarer ones, and lone ones, are mostly misreadings


@dataclass(frozen=True)
class ReasonCount:
    name: str
    reviews: int
    criterion: Criterion
    specific: bool  # or else such as "poor in general"
    quote: Quote | None = None


@dataclass(frozen=True)
class Recommendation:
    """One finding in plain words, with the figures, reasons and quotes behind it."""

    kind: AdviceKind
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
    reasons: tuple[ReasonCount, ...] = ()  # commonest first, but a vague one last
    measure: Measure | None = None
    direction: str = "none"  # of its trend
    criteria: tuple[Criterion, ...] = ()  # what its reviews all have


@dataclass(frozen=True)
class Recommendations:
    """The advice on one analysis. `stale` says what has changed since, if anything has."""

    findings: Findings
    summary: str
    items: tuple[Recommendation, ...]
    translate: Translator
    where: str = ""
    stale: str = ""
    notes: tuple[str, ...] = ()

    def of(self, *kinds: AdviceKind) -> list[Recommendation]:
        return [item for item in self.items if item.kind in kinds]

    @property
    def first_fixes(self) -> list[Recommendation]:
        return self.of("improve")[:FIRST_FIXES]

    def table(self) -> Table:
        names = (*(name for name in Recommendation.__annotations__ if name != "criteria"), "stale")
        rows = (
            vars(item)
            | {"aspects": list(item.aspects), "quotes": list(map(str, item.quotes))}
            | {"reasons": [each.name for each in item.reasons], "stale": bool(self.stale)}
            for item in self.items
        )
        brief = "kind", "rank", "title", "text", "reasons", "stale"
        return Table(names, tuple({n: row[n] for n in names} for row in rows), self.notes, brief)


class Adviser:
    """Words findings as association, never as cause. Reasons and quotes need the `evidence`."""

    def __init__(
        self,
        findings: Findings,
        translate: Translator,
        evidence: ReviewEvidence | None = None,
        quotes: int = 0,
        children: Collection[str] = (),
    ) -> None:
        self.findings, self.translate, self.evidence = findings, translate, evidence
        self.quotes, self.quoter = quotes, Quoter(evidence) if evidence and quotes > 0 else None
        self.topics = [each for each in findings.aspects if each.aspect not in children]
        self.triples = TripleWriter(findings, translate)

    def summary(self) -> str:
        counts = self.translate("summary.counts", self.findings.reviews, self.triples.usual)
        if not (ranking := self.findings.ranking):
            return f"{counts} {self.translate('summary.nothing')}"
        basis = "fix" if ranking[0].effect == "negative" else "counted"
        basis = "mention" if ranking[0].measure == "mention" else basis
        first = [each.aspect for each in ranking[:3] if each.effect == ranking[0].effect]
        return f"{counts} {self.translate(f'summary.{basis}', first)}"

    def items(self, aspect: str | None = None) -> tuple[Recommendation, ...]:
        """Everything worth saying, or all that there is to say of one aspect."""
        findings = self.findings
        improve = [each for each in findings.ranking if aspect in (None, each.aspect)]
        items = [self.describe("improve", each) for each in improve]
        if aspect:
            plain = findings.impact(aspect, "complaint") or findings.impact(aspect, "mention")
            items += [self.describe("neutral", plain)] if plain and not improve else []
            praise = findings.impact(aspect, "praise")
            items += [self.describe("keep", praise)] if praise and praise.reviews else []
        else:
            items += [self.describe("keep", each) for each in self._strengths()]
        triples = [each for each in findings.triples if aspect in (None, *each.aspects)]
        triples.sort(key=lambda each: self.triples.leaning(each) != "worse")
        items += map(self.describe_triple, triples)
        for aspects, text in self.triples.contrasts():
            if aspect in (None, *aspects):
                title = self.translate("contrast.title", *map(self.translate.name, aspects))
                items.append(Recommendation("contrast", aspects, title, text))
        return tuple(items)

    def describe(self, kind: AdviceKind, impact: Impact) -> Recommendation:
        translate, measure, aspect = self.translate, impact.measure, impact.aspect
        wanted = Polarity.POSITIVE if kind == "keep" else Polarity.NEGATIVE
        criterion = Criterion(aspect, QUALIFIERS.get(measure))
        frequency = impact.reviews / max(1, self.findings.reviews)
        text = translate(f"count.{measure}", impact.reviews, aspect, frequency)
        if not impact.reviews:
            text = translate(f"count.no_{measure}", aspect)
        elif measure != "praise" and self.findings.rated:
            text += " " + translate("count.negative", impact.negative_share, self.triples.usual)
        trends = (t for t in self.findings.trends if (t.aspect, t.measure) == (aspect, measure))
        trend = next((each for each in trends if each.direction != "none"), None)
        reasons = self.find_reasons(criterion, self.quotes)
        quotes = tuple(each.quote for each in reasons if each.quote)
        if self.quoter and len(quotes) < self.quotes:
            more = self.quoter.find([criterion], wanted, self.quotes - len(quotes))
            quotes += tuple(q for q in more if all(q.review != each.review for each in quotes))
        detail = self._cost(impact, wanted), trend and self.describe_trend(trend)
        return Recommendation(
            kind,
            (aspect,),
            aspect,
            text,
            " ".join(filter(None, detail)),
            impact.rank,
            impact.reviews,
            None if impact.effect == "none" else Polarity(impact.effect),
            negative_share=impact.negative_share,
            tied_share=impact.tied_share if impact.effect == wanted else None,
            quotes=quotes,
            reasons=reasons,
            measure=measure,
            direction=trend.direction if trend else "none",
            criteria=(criterion,),
        )

    def describe_triple(self, triple: TripleMeasure) -> Recommendation:
        parts, leaning = parts_of(triple), self.triples.leaning(triple)
        tone = Polarity.NEGATIVE if leaning == "worse" else triple.polarity or triple.first_polarity
        return Recommendation(
            "rule",
            triple.aspects,
            " + ".join(map(self.translate.name, triple.aspects)),
            self.triples.sentence(triple),
            self.triples.detail(triple),
            reviews=triple.reviews,
            polarity=triple.polarity,
            leaning=leaning,
            negative_share=triple.negative_share,
            quotes=self.quoter.find(parts, tone or Polarity.NEGATIVE) if self.quoter else (),
            criteria=parts,
        )

    def describe_trend(self, trend: Trend) -> str:
        early, late = map(self.translate.span, self.findings.ends(trend))
        subject = self.translate(f"trend.{trend.measure}", trend.aspect)
        key = f"trend.{trend.direction}"
        return self.translate(key, subject=subject, trend=trend, early=early, late=late)

    def find_reasons(self, criterion: Criterion, quoted: int = 0) -> tuple[ReasonCount, ...]:
        """The commonest reasons of an aspect's complaints or praise, the first few with a quote."""
        if not (self.evidence and criterion.polarity):
            return ()
        names, specific, found = self.evidence.results.reasons.names, self.evidence.specific, []
        counts = self.evidence.count_reasons(criterion)
        named = [each for each in counts if specific[each[0]]][:MOST_REASONS]
        named = [each for each in named if each[1] >= max(RARE * named[0][1], min(2, counts[0][1]))]
        for place, (code, count) in enumerate(
            named + [c for c in counts if not specific[c[0]]][:1]
        ):
            own, quoter = replace(criterion, reason=code), place < quoted and self.quoter
            quotes = quoter.find([own], criterion.polarity) if quoter else ()
            found.append(ReasonCount(names[code], count, own, bool(specific[code]), *quotes))
        return tuple(found)

    def _strengths(self) -> list[Impact]:
        """Topics with more praise than complaints, or twice as much where complaints are costly.

        Without opinion rules, those whose mentions go with better reviews.
        """
        findings, found = self.findings, []
        first = {each.aspect for each in findings.ranking[:FIRST_FIXES]}
        for topic in (each.aspect for each in self.topics if each.aspect not in first):
            praise, complaints = (findings.impact(topic, m) for m in ("praise", "complaint"))
            blamed = (
                complaints.reviews * (1 + (complaints.effect == "negative")) if complaints else 0
            )
            if praise and praise.reviews > blamed:
                found.append(praise)
            elif not findings.has_complaints and (plain := findings.impact(topic, "mention")):
                found += [plain] if plain.effect == "positive" else []
        return sorted(found, key=lambda each: (each.effect != "positive", -each.reviews))

    def _cost(self, impact: Impact, wanted: Polarity) -> str:
        translate, change, tied = self.translate, impact.change, impact.tied_share or 0
        if impact.effect != wanted or change is None:
            tested = impact.p_adjusted is not None and wanted == "negative"
            return translate("cost.none") if tested else ""
        # A welcome mention lowers the chance of a negative review, so its figures are negative.
        key = "welcome" if (wanted, impact.measure) == ("positive", "mention") else impact.measure
        points = translate.interval(change, impact.change_low, impact.change_high, "points")
        share = translate.interval(tied, impact.tied_low, impact.tied_high, "percent")
        return translate(f"cost.{key}", abs(change), points, abs(tied), share)
