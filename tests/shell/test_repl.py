"""The REPL through a real pseudo-terminal. The tests share one session, as a person's lines do."""

import os
import re
import shlex
import sys

import pytest

from aspectry import KnowledgeBase

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

RULES = "aspect Staff { keywords nurse }\naspect Price { keywords price }\n"
READY = "\x1b[?2004h"  # the prompt turns bracketed paste on as it starts to read keys
ESCAPES = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")
COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])(;\d+)*m")
# Spoils the text when it first sees it, and mends it when it is handed back.
EDITOR = """\
import pathlib, sys
path = pathlib.Path(sys.argv[1])
text = path.read_text()
path.write_text(text.replace("??", "") if "??" in text else text.replace(" }", ", fee ?? }"))
"""


class Terminal:
    def __init__(self, folder, **environment):
        self.folder = folder
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "LINES", "COLUMNS")
        }
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "aspectry", "--kb", str(folder)],
            env=inherited | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", **environment},
            dimensions=(40, 80),
            encoding="utf-8",
            timeout=120,
        )
        self.until(READY)

    def until(self, text):
        self.child.expect_exact(text)
        return ESCAPES.sub("", self.child.before)

    def type(self, keys):
        """What appears up to the next prompt."""
        self.child.send(keys)
        return self.until(READY)


@pytest.fixture(scope="module")
def repl(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("repl"), packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES)
    base.add(["The nurse was kind.", "The clerk was rude.", "The fee was high."])
    editor = shlex.join([sys.executable, "-c", EDITOR])
    terminal = Terminal(base.folder, VISUAL=editor, PAGER="sed s/^/paged:/")
    yield terminal
    terminal.child.close(force=True)


def test_tab_completes_a_name_from_the_knowledge_base(repl):
    repl.child.send("aspects where aspect=Sta")
    repl.until("Staff")
    assert "Price" not in repl.type("\t\r").rpartition("────")[2]


def test_a_definition_runs_over_lines_and_is_highlighted(repl):
    shown = repl.type("aspect Desk {\rkeywords clerk\r}\r")
    assert "...>" in shown
    assert "The [clerk] was rude." in shown
    assert COLOUR.search(repl.child.before.partition("Defined")[0])
    assert "0 gained, 1 lost" in repl.type("undo\r")


def test_a_rejected_definition_comes_back_to_be_mended(repl):
    assert 'Did you mean "Staff"?' in repl.type("aspect Desk { parent Staf }\r")
    assert "Defined aspect Desk" in repl.type("\x7f\x7ff }\r")
    assert "Dropped" in repl.type("drop Desk\r")


def test_text_rejected_from_the_editor_goes_back_to_it(repl):
    assert 'unexpected "?"' in repl.type("edit Price\r")
    assert "The [fee] was high." in repl.type("\r")
    assert "Undone" in repl.type("undo\r")


def test_one_key_keeps_a_draft(repl):
    assert "1 hit" in repl.type('draft "The [clerk] was rude."\r')
    assert "Defined rule clerk_rude" in repl.type("1")
    assert "Undone" in repl.type("undo\r")


def test_an_edit_in_another_editor_shows_its_effect_at_the_next_line(repl):
    (repl.folder / "rules" / "other.rules").write_text("aspect Manner { keywords rude }")
    assert "+ 1 Manner" in repl.type("lexicons\r")
    (repl.folder / "rules" / "other.rules").unlink()
    assert "- 1 Manner" in repl.type("lexicons\r")


def test_long_output_goes_to_the_pager_and_short_output_does_not(repl):
    assert "paged:" in repl.type("help\r")
    assert "paged:" not in repl.type("help undo\r")


def test_ctrl_c_stops_a_command_even_as_it_loads_and_the_session_goes_on(repl):
    fresh = Terminal(repl.folder)
    fresh.child.send('parse "The nurse was kind."\r')
    fresh.until("\x1b[?2004l")
    fresh.child.expect(pexpect.TIMEOUT, timeout=0.3)
    assert "Stopped." in fresh.type("\x03")
    assert "nsubj" in fresh.type('parse "The nurse was kind."\r')
    fresh.child.close(force=True)


def test_history_outlives_the_session_and_no_color_is_obeyed(repl):
    assert "Did you mean" in repl.type("rulez of old\r")
    fresh = Terminal(repl.folder, NO_COLOR="1")
    fresh.child.send("\x12of ol")
    fresh.until("rulez")
    fresh.type("\r\r")
    assert "rulez" in fresh.child.before
    fresh.type("show Nothing\raspect Lone { }\r")
    assert not COLOUR.search(fresh.child.before)
    fresh.until(READY)
    fresh.child.sendeof()
    fresh.child.expect(pexpect.EOF)
    assert fresh.child.wait() == 0
