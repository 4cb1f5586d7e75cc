import csv
import io
import json
import re
import shlex
import subprocess
import sys

import pytest

from aspectry.engine.explain.trials import ParsedToken
from aspectry.kb.query.table import Table
from aspectry.shell.commands.registry import all_commands
from aspectry.shell.render import tables
from aspectry.shell.render.trees import draw_tree

RULES = """\
aspect Staff { keywords nurse }
rule described { match { thing[pos=NOUN] -amod-> quality } extract thing }
"""


@pytest.fixture
def base(make_base):
    base = make_base(RULES)
    base.add(["A kind nurse.", "A rude nurse and a rude \x1b[31m clerk.", "=1+1 good value"])
    return base


@pytest.mark.parametrize(
    "line",
    [
        "show described",
        'parse "A kind nurse."',
        'try "A kind nurse."',
        'why described on "A nurse."',
        "find nurse",
        "find described group by quality",
        'draft "A rude [clerk]."',
        "help find",
    ],
)
def test_a_verb_answers_in_every_format(run, base, line):
    table, as_json, as_csv = (run("query", line, "--format", f, base=base) for f in tables.FORMATS)
    assert (table.exit_code, as_json.exit_code, as_csv.exit_code) == (0, 0, 0)
    rows, records = json.loads(as_json.stdout), list(csv.DictReader(io.StringIO(as_csv.stdout)))
    assert [list(row) for row in rows] == [list(record) for record in records] != []
    assert " \n" not in table.stdout
    assert "\x1b" not in table.stdout


def test_an_edit_gives_its_effect_as_data_and_a_later_command_undoes_it(run, base):
    added = run("query", "add keyword clerk to Staff", "--format", "json", base=base)
    row = json.loads(added.stdout)[0]
    assert (row["change"], row["aspect"], row["mentions"]) == ("gained", "Staff", 1)
    assert "- 1 Staff" in run("query", "undo", base=base).stdout
    assert (base.folder / "rules" / "main.rules").read_text() == RULES


def test_counted_lemmas_are_saved_as_a_lexicon_that_is_never_overwritten(run, base):
    line = "find { _[word=nurse] -amod-> quality } group by quality save as traits"
    assert "2 matches in 2 reviews" in run("query", line, base=base).stdout
    assert {e.word for e in base.knowledge.rulebook.lexicons["traits"].entries} == {"kind", "rude"}
    assert "already a lexicon" in run("query", line, base=base).stderr


def test_a_draft_is_kept_by_its_number(run, base):
    run("query", 'draft "A rude [clerk]." as Staff keep 1 as clerks', base=base)
    assert base.annotate("A rude clerk.").mentions[0].aspect == "Staff"
    assert "clerks" in base.knowledge.rulebook.rules


def test_a_script_has_comments_and_long_definitions_and_outlives_its_errors(run, base):
    script = """\
# A heading.

# Braces in "{" and /{/ open nothing.
rule braces
{
  match { word[text="{" or text ~ /\\{/] }  # nor here {

  extract word
}
rulez
rule unclosed { match { a }
aspect Price { keywords price }
aspects where aspect=Price \\
  limit 1  # one is enough
"""
    result = run(base=base, input=script.replace("\n", "\r\n"))
    assert result.exit_code == 1
    assert 'Did you mean "rule" or "rules"?' in result.stderr
    assert "never closed" in result.stderr
    assert result.stdout.endswith("\nPrice\n")
    assert base.knowledge.rulebook.rules["braces"].comment.startswith("Braces in")
    assert run(base=base, input="rules\n\nexit\nnonsense\n").exit_code == 0


def test_a_bug_in_one_line_does_not_end_the_session(run, base, monkeypatch):
    monkeypatch.setattr(type(base), "parse", lambda self, text: 1 / 0)
    result = run(base=base, input='parse "x"\nrules\n')
    assert (result.exit_code, "described" in result.stdout) == (1, True)
    assert "Internal error" in result.stderr


def test_commands_run_at_the_prompt_and_their_failure_counts(run, base):
    assert "No problems." in run(base=base, input="check\n").stdout
    script = 'aspect Price { keywords price expect "A [fee]." }\naspectry test\n'
    result = run(base=base, input=script)
    assert (result.exit_code, "1 failed" in result.stdout) == (1, True)


def test_a_rejected_edit_is_kept_when_nobody_can_be_asked(run, base, monkeypatch):
    spoil = "import sys; open(sys.argv[1], 'a').write('precious')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", spoil]))
    result = run("query", "edit Staff", base=base)
    (kept,) = (base.folder / ".aspectry" / "edits").iterdir()
    assert (result.exit_code, kept.name in result.stderr) == (1, True)
    assert kept.read_text().endswith("precious")


def test_help_lists_every_verb_with_an_example(run, base):
    listed = run("query", "help", base=base).stdout
    assert all(each.example in listed for each in all_commands().values() if each.only != "shell")
    assert "Fields: id, polarity" in run("query", "help reviews", base=base).stdout


def test_listing_the_rules_loads_no_heavy_library(make_base):
    arguments = ["--kb", str(make_base(RULES).folder), "query", "rules"]
    code = (
        "import sys; from aspectry.shell.cli import cli\n"
        f"cli.main({arguments!r}, standalone_mode=False)\n"
        "print(sorted({'spacy', 'numpy', 'prompt_toolkit', 'pygments'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).endswith(b"[]\n")


def test_a_wide_table_fits_a_narrow_terminal_with_no_word_broken_or_lost(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    row = [
        "a_rather_long_name_of_a_rule",
        *(f"value{n}value" for n in range(8)),
        "many words " * 30,
    ]
    tables.print_table(Table.of("name a b c d e f g h text", [row]))
    lines = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()
    assert max(map(len, lines)) <= 80
    assert set(" ".join(row).split()) <= set(" ".join(lines).split())


def test_a_tree_joins_each_head_to_its_dependents():
    heads = {"The": 1, "nurse": 2, "was": 2, "kind": 2}
    words = [ParsedToken(n, w, w, "X", "X", "dep", heads[w], "", "") for n, w in enumerate(heads)]
    arcs = [line[:11].rstrip() for line in draw_tree(words).plain.splitlines()[1:]]
    assert arcs == ["  ┌─> The", "┌>└── nurse", "├──── was", "└───> kind"]


def test_reasons_are_defined_with_braces_and_queried_without(base, run):
    assert not run("query", 'reasons mine { reason "grim" { icky } }', base=base).exit_code
    assert list(base.knowledge.rulebook.reasons) == ["mine"]
    assert not run("query", 'reasons where reason="{"', base=base).exit_code


@pytest.mark.parametrize("verb", ["parse", "try"])
def test_an_invisible_text_is_refused(base, run, verb):
    assert "invisible" in run(verb, "\u200b", base=base).stderr
