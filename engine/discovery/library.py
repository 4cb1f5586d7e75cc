"""Chooses the packs, topics and children of the library that a corpus really uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...dsl.model import OWNED_KINDS, Aspect, Definition, Rule
from ...dsl.references import find_references
from ...dsl.rulebook import Rulebook
from ...kb.packs.catalogue import GENERAL, Pack, general_stems, packs_of, shipped_file
from ...kb.packs.clashes import fit, retarget, revise, without_deleted, without_words
from .coverage import AspectCoverage
from .domains import Subjects, choose_packs
from .evidence import WordEvidence
from .sample import ReviewSample

# Reviews per token of the sample, so that short and long reviews are judged alike.
LEAST_RATE = 1 / 6000
LEAST_STRAY_RATE = 1 / 3000  # of a general topic that no pack brings, beyond its 3 commonest words
LEAST_SHARE = 1 / 150
LEAST_REVIEWS = 3
RECURRING = 1 / 8  # of the reviews that a topic needs, for one of its words to be no accident
LEAST_REASON = 0.03  # of its parent's complaints, for which even a rare child is kept
LEAST_LIFT = 2.5  # of a further pack's subject, in the reviews that mention one of its aspects


@dataclass(frozen=True)
class LibraryChoice:
    """Definitions from the library, fitted to a knowledge base, each topic before what it needs."""

    definitions: tuple[Definition, ...] = ()
    stems: Mapping[str, str] = field(default_factory=dict)  # the file of each, by its key
    packs: tuple[Pack, ...] = ()
    subjects: frozenset[str] = frozenset()  # words for the thing reviewed


def select_aspects(sample: ReviewSample, most: int) -> LibraryChoice:
    """Up to `most` topics, with the children that the reviews speak of."""
    language, book = sample.knowledge.language, sample.knowledge.rulebook
    library = [pack for pack in packs_of(language).values() if pack.library]
    every = [*(pack.name for pack in library), *general_stems(language)]
    words = {stem: _words(shipped_file(language, stem).definitions) for stem in every}
    evidence = WordEvidence(sample, frozenset().union(*words.values()))
    named = Subjects(sample, library)
    packs = choose_packs(library, words, evidence, named)
    subjects = frozenset(word for pack in packs for word in pack.subjects)

    stems = [*(pack.name for pack in packs), *_choose_general(sample, packs, words, evidence)]
    homes = {d.key: s for s in reversed(stems) for d in shipped_file(language, s).definitions}
    offered = [
        without_words(definition, subjects) if stem.startswith(GENERAL) else definition
        for stem in stems
        for definition in shipped_file(language, stem).definitions
        if stem == stems[0] or not _is_domain_rule(definition)
    ]
    offered = without_deleted(_defer_to_user(sample, offered, evidence), sample.knowledge)
    trial = AspectCoverage(sample, book.plus(fit(offered, list(book))))
    misread = {*_find_strays(trial, packs, named), *_find_subjects(trial, subjects, evidence)}
    kept = _choose_aspects(trial, misread, most)
    offered = [each for each in offered if each.name not in misread or not isinstance(each, Aspect)]
    fitted = fit(_prune(offered, kept, evidence), list(book))
    return LibraryChoice(_arrange(fitted, kept), homes, tuple(packs), subjects)


def _words(definitions: Iterable[Definition]) -> frozenset[str]:
    aspects = (each for each in definitions if isinstance(each, Aspect))
    return frozenset().union(*(aspect.words(*OWNED_KINDS) for aspect in aspects))


def _is_domain_rule(definition: Definition) -> bool:
    """A rule of no aspect says how its domain reads: a patient's "infection" is no complaint."""
    needs = find_references(definition)
    return isinstance(definition, Rule) and not any(need.startswith("aspect/") for need in needs)


def _children(definitions: Iterable[Definition], parents: Iterable[Definition]) -> list[Aspect]:
    names = {parent.name for parent in parents}
    return [each for each in definitions if isinstance(each, Aspect) and each.parent in names]


def _choose_general(
    sample: ReviewSample,
    packs: Sequence[Pack],
    words: Mapping[str, frozenset[str]],
    evidence: WordEvidence,
) -> Iterator[str]:
    """The general files of the first pack, and any other whose words are used in some variety.

    One is left out if its words are mostly for the thing reviewed, as drinks are among groceries.
    """
    brought = packs[0].stems if packs else ()
    subjects = frozenset(word for pack in packs for word in pack.subjects)
    taken = subjects.union(*(words[stem] for stem in (*brought, *(pack.name for pack in packs))))
    for stem in general_stems(sample.knowledge.language):
        expected = not packs or any(stem in pack.stems for pack in packs)
        least = max(LEAST_REVIEWS, len(sample.tokens) * LEAST_STRAY_RATE * (1 if expected else 3))
        if stem in brought or (
            evidence.reviews(words[stem] - taken, beyond=3) >= least
            and evidence.reviews(words[stem] & subjects) < evidence.reviews(words[stem]) / 5
        ):
            yield stem


