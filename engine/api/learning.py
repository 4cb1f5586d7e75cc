"""Learning extraction rules from gold data, and scoring rules against it."""

from .workspace import Workspace


class Learning(Workspace):
    pass
