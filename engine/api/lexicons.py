"""Importing word lists as lexicons."""

from .workspace import Workspace


class Lexicons(Workspace):
    pass
