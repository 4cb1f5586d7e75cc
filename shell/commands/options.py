"""The options that several commands share, and the writing of the file that `-o` names."""

import re
from pathlib import Path

import click

from ...dsl.diagnostics import AspectryError
from ...engine.discovery.workflow import MOST_SEED
from ...kb.store.disk import write_whole
from ...kb.store.journal import PRIVATE
from ...kb.store.store import GRAPH
from ..render.terminal import echo, notify
from ..session import Session

OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
LANGUAGE = click.Choice(["en", "pt"], case_sensitive=False)
SEED = click.IntRange(0, MOST_SEED)

where_option = click.option(
    "--where",
    metavar="FILTER",
    default="",
    help='Only the reviews that a filter chooses, such as "specialty=dentist and date>=2015".',
)
name_argument = click.argument("name", type=lambda name: name.removeprefix("@"))
force_option = click.option(
    "--force", is_flag=True, help="Replace the file even if aspectry did not write it."
)

# What tells each kind of output from a file of the user's: a report, RDF, SVG, DOT and BIF.
_SIGNATURES = (
    b"""content="default-src 'none'; style-src 'unsafe-inline'""",
    rb"urn:aspectry:ontology#.*formatVersion",
    b'<svg class="aspectry-network"',
    b"digraph aspects {",
    b"network aspects {",
)


def write_output(session: Session, path: Path | None, text: str, force: bool = False) -> None:
    """Writes a result whole or not at all. It replaces only an earlier result of its own kind."""
    if path is None or str(path) == "-":
        echo(text.removesuffix("\n"))
        return
    target, content = path.expanduser().resolve(), text.encode()
    own = [(session.base.folder / name).resolve() for name in (GRAPH, "rules", "corpora", PRIVATE)]
    if any(map(target.is_relative_to, own)) or (target.name == GRAPH and target.exists()):
        raise AspectryError(f"{path} is part of the knowledge base. Choose another file.")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(content)
    elif force or not target.exists() or _is_earlier_output(target.read_bytes(), content):
        write_whole(target, content)
    else:
        raise AspectryError(
            f"{path} exists, and is not an earlier result of this command, so it is left alone.\n"
            "Choose another file, or add --force to replace it."
        )
    notify(f"Wrote {path}.")


def _is_earlier_output(old: bytes, new: bytes) -> bool:
    return old in (b"", new) or any(
        re.search(mark, old, re.S) and re.search(mark, new, re.S) for mark in _SIGNATURES
    )
