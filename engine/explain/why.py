"""Why a rule does, or does not, do something to a text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import Span
from ...dsl.expansion import alternatives, inline
from ...dsl.model import Aspect, Block, Extract, Pattern, Polarity, Rule, Scale, Triple, Veto
from ...dsl.printer import print_definition, print_parts
from ...dsl.rulebook import Rulebook
from ...dsl.word_lists import word_rules
from ...kb.knowledge import Knowledge
from ..matching.claims import Claim
from ..matching.compiler import Compiler
from ..matching.program import CompiledRule, Extraction, Scoring, Targeting
from ..matching.scorecards import ENOUGH, tally_clues
from .misses import Miss, display_name, find_nearest_miss, is_anonymous
from .trials import Trial, pairs

MAX_MATCHES = 20

Result = Literal["off", "matched", "vetoed", "outranked", "idle", "blocked", "missed"]


@dataclass(frozen=True)
class Explanation:
    """One step of an explanation: tokens as `node=word`, or a reason and the rules behind it."""

    rule: str
    result: Result
    reason: str
    nodes: tuple[str, ...] = ()
    by: tuple[str, ...] = ()


def explain_rules(rules: list[Rule], knowledge: Knowledge, trial: Trial) -> list[Explanation]:
    """Explains those of the rules that match, or if none does, the first and the nearest."""
    explainer = _Explainer(
        knowledge.rulebook, Compiler(knowledge.rulebook, knowledge.language), trial
    )
    firing = [rule for rule in rules if explainer.bindings(rule.body)]
    chosen = firing or dict.fromkeys(
        [rules[0], min(rules, key=lambda r: explainer.nearest(r).cost)]
    )
    return [step for rule in chosen for step in explainer.explain(rule)]


def explain_triple(triple: Triple, trial: Trial) -> Iterator[Explanation]:
    """Which parts of a triple are missing, and which mentions give the others."""
    if triple.off:
        yield Explanation(triple.name, "off", f'it does nothing until "enable {triple.name}"')
    annotation, spans = trial.annotation, trial.mention_spans()

    def quote(aspect: str, polarity: Polarity | None) -> str:
        own = compress(spans, annotation.mentions_of(aspect, polarity).tolist())
        return ", ".join(f'"{trial.quote(span)}"' for span in own)

    present = []
    for part, aspect, polarity in zip(
        print_parts(triple), triple.aspects, triple.polarities, strict=True
    ):
        if found := quote(aspect, polarity):
            present.append(Explanation(triple.name, "matched", f"{part}: {found}"))
        else:
            others = quote(aspect, None)
            seen = f"{others} is not {polarity}" if others else f"nothing mentions {aspect}"
            yield Explanation(triple.name, "missed", f"{part} is missing: {seen}")
    yield from present
    if not triple.off and annotation.fires(triple).any():
        yield Explanation(triple.name, "matched", "all three are here, so it fires")


def find_rules(name: str, book: Rulebook) -> list[Rule]:
    """A rule, a pattern, `Price.keywords`, or all the rules that give an aspect its mentions."""
    lists = {each.casefold(): rule for each, rule in book.word_lists.items()}
    if name.casefold() in lists:
        return [lists[name.casefold()]]
    match definition := book.find(name):
        case Rule():
            return [definition]
        case Pattern():
            return [Rule(definition.name, definition.body)]
        case Aspect() if rules := [*word_rules(definition), *_giving(definition, book)]:
            return rules
    raise AspectryError(
        f"{definition.keyword.capitalize()} {definition.name} matches nothing by itself."
        " Name a rule, a triple, a pattern, or an aspect that has keywords."
    )


def _giving(aspect: Aspect, book: Rulebook) -> Iterator[Rule]:
    for rule in book.rules.values():
        if any(isinstance(a, Extract) and a.aspect == aspect.name for a in rule.actions):
            yield rule


@dataclass(frozen=True)
class _Explainer:
    book: Rulebook
    compiler: Compiler
    trial: Trial

    def explain(self, rule: Rule) -> Iterator[Explanation]:
        if (compiled := self.compiler.rule(rule)).weights:
            yield from self._explain_sums(compiled)
            return
        if rule.off:
            yield Explanation(rule.name, "off", f'it does nothing until "enable {rule.name}"')
        if not (matches := self.bindings(rule.body)):
            yield from self._explain_miss(rule)
        for nodes in matches[:MAX_MATCHES]:
            yield Explanation(rule.name, "matched", "", nodes)
        if not rule.off:
            yield from dict.fromkeys(self._trace_claims(compiled))

    def _explain_sums(self, rule: CompiledRule) -> Iterator[Explanation]:
        """What the weighted clues of each sentence add up to, and the mention that follows."""
        trial, annotation = self.trial, self.trial.annotation
        tally = tally_clues(rule, trial.annotator.runner, trial.claims(Veto))
        sentences, own = trial.tokens.sentence, annotation.mentions_of(rule.aspect)
        words = list(map(trial.quote, zip(tally.start.tolist(), tally.end.tolist(), strict=True)))
        if not words:
            yield Explanation(rule.name, "missed", "none of its weighted clues counts here")
        for sentence in np.unique(sentences[tally.start]):
            rows = np.flatnonzero(sentences[tally.start] == sentence)
            rows = rows[np.argsort(-tally.weight[rows], kind="stable")].tolist()
            terms = (f"{words[row]} {tally.weight[row]:+g}" for row in rows)
            total = f"{', '.join(terms)} = {round(float(tally.total[rows[0]]), 6):g}"
            here = own & (sentences[annotation.mentions.start] == sentence)
            if tally.total[rows[0]] < ENOUGH:
                yield Explanation(rule.name, "missed", f"{total}, which is under 1")
            elif spans := list(compress(trial.mention_spans(), here)):
                mention = f'"{trial.quote(spans[0])}" is a mention of {rule.aspect}'
                yield Explanation(rule.name, "matched", f"{total}, and {mention}")
            else:
                yield Explanation(rule.name, "outranked", f"{total}, but other aspects have them")

    def _trace_claims(self, rule: CompiledRule) -> Iterator[Explanation]:
        claims = self.trial.annotation.claims_by(rule)
        for claim in claims:
            scaling = isinstance(claim.effect, Scale)
            for first, second in pairs(claim):
                yield self._trace_claim(claim, (first, first + 1 if scaling else second))
        counted = {span for c in claims if isinstance(c.effect, Scoring) for span in pairs(c)}
        for claim in self.trial.annotator.claims(rule):
            for span in pairs(claim) if isinstance(claim.effect, Scoring) else ():
                if span not in counted:
                    yield self._explain_idle_word(rule, span)

    def _explain_idle_word(self, rule: CompiledRule, span: Span) -> Explanation:
        """Why one of an aspect's opinion words does not count where it stands."""
        trial, text = self.trial, self.trial.quote(span)
        term = Claim(rule, Extraction((), rule.aspect), np.array(span[:1]), np.array(span[1:]))
        if by := trial.vetoes(term, span):
            return Explanation(
                rule.name, "vetoed", f'"{text}" is removed by {", ".join(by)}', by=by
            )
        if longer := [each for each in _overlapping(trial.mention_spans(), span) if each != span]:
            return Explanation(
                rule.name, "outranked", f'"{text}" is part of "{trial.quote(longer[0])}"'
            )
        said_of = trial.annotation.program.said_of
        ties = (
            pair for c in (trial.annotator.claims(said_of) if said_of else ()) for pair in pairs(c)
        )
        things = [trial.words[thing].text for word, thing in ties if span[0] <= word < span[1]]
        aspects = " or ".join(self.book.lineage(rule.aspect)[:2])
        seen = f'said of "{", ".join(things)}", and not' if things else "not said"
        return Explanation(rule.name, "idle", f'"{text}" is {seen} of {aspects}')

    def bindings(self, block: Block) -> list[tuple[str, ...]]:
        """Each match, in the order of the text."""
        found = {
            tuple((name, int(column[row])) for name, column in matches.nodes.items())
            for matches in self.trial.annotator.runner.run(self.compiler.plans(block))
            for row in range(len(matches))
        }
        ordered = sorted(found, key=lambda match: (sorted(token for _, token in match), match))
        return list(dict.fromkeys(self._name_tokens(dict(match)) for match in ordered))

    def nearest(self, rule: Rule) -> Miss:
        branches = alternatives(inline(rule.body, self.book.patterns))
        misses = (find_nearest_miss(branch, self.trial, self.compiler) for branch in branches)
        return min(misses, key=lambda miss: miss.cost)

    def _name_tokens(self, tokens: Mapping[str, int]) -> tuple[str, ...]:
        ordered = sorted(tokens, key=tokens.__getitem__)
        return tuple(f"{_short(name)}={self.trial.words[tokens[name]].text}" for name in ordered)

    def _explain_miss(self, rule: Rule) -> Iterator[Explanation]:
        branches = alternatives(inline(rule.body, self.book.patterns))
        blocked = [
            Explanation(rule.name, "blocked", f"by {_print_unless(part)}", nodes)
            for branch in branches
            for part in branch.unless
            for nodes in self.bindings(Block(branch.nodes, branch.links) & replace(part, maybe=()))[
                :MAX_MATCHES
            ]
        ]
        if blocked:
            yield from dict.fromkeys(blocked)
            return
        miss = self.nearest(rule)
        for failure in miss.failures:
            yield Explanation(rule.name, "missed", failure, self._name_tokens(miss.tokens))

    def _trace_claim(self, claim: Claim, span: Span) -> Explanation:
        """What became of one thing that the rule claims, once all rules are weighed."""
        trial, effect = self.trial, claim.effect
        text = trial.quote((span[0], span[0] + 1) if isinstance(effect, Targeting) else span)

        def step(result: Result, reason: str, by: Iterable[str] = ()) -> Explanation:
            by = tuple(name for name in by if name != claim.rule.name)
            rivals = f" by {', '.join(by)}" if by else ""
            return Explanation(claim.rule.name, result, f'"{text}" {reason}{rivals}', by=by)

        match effect:
            case Extraction() if by := trial.vetoes(claim, span):
                return step("vetoed", "is removed", by)
            case Extraction():
                (review,) = trial.annotation.reviews([trial.text], [1])
                mentions = dict(zip(trial.mention_spans(), review.mentions, strict=True))
                mention = mentions.get(span) or mentions[_overlapping(mentions, span)[0]]
                kind = "an implicit mention" if mention.implicit else "a mention"
                what = f"{kind} of {mention.aspect or 'no aspect'}"
                if span not in mentions:
                    reason = f'gives way to "{mention.text}", {what}'
                    return step("outranked", reason, mention.rules)
                if effect.aspect not in (None, mention.aspect):
                    return step("outranked", f"is made {what}", mention.rules)
                tone = mention.polarity.replace("objective", "neutral")
                return step("matched", f"is {what}, {tone}")
            case Veto():
                removed = [
                    each.rule.name
                    for each in trial.claims(Extraction)
                    for term in _overlapping(pairs(each), span)
                    if claim.rule.name in trial.vetoes(each, term)
                ]
                if removed:
                    return step("matched", "is vetoed, as found", dict.fromkeys(removed))
                return step("idle", "is in no mention that this veto can remove")
        opinions = trial.opinions()
        held = _overlapping(opinions, (span[0], span[0] + 1) if type(effect) is Targeting else span)
        if not held:
            return step("idle", "has no score, so it is no opinion word")
        word = opinions[held[0]]
        match effect:
            case Scoring() if span not in opinions:
                return step("outranked", f'gives way to "{word.text}", scored', word.rules)
            case Scoring() if by := self._outscoring(claim, span):
                return step("outranked", f"is scored {word.score:g}", by)
            case Scale() if span[0] not in trial.scaled(claim):
                return step("idle", f'is in "{word.text}", which allows for this already')
            case Scoring() | Scale():
                return step("matched", f"scores {word.score:g} in the end")
        target = span[1], span[1] + 1
        if mentions := _overlapping(trial.mention_spans(), target):
            return step("matched", f'is tied to "{trial.quote(mentions[0])}"')
        return step("idle", f'is tied to "{trial.quote(target)}", which is no mention')

    def _outscoring(self, claim: Claim, span: Span) -> list[str]:
        rivals = (each for each in self.trial.claims(Scoring) if span in pairs(each))
        return [each.rule.name for each in rivals if each.rule.score_rank > claim.rule.score_rank]


def _overlapping(spans: Iterable[Span], span: Span) -> list[Span]:
    return [each for each in spans if each[0] < span[1] and span[0] < each[1]]


def _short(name: str) -> str:
    return display_name(name) if is_anonymous(name) else name.rpartition(".")[0] or name


def _print_unless(absent: Block) -> str:
    text = print_definition(Rule("rule", Block(unless=(absent,))))
    return " ".join(text.partition("{")[2].rpartition("}")[0].split())
