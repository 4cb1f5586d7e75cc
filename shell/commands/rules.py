"""Commands that start a knowledge base and look after its rules."""

import json
import sys
from pathlib import Path

import click

from ...dsl.diagnostics import AspectryError
from ...engine.knowledge_base import KnowledgeBase
from ...kb.packs import DEFAULT_PACKS
from ...kb.query.table import Table
from ...kb.store.store import GRAPH, folder_of
from ..render.tables import View
from ..render.terminal import echo, notify
from ..session import Session
from .options import LANGUAGE
from .registry import Task, command


@command(Task.SETUP, "init shop --lang en", only="shell")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lang",
    type=LANGUAGE,
    default="en",
    show_default=True,
    help="The language of the reviews.",
)
@click.option(
    "--pack",
    "packs",
    metavar="NAME",
    multiple=True,
    default=DEFAULT_PACKS,
    show_default=True,
    help='Rules to start from, or "none". Repeat it for several; "aspectry pack" lists them.',
)
@click.option("--model", help="A spaCy pipeline, by name or folder, in place of the default.")
def init(
    session: Session, folder: Path, lang: str, packs: tuple[str, ...], model: str | None
) -> None:
    """Start a knowledge base, with editable copies of some rule packs."""
    base = KnowledgeBase.create(folder, lang, [p for p in packs if p.lower() != "none"], model)
    echo(f"Made {folder}, with {_list_files(base) or 'no rules'}.")
    notify(f"Next: aspectry --kb {folder} add REVIEWS.csv")
    base.store.save_snapshot()


@command(Task.SETUP, "pack hotels")
@click.argument("packs", nargs=-1)
@click.option("--update", is_flag=True, help="Take in this release's packs, keeping your edits.")
@click.option("--lang", type=LANGUAGE, help="List the packs of this language.")
def pack(
    session: Session, packs: tuple[str, ...], update: bool, lang: str | None
) -> Table | View | None:
    """List the shipped rule packs, or copy some into the rules folder.

    Files already there are left alone, and your own aspects keep their names and words.
    """
    base = session.base
    if packs:
        base.add_packs(packs)
        echo(f"The rule files are {_list_files(base)}.")
    if update:
        return session.confirm_edit(base.update_packs())
    if packs:
        return None
    return base.packs(lang)


def _list_files(base: KnowledgeBase) -> str:
    return ", ".join(file.name for file in base.knowledge.files)


@command(Task.SETUP, "model en_core_web_lg")
@click.argument("name", required=False)
def model(session: Session, name: str | None) -> None:
    """Show the spaCy pipeline in use, or change it to an installed NAME or a folder."""
    if name:
        session.base.use_model(name)
    echo(session.base.store.stored().model)


def _find_bases(session: Session, paths: tuple[Path, ...]) -> list[KnowledgeBase]:
    """The knowledge bases that hold some rule files or lie in some folders, as a git hook asks."""
    folders = set()
    for path in paths:
        home = folder_of(path)
        if not (found := [home] if home else [graph.parent for graph in path.rglob(GRAPH)]):
            raise AspectryError(f"{path} is not a rule file of a knowledge base, and holds none.")
        folders.update(found)
    return [KnowledgeBase(folder) for folder in sorted(folders)] or [session.base]


@command(Task.CHECK, "check")
@click.argument("files", type=click.Path(path_type=Path), nargs=-1)
def check(session: Session, files: tuple[Path, ...]) -> None:
    """Report every problem in the rule files, as file:line:column: message.

    With FILES, works on the knowledge bases that hold them. A folder stands for all below it.
    """
    if problems := [problem for each in _find_bases(session, files) for problem in each.check()]:
        notify("\n\n".join(map(str, problems)))
        sys.exit(1)
    echo("No problems.")


@command(Task.CHECK, "test")
def test(session: Session) -> None:
    """Run the expect and reject lines of every rule and aspect."""
    run = session.base.test()
    for failure in run.failures:
        echo(f"{failure}\n")
    echo(f"Examples: {run.passed} passed, {len(run.failures)} failed.")
    sys.exit(1 if run.failures else 0)


@command(Task.CHECK, "fmt --check")
@click.argument("files", type=click.Path(path_type=Path), nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing; fail if a file needs formatting.")
def fmt(session: Session, files: tuple[Path, ...], check: bool) -> None:
    """Format the rule files.

    Comments and the order of words are kept. With FILES, works on the bases that hold them.
    """
    untidy = [name for each in _find_bases(session, files) for name in each.format(write=not check)]
    for name in untidy:
        echo(f"{name} needs formatting." if check else f"Formatted {name}.")
    sys.exit(1 if untidy and check else 0)


@command(Task.EXCHANGE, "compile")
def compile_(session: Session) -> None:
    """Print each rule's DependencyMatcher patterns, as JSON."""
    rules = session.base.compile()
    echo("{")  # a rule at a time and a pattern to a line, since each spells out its word lists
    for number, (name, patterns) in enumerate(rules.items(), 1):
        lines = (f"\n  {json.dumps(each, ensure_ascii=False)}" for each in patterns)
        echo(f" {json.dumps(name)}: [{','.join(lines)}\n ]{',' * (number < len(rules))}")
    echo("}")
