"""Turns topics into the definitions of rules/discovered.rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Aspect, Block, Condition, Extract, Node, Rule, Test
from ...kb.edits.files import free_name, generated, without_generated
from ...kb.knowledge import Knowledge
from ...kb.query.table import Table
from ..matching.annotation import Annotation
from ..nlp.tokens import Mask
from .sample import Sample

FILE = "rules/discovered.rules"
HEADER = """Aspects proposed by "aspectry discover". Rename, merge and prune them.
The next run replaces them, but one that you edit stays, and seeds that run."""
MOST_KEYWORDS = 12


@dataclass(frozen=True)
class Topic:
    """Words that belong together: a new aspect named for `title`, or more of an existing one."""

    keywords: tuple[str, ...]  # the most telling first
    title: str = ""
    extends: str | None = None


@dataclass(frozen=True)
class Proposal:
    """Discovered keywords, and the name that their aspect has in the rules."""

    aspect: str
    keywords: tuple[str, ...]
    new: bool


def proposed(sample: Sample, topics: Sequence[Topic]) -> list[Proposal]:
    """Names the new aspects, and gathers the additions to each existing one."""
    book = sample.knowledge.rulebook
    existing = {name.casefold(): name for name in book.aspects}
    found: dict[str, tuple[str, ...]] = {}
    for topic in topics:
        if keywords := tuple(word for word in topic.keywords if word not in book.owners):
            title = "".join(word.capitalize() for word in re.findall(r"\w+", topic.title))[:40]
            name = topic.extends or existing.get(title.casefold()) or free_name(title, found)
            found[name] = (found.get(name, ()) + keywords)[:MOST_KEYWORDS]
    if not found and not existing:
        raise AspectryError(
            f"No aspects stand out in these {len(sample.reviews):,} reviews: too few words recur.\n"
            "Add more reviews, a few hundred at least, or write the aspects in a rule file."
        )
    return [Proposal(name, words, name not in book.aspects) for name, words in found.items()]


def with_proposals(knowledge: Knowledge, proposals: Sequence[Proposal], method: str) -> Knowledge:
    """Replaces the last run's unedited output."""
    rest = without_generated(knowledge, "discover")
    taken = [*rest.rulebook.rules, *rest.rulebook.triples]
    definitions: list[Aspect | Rule] = [
        Aspect(each.aspect, frozenset(each.keywords)) for each in proposals if each.new
    ]
    for each in proposals:
        if not each.new:
            taken.append(free_name(f"more_{each.aspect.lower()[:40]}", taken))
            word = Node("word", (Condition((Test("word", frozenset(each.keywords)),)),))
            action = Extract((word.name,), aspect=each.aspect)
            definitions.append(Rule(taken[-1], Block((word,)), (action,)))
    written = generated(rest, FILE, definitions, "discover", method, header=HEADER)
    # The same result as before leaves alone the triples that were mined from it.
    return knowledge if written.rules_digest == knowledge.rules_digest else written


def summary(
    proposals: Sequence[Proposal], annotation: Annotation, usable: Mask, asked: int | None
) -> Table:
    """Each proposal, with the reviews that now mention its aspect."""
    counts = annotation.presence()[usable].sum(axis=0).tolist()
    reviews = dict(zip(annotation.program.aspects, counts, strict=True))
    rows = (
        (p.aspect, p.new, reviews[p.aspect], reviews[p.aspect] / usable.sum().item(), [*p.keywords])
        for p in proposals
    )
    new = sum(each.new for each in proposals)
    notes = [f"The reviews bear only {new} of the {asked} new aspects."] * (new < (asked or 0))
    return Table.of("aspect new reviews frequency keywords", rows, notes)
