"""Proposing aspects, keywords and opinion words from the stored reviews."""

from .workspace import Workspace


class Discovery(Workspace):
    pass
