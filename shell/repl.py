"""The read-eval-print loop, at a terminal or over a piped script."""

import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from threading import Timer
from types import FrameType

from ..dsl.diagnostics import AspectryError
from ..dsl.text import decode
from .group import explained
from .session import Reported, Session
from .statements import DEFINITIONS, first_word, statements
from .terminal import say, tell


def converse(session: Session) -> int:
    """Runs statements until the input ends, and returns the exit status."""
    session.seen = session.base.store.stored()
    return _interact(session) if sys.stdin.isatty() else _script(session)


def _script(session: Session) -> int:
    """Carries on after an error, and fails at the end."""
    failed = False
    # A pipe is read as it comes, so that a program can hold a conversation over it.
    chunks = [sys.stdin.buffer.read()] if sys.stdin.seekable() else sys.stdin.buffer
    lines = (line for chunk in chunks for line in StringIO(decode(chunk, "The script"), None))
    for line, statement in statements(lines):
        try:
            if not _attempt(session, statement):
                tell(f"(The statement that ends at line {line} failed.)")
                failed = True
        except EOFError:
            break
    return int(failed)


def _interact(session: Session) -> int:
    from .prompt import keystroke, prompt_session

    session.ask, prompt, handed_back = keystroke, prompt_session(session), ""
    say('Type "help" to see what can be asked, and Ctrl-D to leave.')
    while True:
        statement, typed, handed_back = "", handed_back, ""
        try:
            statement = prompt.prompt(default=typed)
            with _whole_imports():
                done = not first_word(statement) or _attempt(session, statement)
            if not done and first_word(statement) in DEFINITIONS and "{" in statement:
                tell("Mend it below, or press Ctrl-C to let it go.")
                handed_back = statement
        except KeyboardInterrupt:
            if statement:
                if session.base.workspace.progress:
                    session.base.workspace.progress(0, 0)  # takes down a progress bar
                tell("\nStopped.")
        except EOFError:
            return 0


def _attempt(session: Session, statement: str) -> bool:
    try:
        session.run(statement)
        return True
    except (BrokenPipeError, EOFError):
        raise
    except Reported:
        pass
    except (AspectryError, OSError) as error:
        tell(explained(error))
    except Exception as error:  # a bug in one statement must not cost the session
        tell(f"Internal error: {error!r}\nThis is a bug in aspectry. ASPECTRY_DEBUG=1 shows where.")
        if os.environ.get("ASPECTRY_DEBUG"):
            tell(traceback.format_exc())
    return False


@contextmanager
def _whole_imports() -> Iterator[None]:
    """Holds Ctrl-C back while a library loads: half of spaCy could never be imported again."""
    timers: list[Timer] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
        if not any(file.startswith("<frozen importlib") for file in files):
            raise KeyboardInterrupt
        timers.append(Timer(0.02, signal.raise_signal, [number]))
        timers[-1].start()

    earlier = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        signal.signal(signal.SIGINT, earlier)
