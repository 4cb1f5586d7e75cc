"""Commands that start a knowledge base and look after its rules."""

import json
import sys
from pathlib import Path

import click

from ...dsl.diagnostics import AspectryError
from ...engine.knowledge_base import KnowledgeBase
from ...engine.nlp.models import DEFAULT_MODELS
from ...kb.packs import DEFAULT_PACKS, PACKS
from ...kb.store.store import folder_of
from ..group import cli
from ..terminal import say, tell

PACK = click.Choice(list(PACKS), case_sensitive=False)


@cli.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(list(DEFAULT_MODELS), case_sensitive=False),
    default="en",
    show_default=True,
    help="The language of the reviews.",
)
@click.option(
    "--pack",
    "packs",
    type=click.Choice([*PACKS, "none"], case_sensitive=False),
    multiple=True,
    default=DEFAULT_PACKS,
    show_default=True,
    help="Rules to start from. Repeat it for several.",
)
@click.option("--model", help="A spaCy pipeline, by name or folder, in place of the default.")
def init(folder: Path, lang: str, packs: tuple[str, ...], model: str | None) -> None:
    """Start a knowledge base, with editable copies of some rule packs."""
    base = KnowledgeBase.create(folder, lang, [pack for pack in packs if pack != "none"], model)
    files = ", ".join(file.name for file in base.knowledge.files) or "no rules"
    say(f"Made {folder}, with {files}.")
    tell(f"Next: aspectry --kb {folder} add REVIEWS.csv")


@cli.command()
@click.argument("packs", type=PACK, nargs=-1, required=True)
@click.pass_obj
def pack(base: KnowledgeBase, packs: tuple[str, ...]) -> None:
    """Copy shipped rule packs into the rules folder. Files already there are left alone."""
    base.add_packs(packs)
    say(f"The rule files are {', '.join(file.name for file in base.knowledge.files)}.")


@cli.command()
@click.argument("name", required=False)
@click.pass_obj
def model(base: KnowledgeBase, name: str | None) -> None:
    """Show the spaCy pipeline in use, or change it to an installed NAME or a folder."""
    if name:
        base.use_model(name)
    say(base.store.stored().model)


def _holding(base: KnowledgeBase, files: tuple[Path, ...]) -> list[KnowledgeBase]:
    """The knowledge bases that some rule files belong to, which is what a git hook knows."""
    folders = {file: folder_of(file) for file in files}
    for file in (file for file, folder in folders.items() if not folder):
        raise AspectryError(f"{file} is not in the rules folder of a knowledge base.")
    return [KnowledgeBase(folder) for folder in sorted(set(filter(None, folders.values())))] or [
        base
    ]


@cli.command()
@click.argument("files", type=click.Path(path_type=Path), nargs=-1)
@click.pass_obj
def check(base: KnowledgeBase, files: tuple[Path, ...]) -> None:
    """Report every problem in the rule files, as file:line:column: message.

    With FILES, works on the knowledge bases that hold them.
    """
    if problems := [problem for each in _holding(base, files) for problem in each.check()]:
        tell("\n\n".join(map(str, problems)))
        sys.exit(1)
    say("No problems.")


@cli.command()
@click.pass_obj
def test(base: KnowledgeBase) -> None:
    """Run the expect and reject lines of every rule and aspect."""
    run = base.test()
    for failure in run.failures:
        say(f"{failure}\n")
    say(f"Examples: {run.passed} passed, {len(run.failures)} failed.")
    sys.exit(1 if run.failures else 0)


@cli.command()
@click.argument("files", type=click.Path(path_type=Path), nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing; fail if a file needs formatting.")
@click.pass_obj
def fmt(base: KnowledgeBase, files: tuple[Path, ...], check: bool) -> None:
    """Format the rule files. Comments and the order of words are kept.

    With FILES, works on the knowledge bases that hold them.
    """
    untidy = [name for each in _holding(base, files) for name in each.format(write=not check)]
    for name in untidy:
        say(f"{name} needs formatting." if check else f"Formatted {name}.")
    sys.exit(1 if untidy and check else 0)


@cli.command("compile")
@click.pass_obj
def compile_(base: KnowledgeBase) -> None:
    """Print each rule's DependencyMatcher patterns, as JSON."""
    say(json.dumps(base.compile(), ensure_ascii=False, indent=1))
