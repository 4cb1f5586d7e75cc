"""RDF out and in."""

from ...kb.exporting import export
from .workspace import Workspace


class Exchange(Workspace):
    def export(self, format: str = "turtle") -> str:
        """The whole graph as text."""
        return export(self.knowledge, format)
