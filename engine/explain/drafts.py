"""Candidate rules from one marked sentence, each tried on the stored reviews and the gold data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import Span, mark
from ...dsl.model import Block, Condition, Example, Extract, Growth, Link, Node, Rule, Test
from ...dsl.printer import print_definition
from ...dsl.rulebook import Rulebook
from ...kb.edits.files import free_name
from ..matching.annotation import Annotation, Annotator
from ..matching.claims import claims_of
from ..matching.compiler import Compiler
from ..matching.program import CompiledRule
from ..nlp.spans import Spans
from .effects import quote_spans
from .trials import ParsedToken, Trial, pairs

if TYPE_CHECKING:
    from ..corpus.corpus import Corpus
    from ..learning.parsed import ParsedGold

CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "PRON", "NUM"}
MAX_PATH = 3  # links between the term and the word that it goes with
ROLES = {"VERB": "verb", "AUX": "verb", "ADJ": "quality", "ADV": "manner", "ADP": "link"}


@dataclass(frozen=True)
class Draft:
    """A candidate rule. A figure is None where there is no corpus or gold data to give it."""

    rule: Rule
    hits: int | None = None
    new: int | None = None  # hits that are no mention yet, or none of the rule's aspect
    precision: float | None = None
    support: int | None = None  # gold terms that it finds
    examples: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return print_definition(self.rule)


def measure_drafts(
    rules: Iterable[Rule],
    compiler: Compiler,
    stored: tuple[Corpus, Annotation] | None,
    gold: ParsedGold | None,
) -> list[Draft]:
    """Fewest hits first. Of rules that hit the very same spans, only the narrowest is offered."""
    drafts: dict[object, Draft] = {}
    for rule in rules:
        draft, compiled, key = Draft(rule), compiler.rule(rule), rule
        if stored:
            corpus, annotation = stored
            spans = _spans(compiled, annotation.annotator)
            start, end = spans.start, spans.end
            mentions, fresh = annotation.mentions, np.ones(len(start), bool)
            held = mentions.holding(end - 1)
            aspect = next(action.aspect for action in rule.actions if isinstance(action, Extract))
            known = mentions.aspect[held[held >= 0]]
            fresh[held >= 0] = (
                known != annotation.program.aspects.index(aspect) if aspect else False
            )
            quoted = quote_spans(corpus, start[fresh], end[fresh]) or quote_spans(
                corpus, start, end
            )
            draft = replace(draft, hits=len(start), new=int(fresh.sum()), examples=quoted)
            key = (start.tobytes(), end.tobytes()) if len(start) else rule
        if gold:
            right = gold.holds(_spans(compiled, gold.annotator))
            precision = float(right.mean()) if len(right) else None
            draft = replace(draft, precision=precision, support=int(right.sum()))
        drafts.setdefault(key, draft)
    return sorted(drafts.values(), key=lambda draft: draft.hits or 0)


def _spans(rule: CompiledRule, annotator: Annotator) -> Spans:
    return Spans.union(claim.spans for claim in claims_of(rule, annotator.runner))


def propose_rules(
    trial: Trial, marked: Span, book: Rulebook, compiler: Compiler, action: Extract
) -> Iterator[Rule]:
    """Rules that find the marked characters, roughly from narrow to general."""
    span = _tokens(trial, marked)
    inside = trial.words[slice(*span)]
    term = min(inside, key=lambda word: len(_ancestry(word, trial.words)))
    path, *others = _paths(term, span, trial) or [[term]]
    phrase = trial.quote(span).lower() if inside[1:] else term.lemma.lower()
    labels = sorted({word.dep for word in inside if word != term} - {"ROOT"})
    grown = replace(action, growths=tuple(map(Growth, labels)))
    exact, kind = _is("word", phrase), _is("pos", term.pos)
    words = [_word(word) for word in path[1:]]
    shapes = [
        (route, [exact, *map(_word, route[1:])], action) for route in (path, *others[:1], [term])
    ]
    if words:
        *between, partner = path[1:]
        loose = [_is("pos", partner.pos), *map(_among, _lexicons(partner, book)[:1])]
        shapes += [(path, [exact, *words[:-1], each], action) for each in loose]
        shapes += [(path, [kind, *words[:-1], each], grown) for each in (words[-1], *loose[1:])]
        shapes += [(path, [kind, *(_is("pos", w.pos) for w in between), loose[0]], grown)]
    for route, conditions, extract in shapes:
        name = free_name(_name(conditions), (definition.name for definition in book))
        rule = Rule(name, _block(route, conditions), (extract,))
        found = [s for claim in trial.annotator.claims(compiler.rule(rule)) for s in pairs(claim)]
        if span in found and all(a[1] <= b[0] for a, b in pairwise(found)):
            example = Example(mark(trial.text, map(trial.characters, found)))
            yield replace(rule, examples=(example,))


def _tokens(trial: Trial, marked: Span) -> Span:
    places = ((word, trial.characters((word.index, word.index + 1))) for word in trial.words)
    inside = [w.index for w, (a, b) in places if a < marked[1] and marked[0] < b and w.text.strip()]
    if not inside:
        raise AspectryError("The brackets hold no word.")
    return inside[0], inside[-1] + 1


def _ancestry(word: ParsedToken, words: Sequence[ParsedToken]) -> list[ParsedToken]:
    line = [word]
    while line[-1].head != line[-1].index:
        line.append(words[line[-1].head])
    return line


def _paths(term: ParsedToken, span: Span, trial: Trial) -> list[list[ParsedToken]]:
    """The routes through the tree to other full words: opinion words and near ones first."""
    above, paths = _ancestry(term, trial.words), []
    for word in trial.words:
        line = _ancestry(word, trial.words)
        if word.pos in CONTENT and (top := next((w for w in line if w in above), None)):
            path = [*above[: above.index(top)], *line[line.index(top) :: -1]]
            apart = not any(span[0] <= each.index < span[1] for each in path[1:])
            paths += [path] if apart and 1 < len(path) <= MAX_PATH + 1 else []
    scored = {token for start, end in trial.opinions() for token in range(start, end)}

    def distance(path: list[ParsedToken]) -> tuple[float, int]:
        end = path[-1]
        penalty = 1.5 * (end.pos == "PRON") - 1.5 * (end.index in scored)
        return len(path) + penalty, abs(end.index - term.index)

    return sorted(paths, key=distance)


def _lexicons(word: ParsedToken, book: Rulebook) -> list[str]:
    """The lexicons that hold a word, largest first."""
    forms = {word.lemma.lower(), word.text.lower()}
    holding = [x for x in book.lexicons.values() if any(e.word in forms for e in x.entries)]
    return [lexicon.name for lexicon in sorted(holding, key=lambda each: -len(each.entries))]


def _name(conditions: Sequence[Condition]) -> str:
    """From what the term and the word that it goes with must be: `battery_verb`."""
    tests = (condition.tests[0] for condition in (conditions[0], *conditions[1:][-1:]))
    words = re.findall(r"[^\W\d_]+", " ".join(min(test.values | test.lexicons) for test in tests))
    return "_".join(words).lower()[:60] or "draft"


def _is(attribute: str, value: str) -> Condition:
    return Condition((Test("pos" if attribute == "pos" else "word", frozenset({value})),))


def _word(word: ParsedToken) -> Condition:
    return _is("word", word.lemma.lower())


def _among(lexicon: str) -> Condition:
    return Condition((Test("word", lexicons=frozenset({lexicon})),))


def _block(path: Sequence[ParsedToken], conditions: Sequence[Condition]) -> Block:
    names = {path[0]: "term"}
    for word in path[1:]:
        names[word] = free_name(ROLES.get(word.pos, "thing"), names.values())
    steps = ((a, b) if b.head == a.index else (b, a) for a, b in pairwise(path))
    links = (Link(names[a], "head of", names[b], frozenset({b.dep})) for a, b in steps)
    nodes = (Node(names[word], (each,)) for word, each in zip(path, conditions, strict=True))
    return Block() & Block(tuple(nodes), tuple(links))
