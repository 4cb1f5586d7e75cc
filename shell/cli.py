"""The `aspectry` command."""

from importlib import import_module
from pkgutil import iter_modules

from . import commands
from .group import cli

for module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    cli(prog_name="aspectry")
