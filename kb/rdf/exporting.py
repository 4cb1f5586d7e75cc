"""Choosing what to export, and under which IRIs."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pyoxigraph import NamedNode

from ...dsl.diagnostics import AspectryError
from ...dsl.model import shape
from ...dsl.references import find_dependencies
from ...dsl.rulebook import Rulebook
from ..edits.files import append_sources, tidy
from ..findings import Findings
from ..knowledge import Knowledge
from ..query.table import Row
from .turtle import link

# The list of `Findings` that each query source shows.
_FINDINGS = {name: name for name in ("edges", "opinion_edges", "impacts", "trends", "triples")}
_FINDINGS |= {"priorities": "impacts", "periods": "trends"}
_PARTS = (
    "aspect lexicon pattern rule triple file origin analysis slice evaluation audit input review"
)
_OWN = rf"(?=>|({'|'.join(_PARTS.split())})\b)"


def rebase(knowledge: Knowledge, base: str) -> Knowledge:
    """The same knowledge with its IRIs under another base. Annotations follow."""
    base = base if base.endswith(("/", "#")) else f"{base}/"
    try:
        NamedNode(f"{base}aspect/A")
    except ValueError as error:
        remedy = "Write one such as https://example.org/clinic/."
        raise AspectryError(f'"{base}" is not an IRI: {error}. {remedy}') from None
    own = re.compile(f"^<{re.escape(knowledge.base)}{_OWN}")
    annotations = frozenset(
        (own.sub(f"<{base}", subject), predicate, own.sub(f"<{base}", value))
        for subject, predicate, value in knowledge.annotations
    )
    return replace(knowledge, base=base, annotations=annotations)


def extract_part(knowledge: Knowledge, source: str, rows: Collection[Row]) -> Knowledge:
    """A smaller knowledge base: a query's rows, whatever they refer to, and their measurements."""
    if source not in ("rules", "lexicons", "aspects", "factors", "slices", *_FINDINGS):
        raise AspectryError(f'"{source}" is not kept as RDF. Save it with --format csv instead.')
    if any("count" in row for row in rows):
        raise AspectryError('Groups cannot be exported. Remove "group by".')
    slices = tuple(s for s in knowledge.slices if any(row.get("slice") == s.where for row in rows))
    keys = {key for row in rows for key in _keys(source, row)}
    keys |= {f"aspect/{e.aspect}" for each in slices for e in each.findings.aspects}
    keys |= find_dependencies((d for d in knowledge.rulebook if d.key in keys), knowledge.rulebook)
    sources = (definition.source for definition in knowledge.rulebook if definition.key in keys)
    smaller = tidy(append_sources(replace(knowledge, files=()), "rules/selection.rules", sources))
    analysis, evaluation, book = knowledge.analysis, knowledge.evaluation, smaller.rulebook
    if analysis:
        usage = (u for u in analysis.usage if u.rule in book.rules or u.rule in book.word_lists)
        findings = _select(analysis.findings, book, source, rows)
        analysis = replace(analysis, findings=findings, usage=frozenset(usage))
    if evaluation:
        kept = tuple(score for score in evaluation.scores.rules if score.rule in book.rules)
        evaluation = replace(evaluation, scores=replace(evaluation.scores, rules=kept))
    subjects = {link(knowledge.base, key) for key in keys}
    return replace(
        smaller,
        analysis=analysis,
        evaluation=evaluation,
        slices=slices,
        audits=tuple(each for each in knowledge.audits if each.aspect in book.aspects),
        annotations=frozenset(each for each in knowledge.annotations if each[0] in subjects),
        deletions=frozenset(),
    )


def _select(found: Findings, book: Rulebook, source: str, rows: Collection[Row]) -> Findings:
    """The overall counts, the figures of what `book` defines, and the findings that are rows."""
    shapes = set(map(shape, book.triples.values()))
    lists: dict[str, Any] = {name: () for name, v in vars(found).items() if isinstance(v, tuple)}
    lists["aspects"] = tuple(each for each in found.aspects if each.aspect in book.aspects)
    lists["triples"] = tuple(each for each in found.triples if shape(each) in shapes)
    if name := _FINDINGS.get(source):
        lists[name] = tuple(each for each in getattr(found, name) if _is_among(each, rows))
        lists["periods"] = found.periods if name == "trends" else ()
    return replace(found, **lists)


def _is_among(finding: Any, rows: Collection[Row]) -> bool:
    own = vars(finding)
    return any(all(own[name] == row[name] for name in own.keys() & row.keys()) for row in rows)


def _keys(source: str, row: Row) -> list[str]:
    if source in ("rules", "lexicons"):
        name, dot, _ = row["name"].partition(".")  # Price.keywords is the aspect's own list
        kind = "aspect" if dot else "triple" if row.get("kind") == "triple" else source[:-1]
        return [f"{kind}/{name}"]
    names = [*row.get("aspects", ()), *(row.get(f) for f in ("aspect", "source", "target"))]
    return [f"aspect/{name}" for name in names if name]
