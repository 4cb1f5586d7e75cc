"""What `discover` tells of its proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...dsl.model import OWNED_KINDS, Aspect
from ...kb.packs.catalogue import GENERAL
from ...kb.query.table import Table
from .coverage import AspectCoverage
from .evidence import WordEvidence
from .proposals import Proposal

SHOWN_WORDS = 6  # of the library's


@dataclass(frozen=True)
class Proposed:
    aspect: str
    parent: str | None
    new: bool
    source: str  # a pack, "general" or "reviews"
    reviews: int
    frequency: float
    complaints: int
    keywords: list[str]


def summarise(proposals: Sequence[Proposal], coverage: AspectCoverage, asked: int | None) -> Table:
    """A row for each aspect that was proposed or extended, with the words that reviews use most
    for it and its children."""
    book, size, rows = coverage.book, len(coverage.sample.reviews), []
    listed = {word for aspect in book.aspects.values() for word in aspect.words(*OWNED_KINDS)}
    evidence = WordEvidence(coverage.sample, listed)
    for proposal in proposals:
        definition, source = proposal.definition, proposal.source
        if (new := isinstance(definition, Aspect)) or proposal.extends:
            aspect = book.aspects[proposal.extends or definition.name]
            family = (a for a in book.aspects.values() if aspect.name in book.lineage(a.name))
            words = {word for each in family for word in each.words(*OWNED_KINDS) if new}
            shipped = evidence.used(words - {*proposal.words})
            rows.append(
                Proposed(
                    aspect.name,
                    aspect.parent,
                    new,
                    "general" if source.startswith(GENERAL) else source,
                    coverage.reviews[aspect.name],
                    round(coverage.reviews[aspect.name] / size, 4),
                    coverage.complaints[aspect.name],
                    [*shipped[:SHOWN_WORDS], *proposal.words],
                )
            )
    notes = list(coverage.notes)
    if asked and (topics := sum(row.new and not row.parent for row in rows)) < asked:
        notes.insert(0, f"The reviews bear only {topics} of the {asked} new aspects.")
    return Table.of_records(
        Proposed, rows, notes, "aspect parent source reviews complaints keywords"
    )
