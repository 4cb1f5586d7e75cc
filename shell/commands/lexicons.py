"""The command that imports a word list."""

from pathlib import Path

import click

from ..render.terminal import echo, notify
from ..session import Session
from .registry import Task, command

SHOWN = 10


@command(Task.SETUP, "lexicon words.txt --name praise")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", help="What rules call it, after an @. The default is the file's name.")
@click.option("--replace", is_flag=True, help="Overwrite a lexicon of that name.")
def lexicon(session: Session, file: Path, name: str | None, replace: bool) -> None:
    """Import a word list as a lexicon.

    FILE is plain, a table with scores, or a published list such as SentiLex or SenticNet.
    """
    made = session.base.import_lexicon(file, name, replace=replace)
    words = made.words
    echo(f"Wrote @{made.name} to {made.file} ({words.format}). Entries: {len(words.entries):,}.")
    if words.repeats:
        notify(f"Repeats merged: {words.repeats:,}.")
    if words.conflicts:
        some = ", ".join(words.conflicts[:SHOWN]) + (", ..." if words.conflicts[SHOWN:] else "")
        notify(
            f"Words given the mean of their different scores: {len(words.conflicts):,} ({some})."
        )
    if words.divisor != 1:
        notify(f"Scores were divided by {words.divisor:g}, to lie between -1 and 1.")
    if made.name != "sentiment":
        notify(f"Rules can now match it: word[word in @{made.name}]")
