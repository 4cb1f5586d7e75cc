"""Writes a word list into knowledge, as a lexicon in a rule file of its own."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ....dsl.builder import MAX_NAME_CHARACTERS
from ....dsl.diagnostics import AspectryError
from ....dsl.model import Lexicon
from ....dsl.printer import print_definition
from ....dsl.rulebook import BUILT_IN_LEXICONS
from ....kb.edits.files import append_sources, free_name, tidy, with_sources, with_texts
from ....kb.knowledge import Knowledge
from .reading import WordListFile


@dataclass(frozen=True)
class ImportedLexicon:
    """A new lexicon, the rule file that holds it, and what was read."""

    name: str
    file: str
    words: WordListFile


def lexicon_name(path: Path, name: str | None) -> str:
    """`name` if it is a good one, or without it, one made from the file's."""
    if name is None:
        words = re.findall(r"\w+", unicodedata.normalize("NFC", path.stem).lower())
        stem = "_".join(words if words and not words[0][0].isdigit() else ["words", *words])
        return stem[:MAX_NAME_CHARACTERS]
    name = unicodedata.normalize("NFC", name).removeprefix("@")
    if not re.fullmatch(r"[^\W\d]\w*", name) or len(name) > MAX_NAME_CHARACTERS:
        raise AspectryError(
            f'"{name}" cannot name a lexicon. Use up to {MAX_NAME_CHARACTERS} letters, digits and'
            " underscores, with no digit first."
        )
    return name


def with_lexicon(knowledge: Knowledge, lexicon: Lexicon, replace: bool) -> Knowledge:
    if home := knowledge.rulebook.homes.get(lexicon.key):
        if not replace:
            raise AspectryError(
                f'{home.name} has a lexicon "{lexicon.name}" already. Choose another name with'
                " --name, or overwrite it with --replace."
            )
        alone = len(home.definitions) == 1  # then the file's comments speak of the old list
        knowledge = tidy(
            with_texts(knowledge, {home.name: None})
            if alone
            else with_sources(knowledge, {lexicon.key: ""})
        )
    elif lexicon.name in BUILT_IN_LEXICONS:
        raise AspectryError(f"@{lexicon.name} is built in. Choose another name with --name.")
    stem = free_name(lexicon.name, (PurePosixPath(file.name).stem for file in knowledge.files))
    return append_sources(knowledge, f"rules/{stem}.rules", [print_definition(lexicon)])
