"""Verbs that change rules. Each writes a definition's home file, and then shows the effect."""

import os
import re
import sys
import time

import click

from ...dsl.diagnostics import AspectryError
from ...dsl.text import decode
from ...kb.store.journal import PRIVATE
from ..session import Session
from ..statements import STRING, first_word, parts, unquoted
from ..terminal import tell
from ..verbs import View, verb, verbs

_KIND = r"(?:(keyword|clue)s?\s+)"
_WORD = rf"{STRING}|\w[\w'’-]*"
_WORDS = rf"((?:{_WORD})(?:\s*,\s*(?:{_WORD}))*)"


@verb(
    "triple NEW { ASPECT -> ASPECT <- ASPECT }",
    "triple unheard { Listener -> Knowledge <- Diagnosis }",
)
@verb("pattern NEW(NODES) { ... }", "pattern described(thing, word) { thing -amod-> word }")
@verb("lexicon NEW { WORDS }", 'lexicon vehicles { car, van, "mini bus" }')
@verb("aspect NEW { ... }", "aspect Parking { keywords parking, garage }")
@verb("rule NEW { ... }", "rule described { match { thing[pos=NOUN] -amod-> _ } extract thing }")
def define(session: Session, text: str) -> View | None:
    """Define it in rules/custom.rules, or replace its namesake in place."""
    if "{" not in text:
        word = first_word(text)
        query = f'\nTo list them, write "{word}s".' * (f"{word}s" in session.base.sources())
        raise AspectryError(f"To define one, write: {verbs()[word].usage}{query}")
    return session.edited(session.base.define(text))


@verb("edit NAME", "edit Staff")
def edit(session: Session, text: str) -> View | None:
    """Open a definition in $EDITOR. Text that is rejected is handed back."""
    definition = session.base.knowledge.rulebook.find(parts(r"@?(\S+)", text, "edit")[1])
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
                tell(error)
                if session.ask("Edit it again? [Y/n] ").lower() in ("y", ""):
                    continue
            kept = f"Nothing was changed. Your text is kept in {path}"
            raise AspectryError(kept if session.ask else f"{error}\n{kept}") from None
        path.unlink()
        return session.edited(change)


@verb("rename NAME to NEW", "rename Staff to Team")
def rename(session: Session, text: str) -> View | None:
    """Rename a definition, and every reference to it."""
    names = parts(r"@?(\S+)\s+(?:to\s+)?@?(\S+)", text, "rename").groups()
    return session.edited(session.base.rename(*names))


@verb("disable RULE", "disable doctors_team")
def disable(session: Session, text: str) -> View | None:
    """Switch a rule or a triple off, and keep its text."""
    return session.edited(session.base.disable(parts(r"\S+", text, "disable")[0]))


@verb("enable RULE", "enable doctors_team")
def enable(session: Session, text: str) -> View | None:
    """Switch a rule or a triple on again."""
    return session.edited(session.base.enable(parts(r"\S+", text, "enable")[0]))


@verb("drop NAME", "drop doctors_team")
def drop(session: Session, text: str) -> View | None:
    """Remove a definition that no other refers to."""
    return session.edited(session.base.drop(parts(r"@?(\S+)", text, "drop")[1]))


@verb("undo", "undo")
def undo(session: Session, text: str) -> View | None:
    """Take back the last edit made with a verb, and never a later change."""
    parts("", text, "undo")
    return session.edited(session.base.undo())


@verb("add keyword|clue WORDS to ASPECT", 'add keyword clerk, "help desk" to Staff')
def add(session: Session, text: str) -> View | None:
    """Give an aspect keywords or clues. To add reviews, use "aspectry add FILE"."""
    kind, words, aspect = parts(rf"{_KIND}?{_WORDS}\s+to\s+(\w+)", text, "add").groups()
    kind = "clues" if (kind or "").lower() == "clue" else "keywords"
    return session.edited(session.base.add_words(aspect, _words(words), kind))


@verb("move WORDS to ASPECT", "move voicemail to Appointment")
def move(session: Session, text: str) -> View | None:
    """Move keywords or clues to another aspect."""
    _, words, aspect = parts(rf"{_KIND}?{_WORDS}\s+to\s+(\w+)", text, "move").groups()
    return session.edited(session.base.move_words(_words(words), aspect))


@verb("remove keyword|clue WORDS", "remove keyword secretary")
def remove(session: Session, text: str) -> View | None:
    """Take words from their aspects. For reviews, use "aspectry remove NAME"."""
    return session.edited(
        session.base.remove_words(_words(parts(_KIND + _WORDS, text, "remove")[2]))
    )


def _words(text: str) -> list[str]:
    return [unquoted(word) for word in re.findall(_WORD, text)]