def _defer_to_user(
    sample: ReviewSample, offered: Sequence[Definition], evidence: WordEvidence
) -> list[Definition]:
    """Leaves out an aspect that the base has: by name, or by its commonest word.

    Its children join that aspect, and so do its rules if that is a copy of the library's."""
    knowledge, book = sample.knowledge, sample.knowledge.rulebook
    names, heirs = {name.casefold(): name for name in book.aspects}, {}
    for aspect in (each for each in offered if isinstance(each, Aspect)):
        words = evidence.used(aspect.keywords) or evidence.used(_words([aspect]))
        owner = book.owners.get(words[0].lower()) if words else None
        if heir := names.get(aspect.name.casefold(), owner):
            heirs[aspect.name] = heir
    copies = {old: new for old, new in heirs.items() if knowledge.origin(book.aspects[new])}
    topics = {old: book.lineage(new)[-1] for old, new in heirs.items()}
    lost = {f"aspect/{name}" for name in heirs.keys() - copies.keys()}
    return [
        retarget(each, topics if isinstance(each, Aspect) else copies)
        for each in offered
        if (
            each.name not in heirs if isinstance(each, Aspect) else not lost & find_references(each)
        )
    ]


def _find_strays(trial: AspectCoverage, packs: Sequence[Pack], named: Subjects) -> Iterator[str]:
    """The aspects of further packs that do not keep to the reviews of their pack's subject.

    Pet food is a part of groceries, but most who write of "health" there have no pet in mind.
    """
    names, presence = trial.annotation.program.aspects, trial.annotation.presence()
    for pack in packs[1:]:
        about = named.evidence.presence(set(pack.subjects) - set(packs[0].subjects))
        least = min(LEAST_LIFT * about.mean(), (1 + about.mean()) / 2)
        keys = {d.key for d in shipped_file(trial.sample.knowledge.language, pack.name).definitions}
        for name, reviews in zip(names, presence.T, strict=True):
            if f"aspect/{name}" in keys and about[reviews].sum() < least * reviews.sum():
                yield name


def _find_subjects(
    trial: AspectCoverage, subjects: Collection[str], evidence: WordEvidence
) -> Iterator[str]:
    """The aspects that are the thing reviewed: doctors are a part of a hospital, but not where
    people review "this doctor"."""
    sample, own = trial.sample, trial.sample.knowledge.rulebook.aspects
    reviewed = {sample.terms.names[term] for term in np.flatnonzero(sample.generic)}
    for name, aspect in trial.book.aspects.items():
        if name not in own and reviewed.intersection(subjects, evidence.used(aspect.keywords)[:1]):
            yield name


def _choose_aspects(trial: AspectCoverage, misread: Collection[str], most: int) -> list[str]:
    """The topics, weightiest first, and then the children that enough reviews mention.

    All the complaints weigh as much as all the mentions, and a topic that draws few of them needs
    more mentions. A long list meets any text by accident, a word here and a word there, so a topic
    must have enough in words that recur.
    """
    own, aspects = trial.sample.knowledge.rulebook.aspects, trial.book.aspects
    tokens = trial.sample.tokens
    least = max(LEAST_REVIEWS, len(tokens) * LEAST_RATE, tokens.documents * LEAST_SHARE)
    mentioned, blamed = (max(sum(each.values()), 1) for each in (trial.reviews, trial.complaints))
    weights = {a: trial.reviews[a] / mentioned + trial.complaints[a] / blamed for a in aspects}
    names = [name for name in aspects if name not in own and name not in misread]
    names.sort(key=lambda name: -weights[name])
    topics = [
        name
        for name in names
        if not aspects[name].parent
        and trial.reviews[name] >= least * (1 if trial.complaints[name] >= least / 3 else 2.5)
        and trial.count_recurring(name, least * RECURRING) >= least
    ][:most]
    return topics + [
        name
        for name in names
        if (parent := aspects[name].parent)
        and parent in (*topics, *own)
        and (
            trial.reviews[name] >= max(LEAST_REVIEWS, least / 2)
            or trial.complaints[name] >= max(LEAST_REVIEWS, trial.complaints[parent] * LEAST_REASON)
        )
    ]


def _prune(
    offered: Sequence[Definition], kept: Collection[str], evidence: WordEvidence
) -> list[Definition]:
    """Only the kept aspects. The few words that reviews use of a dropped child go to its parent."""
    dropped = [d for d in offered if isinstance(d, Aspect) and d.name not in kept]
    pruned = []
    for each in offered:
        if isinstance(each, Aspect) and each.name in kept:
            lists = {
                kind: each.words(kind).union(
                    *(evidence.used(child.words(kind)) for child in _children(dropped, [each]))
                )
                for kind in OWNED_KINDS
            }
            pruned.append(revise(each, **lists))
        elif not isinstance(each, Aspect):
            pruned.append(each)
    return pruned


def _arrange(definitions: Sequence[Definition], order: Sequence[str]) -> tuple[Definition, ...]:
    """Each topic, then its children; each aspect, then its rules with the lists that they need."""
    known = {definition.key: definition for definition in definitions}
    needs = {key: find_references(definition) for key, definition in known.items()}
    aspects, arranged = Rulebook().plus(definitions).aspects, {}

    def place(key: str) -> None:
        if key in known and key not in arranged:
            for need in sorted(need for need in needs[key] if not need.startswith("aspect/")):
                place(need)
            arranged[key] = known[key]

    for name in (name for name in order if name in aspects):
        for aspect in [aspects[name], *_children(definitions, [aspects[name]])]:
            place(aspect.key)
            for key in known:
                if isinstance(known[key], Rule) and aspect.key in needs[key]:
                    place(key)
    for key in known:  # the rules of the domain, and of an aspect that the base has already
        if isinstance(known[key], Rule):
            place(key)
    return tuple(arranged.values())
