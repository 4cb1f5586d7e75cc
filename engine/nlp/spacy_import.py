"""Imports spaCy, leaving its command line until something uses it.

spaCy imports that, with two HTTP clients and a template engine, only to offer `spacy.info`. It is
a third of the import's time. Should spaCy come to import it another way, only the saving is lost.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

INFO = "spacy.cli.info"


def import_spacy() -> None:
    if "spacy" in sys.modules:
        return
    sys.modules[INFO] = stand_in = ModuleType(INFO)
    stand_in.__getattr__ = _defer_function
    try:
        vars(import_module("spacy")).setdefault("__getattr__", _import_cli)
    finally:
        sys.modules.pop(INFO, None)


def _defer_function(name: str) -> Callable[..., Any]:
    if name.startswith("__"):
        raise AttributeError(name)
    return lambda *args, **options: getattr(import_module(INFO), name)(*args, **options)


def _import_cli(name: str) -> ModuleType:
    """So that `spacy.cli.download(...)` works after a bare `import spacy`, as it always does."""
    if name != "cli":
        raise AttributeError(f"module 'spacy' has no attribute {name!r}")
    return import_module("spacy.cli")
