"""The docs' rules load, and their commands, queries and programs run."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from aspectry import KnowledgeBase
from aspectry.examples.demo import build_demo
from aspectry.shell.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "examples" / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    base = build_demo(tmp_path_factory.mktemp("docs") / "aspectry-demo")
    base.analyze()
    return base


@pytest.fixture
def beside_demo(demo, tmp_path, monkeypatch):
    """A folder in which the demo has been run, so that running it again is quick."""
    shutil.copytree(demo.folder, tmp_path / demo.folder.name)
    monkeypatch.chdir(tmp_path)


RULES = [(page.name, text) for page in PAGES for text in blocks(page, "rules")]


@pytest.mark.parametrize(("page", "text"), RULES, ids=[page for page, _ in RULES])
def test_rules_load_and_their_examples_hold(make_base, page, text):
    base = make_base(text, "pt" if "não" in text else "en")
    assert base.check() == [] and base.test().failures == ()


@pytest.mark.parametrize(
    ("page", "start"),
    [
        ("docs/tutorial.md", "."),
        ("docs/how-to/findings.md", "."),
        ("docs/reference/rdf.md", "aspectry-demo"),
    ],
)
def test_commands_run(beside_demo, run, page, start):
    os.chdir(start)
    lines = re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M)
    assert lines
    for program, *arguments in (shlex.split(line, comments=True) for line in lines):
        if program == "aspectry":
            result = run(*arguments)
            assert result.exit_code == 0, result.output
        else:
            {"cd": os.chdir, "cp": shutil.copy}[program](*arguments)


def test_the_readmes_exchange_is_real(demo, run):
    (exchange,) = (text for text in blocks("README.md", "text") if text.startswith("aspectry> "))
    for turn in exchange.split("aspectry> ")[1:]:
        line, _, shown = turn.partition("\n")
        assert run("query", line, base=demo).stdout.split() == shown.split()


def test_queries_and_sparql_have_answers(demo):
    (queries,) = blocks("docs/reference/queries.md", "query")
    assert all(demo.query(query) or "learned" in query for query in queries.splitlines())
    assert all(map(demo.sparql, blocks("docs/reference/rdf.md", "sparql")))


def test_the_apis_programs_run(beside_demo, capsys):
    shutil.copy("aspectry-demo/synthetic-doctor-reviews.csv", "reviews.csv")
    for program in blocks("docs/reference/api.md", "python"):
        exec(program, {})
    assert "('receptionist', 'Staff')" in capsys.readouterr().out


def test_every_command_and_query_source_is_documented():
    commands, queries = (
        (ROOT / f"docs/reference/{n}.md").read_text("utf-8") for n in ("commands", "queries")
    )
    assert [
        c.title for c in cli.commands.values() if not re.search(f"`{c.title}[` ]", commands)
    ] == []
    assert [name for name in KnowledgeBase().sources() if f"`{name}`" not in queries] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
