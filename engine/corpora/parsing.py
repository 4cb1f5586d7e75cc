"""Texts to token columns."""

from collections.abc import Iterable
from pathlib import Path

from . import models
from .tokens import Tokens


def parse_texts(texts: Iterable[str], model: str | Path) -> Tokens:
    """Parses in this process. Document i is text i."""
    return Tokens.from_docs(models.load(model).pipe(texts, batch_size=32))
