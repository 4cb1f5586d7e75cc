"""The rules around a file as an editor has them: saved or not, and perhaps half typed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...dsl.check import Labels, check
from ...dsl.diagnostics import Diagnostic
from ...dsl.model import Definition, Rule, Triple
from ...dsl.parser import read_file
from ...dsl.symbols import Symbol, symbols
from ...dsl.text import normalize_text
from ...engine.knowledge_base import KnowledgeBase
from ...kb.edits.renaming import find_uses
from ...kb.knowledge import Knowledge
from ...kb.query.table import Row
from ...kb.store.store import GRAPH, folder_of
from ..render.tables import format_cell

_MEASURES = "kind polarity share reviews lift precision support errors alone odds_ratio effect"

_opened = cache(KnowledgeBase)


@dataclass(frozen=True)
class Occurrence:
    """A stretch of a file's text."""

    file: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Project:
    folder: Path
    name: str  # of the file in hand
    knowledge: Knowledge
    problems: list[Diagnostic]
    labels: Labels | None = None

    @classmethod
    def around(cls, path: Path, unsaved: Mapping[Path, str]) -> "Project":
        """A file outside any knowledge base stands alone."""
        if not (folder := folder_of(path)):
            reading = read_file(normalize_text(unsaved[path]), path.name)
            knowledge = Knowledge("", "", (reading.file,))
            problems = [*reading.mistakes, *check(knowledge.rulebook, None, reading.unread)]
            return cls(path.parent, path.name, knowledge, problems)
        texts = {
            p.relative_to(folder).as_posix(): t
            for p, t in unsaved.items()
            if folder_of(p) == folder
        }
        knowledge, problems = _opened(folder).store.diagnose(texts)
        name = path.relative_to(folder).as_posix()
        return cls(folder, name, knowledge, problems, _opened(folder).labels())

    @property
    def unfinished(self) -> bool:
        return any(read_file(f.text, f.name, f.definitions).mistakes for f in self.knowledge.files)

    def symbol_at(self, line: int, column: int) -> tuple[Definition, Symbol] | None:
        """The word at a place of the file in hand, and the definition that holds it."""
        file = next(file for file in self.knowledge.files if file.name == self.name)
        offset = sum(len(above) + 1 for above in file.text.split("\n")[:line]) + column
        for at, holder in file.with_offsets():
            if at <= offset <= at + len(holder.source):
                here = (s for s in symbols(holder.source) if s.start <= offset - at <= s.end)
                return next(((holder, symbol) for symbol in here), None)
        return None

    def meant(self, symbol: Symbol) -> Definition | None:
        key = f"{symbol.role}/{symbol.text}"
        return next((each for each in self.knowledge.rulebook if each.key == key), None)

    def places(self, holder: Definition, symbol: Symbol) -> list[Occurrence]:
        """Everywhere that a name stands, its definition first. A node's name is its rule's own."""
        meant, found = self.meant(symbol), []
        for file, (at, each) in ((f, p) for f in self.knowledge.files for p in f.with_offsets()):
            if symbol.role == "node" and each is holder:
                words = [
                    s for s in symbols(each.source) if (s.role, s.text) == ("node", symbol.text)
                ]
            elif meant and (each is meant or not self.knowledge.is_mined(each)):
                words = find_uses(each.source, meant)  # mined triples are mined again instead
            else:
                continue
            found += [
                (not s.defines, Occurrence(file.name, file.text, at + s.start, at + s.end))
                for s in words
            ]
        return [place for _, place in sorted(found, key=lambda pair: pair[0])]

    def summary(self, definition: Definition) -> str:
        """Markdown: a definition's measurements, and its text with its examples."""
        lines = definition.source.splitlines()
        code = "\n".join(f"    {line}" for line in [*lines[:40], *["..."] * (len(lines) > 40)])
        measured = self._row(definition)
        figures = [
            f"{name.replace('_', ' ')} **{format_cell(name, measured[name])}**"
            for name in _MEASURES.split()
            if measured.get(name) is not None
        ]
        return f"{', '.join(figures + ['**stale**'] * measured.get('stale', 0))}\n\n{code}"

    def _row(self, definition: Definition) -> Row:
        """What a query would say of a rule or an aspect."""
        if definition.keyword in ("lexicon", "pattern") or not (self.folder / GRAPH).exists():
            return {}
        kind = self.knowledge.kind(definition) if isinstance(definition, Rule | Triple) else None
        return {"kind": kind} | _opened(self.folder).measurements(definition, self.knowledge)
