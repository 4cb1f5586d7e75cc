"""Every place where a pattern matches in the stored reviews."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...dsl.check import Labels, check, refuse
from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError, did_you_mean
from ...dsl.model import Block, Extract, Rule, RuleFile, Triple
from ...dsl.parser import parse_file
from ...dsl.printer import print_parts
from ...dsl.rulebook import Rulebook
from ..corpus.parses import split_rows
from ..matching.excerpts import excerpt
from ..matching.index import concatenate, distinct
from ..matching.plans import Matches
from ..matching.results import Results
from ..matching.shards import Shard, Shards
from ..nlp.spans import Spans
from ..nlp.tokens import ATTRIBUTES, Ints, Tokens, group_rows
from .effects import spread
from .misses import is_anonymous

MAX_MATCHES = 10_000_000
MARGIN = 80  # characters of context
UNBOUND = -1

_COUNTABLE = {name.lower(): name for name in ATTRIBUTES} | {"text": "ORTH"}


@dataclass(frozen=True)
class ConcordanceLine:
    """A match in its context. `words` holds what each named node binds, if anything."""

    review: str
    before: str
    match: str
    after: str
    words: tuple[str | None, ...]
    marks: tuple[tuple[int, int], ...]  # where those words lie in `match`

    @property
    def excerpt(self) -> str:
        """The match in brackets, and a few words around it."""
        text, start, size = self.before + self.match + self.after, len(self.before), len(self.match)
        return excerpt(text, start, start + size, max(8, (52 - size) // 2))


@dataclass(frozen=True)
class Count:
    value: str
    matches: int
    instance: int  # the place of one such match, for `Concordance.at`


def read_pattern(text: str, book: Rulebook, labels: Labels | None) -> Block:
    """The block of a rule, of a word or phrase, or of `{ ... }` with any clauses after it."""
    if not (text := text.strip()).startswith("{"):
        for named in (*book.rules.values(), *book.patterns.values()):
            if text in (named.name, named.key):
                return named.body
        sign = "in" if text.startswith("@") else "="
        text = f"{{ word[word {sign} {text}] }}"
    try:
        rule = parse_file(f"rule find {{ match\n{text}\n}}", "pattern").definitions[0]
        assert isinstance(rule, Rule)
        nodes = tuple(node.name for node in rule.body.nodes[:1])
        trial = RuleFile("pattern", (replace(rule, actions=(Extract(nodes),)),))
        shared = RuleFile("", (*book.lexicons.values(), *book.patterns.values()))
        problems = check(Rulebook((shared, trial)), labels, sound=Rulebook((shared,)))
        refuse(problem for problem in problems if problem.file == "pattern")
    except LocatedError as error:
        raise LocatedError(*(_relocate(each, text) for each in error.diagnostics)) from None
    return rule.body


def _relocate(problem: Diagnostic, text: str) -> Diagnostic:
    if 1 < problem.line <= text.count("\n") + 2:
        return replace(problem, line=problem.line - 1)
    return Diagnostic.at("pattern", text, 0, 1, problem.message, problem.remedy)


class SpanMatches(Matches):
    """Matches whose nodes are given as spans. A node's token is the last of its span."""

    def __init__(self, spans: dict[str, Spans]) -> None:
        super().__init__({name: each.end - 1 for name, each in spans.items()})
        self._spans = spans

    def span(self, name: str) -> tuple[Ints, Ints]:
        return self._spans[name].start, self._spans[name].end


def find_triple(results: Results, triple: Triple) -> "Concordance":
    """The first mention of each part in each review that the triple counts."""
    counted = results.available_tags > 0
    parts = list(zip(print_parts(triple), triple.aspects, triple.polarities, strict=True))

    def search(shard: Shard) -> list[Matches]:
        annotation, spans = shard.annotator.annotate(results.program), {}
        reviews = np.flatnonzero(annotation.fires(triple) & counted[shard.corpus.places])
        for part, aspect, polarity in parts:
            own = np.flatnonzero(annotation.mentions_of(aspect, polarity))
            first = own[np.searchsorted(annotation.documents[own], reviews)]
            spans[part.replace(" ", "_")] = annotation.mentions[first]
        return [SpanMatches(spans)]

    held = [counted & results.documents_with(results.mentions_of(a, p)) for _, a, p in parts]
    two = np.sum(held, axis=0) == 2
    lacking = (f"{p[0]} in {(two & ~has).sum():,}" for p, has in zip(parts, held, strict=True))
    return Concordance(results.shards, search, f"One part alone is missing: {', '.join(lacking)}.")


