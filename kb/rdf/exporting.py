"""Choosing what to export, and under which IRIs."""

import re
from collections.abc import Collection
from dataclasses import replace

from pyoxigraph import NamedNode

from ...dsl.diagnostics import AspectryError
from ...dsl.model import shape
from ...dsl.references import find_dependencies
from ..edits.files import appended, tidy
from ..findings import Findings
from ..knowledge import Analysis, Knowledge
from ..query.table import Row
from .writing import link

_OWN = r"(?=>|(aspect|lexicon|pattern|rule|triple|file|origin|analysis|slice|evaluation|review)\b)"


def rebased(knowledge: Knowledge, base: str) -> Knowledge:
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


def part(knowledge: Knowledge, source: str, rows: Collection[Row]) -> Knowledge:
    """A smaller knowledge base: a query's rows, whatever they refer to, and their measurements."""
    keys = {key for row in rows for key in _keys(source, row)}
    keys |= find_dependencies((d for d in knowledge.rulebook if d.key in keys), knowledge.rulebook)
    sources = (definition.source for definition in knowledge.rulebook if definition.key in keys)
    smaller = tidy(appended(replace(knowledge, files=()), "rules/selection.rules", sources))
    analysis, evaluation, book = knowledge.analysis, knowledge.evaluation, smaller.rulebook
    if analysis:
        found, shapes = analysis.findings, set(map(shape, book.triples.values()))
        pairs = {(row.get("source"), row.get("target")) for row in rows}
        counts = found.reviews, found.negative, found.objective, found.positive
        findings = Findings(
            found.method,
            found.seed,
            *counts,
            aspects=tuple(each for each in found.aspects if each.aspect in book.aspects),
            edges=tuple(each for each in found.edges if (each.source, each.target) in pairs),
            triples=tuple(each for each in found.triples if shape(each) in shapes),
        )
        analysis = Analysis(analysis.stamp, findings)
    if evaluation:
        kept = tuple(score for score in evaluation.scores.rules if score.rule in book.rules)
        evaluation = replace(evaluation, scores=replace(evaluation.scores, rules=kept))
    subjects = {link(knowledge.base, key) for key in keys}
    annotations = frozenset(each for each in knowledge.annotations if each[0] in subjects)
    return Knowledge(
        knowledge.language,
        knowledge.model,
        smaller.files,
        smaller.origins,
        analysis=analysis,
        evaluation=evaluation,
        base=knowledge.base,
        annotations=annotations,
    )


def _keys(source: str, row: Row) -> list[str]:
    if "name" in row and source in ("rules", "lexicons"):
        kind = "triple" if row.get("kind") == "triple" else source.removesuffix("s")
        return [f"{kind}/{row['name']}"]
    if names := [row[field] for field in ("aspect", "source", "target") if field in row]:
        return [f"aspect/{name}" for name in names]
    raise AspectryError(
        "Only a query of rules, lexicons, aspects, edges or reviews can be exported."
    )
