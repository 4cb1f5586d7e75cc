"""Writes text into the rule files of knowledge, and records what programs wrote there."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count

from ...dsl.model import Definition, Lexicon, Rule, RuleFile, Triple
from ...dsl.parser import parse_file
from ...dsl.printer import print_definition
from ...dsl.references import find_dependencies
from ...dsl.text import normalize_text
from ..knowledge import Knowledge, Maker, Origin, fingerprint


def with_texts(knowledge: Knowledge, texts: Mapping[str, str | None]) -> Knowledge:
    """Gives files new text, or with None removes them."""
    files = {file.name: file for file in knowledge.files}
    for name, text in texts.items():
        earlier = files.pop(name, RuleFile(name))
        if text is not None:
            files[name] = parse_file(normalize_text(text), name, earlier.definitions)
    return replace(knowledge, files=tuple(files[name] for name in sorted(files)))


def with_sources(knowledge: Knowledge, sources: Mapping[str, str]) -> Knowledge:
    """Gives definitions, by key, new text in their home files. Empty text removes one."""
    texts = {}
    for file in knowledge.files:
        if any(definition.key in sources for definition in file.definitions):
            text, edited = "", False
            for definition in file.definitions:
                source = sources.get(definition.key, definition.source)
                # The blank lines above a removed definition go too. Loose comments stay.
                piece = definition.preamble + source if source else definition.preamble.rstrip()
                # What shared a line with an edited definition must not end up in a comment.
                text += "\n" * (edited and piece[:1] not in "\n") + piece
                edited = definition.key in sources
            texts[file.name] = (text + file.tail).lstrip("\n")
    return with_texts(knowledge, texts)


def append_sources(
    knowledge: Knowledge, name: str, sources: Iterable[str], header: str = ""
) -> Knowledge:
    """Adds text at the end of a file. A new file starts with `header` as a comment."""
    if not (sources := [source.strip("\n") for source in sources]):
        return knowledge
    texts = {file.name: file.text for file in knowledge.files if file.name == name}
    start = texts.get(name, "".join(f"# {line}".rstrip() + "\n" for line in header.splitlines()))
    text = "\n\n".join(filter(None, [start.rstrip("\n"), *sources]))
    return with_texts(knowledge, {name: f"{text}\n"})


def without_generated(knowledge: Knowledge, maker: Maker) -> Knowledge:
    """Removes what `maker` wrote, but for what a person has edited and whatever that refers to."""
    doomed = {d.key: d for d in knowledge.rulebook if knowledge.is_unedited(d, maker)}
    users = [
        definition
        for definition in knowledge.rulebook
        if definition.key not in doomed and not knowledge.is_mined(definition)
    ]
    unused = doomed.keys() - find_dependencies(users, doomed.values())
    return tidy(with_sources(knowledge, dict.fromkeys(unused, "")))


def write_generated(
    knowledge: Knowledge,
    name: str,
    definitions: Iterable[Definition],
    maker: Maker,
    method: str,
    *,
    header: str = "",
    used: str | None = None,
) -> Knowledge:
    """Writes a program's definitions to the end of a file, and records where they came from.

    A rule that a person has deleted, edited or switched off does not come back, even renumbered.
    """
    offered = [d if d.source else replace(d, source=print_definition(d)) for d in definitions]
    refused = [d for d in offered if _is_overruled(knowledge, d, maker)]
    unwanted = {d.key for d in refused}
    if refused:  # nor do the word lists that only it uses
        lists = [d for d in offered if isinstance(d, Lexicon)]
        wanted = (d for d in offered if d.key not in unwanted and not isinstance(d, Lexicon))
        unwanted |= find_dependencies(refused, lists) - find_dependencies(wanted, lists)
    sources = {d.key: d.source for d in offered if d.key not in unwanted}
    written = append_sources(knowledge, name, sources.values(), header)
    return record_origins(written, sources.keys(), maker, method, used)


def _is_overruled(knowledge: Knowledge, definition: Definition, maker: Maker) -> bool:
    if not isinstance(definition, Rule | Triple):
        return False
    first = knowledge.rulebook.rules.get(re.sub(r"_\d+$", "", definition.name))
    origin = knowledge.origin(first) if first and isinstance(definition, Rule) else None
    edited = first and origin and origin.maker == maker and not knowledge.is_unedited(first, maker)
    return bool(edited) or definition.key in knowledge.deleted


def record_origins(
    knowledge: Knowledge, keys: Collection[str], maker: Maker, method: str, used: str | None = None
) -> Knowledge:
    """Records that `maker` wrote these definitions, as they now stand."""
    kept = {origin for origin in knowledge.origins if origin.definition not in keys}
    written = (definition for definition in knowledge.rulebook if definition.key in keys)
    new = {Origin(d.key, maker, method, fingerprint(d), used) for d in written}
    return replace(knowledge, origins=frozenset(kept | new))


def refresh_fingerprints(knowledge: Knowledge, keys: Collection[str]) -> Knowledge:
    """Makes these definitions count as unedited again, after a change that was no person's."""
    prints = {each.key: fingerprint(each) for each in knowledge.rulebook if each.key in keys}
    origins = (
        replace(origin, fingerprint=prints.get(origin.definition, origin.fingerprint))
        for origin in knowledge.origins
    )
    return replace(knowledge, origins=frozenset(origins))


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if need be so that it is none of those `taken` in any letter case."""
    folded = {each.casefold() for each in taken}
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if each.casefold() not in folded)


def tidy(knowledge: Knowledge) -> Knowledge:
    """Drops mined triples whose aspects are gone, and the origins of whatever is gone."""
    book = knowledge.rulebook
    mined = (triple for triple in book.triples.values() if knowledge.is_mined(triple))
    if orphans := [each.key for each in mined if not book.aspects.keys() >= set(each.aspects)]:
        knowledge = with_sources(knowledge, dict.fromkeys(orphans, ""))
    homes = knowledge.rulebook.homes
    origins = frozenset(origin for origin in knowledge.origins if origin.definition in homes)
    return knowledge if origins == knowledge.origins else replace(knowledge, origins=origins)
