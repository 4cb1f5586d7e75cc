"""What every command works with: the knowledge base, and the person or pipe that reads results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..dsl.diagnostics import AspectryError
from ..engine.knowledge_base import KnowledgeBase
from ..kb.knowledge import Knowledge
from ..kb.query.table import Table
from ..kb.store.undo import Edit
from .render.tables import View, print_table
from .render.terminal import display, echo, escape_controls, notify

if TYPE_CHECKING:
    from ..engine.explain.effects import EditEffect


@dataclass
class Session:
    base: KnowledgeBase
    format: str = "table"
    # Shows a question and gives the key pressed. None where there is nobody to ask.
    ask: Callable[[str], str] | None = None
    seen: Knowledge | None = field(default=None, repr=False)  # when an effect was last shown

    @contextmanager
    def using_format(self, format: str | None) -> Iterator[None]:
        """Prints in another format for a while, if one is named."""
        earlier, self.format = self.format, format or self.format
        try:
            yield
        finally:
            self.format = earlier if format else self.format

    def show(self, result: Table | View | str | None) -> None:
        paged = bool(self.ask)
        if isinstance(result, View) and self.format == "table":
            display(result.draw(), paged)
            for note in result.notes:
                notify(note)
        elif isinstance(result, View | Table):
            print_table(result.table if isinstance(result, View) else result, self.format, paged)
        elif result is not None and paged:
            display(escape_controls(result), paged)
        elif result is not None:
            echo(result)

    def confirm_edit(self, edit: Edit) -> View | None:
        """Confirms an edit at once, so that it is known to stand, and then counts its effect."""
        from .render.effects import effect_view

        (echo if self.format == "table" else notify)(edit)
        self.seen = edit.after
        try:
            effect = self._effect(edit.before, edit.after)
        except AspectryError as error:
            notify(f'The edit stands until "undo", but its effect cannot be counted.\n{error}')
            return None
        return effect_view(effect) if effect or self.format != "table" else None

    def show_changes(self, heading: str) -> None:
        """Shows the effect of any change of rules since the last one shown, whoever made it."""
        before = self.seen
        with suppress(AspectryError):  # the statement itself says what is wrong, if it must
            self.seen = self.base.knowledge
            if before and (effect := self._effect(before, self.seen)):
                from .render.effects import effect_view

                notify(heading)
                display(effect_view(effect).draw(), stderr=True)

    def _effect(self, before: Knowledge, after: Knowledge) -> EditEffect | None:
        if before is after or before.rules_digest == after.rules_digest:
            return None
        return self.base.effect(before, after) if before.model == after.model else None
