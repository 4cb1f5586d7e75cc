"""Trying, explaining and editing rules."""

from .workspace import Workspace


class Workbench(Workspace):
    pass
