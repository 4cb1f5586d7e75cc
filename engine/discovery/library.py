"""Chooses the packs, topics and children of the library that a corpus really uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from ...dsl.model import OWNED_KINDS, Aspect, Definition, Rule
from ...dsl.references import find_references
from ...dsl.rulebook import Rulebook
from ...kb.packs.catalogue import GENERAL, Pack, general_stems, packs_of, shipped_file
from ...kb.packs.clashes import fit, retarget, revise, without_deleted, without_words
from .coverage import AspectCoverage
from .evidence import WordEvidence
from .sample import ReviewSample

# What a pack needs, in either of two ways: so much breadth, against that of the median pack, and so
# many reviews that name its subject, against those that use the commonest noun.
FIRST_PACK = (2.4, 0.5), (3.5, 0.2)
FURTHER_PACK = (1.3, 0.8), (2.5, 0.125)
# Reviews per token of the sample, so that short and long reviews are judged alike.
LEAST_RATE = 1 / 6000
LEAST_STRAY_RATE = 1 / 3000  # of a general topic that no pack brings, beyond its 3 commonest words
LEAST_SHARE = 1 / 150
LEAST_REVIEWS = 3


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
    packs = _choose_packs(sample, library, words, evidence)
    subjects = frozenset(word for pack in packs for word in pack.subjects)

    stems = [*(pack.name for pack in packs), *_choose_general(sample, packs, words, evidence)]
    homes = {d.key: s for s in reversed(stems) for d in shipped_file(language, s).definitions}
    offered = [
        without_words(definition, subjects) if stem.startswith(GENERAL) else definition
        for stem in stems
        for definition in shipped_file(language, stem).definitions
    ]
    offered = without_deleted(_defer_to_user(sample, offered, evidence), sample.knowledge)
    kept = _choose_aspects(AspectCoverage(sample, book.plus(fit(offered, list(book)))), most)
    fitted = fit(_prune(offered, kept, evidence), list(book))
    return LibraryChoice(_arrange(fitted, kept), homes, tuple(packs), subjects)


def _words(definitions: Iterable[Definition]) -> frozenset[str]:
    aspects = (each for each in definitions if isinstance(each, Aspect))
    return frozenset().union(*(aspect.words(*OWNED_KINDS) for aspect in aspects))


def _children(definitions: Iterable[Definition], parents: Iterable[Definition]) -> list[Aspect]:
    names = {parent.name for parent in parents}
    return [each for each in definitions if isinstance(each, Aspect) and each.parent in names]


def _choose_packs(
    sample: ReviewSample,
    packs: Sequence[Pack],
    words: Mapping[str, frozenset[str]],
    evidence: WordEvidence,
) -> list[Pack]:
    """The packs whose vocabulary and subjects stand out, the best first. Words that a chosen pack
    accounts for are no evidence of another."""
    if not packs or not len(sample.terms):
        return []
    subjects = WordEvidence(sample, {word for pack in packs for word in pack.subjects}, nouns=True)
    commonest = max((sample.terms.reviews * sample.usage.noun).max(), 1)
    typical = max(median(evidence.breadth(words[pack.name]) for pack in packs), 0.005)
    chosen: list[Pack] = []
    explained: frozenset[str] = frozenset()
    while True:
        needs, scores = FURTHER_PACK if chosen else FIRST_PACK, {}
        for pack in packs:
            breadth = evidence.breadth(words[pack.name] - explained) / typical
            named = subjects.reviews(set(pack.subjects) - explained) / commonest
            if any(breadth >= wide and named >= often for wide, often in needs):
                scores[pack] = breadth * named
        if not scores:
            return chosen
        chosen.append(best := max(scores, key=scores.__getitem__))
        explained = explained.union(best.subjects, *(words[stem] for stem in best.stems))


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


def _choose_aspects(trial: AspectCoverage, most: int) -> list[str]:
    """The topics, weightiest first, and then the children that enough reviews mention.

    All the complaints weigh as much as all the mentions, and a topic that draws few of them needs
    more mentions.
    """
    own, aspects = trial.sample.knowledge.rulebook.aspects, trial.book.aspects
    tokens = trial.sample.tokens
    least = max(LEAST_REVIEWS, len(tokens) * LEAST_RATE, tokens.documents * LEAST_SHARE)
    mentioned, blamed = (max(sum(each.values()), 1) for each in (trial.reviews, trial.complaints))
    weights = {a: trial.reviews[a] / mentioned + trial.complaints[a] / blamed for a in aspects}
    names = sorted((name for name in aspects if name not in own), key=lambda name: -weights[name])
    topics = [
        name
        for name in names
        if not aspects[name].parent
        and trial.reviews[name] >= least * (1 if trial.complaints[name] >= least / 3 else 2.5)
    ][:most]
    children = [a for a in names if trial.reviews[a] >= max(LEAST_REVIEWS, least / 2)]
    return topics + [name for name in children if aspects[name].parent in (*topics, *own)]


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
    for key in known:  # the rules of an aspect that the base has already
        if isinstance(known[key], Rule) and any(need.startswith("aspect/") for need in needs[key]):
            place(key)
    return tuple(arranged.values())
