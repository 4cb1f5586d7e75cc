"""What to fix first, for whom and since when."""

from .workspace import Workspace


class Advice(Workspace):
    pass
