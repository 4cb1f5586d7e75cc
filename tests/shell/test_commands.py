"""A command is declared once, and takes the same words on the command line and at the prompt."""

import shlex

import pytest

from aspectry.shell.commands.registry import all_commands, find_command


@pytest.fixture
def called(make_base, run, monkeypatch):
    """The parameters that a line gives its command, which must be the same in both places."""
    base, calls = make_base(), []
    for each in all_commands().values():
        if each.name not in ("query", "repl"):
            monkeypatch.setattr(each, "callback", lambda session, **given: calls.append(given))

    def call(line):
        results = run(*shlex.split(line), base=base), run(base=base, input=line)
        assert [result.stderr for result in results] == ["", ""]
        first, second = calls
        assert first == second
        return {name: str(value) if name == "output" else value for name, value in first.items()}

    return call


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("report -o out.html --no-quotes", {"output": "out.html", "quotes": False}),
        ('report "my page.html" without quotes', {"output": "my page.html", "quotes": False}),
        ("report where a=1 and b in (x, y) --title T", {"where": "a=1 and b in (x, y)"}),
        ('analyze --where "a=1 and b=2" --seed 3', {"where": "a=1 and b=2", "seed": 3}),
        (
            'analyze PAPER where text contains "a b"',
            {"method": "paper", "where": 'text contains "a b"'},
        ),
        ('compare "a>=1 and b=2" "a<1"', {"first": "a>=1 and b=2", "second": "a<1"}),
        ("compare a = 1 with b=2", {"first": "a = 1", "second": "b=2"}),
        ('peers "Stand by Me" by town', {"provider": "Stand by Me", "by": "town"}),
        ("peers Dr 2 --by town", {"provider": "Dr 2", "by": "town"}),
        ("probability of A given B, and not C?", {"aspect": "A", "given": ("B", "not C")}),
        ("independent A of B given C", {"aspect": "A", "other": "B", "given": ("C",)}),
        ("network n.bif where a=1", {"output": "n.bif", "where": "a=1"}),
        ('analyze where "Class Name"="Fine gauge"', {"where": '"Class Name"="Fine gauge"'}),
        ('suggest "Long wait"', {"aspect": "Long wait"}),
        ("network dot", {"format": "dot"}),
        ("suggest Staff limit 3", {"aspect": "Staff", "limit": 3}),
        ("suggest Staff --limit 3", {"aspect": "Staff", "limit": 3}),
        ("within a=1 show factors limit 2", {"where": "a=1", "query": "factors limit 2"}),
        ('add clues "help desk", to to Staff', {"kind": "clues", "words": ("help desk", "to")}),
        ("remove keyword clerk", {"words": ("clerk",)}),
        ("remove keywords", {"name": "keywords"}),
        ('why Staff on "On and on."', {"name": "Staff", "text": "On and on."}),
        ('try "It was --odd."', {"text": "It was --odd."}),
        ('find "out of pocket" limit 2', {"pattern": '"out of pocket"', "limit": 2}),
        ("find { a -amod-> b } by b.pos save as @x", {"node": "b.pos", "save": "x"}),
        ('draft "A [b] as c" implies B keep 1 as d', {"sentence": "A [b] as c", "new_name": "d"}),
        ("show @praise", {"name": "praise"}),
    ],
)
def test_a_line_means_the_same_in_a_shell_and_at_the_prompt(called, line, wanted):
    assert called(line).items() >= wanted.items()


@pytest.mark.parametrize(
    "each", [c for c in all_commands().values() if c.phrase], ids=lambda c: c.name
)
def test_the_example_of_a_phrase_is_understood(called, each):
    assert find_command(*each.example.split(" ", 1)) is each
    assert called(each.example)


def test_a_query_needs_no_quotes_in_a_shell_and_takes_a_format_at_the_prompt(make_base, run):
    base, line = make_base("aspect Staff { keywords nurse }"), "aspects limit 1 --format csv"
    assert run(*line.split(), base=base).stdout == run(base=base, input=line).stdout
    assert run(base=base, input=line).stdout.startswith("aspect,")


@pytest.mark.parametrize(
    "line",
    [
        'aspects where keyword="front desk"',
        'aspects where keyword contains "front desk" limit 1',
        'aspects where aspect="Front desk" and parent != "Front desk"',
        'aspects "where keyword contains front limit 1"',
    ],
)
def test_a_query_gets_back_the_quotes_that_the_shell_took(make_base, run, line):
    base = make_base('aspect FrontDesk { keywords "front desk" }')
    assert "FrontDesk" in run(*shlex.split(line), base=base).stdout


def test_help_starts_with_the_everyday_commands_and_cuts_no_line_short(run):
    page = run("--help").stdout
    everyday = page.partition("Everyday:\n")[2].partition("\n\n")[0].splitlines()
    names = [line.split()[0] for line in everyday if line[2] != " "]
    assert names[-4:] == ["add", "discover", "analyze", "report"]
    listed = (each for each in all_commands().values() if each.only != "repl")
    assert all(each.summary.replace(" ", "") in "".join(page.split()) for each in listed)


@pytest.mark.parametrize("format", ["turtle", "ntriples", "jsonld", "xml", "trig"])
def test_an_output_replaces_an_earlier_one_and_nothing_else(make_base, run, tmp_path, format):
    base, file = make_base("aspect Staff { keywords nurse }"), tmp_path / "reviews.csv"
    line = "export", "--format", format, "-o", file
    file.write_text("text\nPrecious.")
    assert "left alone" in run(*line, base=base).stderr
    assert file.read_text() == "text\nPrecious."
    assert run(*line, "--force", base=base).exit_code == 0
    base.add_words("Staff", ["clerk"])
    assert run(*line, base=base).exit_code == 0
    assert "clerk" in file.read_text()
    assert run("export", "-o", make_base(name="other").folder / "kb.ttl", base=base).exit_code == 1
