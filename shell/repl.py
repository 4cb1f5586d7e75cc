"""The read-eval-print loop."""

import sys

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory

from ..dsl.errors import AspectryError
from ..kb.journal import PRIVATE
from .group import explained
from .session import Session
from .terminal import tell


def converse(session: Session) -> int:
    """Runs lines until the input ends, and returns the exit status."""
    if not sys.stdin.isatty():
        return int(not all(_attempt(session, line) for line in sys.stdin if line.strip()))
    session.base.store.stored()
    prompt = PromptSession(history=FileHistory(session.base.folder / PRIVATE / "history"))
    while True:
        try:
            line = prompt.prompt("aspectry> ").strip()
            if line in ("exit", "quit"):
                return 0
            if line:
                _attempt(session, line)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return 0


def _attempt(session: Session, line: str) -> bool:
    try:
        session.run(line)
    except (AspectryError, OSError) as error:
        tell(explained(error))
        return False
    return True
