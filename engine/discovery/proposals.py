"""Turns what discovery found into the definitions of rules/discovered.rules."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ...dsl.formatter import format_text
from ...dsl.model import (
    OWNED_KINDS,
    Aspect,
    Block,
    Condition,
    Definition,
    Extract,
    Node,
    Rule,
    Test,
)
from ...dsl.printer import print_definition
from ...kb.edits.files import free_name, record_origins, without_generated, write_generated
from ...kb.edits.regrouping import add_lists
from ...kb.knowledge import Knowledge, word_key
from ...kb.packs.catalogue import GENERAL

FILE = "rules/discovered.rules"
HEADER = """Aspects proposed by "aspectry discover". Rename, merge, split and prune them.
The next run replaces them, but what you edit stays, and what you delete stays deleted."""
REVIEWS = "reviews"  # the source of what came from no file of the library


@dataclass(frozen=True)
class WordGroup:
    """Words that belong together, the most telling first: a new aspect named for `title`, or more
    of an existing one."""

    keywords: tuple[str, ...]
    clues: tuple[str, ...] = ()
    title: str = ""
    extends: str | None = None
    children: tuple["WordGroup", ...] = ()


@dataclass(frozen=True)
class Proposal:
    """A definition, where it came from, and the words that it has from the reviews."""

    definition: Definition
    source: str  # the stem of a library file, or REVIEWS
    words: tuple[str, ...] = ()
    extends: str | None = None  # the aspect that a rule gives these words to


def aspect_name(title: str) -> str:
    return "".join(word.capitalize() for word in re.findall(r"\w+", title))[:40]


def propose(
    knowledge: Knowledge, library: Sequence[Proposal], groups: Iterable[WordGroup]
) -> list[Proposal]:
    """The library's definitions with more words, new aspects, and rules for the base's own."""
    book = knowledge.rulebook.plus(each.definition for each in library)
    names, taken = {name.casefold(): name for name in book.aspects}, set(book.owners)
    words: dict[str, WordGroup] = {}
    parents: dict[str, str | None] = {}

    def enter(group: WordGroup, parent: str | None = None) -> None:
        keywords, clues = (
            [word for word in each if word not in taken and word_key(word) not in knowledge.deleted]
            for each in (group.keywords, group.clues)
        )
        if keywords or clues:
            taken.update(keywords, clues)
            title = aspect_name(group.title)
            name = group.extends or names.setdefault(title.casefold(), title)
            old = words.get(name, WordGroup(()))
            words[name] = WordGroup((*old.keywords, *keywords), (*old.clues, *clues))
            parents.setdefault(name, parent)
            for child in group.children:
                enter(child, name)

    for group in groups:
        enter(group)
    proposals = [_annotate(each, words.pop(each.definition.name, None)) for each in library]
    for name, group in words.items():
        new = Aspect(name, frozenset(group.keywords), frozenset(group.clues), parents[name])
        definition = _extension(knowledge, new) if name in book.aspects else new
        if definition.key not in knowledge.deleted:
            added, extends = group.keywords + group.clues, name if name in book.aspects else None
            proposals.append(_annotate(Proposal(definition, REVIEWS, added, extends)))
    return proposals


def _extension(knowledge: Knowledge, aspect: Aspect) -> Rule:
    """A person's aspect is never rewritten, so its new words go into a rule."""
    book = knowledge.rulebook
    name = free_name(f"more_{aspect.name.lower()[:40]}", [*book.rules, *book.triples])
    word = Node("word", (Condition((Test("word", aspect.words(*OWNED_KINDS)),)),))
    return Rule(name, Block((word,)), (Extract((word.name,), aspect=aspect.name),))


def _describe(source: str) -> str:
    if source == REVIEWS:
        return "the reviews"
    return "the general topics" if source.startswith(GENERAL) else f"the {source} pack"


def _annotate(proposal: Proposal, more: WordGroup | None = None) -> Proposal:
    """Says in an aspect's text where it came from. More words get a list of their own."""
    aspect = proposal.definition
    if not isinstance(aspect, Aspect):
        return proposal
    note = f"{{  # from {_describe(proposal.source)}\n"
    source = re.sub(
        r"(?m)(^aspect \w+ )\{\n?", rf"\1{note}", aspect.source or print_definition(aspect)
    )
    aspect = replace(aspect, source=format_text(source).rstrip())
    if not more:
        return replace(proposal, definition=aspect)
    extra = Aspect("", frozenset(more.keywords), frozenset(more.clues))
    aspect = replace(aspect, source=add_lists(aspect, extra, _describe(REVIEWS)))
    return Proposal(aspect, proposal.source, more.keywords + more.clues)


def with_proposals(
    knowledge: Knowledge, proposals: Collection[Proposal], method: str, corpora: str
) -> Knowledge:
    """Replaces the last run's unedited output. What the library gave has its file for a method."""
    rest = without_generated(knowledge, "discover")
    definitions = [each.definition for each in proposals]
    written = write_generated(
        rest, FILE, definitions, "discover", method, header=HEADER, used=corpora
    )
    for source in sorted({each.source for each in proposals} - {REVIEWS}):
        keys = {each.definition.key for each in proposals if each.source == source}
        written = record_origins(written, keys, "discover", source, corpora)
    return written
