"""The command that goes from a file of reviews to a report."""

import shlex
from pathlib import Path
from typing import Any

import click

from ...dsl.diagnostics import AspectryError
from ...engine.knowledge_base import KnowledgeBase
from ...kb.query.table import Table
from ..render.tables import print_table
from ..render.terminal import echo
from ..session import Session
from .options import LANGUAGE, OUTPUT, force_option, write_output
from .registry import Task, command
from .reviews import add

_READING = ("text", "id", "sheet")  # the options that say where the text is


@command(Task.EVERYDAY, "start reviews.csv", only="shell", params=list(add.params))
@click.option("--lang", type=LANGUAGE, help="The language of the reviews, if it cannot be told.")
@click.option("-o", "--output", type=OUTPUT, help="By default report.html, in the knowledge base.")
@force_option
def start(
    session: Session,
    source: str,
    lang: str | None,
    output: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Go from a file of reviews to a report, in one command.

    It tells the language, makes a knowledge base in the current folder or in --kb DIR, and runs
    add, discover, analyze and report. Running it again keeps your edits.
    """
    from ..render.findings import show_findings
    from ..report.page import render_report

    base = session.base
    if base.store.exists:
        _refuse_mixing(base, options["name"] or Path(source).stem)
    else:
        language = lang or _detect_language(source, options)
        KnowledgeBase.create(base.folder, language)
        echo(f'Made a knowledge base for "{language}" in {base.folder.resolve()}.')
    assert add.callback
    add.callback(session, source, **options)
    found = base.discover()
    columns = "aspect source reviews complaints keywords"
    topics = (row for row in found if not row["parent"])
    echo("\nWhat the reviews are about")
    print_table(
        Table.of(columns, ([r[c] for c in columns.split()] for r in topics), found.notes), "table"
    )
    echo("")
    show_findings(base, base.analyze())
    write_output(session, output or base.folder / "report.html", render_report(base), force)
    _suggest_edits(base.folder)


def _refuse_mixing(base: KnowledgeBase, name: str) -> None:
    names = [row["name"] for row in base.query("corpora")]
    if names and name not in names:
        raise AspectryError(
            f"{base.folder.resolve()} is the knowledge base of other reviews: {', '.join(names)}.\n"
            'Start a new one with "aspectry --kb DIR start FILE", or join these to them with "add".'
        )


def _detect_language(source: str, options: dict[str, Any]) -> str:
    reading = {name: options[name] for name in _READING}
    language = None if source == "-" else KnowledgeBase.detect_language(source, **reading)
    if language not in LANGUAGE.choices:
        what = f'seem to be in "{language}"' if language else "are in no language that can be told"
        raise AspectryError(
            f"These reviews {what}. Aspectry reads English and Portuguese.\n"
            "If they are in one of those, add --lang en or --lang pt."
        )
    return language


def _suggest_edits(folder: Path) -> None:
    program = "aspectry" if folder == Path() else f"aspectry --kb {shlex.quote(str(folder))}"
    steps = {
        "Read the complaints that no aspect covers": "uncovered limit 20",
        "Join two topics that are one": "merge A into B",
        "Remove a topic that is none": "drop A",
        f"After these, or edits to {folder / 'rules' / 'discovered.rules'}": "analyze",
    }
    echo("\nWhat to edit next")
    for purpose, line in steps.items():
        echo(f"  # {purpose}\n  {program} {line}")
