"""The command that imports a word list."""

from pathlib import Path

import click

from ...engine.knowledge_base import KnowledgeBase
from ..group import cli
from ..terminal import say, tell

SHOWN = 10


@cli.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", help="What rules call it, after an @. The default is the file's name.")
@click.option("--replace", is_flag=True, help="Overwrite a lexicon of that name.")
@click.pass_obj
def lexicon(base: KnowledgeBase, file: Path, name: str | None, replace: bool) -> None:
    """Import a word list: plain, a table with scores, SentiLex, OpLexicon or SenticNet."""
    made = base.import_lexicon(file, name, replace=replace)
    words = made.words
    say(f"Wrote @{made.name} to {made.file} ({words.format}). Entries: {len(words.entries):,}.")
    if words.repeats:
        tell(f"Repeats merged: {words.repeats:,}.")
    if words.conflicts:
        some = ", ".join(words.conflicts[:SHOWN]) + (", ..." if words.conflicts[SHOWN:] else "")
        tell(f"Words given the mean of their different scores: {len(words.conflicts):,} ({some}).")
    if words.divisor != 1:
        tell(f"Scores were divided by {words.divisor:g}, to lie between -1 and 1.")
    if made.name != "sentiment":
        tell(f"Rules can now match it: word[word in @{made.name}]")
