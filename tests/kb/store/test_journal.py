"""Real processes are stopped at every step of a change, and work on one folder at once."""

import errno
import multiprocessing
import os
import shutil
import signal
import sys
from itertools import count

import pytest

from aspectry.kb.edits.files import append_sources, with_texts
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.store.store import Store

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="forks its victims, to be quick"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]

OLD = {"rules/a.rules": "lexicon a { old }\n", "rules/b.rules": "lexicon b { old }\n"}
NEW = {"rules/a.rules": "lexicon a { new }\n", "rules/c.rules": "lexicon c { new }\n"}
WRITERS = {"Store.create", "Store.update", "Journal.locked", "Journal.commit", "Journal._finish"}


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def in_process(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def stopped_at(step, stop, work):
    """Runs `work` in a process that is stopped at a line of the `WRITERS`. Says if it was."""

    def victim():
        lines = count()

        def trace(frame, event, _):
            if event == "line" and next(lines) == step:
                stop()
            return trace if frame.f_code.co_qualname in WRITERS else None

        sys.settrace(trace)
        try:
            work()
        finally:
            os._exit(next(lines) > step)

    process = in_process(victim)
    process.join()
    return process.exitcode != 0


def state(folder):
    """The rules, once it is known that the graph and the files agree on them."""
    texts = {file.name: file.text for file in Store(folder).read().files}
    assert texts == {f"rules/{path.name}": path.read_text() for path in folder.glob("rules/*")}
    return texts


@pytest.fixture
def original(tmp_path):
    Store(tmp_path / "original").create(with_texts(Knowledge("en", "none"), OLD))
    return tmp_path / "original"


@pytest.mark.parametrize(("stop", "stride"), [(kill, 1), (interrupt, 3), (fill_disk, 3)])
def test_a_stopped_change_leaves_the_old_state_or_the_new(original, tmp_path, stop, stride):
    def change(knowledge):
        return with_texts(knowledge, NEW | {"rules/b.rules": None})

    outcomes = []
    for step in count(0, stride):
        folder = shutil.copytree(original, tmp_path / str(step))
        if not stopped_at(step, stop, lambda: Store(folder).update(change)):  # noqa: B023
            break
        outcomes.append(state(folder))
    assert step > 80
    if stop is fill_disk:  # the store may get over the error, and finish the change
        outcomes.sort(key=NEW.__eq__)
    assert outcomes == [OLD] * outcomes.count(OLD) + [NEW] * outcomes.count(NEW)
    assert OLD in outcomes and NEW in outcomes


def test_a_killed_start_can_be_started_again(tmp_path):
    knowledge = with_texts(Knowledge("en", "none"), OLD)
    for step in count(0, 2):
        store = Store(tmp_path / str(step))
        if not stopped_at(step, kill, lambda: store.create(knowledge)):  # noqa: B023
            break
        if not store.exists:
            store.create(knowledge)
        assert state(store.folder) == OLD
    assert step > 50


def test_commands_and_an_editor_at_work_together_lose_no_update(original):
    def command(name):
        for number in range(15):
            text = f"lexicon {name}{number} {{ word }}"
            Store(original).update(lambda k: append_sources(k, "rules/a.rules", [text]))  # noqa: B023

    def editor():
        for number in range(30):
            (original / "saving").write_text(f"lexicon b {{ word{number} }}\n")
            (original / "saving").replace(original / "rules" / "b.rules")
            Store(original).read()

    workers = [
        in_process(editor),
        in_process(lambda: command("x")),
        in_process(lambda: command("y")),
    ]
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0, 0]
    texts = state(original)
    assert texts["rules/a.rules"].count("lexicon") == 31 and "word29" in texts["rules/b.rules"]
