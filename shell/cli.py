"""The `aspectry` command."""

import gc
from importlib import import_module
from pkgutil import iter_modules

from . import commands
from .group import cli

for module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    # Looking for cycles among the libraries' objects, as they load and at exit, is a fifth of a
    # short command's time.
    gc.set_threshold(100_000)
    try:
        cli(prog_name="aspectry")
    finally:
        gc.freeze()
