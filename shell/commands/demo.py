"""The command that builds and analyses a bundled example."""

import shlex
import shutil
import sys
from pathlib import Path

import click

from ...examples.demo import build_demo
from ...examples.synthetic import RECIPES, Recipe
from ..render.terminal import echo
from ..session import Session
from .registry import Task, command


@command(Task.SETUP, "demo clinic", only="shell")
@click.argument(
    "folder",
    metavar="[DIR]",
    type=click.Path(file_okay=False, path_type=Path),
    default="aspectry-demo",
)
@click.option(
    "--lang",
    type=click.Choice(list(RECIPES), case_sensitive=False),
    help="Doctors in English (the default), or hotels in Portuguese.",
)
def demo(session: Session, folder: Path, lang: str | None) -> None:
    """Build and analyse an example of synthetic reviews, and show what it found.

    DIR is aspectry-demo unless you name another. Running the demo again keeps your edits.
    """
    from ..render.findings import show_findings

    base = build_demo(folder, lang, session.base.workspace.progress)
    recipe = Recipe.of(base.knowledge.language)
    findings = base.analyze()
    others = [row["name"] for row in base.query("corpora") if row["name"] != recipe.name]
    echo(f"The reviews in {folder / recipe.name}.csv are synthetic: no real person wrote them.")
    echo(f"These findings cover what you added: {', '.join(others)}.\n" if others else "")
    show_findings(base, findings, by="" if others else recipe.columns["segment"], hint=False)
    _reveal(recipe, {each.aspect for each in findings.aspects})
    _suggest(folder, recipe)


def _reveal(recipe: Recipe, aspects: set[str]) -> None:
    echo("\nWhat was planted in the synthetic reviews, to compare")
    for effect, side in (("negative", "In worse reviews"), ("positive", "In better reviews")):
        names = (name for name, topic in recipe.topics.items() if topic.effect == effect)
        echo(f"  {side}: {', '.join(names)}")
    echo(f"  Links: {', '.join(f'{source} -> {target}' for source, target in recipe.links)}")
    echo(f"  Segment: {recipe.segments.topic} is worse in {recipe.segments.values[0]}")
    if missed := [name for name in recipe.topics if name not in aspects]:
        echo(f"  No rule covers {', '.join(missed)} yet. Try writing an aspect for it.")


def _suggest(folder: Path, recipe: Recipe) -> None:
    # After "make demo" the command lives in a virtual environment that is not on the path.
    program = "aspectry" if shutil.which("aspectry") else shlex.quote(sys.argv[0])
    start = f"{program} --kb {shlex.quote(str(folder))}"
    aspect = next(iter(recipe.topics))
    steps = {
        "The findings as one page, where every count opens to its reviews": "report",
        "What exactly is wrong, with quotes": f"recommend {aspect}",
        "The rules and triples behind a finding": f'query "rules where aspect={aspect}"',
        f"Edit a keyword in {folder / 'rules'}, then see what changes": "analyze",
        "Explore in the REPL": "",
    }
    echo("\nWhat to type next")
    for purpose, line in steps.items():
        echo(f"  # {purpose}\n  {start} {line}".rstrip())
