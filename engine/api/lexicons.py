"""Importing word lists as lexicons."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.model import Lexicon
from .workspace import Workspace

if TYPE_CHECKING:
    from ..io.wordlists.importing import ImportedLexicon


class Lexicons(Workspace):
    def import_lexicon(
        self, path: str | Path, name: str | None = None, *, replace: bool = False
    ) -> ImportedLexicon:
        """Writes a word list to a rule file of its own, as a lexicon named after it by default."""
        from ..io.wordlists.importing import ImportedLexicon, lexicon_name, with_lexicon
        from ..io.wordlists.reading import read_word_list

        path = Path(path)
        name, words = lexicon_name(path, name), read_word_list(path)
        comment = f"Imported from {path.name} ({words.format})."
        lexicon = Lexicon(name, words.entries, comment=comment)
        self.store.update(lambda knowledge: with_lexicon(knowledge, lexicon, replace))
        return ImportedLexicon(name, self.knowledge.rulebook.homes[lexicon.key].name, words)
