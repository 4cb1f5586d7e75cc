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

from ...dsl.text import decode
from ..render.terminal import USER_ERRORS, describe_error, echo, notify
from ..session import Session
from .interpreter import ReportedError, run_statement
from .statements import first_word, is_definition, split_statements


def run_repl(session: Session) -> int:
    """Runs statements until the input ends, and returns the exit status."""
    session.seen = session.base.store.stored()
    return _interact(session) if sys.stdin.isatty() else _script(session)


def _script(session: Session) -> int:
    """Carries on after an error, and fails at the end."""
    failed = False
    # A pipe is read as it comes, so that a program can hold a conversation over it.
    chunks = [sys.stdin.buffer.read()] if sys.stdin.seekable() else sys.stdin.buffer
    lines = (line for chunk in chunks for line in StringIO(decode(chunk, "The script"), None))
    for line, statement in split_statements(lines):
        try:
            if not _attempt(session, statement):
                notify(f"(The statement that ends at line {line} failed.)")
                failed = True
        except EOFError:
            break
    return int(failed)


def _interact(session: Session) -> int:
    from .prompt import ask_key, prompt_session

    session.ask, prompt, handed_back = ask_key, prompt_session(session), ""
    echo('Type "help" to see what can be asked, and Ctrl-D to leave.')
    while True:
        statement, typed, handed_back = "", handed_back, ""
        try:
            statement = prompt.prompt(default=typed)
            with _whole_imports():
                done = not first_word(statement) or _attempt(session, statement)
            if not done and is_definition(statement):
                notify("Mend it below, or press Ctrl-C to let it go.")
                handed_back = statement
        except KeyboardInterrupt:
            if statement:
                if session.base.workspace.progress:
                    session.base.workspace.progress(0, 0)  # takes down a progress bar
                notify("\nStopped.")
        except EOFError:
            return 0


def _attempt(session: Session, statement: str) -> bool:
    try:
        run_statement(session, statement)
        return True
    except (BrokenPipeError, EOFError):
        raise
    except ReportedError:
        pass
    except USER_ERRORS as error:
        notify(describe_error(error))
    except Exception as error:  # a bug in one statement must not cost the session
        notify(
            f"Internal error: {error!r}\nThis is a bug in aspectry. ASPECTRY_DEBUG=1 shows where."
        )
        if os.environ.get("ASPECTRY_DEBUG"):
            notify(traceback.format_exc())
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
