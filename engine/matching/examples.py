"""Runs the `expect` and `reject` lines that rules and aspects carry."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...dsl.diagnostics import Diagnostic
from ...dsl.examples import Span, unmark
from ...dsl.model import POLARITIES, Aspect, Example, Polarity, Scale, Triple, Veto
from ...dsl.problems import Problem, locate
from ...dsl.rulebook import Rulebook
from ..nlp.spans import Spans
from ..nlp.tokens import Tokens
from .annotation import Annotation, Annotator, Review
from .claims import Claim
from .mentions import apply_vetoes
from .opinions import scaled_tokens, tags_of
from .program import Extraction, Program, Targeting


@dataclass(frozen=True)
class TestRun:
    """How many example lines held, and what was wrong with the others."""

    passed: int
    failures: tuple[Diagnostic, ...]


def run_examples(book: Rulebook, program: Program, parse: Callable[[list[str]], Tokens]) -> TestRun:
    owners = [*book.aspects.values(), *(rule for rule in book.rules.values() if not rule.off)]
    owners += [book.triples[triple.name] for triple in program.triples]
    cases = [(owner, example) for owner in owners for example in owner.examples]
    if not cases:
        return TestRun(0, ())
    texts = [unmark(example.text)[0] for _, example in cases]
    annotation = Annotator(with_typed_fields(parse(texts), texts)).annotate(program)
    reviews = annotation.reviews(texts, range(len(texts)))
    problems = []
    for document, ((owner, example), review) in enumerate(zip(cases, reviews, strict=True)):
        polarities = _polarities(annotation, review, document)
        if isinstance(owner, Aspect):
            found = _aspect_spans(
                book, owner.name, review, unmark(example.text)[1] * example.expected
            )
            overall = [polarities[span] for span in sorted(found)]
        elif isinstance(owner, Triple):
            parts = annotation.mentions[annotation.parts_of(owner)]
            found, overall = _characters(annotation.tokens, parts, document), [review.polarity]
        else:
            found, overall = rule_spans(annotation, owner.name, document), [review.polarity]
        for message in _faults(example, found, overall, polarities):
            remedy = f'See why with: why {owner.name} on "..."'
            problems.append(Problem(owner, f"{owner.name} {message}", remedy, "text", example.text))
    return TestRun(len(cases) - len(problems), tuple(locate(problems, book)))


def with_typed_fields(tokens: Tokens, texts: list[str]) -> Tokens:
    """An example that opens like "Cons: ..." stands for a text in the column of that name."""
    names = (re.match(r"\w+(?=: )", text) or ["text"] for text in texts)
    return tokens.with_fields([([name[0]], np.empty((1, 0), int)) for name in names])


def _aspect_spans(book: Rulebook, aspect: str, review: Review, marked: list[Span]) -> set[Span]:
    """The mentions of an aspect and its descendants, and those of its topic that are marked."""
    topic = book.lineage(aspect)[-1]
    own = {(m.start, m.end) for m in review.mentions if aspect in book.lineage(m.aspect or "")}
    above = {(m.start, m.end) for m in review.mentions if topic in book.lineage(m.aspect or "")}
    return own and own | above.intersection(marked)


def rule_spans(annotation: Annotation, name: str, document: int) -> set[Span]:
    """What a rule marks in a text: its terms that no veto removes, or else the nodes it acts on."""
    rule = annotation.program.named[name]
    claims = annotation.annotator.claims(rule)
    if any(isinstance(effect, Extraction) for effect in rule.effects):
        parts = [claim.spans for claim in apply_vetoes([*claims, *annotation.claims(Veto)])]
    else:
        targets = [Spans(c.second, c.second + 1) for c in claims if isinstance(c.effect, Targeting)]
        parts = [
            _acted_on(c, annotation.opinions) for c in claims if not isinstance(c.effect, Targeting)
        ]
        parts = parts or targets
    return _characters(annotation.tokens, Spans.union(parts), document)


def _characters(tokens: Tokens, spans: Spans, document: int) -> set[Span]:
    here = spans[tokens.document_of(spans.start) == document]
    starts, ends = tokens.characters(here.start, here.end)
    return set(zip(starts.tolist(), ends.tolist(), strict=True))


def _acted_on(claim: Claim, words: Spans) -> Spans:
    """A `scale` acts on the whole opinion word that holds its token."""
    if not isinstance(claim.effect, Scale):
        return claim.spans
    tokens = scaled_tokens(claim, words)
    word = words.holding(tokens)
    return Spans.union([Spans(tokens, tokens + 1)[word < 0], words[word[word >= 0]]])


def _polarities(annotation: Annotation, review: Review, document: int) -> dict[Span, Polarity]:
    """The polarity of each mention of a text, and of each opinion word that is none."""
    opinions, tokens = annotation.opinions, annotation.tokens
    here = np.flatnonzero(tokens.document_of(opinions.start) == document)
    starts, ends = tokens.characters(opinions.start[here], opinions.end[here])
    words = zip(starts.tolist(), ends.tolist(), tags_of(opinions.score[here]).tolist(), strict=True)
    polarities = {(start, end): POLARITIES[tag - 1] for start, end, tag in words}
    return polarities | {(m.start, m.end): m.polarity for m in review.mentions}


def _faults(
    example: Example, found: set[Span], overall: Sequence[str], polarities: Mapping[Span, str]
) -> Iterator[str]:
    text, marked = unmark(example.text)
    seen = "finds " + (", ".join(f'"{text[a:b]}"' for a, b in sorted(found)) or "nothing")
    matched = (
        (found == set(marked) if example.expected else found & set(marked)) if marked else found
    )
    judged = [polarities.get(span, "objective") for span in marked] or overall
    agrees = example.polarity is None or (all if marked else any)(
        each == example.polarity for each in judged
    )
    if example.expected and not matched:
        yield f"{seen}, against its expect line"
    elif example.expected and not agrees:
        yield f"gives {' and '.join(judged)}, where {example.polarity} is expected"
    elif not example.expected and matched and agrees:
        yield f"{seen}, against its reject line"
