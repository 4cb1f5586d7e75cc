"""Commands that change rules. Each writes a definition's home file, and then shows the effect."""

import os
import sys
import time

import click

from ...dsl.diagnostics import AspectryError
from ...dsl.model import WORD_KINDS, WordKind
from ...dsl.text import decode
from ...kb.store.journal import PRIVATE
from ..render.tables import View
from ..render.terminal import notify
from ..session import Session
from .options import name_argument
from .registry import Task, command

_FORMS = """\
  aspect Parking { keywords parking, garage }
  lexicon vehicles { car, van, "mini bus" }
  rule described { match { thing[pos=NOUN] -amod-> _ } extract thing }
  pattern described(thing, word) { thing -amod-> word }
  triple unheard { Listener -> Knowledge <- Diagnosis }"""


@command(
    Task.EDIT,
    "define aspect Parking { keywords parking, garage }",
    verbatim=True,
    help="Add a definition to rules/custom.rules, or replace its namesake in place.\n\n"
    f'At the prompt, leave "define" out:\n\n\b\n{_FORMS}',
)
@click.argument("text")
def define(session: Session, text: str) -> View | None:
    if "{" not in text:
        plural = f"{text.partition(' ')[0].lower()}s"
        listing = f'\nTo list them, write "{plural}".' * (plural in session.base.sources())
        raise AspectryError(f"Write a definition, such as:\n{_FORMS}{listing}")
    return session.confirm_edit(session.base.define(text))


@command(
    Task.EDIT,
    'add keyword clerk, "help desk" to Staff',
    name="add-words",
    phrase="keyword|clue|complaint|praise|good|bad|except WORDS to ASPECT",
    when=r"(keyword|clue)s?\s|[^./\\]+\sto\s+\w+$",
)
@click.argument("kind", default="keyword")
@click.argument("words", nargs=-1, required=True)
@click.argument("aspect")
def add_words(session: Session, kind: str, words: tuple[str, ...], aspect: str) -> View | None:
    """Add words to one of an aspect's lists."""
    listed: WordKind = next(each for each in WORD_KINDS if each.startswith(kind.lower()))
    return session.confirm_edit(session.base.add_words(aspect, words, listed))


@command(
    Task.EDIT,
    "remove keyword secretary",
    name="remove-words",
    phrase="keyword|clue|complaint|praise|good|bad|except WORDS [from ASPECT]",
    when=r"((keyword|clue|complaint)s?|praise|good|bad|except)\s",
)
@click.argument("words", nargs=-1, required=True)
@click.argument("aspect", required=False)
def remove_words(session: Session, words: tuple[str, ...], aspect: str | None) -> View | None:
    """Take words from their aspects."""
    return session.confirm_edit(session.base.remove_words(words, aspect))


@command(Task.EDIT, "move voicemail to Appointment", phrase="WORDS to ASPECT")
@click.argument("words", nargs=-1, required=True)
@click.argument("aspect")
def move(session: Session, words: tuple[str, ...], aspect: str) -> View | None:
    """Move keywords or clues to another aspect."""
    return session.confirm_edit(session.base.move_words(words, aspect))


@command(Task.EDIT, "merge Drinks into Food", phrase="ASPECT into ASPECT")
@click.argument("aspect")
@click.argument("other")
def merge(session: Session, aspect: str, other: str) -> View | None:
    """Give an aspect's words, children and rules to another, and remove it."""
    return session.confirm_edit(session.base.merge(aspect, other))


@command(Task.EDIT, "split Food into Drinks with coffee, tea", phrase="ASPECT into NEW with WORDS")
@click.argument("aspect")
@click.argument("new_name")
@click.argument("words", nargs=-1, required=True)
def split(session: Session, aspect: str, new_name: str, words: tuple[str, ...]) -> View | None:
    """Move some of an aspect's words to a new aspect beside it."""
    return session.confirm_edit(session.base.split(aspect, new_name, words))


@command(Task.EDIT, "edit Staff")
@name_argument
def edit(session: Session, name: str) -> View | None:
    """Open a definition in $EDITOR.

    Text that is rejected is handed back.
    """
    definition = session.base.knowledge.rulebook.find(name)
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise AspectryError(
            "Editing needs a terminal. In a script, give the whole definition again."
        )
    # Edited where it can stay, so that nothing typed is lost whatever happens next.
    path = session.base.folder / PRIVATE / "edits" / f"{definition.name}-{time.time_ns():x}.rules"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{definition.source}\n", "utf-8")
    while True:
        try:
            click.edit(filename=str(path))
            change = session.base.rewrite(definition, decode(path.read_bytes(), path))
        except (AspectryError, click.ClickException) as error:
            if session.ask:
                notify(error)
                if session.ask("Edit it again? [Y/n] ").lower() in ("y", ""):
                    continue
            kept = f"Nothing was changed. Your text is kept in {path}"
            raise AspectryError(kept if session.ask else f"{error}\n{kept}") from None
        path.unlink()
        return session.confirm_edit(change)


@command(Task.EDIT, "rename Staff to Team", phrase="NAME to NEW")
@click.argument("name")
@click.argument("new_name")
def rename(session: Session, name: str, new_name: str) -> View | None:
    """Rename a definition, and every reference to it."""
    return session.confirm_edit(session.base.rename(name, new_name))


@command(Task.EDIT, "disable doctors_team")
@click.argument("rule")
def disable(session: Session, rule: str) -> View | None:
    """Switch a rule or a triple off, and keep its text."""
    return session.confirm_edit(session.base.disable(rule))


@command(Task.EDIT, "enable doctors_team")
@click.argument("rule")
def enable(session: Session, rule: str) -> View | None:
    """Switch a rule or a triple on again."""
    return session.confirm_edit(session.base.enable(rule))


@command(Task.EDIT, "drop doctors_team")
@name_argument
def drop(session: Session, name: str) -> View | None:
    """Remove a definition that no other refers to."""
    return session.confirm_edit(session.base.drop(name))


@command(Task.EDIT, "undo")
def undo(session: Session) -> View | None:
    """Take back the last of these edits, and never a later change."""
    return session.confirm_edit(session.base.undo())
