"""Looks after the rule files: checking, testing, formatting, and adding word lists."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..dsl.diagnostics import Diagnostic
from ..dsl.formatter import format_text
from ..dsl.model import Aspect, Definition, Lexicon, Rule
from ..dsl.references import find_references
from ..dsl.rulebook import Rulebook
from ..kb.edits.files import refresh_fingerprints, with_sources, with_texts
from ..kb.knowledge import Knowledge, Maker
from ..kb.store.store import Store
from .nlp import models
from .workspace import program_of

if TYPE_CHECKING:
    from .io.wordlists.importing import ImportedLexicon
    from .matching.examples import TestRun

log = logging.getLogger(__name__)


def check_rules(store: Store) -> list[Diagnostic]:
    models.require(store.stored().model)
    for path in sorted(store.folder.glob("rules/[!.]*")):
        if path.suffix != ".rules" and path.suffix.lower().startswith(".rul"):
            log.warning('%s is not loaded: its name must end in ".rules".', path)
    problems = store.diagnose()[1]
    if all(problem.warning for problem in problems):
        store.read()
    return problems


def test_rules(knowledge: Knowledge) -> TestRun:
    """An unedited pack rule that names no aspect is tested without the aspects, whose words would
    otherwise overrule it in its own examples."""
    from .matching.examples import TestRun

    book = knowledge.rulebook
    plain = [each for each in book if not _involves_aspects(each)]
    shipped = {each.key for each in plain if book.aspects and knowledge.is_unedited(each, "pack")}
    runs = [_run_examples(knowledge, book.homes.keys() - shipped, knowledge)]
    if shipped:
        runs.append(
            _run_examples(
                knowledge, shipped, replace(knowledge, files=Rulebook().plus(plain).files)
            )
        )
    failures = sorted(failure for run in runs for failure in run.failures)
    return TestRun(sum(run.passed for run in runs), tuple(failures))


def _run_examples(knowledge: Knowledge, keys: Collection[str], running: Knowledge) -> TestRun:
    """Runs the examples of some definitions, under the rules of `running`."""
    from .matching.examples import run_examples
    from .nlp.parsing import parse_texts

    def choose(each: Definition) -> Definition:
        silent = isinstance(each, Aspect | Rule) and each.key not in keys
        return replace(each, examples=()) if silent else each

    files = (replace(f, definitions=tuple(map(choose, f.definitions))) for f in knowledge.files)
    book, program = Rulebook(tuple(files)), program_of(running)
    return run_examples(book, program, lambda texts: parse_texts(texts, knowledge.model))


def _involves_aspects(definition: Definition) -> bool:
    keys = definition.key, *find_references(definition)
    return any(key.startswith(("aspect/", "triple/")) for key in keys)


def format_rules(store: Store, write: bool) -> list[str]:
    def changes(knowledge: Knowledge) -> dict[str, str]:
        texts = ((file, format_text(file.text)) for file in knowledge.files)
        return {file.name: text for file, text in texts if text != file.text}

    untidy = list(changes(store.read()))
    if untidy and write:
        store.update(lambda knowledge: with_texts(knowledge, changes(knowledge)))
    return untidy


def without_failing_examples(knowledge: Knowledge, maker: Maker) -> Knowledge:
    """Removes from the unedited copies of shipped aspects, and of their rules, the examples that no
    longer hold: their words have gone to another aspect, or a child was left out."""
    book = knowledge.rulebook
    copies = {
        each.key for each in book if knowledge.is_unedited(each, maker) and _involves_aspects(each)
    }
    failures = {(f.file, f.line) for f in _run_examples(knowledge, copies, knowledge).failures}
    sources = {}
    for file in book.files:
        text = file.text
        for start, copy in (each for each in file.with_offsets() if each[1].key in copies):
            lines = enumerate(copy.source.split("\n"), text.count("\n", 0, start) + 1)
            sources[copy.key] = "\n".join(s for n, s in lines if (file.name, n) not in failures)
    return refresh_fingerprints(with_sources(knowledge, sources), sources)


def import_lexicon(store: Store, path: Path, name: str | None, replace: bool) -> ImportedLexicon:
    from .io.wordlists.importing import ImportedLexicon, lexicon_name, with_lexicon
    from .io.wordlists.reading import read_word_list

    name, words = lexicon_name(path, name), read_word_list(path)
    lexicon = Lexicon(name, words.entries, comment=f"Imported from {path.name} ({words.format}).")
    written = store.update(lambda knowledge: with_lexicon(knowledge, lexicon, replace))
    return ImportedLexicon(name, written.rulebook.homes[lexicon.key].name, words)
