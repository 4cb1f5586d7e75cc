"""Runs one statement, for the REPL and for `aspectry query` alike."""

from __future__ import annotations

import shlex
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TYPE_CHECKING

import click

from ..dsl.diagnostics import AspectryError, Diagnostic, LocatedError, did_you_mean
from ..engine.knowledge_base import KnowledgeBase
from ..kb.knowledge import Knowledge
from ..kb.query.table import Table
from ..kb.store.history import Edit
from .group import cli
from .statements import argument, first_word, plain
from .terminal import display, harmless, say, show, tell
from .verbs import View, verbs

if TYPE_CHECKING:
    from ..engine.explain.effects import Effect

OUTSIDE = ("demo", "init", "lsp", "query", "repl")  # commands that make no sense at the prompt


class Reported(AspectryError):
    """A command has failed, and has said why itself."""


def commands() -> dict[str, click.Command]:
    return {name: each for name, each in sorted(cli.commands.items()) if name not in OUTSIDE}


@dataclass
class Session:
    base: KnowledgeBase
    format: str = "table"
    # Shows a question and gives the key pressed. None where there is nobody to ask.
    ask: Callable[[str], str] | None = None
    seen: Knowledge | None = field(default=None, repr=False)  # when an effect was last shown

    def run(self, statement: str) -> None:
        """Shows the effect of any change of rules too, whoever made it and wherever."""
        self._catch_up("The rule files have changed.")
        self.show(self._result(unicodedata.normalize("NFC", statement)))
        self._catch_up("The rules have changed.")

    def show(self, result: Table | View | str | None) -> None:
        paged = bool(self.ask)
        if isinstance(result, View) and self.format == "table":
            display(result.draw(), paged)
        elif isinstance(result, View | Table):
            show(result.table if isinstance(result, View) else result, self.format, paged)
        elif result is not None and paged:
            display(harmless(result), paged)
        elif result is not None:
            say(result)

    def edited(self, edit: Edit) -> View | None:
        """Confirms an edit at once, so that it is known to stand even if the count is stopped."""
        from .render.effects import effect_view

        (say if self.format == "table" else tell)(edit)
        self.seen = edit.after
        try:
            effect = self._effect(edit.before, edit.after)
        except AspectryError as error:
            tell(f'The edit stands until "undo", but its effect cannot be counted.\n{error}')
            return None
        return effect_view(effect) if effect or self.format != "table" else None

    def _result(self, statement: str) -> Table | View | str | None:
        first, text = first_word(statement), plain(statement)
        if first in verbs():
            return verbs()[first].handler(self, argument(statement))
        if first in self.base.sources():
            return self.base.query(text)
        if first in ("aspectry", *cli.commands):
            return self._command(argument(statement) if first == "aspectry" else text)
        known = [*verbs(), *self.base.sources(), *commands()]
        near = " or ".join(f'"{word}"' for word in get_close_matches(first, set(known), 2, 0.7))
        remedy = f"Did you mean {near}?" if near else 'Type "help" to see what can be asked.'
        message = f'unknown word "{first[:40]}"' if first else "nothing to run"
        raise LocatedError(Diagnostic.at("query", text, 0, len(first), message, remedy))

    def _command(self, text: str) -> None:
        """Runs a command of the command line on this knowledge base, which stays warm."""
        words = shlex.shlex(text, posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""  # for Windows paths
        try:
            name, *arguments = list(words) or [""]
        except ValueError:
            raise AspectryError("A quote is never closed.") from None
        if not (command := commands().get(name.lower())):
            remedy = "Run it in a shell." if name in OUTSIDE else did_you_mean(name, commands())
            raise AspectryError(f'"aspectry {name}" cannot run here. {remedy}')
        try:
            status = command.main(arguments, name, standalone_mode=False, obj=self.base)
        except click.ClickException as error:
            raise AspectryError(f'{error.format_message()}\nSee "help {name}".') from None
        except click.Abort:
            raise KeyboardInterrupt from None
        except SystemExit as error:
            status = error.code
        if status:
            raise Reported(f'"{name}" failed.')

    def _catch_up(self, heading: str) -> None:
        before = self.seen
        with suppress(AspectryError):  # the statement itself says what is wrong, if it must
            self.seen = self.base.knowledge
            if before and (effect := self._effect(before, self.seen)):
                from .render.effects import effect_view

                tell(heading)
                display(effect_view(effect).draw(), stderr=True)

    def _effect(self, before: Knowledge, after: Knowledge) -> Effect | None:
        if before is after or before.rules_digest == after.rules_digest:
            return None
        return self.base.effect(before, after) if before.model == after.model else None
