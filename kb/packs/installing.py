"""Copies packs into a knowledge base, and brings the copies up to date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...dsl.model import Definition, Rule, Scale
from ...dsl.references import find_references
from ...dsl.rulebook import Rulebook
from ..edits.files import append_sources, record_origins, tidy, with_sources, with_texts
from ..knowledge import Knowledge
from .catalogue import GENERAL, find_pack, general_stems, packs_of, shipped_file
from .clashes import settle_names, settle_words, without_deleted


def with_packs(knowledge: Knowledge, packs: Iterable[str]) -> Knowledge:
    """Adds the files of some packs. A file that is there already is left as it is, but that the
    unedited general topics give up the words that a new pack has."""
    present = {file.name for file in knowledge.files}
    wanted = (stem for name in packs for stem in find_pack(name, knowledge.language).stems)
    stems = [stem for stem in dict.fromkeys(wanted) if f"rules/{stem}.rules" not in present]
    if not stems:
        return knowledge
    general = [stem for stem in installed_stems(knowledge) if stem.startswith(GENERAL)]
    offers = {stem: shipped_file(knowledge.language, stem).definitions for stem in stems}
    return _install(knowledge, offers | {stem: _find_unedited(knowledge, stem) for stem in general})


def with_updated_packs(knowledge: Knowledge) -> Knowledge:
    """Takes in this release's version of every installed pack. What a person has edited, added or
    deleted stays so."""
    packs, present = packs_of(knowledge.language), installed_stems(knowledge)
    stems = [*present, *(each for stem in present if stem in packs for each in packs[stem].stems)]
    files = {stem: shipped_file(knowledge.language, stem) for stem in stems}
    offers = {stem: without_deleted(file.definitions, knowledge) for stem, file in files.items()}
    return _install(knowledge, offers)


def installed_stems(knowledge: Knowledge) -> list[str]:
    """The shipped files that a knowledge base has definitions from."""
    packs = packs_of(knowledge.language).values()
    shipped = {*general_stems(knowledge.language), *(stem for p in packs for stem in p.stems)}
    return sorted(
        shipped & {origin.method for origin in knowledge.origins if origin.maker == "pack"}
    )


def negates_scored_words(book: Rulebook) -> bool:
    """Whether a rule, as the opinion pack's does, negates whatever word has a score."""
    rules = (rule for rule in book.rules.values() if not rule.off and _negates(rule))
    return any("@scored" in rule.source for rule in rules)


def _negates(rule: Rule) -> bool:
    return any(isinstance(action, Scale) and action.factor < 0 for action in rule.actions)


def _find_unedited(knowledge: Knowledge, stem: str) -> list[Definition]:
    """What still stands as a file brought it. A rule that learning switched off does not."""
    return [
        definition
        for definition in knowledge.rulebook
        if (origin := knowledge.origin(definition))
        and origin.method == stem
        and knowledge.is_unedited(definition, "pack")
        and not (isinstance(definition, Rule) and definition.off)
    ]


def _install(knowledge: Knowledge, offers: Mapping[str, Sequence[Definition]]) -> Knowledge:
    """Puts what each file offers in place of what it brought before and nobody has edited."""
    stems = sorted(offers, key=lambda stem: stem.startswith(GENERAL))  # a domain's words win
    offered = [definition for stem in stems for definition in offers[stem]]
    old = {d.key: d for stem in stems for d in _find_unedited(knowledge, stem)}
    own = [definition for definition in knowledge.rulebook if definition.key not in old]
    gone = old.keys() - {definition.key for definition in offered}
    new = settle_names(offered, own)
    # An old definition stays while its successor cannot come in, or while another needs it.
    staying = old.keys() - gone - {definition.key for definition in new}
    own += [old[key] for key in sorted(staying)]
    for user in own if gone else ():
        own += [old[key] for key in sorted(gone & find_references(user))]
        gone -= find_references(user)
    settled = {definition.key: definition for definition in settle_words(new, own)}
    sources = {key: settled[key].source for key in settled.keys() & old.keys()}
    knowledge = with_sources(knowledge, sources | dict.fromkeys(gone, ""))
    for stem in stems:
        kept = [settled.pop(d.key) for d in offers[stem] if d.key in settled]
        knowledge = _write(knowledge, stem, [d for d in kept if d.key not in old])
        knowledge = record_origins(knowledge, {d.key for d in kept}, "pack", stem)
    if negates_scored_words(book := knowledge.rulebook):  # or learned words would be turned twice
        learned = (rule for rule in book.rules.values() if knowledge.is_unedited(rule, "opinions"))
        knowledge = with_sources(knowledge, {rule.key: "" for rule in learned if _negates(rule)})
    return tidy(knowledge)


def _write(knowledge: Knowledge, stem: str, definitions: Sequence[Definition]) -> Knowledge:
    """Adds definitions to a pack's file. A new file keeps the shipped layout and comments."""
    shipped = shipped_file(knowledge.language, stem)
    if any(file.name == shipped.name for file in knowledge.files):
        return append_sources(knowledge, shipped.name, [d.source for d in definitions])
    file = replace(shipped, definitions=tuple(definitions))
    # Listing the file first spares its definitions a second parse.
    listed = replace(knowledge, files=(*knowledge.files, file))
    return with_texts(listed, {file.name: file.text.lstrip("\n")}) if definitions else knowledge
