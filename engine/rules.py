"""Looks after the rule files: checking, testing, formatting, and adding packs and word lists."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..dsl.diagnostics import Diagnostic
from ..dsl.formatter import format_text
from ..dsl.model import Lexicon
from ..kb.edits.files import with_texts
from ..kb.knowledge import Knowledge
from ..kb.packs import pack_texts, with_packs
from ..kb.store.journal import write_whole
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
    from .matching.examples import run_examples
    from .nlp.parsing import parse_texts

    program = program_of(knowledge)
    return run_examples(knowledge.rulebook, program, lambda t: parse_texts(t, knowledge.model))


def format_rules(store: Store, write: bool) -> list[str]:
    def changes(knowledge: Knowledge) -> dict[str, str]:
        texts = ((file, format_text(file.text)) for file in knowledge.files)
        return {file.name: text for file, text in texts if text != file.text}

    untidy = list(changes(store.read()))
    if untidy and write:
        store.update(lambda knowledge: with_texts(knowledge, changes(knowledge)))
    return untidy


def add_packs(store: Store, packs: Sequence[str]) -> None:
    stored = store.stored()
    # Other rules may need a file that was just deleted, and nothing loads until it is back.
    for stem, text in (e for pack in packs for e in pack_texts(pack, stored.language).items()):
        path = store.folder / "rules" / f"{stem}.rules"
        known = any(file.name == f"rules/{path.name}" for file in stored.files)
        if known and path.parent.exists() and not path.exists():
            write_whole(path, text.encode())
    store.update(lambda knowledge: with_packs(knowledge, packs))


def import_lexicon(store: Store, path: Path, name: str | None, replace: bool) -> ImportedLexicon:
    from .io.wordlists.importing import ImportedLexicon, lexicon_name, with_lexicon
    from .io.wordlists.reading import read_word_list

    name, words = lexicon_name(path, name), read_word_list(path)
    lexicon = Lexicon(name, words.entries, comment=f"Imported from {path.name} ({words.format}).")
    written = store.update(lambda knowledge: with_lexicon(knowledge, lexicon, replace))
    return ImportedLexicon(name, written.rulebook.homes[lexicon.key].name, words)
