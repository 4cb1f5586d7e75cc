"""Runs one line, for the REPL and for `aspectry query` alike."""

from dataclasses import dataclass

from ..engine.api.knowledge_base import KnowledgeBase
from ..kb.table import Table
from .terminal import say, show
from .verbs import verbs


@dataclass
class Session:
    base: KnowledgeBase
    format: str = "table"

    def run(self, line: str) -> None:
        first, *rest = line.split(maxsplit=1) or [""]
        found = verbs().get(first.lower())
        result = found.handler(self, "".join(rest).strip()) if found else self.base.query(line)
        if isinstance(result, Table):
            show(result, self.format)
        elif result is not None:
            say(result)
