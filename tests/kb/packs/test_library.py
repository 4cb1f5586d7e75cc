"""Every pack of the library, in both languages. Choose some with -k, as in -k "en-hotels"."""

from dataclasses import replace

import pytest

from aspectry.dsl.check import check
from aspectry.dsl.model import Aspect
from aspectry.dsl.references import find_references
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.examples import run_examples
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.parsing import parse_texts
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import packs_of, with_packs
from aspectry.kb.packs.catalogue import find_pack, general_stems, shipped_file

LIBRARY = [
    (language, pack.name)
    for language in DEFAULT_MODELS
    for pack in packs_of(language).values()
    if pack.library
]

COMPILED = {}


def compile_once(book, language):
    """A rule that an earlier pack had too, as most of the opinion pack's, keeps its plans."""
    program = compile_rules(book, language)
    rules = (COMPILED.setdefault((language, rule), rule) for rule in program.rules)
    return replace(program, rules=tuple(rules))


def untested(definition):
    return replace(definition, examples=()) if hasattr(definition, "examples") else definition


def faults(language, book, stems):
    """What `check` finds in a rulebook, and `test` in some of its files beside the opinion pack."""
    if problems := check(book):
        return [str(problem) for problem in problems]
    names = {f"rules/{stem}.rules" for stem in stems}
    opinion = [shipped_file(language, stem) for stem in find_pack("opinion", language).stems]
    files = {file.name: file for file in (*book.files, *opinion)}
    program = compile_once(Rulebook(tuple(files.values())), language)
    tested = [
        file
        if file.name in names
        else replace(file, definitions=tuple(map(untested, file.definitions)))
        for file in book.files
    ]
    run = run_examples(
        Rulebook(tuple(tested)), program, lambda texts: parse_texts(texts, DEFAULT_MODELS[language])
    )
    return [str(failure) for failure in run.failures]


@pytest.mark.parametrize("language", DEFAULT_MODELS)
def test_the_general_topics_hold_together(language):
    stems = general_stems(language)
    book = Rulebook(tuple(shipped_file(language, stem) for stem in stems))
    assert not (found := faults(language, book, stems)), "\n\n".join(found)


@pytest.mark.parametrize(("language", "name"), LIBRARY)
def test_a_pack_installs_whole_and_its_examples_hold(language, name):
    book = with_packs(Knowledge(language, ""), [name]).rulebook
    shipped = [
        d
        for stem in find_pack(name, language).stems
        for d in shipped_file(language, stem).definitions
    ]
    assert sorted(d.key for d in shipped) == sorted(book.homes), "a name is repeated or missing"
    own = shipped_file(language, name)
    assert own in book.files, "two of the pack's aspects have the same word"
    assert not (found := faults(language, book, [name])), "\n\n".join(found)


@pytest.mark.parametrize("language", DEFAULT_MODELS)
def test_aspects_are_described_and_a_topic_has_one_home(language):
    stems = [*general_stems(language), *(name for each, name in LIBRARY if each == language)]
    definitions = [d for stem in stems for d in shipped_file(language, stem).definitions]
    aspects = [d for d in definitions if isinstance(d, Aspect)]
    assert [a.name for a in aspects if not (a.comment and a.examples)] == []
    topics = [a.name.casefold() for a in aspects if not a.parent]
    assert {name for name in topics if topics.count(name) > 1} == set()


def test_a_domains_own_readings_leave_the_opinion_packs_examples_true():
    readings = (
        replace(file, definitions=tuple(d for d in file.definitions if not names_an_aspect(d)))
        for file in (shipped_file("en", name) for language, name in LIBRARY if language == "en")
    )
    stems = find_pack("opinion", "en").stems
    book = Rulebook((*readings, *(shipped_file("en", stem) for stem in stems)))
    assert "hospitals_ailment" in book.rules
    assert not (found := faults("en", book, stems)), "\n\n".join(found)


def names_an_aspect(definition):
    return any(key.startswith("aspect/") for key in {definition.key, *find_references(definition)})
