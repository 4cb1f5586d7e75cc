"""The interactive prompt: highlighting, history and multi-line input."""

import os

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import ThreadedCompleter
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from ...kb.store.journal import PRIVATE
from ..pygments_lexer import RulesLexer
from ..session import Session
from .completion import Completions
from .statements import is_complete

PROMPT = "aspectry> "

# The terminal's own colours, which suit its background whether that is light or dark.
_STYLE = {
    "pygments.keyword": "ansiblue bold",
    "pygments.name.builtin": "ansicyan",
    "pygments.name.attribute": "ansicyan",
    "pygments.name.variable": "ansimagenta",
    "pygments.name.class": "ansigreen",
    "pygments.name.function": "ansigreen",
    "pygments.literal.string": "ansiyellow",
    "pygments.literal.number": "ansimagenta",
    "pygments.operator": "ansicyan",
    "pygments.comment": "ansibrightblack",
}


def prompt_session(session: Session) -> PromptSession[str]:
    private = session.base.folder / PRIVATE
    writable = os.access(private, os.W_OK)
    return PromptSession(
        PROMPT,
        multiline=True,
        prompt_continuation="...> ".rjust(len(PROMPT)),
        key_bindings=_keys(),
        history=FileHistory(private / "history") if writable else InMemoryHistory(),
        auto_suggest=AutoSuggestFromHistory(),
        completer=ThreadedCompleter(Completions(session)),
        lexer=PygmentsLexer(RulesLexer),
        style=Style.from_dict(_STYLE),
        include_default_pygments_style=False,
        reserve_space_for_menu=5,
    )


def ask_key(question: str) -> str:
    """Asks, and gives the first key pressed. Enter gives nothing, and Ctrl-C says no."""
    keys = KeyBindings()

    @keys.add("<any>")
    def answer(event: KeyPressEvent) -> None:
        event.current_buffer.text = event.data if event.data.isprintable() else ""
        event.app.exit(result=event.data)

    try:
        return PromptSession[str](key_bindings=keys).prompt(question)
    except (EOFError, KeyboardInterrupt):
        return "n"


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if is_complete(buffer.text) or not buffer.text.strip():
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    return keys
