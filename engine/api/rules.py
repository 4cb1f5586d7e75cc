"""Checking, testing, formatting and compiling rules."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...dsl.diagnostics import AspectryError, Diagnostic
from ...dsl.formatter import format_text
from ...kb.edits.files import with_texts
from ...kb.knowledge import Knowledge
from ...kb.packs import pack_texts, with_packs
from ...kb.store.journal import write_whole
from ..nlp import models
from .workspace import Workspace, program_of

if TYPE_CHECKING:
    from ..matching.examples import TestRun

log = logging.getLogger(__name__)


class Rules(Workspace):
    def check(self) -> list[Diagnostic]:
        """Every problem in the rule files, warnings included."""
        models.require(self.store.stored().model)
        for path in sorted(self.folder.glob("rules/[!.]*")):
            if path.suffix != ".rules" and path.suffix.lower().startswith(".rul"):
                log.warning('%s is not loaded: its name must end in ".rules".', path)
        problems = self.store.diagnose()[1]
        if all(problem.warning for problem in problems):
            self.store.read()
        return problems

    def test(self) -> TestRun:
        """Runs the `expect` and `reject` lines of every rule and aspect."""
        from ..matching.examples import run_examples
        from ..nlp.parsing import parse_texts

        knowledge = self.knowledge
        program = program_of(knowledge)
        return run_examples(knowledge.rulebook, program, lambda t: parse_texts(t, knowledge.model))

    def format(self, write: bool = True) -> list[str]:
        """Formats the rule files, and names those that needed it."""

        def changes(knowledge: Knowledge) -> dict[str, str]:
            texts = ((file, format_text(file.text)) for file in knowledge.files)
            return {file.name: text for file, text in texts if text != file.text}

        untidy = list(changes(self.knowledge))
        if untidy and write:
            self.store.update(lambda knowledge: with_texts(knowledge, changes(knowledge)))
        return untidy

    def compile(self) -> dict[str, list[list[dict[str, Any]]]]:
        """Each rule's patterns, ready for `DependencyMatcher.add`."""
        from ..matching.compiler import dependency_patterns

        knowledge = self.knowledge
        return dependency_patterns(knowledge.rulebook, program_of(knowledge))

    def add_packs(self, packs: Iterable[str]) -> None:
        """Copies shipped rule packs into the rules folder."""
        packs, stored = list(packs), self.store.stored()
        # Other rules may need a file that was just deleted, and nothing loads until it is back.
        for stem, text in (
            each for pack in packs for each in pack_texts(pack, stored.language).items()
        ):
            path = self.folder / "rules" / f"{stem}.rules"
            known = any(file.name == f"rules/{path.name}" for file in stored.files)
            if known and path.parent.exists() and not path.exists():
                write_whole(path, text.encode())
        self.store.update(lambda knowledge: with_packs(knowledge, packs))

    def model_path(self) -> Path:
        """The folder of the spaCy pipeline in use, for `spacy.load`. It is fetched if need be."""
        return models.locate(self.store.stored().model)

    def use_model(self, model: str | Path) -> None:
        """Parses with another spaCy pipeline from now on: an installed name, or a folder."""
        name = model_name(model, self.store.stored().language)
        self.store.update(lambda knowledge: replace(knowledge, model=name))


def model_name(model: str | Path, language: str) -> str:
    """The name to store for a pipeline, once it is known to exist and to fit the language."""
    if (found := models.require(model).language) != language:
        raise AspectryError(f'{model} is a pipeline for "{found}", not for "{language}".')
    return str(Path(model).resolve()) if Path(model).is_dir() else str(model)