class Concordance:
    """Matches in the order of the corpus. Those that differ only in a `_` count as one.

    Tokens are numbered through the whole corpus, and read again from their shards when shown.
    """

    def __init__(
        self, shards: Shards, search: Callable[[Shard], Iterable[Matches]], note: str = ""
    ) -> None:
        self._shards, self.note = shards, note
        self._chunks, self._bounds, size = list[tuple[Matches, int]](), [0], 0
        for shard in shards:
            for chunk in search(shard):
                self._chunks.append((chunk, self._bounds[-1]))
                if (size := size + len(chunk)) > MAX_MATCHES:
                    raise AspectryError(
                        f"The pattern has over {MAX_MATCHES:,} matches."
                        " Give its nodes more conditions."
                    )
            self._bounds.append(self._bounds[-1] + len(shard.corpus.tokens))
        names = list(dict.fromkeys(name for chunk, _ in self._chunks for name in chunk.nodes))
        self.nodes = tuple([n for n in names if "." not in n and not is_anonymous(n)] or names)
        columns = [self._gather(name) for name in self.nodes]
        self._rows = _distinct_rows(columns) if columns else concatenate([])
        self._columns: dict[str, Ints] = {
            n: c.take(self._rows) for n, c in zip(self.nodes, columns, strict=True)
        }
        self._last = np.maximum.reduce([*self._columns.values()] or [concatenate([])])

    def _gather(self, name: str, edge: int | None = None) -> Ints:
        """A node's token in every match, or the start (0) or end (1) of its span."""
        return concatenate(
            np.full(len(chunk), UNBOUND)
            if name not in chunk.nodes
            else np.int64(shift) + (chunk.nodes[name] if edge is None else chunk.span(name)[edge])
            for chunk, shift in self._chunks
        )

    def _locate(self, tokens: Ints) -> Iterator[tuple[int, Tokens, Ints, Ints]]:
        """Each shard with any of these: its number and tokens, and their places here and there."""
        for number, places, own in split_rows(np.array(self._bounds), tokens):
            yield number, self._shards[number].corpus.tokens, places, own

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def reviews(self) -> int:
        located = self._locate(self._last)
        return sum(len(distinct(tokens.document_of(own))) for _, tokens, _, own in located)

    def lines(self, limit: int | None = None) -> list[ConcordanceLine]:
        """All the matches, or so many from all over the corpus."""
        return self.at(spread(len(self), len(self) if limit is None else limit))

    def at(self, numbers: Sequence[int] | Ints) -> list[ConcordanceLine]:
        chosen = np.asarray(numbers, np.intp)
        rows, lines = self._rows.take(chosen), {}
        edges = [[self._gather(name, side).take(rows) for side in (0, 1)] for name in self.nodes]
        for number, tokens, places, last in self._locate(self._last.take(chosen)):
            corpus, documents, spans = self._shards[number].corpus, tokens.document_of(last), []
            for start, end in edges:
                own = ((each[places] - self._bounds[number]).clip(0) for each in (start, end))
                columns = start[places] != UNBOUND, *tokens.characters(*own)
                triples = zip(*(column.tolist() for column in columns), strict=True)
                spans.append([(a, b) if bound else None for bound, a, b in triples])
            found = corpus.ids_of(documents), corpus.texts(documents), zip(*spans, strict=True)
            lines.update(zip(places.tolist(), map(_line, *found), strict=True))
        return [lines[place] for place in range(len(chosen))]

    def counts(self, node: str, attribute: str = "lemma") -> list[Count]:
        """How many matches give a node each value, commonest first. Lemmas are in lower case."""
        if attribute not in _COUNTABLE:
            remedy = did_you_mean(attribute, _COUNTABLE)
            raise AspectryError(f'Cannot count by "{attribute}". {remedy}')
        if len(self) and node not in self.nodes:
            raise AspectryError(f'No match binds a node "{node}". {did_you_mean(node, self.nodes)}')
        column, name = self._columns.get(node, concatenate([])), _COUNTABLE[attribute]
        bound, totals, instances = np.flatnonzero(column != UNBOUND), Counter[str](), {}
        for _, tokens, places, own in self._locate(column.take(bound)):
            codes, values = tokens.column(name, own), tokens.values[name]
            sizes, instance = np.bincount(codes), np.zeros(len(values), np.intp)
            instance[codes] = bound.take(places)
            for code in np.flatnonzero(sizes).tolist():
                value = values[code].lower() if attribute == "lemma" else values[code]
                totals[value] += int(sizes[code])
                instances[value] = max(instances.get(value, 0), int(instance[code]))
        ordered = sorted(totals, key=lambda value: (-totals[value], value))
        return [Count(value, totals[value], instances[value]) for value in ordered]


def _distinct_rows(columns: Sequence[Ints]) -> Ints:
    """One row for each combination of tokens, by its last token."""
    last = np.maximum.reduce(columns).astype(np.int64)
    backs = (np.where(column == UNBOUND, 0, last - column + 1) for column in columns)
    rows = group_rows(last, *backs)[0]  # nodes lie close together, so several fit in one number
    return rows[last.take(rows) != UNBOUND]


def _line(review: str, text: str, spans: Sequence[tuple[int, int] | None]) -> ConcordanceLine:
    bound = sorted(filter(None, spans))
    start, end = bound[0][0], max(end for _, end in bound)
    return ConcordanceLine(
        review,
        text[max(0, start - MARGIN) : start],
        text[start:end],
        text[end : end + MARGIN],
        tuple(span and text[span[0] : span[1]] for span in spans),
        tuple((a - start, b - start) for a, b in bound),
    )
