import json
import subprocess
import sys
from random import Random
from xml.etree import ElementTree

import pytest

from aspectry.shell.cli import cli

RULES = """aspect Staff { keywords staff }
aspect Price { keywords price }
aspect Food { keywords food }
triple hunch { Staff -> Price -> Food }
"""


def write_reviews(path, worst=1):
    """Reviews that name the price are the unhappy ones."""
    rng, lines = Random(0), ["text,stars,date"]
    for number in range(300):
        named = [word for word in ("staff", "price", "food") if rng.random() < 0.4]
        unhappy = rng.random() < (0.7 if "price" in named else 0.15)
        verdict, stars = ("terrible", worst) if unhappy else ("excellent", 6 - worst)
        text = " and ".join(f"the {word}" for word in [*named, "visit", "day", "trip"][:4])
        lines.append(f"{text} was {verdict} {number},{stars},{2020 + number % 3}-01-02")
    path.write_text("\n".join(lines))
    return path


def rows(run, base, query):
    return json.loads(run("query", query, "--format", "json", base=base).stdout)


@pytest.fixture
def analysed(make_base, run, tmp_path):
    base = make_base(RULES)
    assert "Added 300 reviews" in run("add", write_reviews(tmp_path / "r.csv"), base=base).stdout
    assert run("analyze", base=base).exit_code == 0
    return base


def test_the_main_job_end_to_end(analysed, run):
    (factor,) = rows(run, analysed, "factors")
    assert (factor["aspect"], factor["effect"]) == ("Price", "negative")
    assert 1 < factor["ci_low"] < factor["odds_ratio"] < factor["ci_high"]
    (triple,) = rows(run, analysed, "rules where aspect=food and kind=triple")
    all_three = rows(run, analysed, "reviews where aspect=Staff and aspect=Price and aspect=Food")
    assert triple["reviews"] == len(all_three) > 0
    reviews = rows(run, analysed, "reviews where polarity=negative and date>=2022 limit 3")
    assert [(r["date"], "terrible" in r["text"]) for r in reviews] == [("2022-01-02", True)] * 3
    graph = (analysed.folder / "kb.ttl").read_bytes()
    run("analyze", base=analysed)
    assert (analysed.folder / "kb.ttl").read_bytes() == graph


def test_findings_are_stale_after_a_keyword_edit_but_not_after_a_comment(analysed, run):
    file = analysed.folder / "rules" / "main.rules"
    file.write_text("# A comment.\n" + RULES)
    assert not rows(run, analysed, "factors")[0]["stale"]
    file.write_text(RULES.replace("keywords food", "keywords food, meal"))
    assert rows(run, analysed, "factors")[0]["stale"]
    assert "Stale: the rules have changed" in run("query", "factors", base=analysed).stderr


def test_findings_are_stale_once_their_reviews_are_removed(analysed, run):
    assert run("remove", "r", base=analysed).exit_code == 0
    assert rows(run, analysed, "factors")[0]["stale"]


def test_a_clone_answers_queries_without_reviews_or_heavy_imports(analysed, tmp_path):
    (analysed.folder / "corpora").rename(tmp_path / "elsewhere")
    command = [sys.executable, "-X", "importtime", "-m", "aspectry", "query", "factors"]
    done = subprocess.run(command, cwd=analysed.folder, capture_output=True, text=True, check=True)
    assert "Price" in done.stdout and "stale" not in done.stdout
    imported = {line.rpartition(" ")[2] for line in done.stderr.splitlines()}
    assert "lark" in imported and not imported & {"spacy", "numpy", "pandas", "rdflib"}


def test_a_reversed_scale_stops_the_analysis_until_it_is_stated(make_base, run, tmp_path):
    base, file = make_base(RULES), write_reviews(tmp_path / "r.csv", worst=5)
    run("add", file, base=base)
    refused = run("analyze", base=base)
    assert refused.exit_code == 1 and "--scale 5..1" in refused.stderr
    run("add", file, "--scale", "5..1", base=base)
    run("analyze", base=base)
    assert rows(run, base, "factors")[0]["effect"] == "negative"


def test_a_word_that_defines_an_aspect_does_not_decide_its_tag(make_base):
    base = make_base(
        "aspect Helpfulness { keywords helpful }\n"
        "rule praise { match { word[lower in (helpful, great)] } opinion word positive }"
    )
    base.add(["She was helpful.", "She was great."])
    assert [row["polarity"] for row in base.query("reviews")] == ["objective", "positive"]


def test_extract_gives_a_line_for_each_review_with_offsets_into_its_text(make_base, run):
    lines = run(
        "extract", "-", base=make_base(RULES), input='text,n\n"😀 &amp; <br>staff",1\n,2\nNo.,3\n'
    )
    first, *others = map(json.loads, lines.stdout.splitlines())
    (mention,) = first["mentions"]
    assert first["text"][mention["start"] : mention["end"]] == mention["text"] == "staff"
    assert [(each["id"], each["mentions"]) for each in others] == [("2", []), ("3", [])]


def test_review_text_cannot_drive_the_terminal(make_base, run):
    base = make_base(RULES)
    base.add(["The staff \x1b]0;owned\x07 was [red]odd[/red] :smile:"])
    shown = run("query", "reviews", base=base).stdout
    assert "\x1b" not in shown and "[red]odd[/red] :smile:" in shown


def test_check_reports_every_problem_and_fmt_mends_layout(make_base, run):
    base = make_base("rule a { match { x -amdo-> y } extract z }\nlexicon b { c d }\n")
    checked = run("check", base=base)
    places = [line.partition(" ")[0] for line in checked.stderr.splitlines() if "rules:" in line]
    assert checked.exit_code == 1
    assert places == [f"rules/main.rules:{place}:" for place in ("1:21", "1:40", "2:15")]
    file = base.folder / "rules" / "main.rules"
    file.write_text("lexicon b{c,d} # Kept.")
    assert [run("fmt", *option, file).exit_code for option in (["--check"], [], ["--check"])] == [
        1,
        0,
        0,
    ]
    assert file.read_text() == "lexicon b { c, d }  # Kept.\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["query", "rules where"], "unfinished"),
        (["analyze"], "add"),
        (["define", 'lexicon a {{ "caf\udce9" }}'], "UTF-8"),
        (["export", "--format", "pdf"], "Choose from"),
        (["export", "-o", "{kb}/kb.ttl"], "part of the knowledge base"),
        (["export", "-o", "{kb}/no/such/folder.ttl"], "Cannot write"),
        (["init", "{kb}"], "already a knowledge base"),
        (["model", "nonsense"], "neither"),
        (["--kb", "{kb}/rules", "query", "rules"], "not a knowledge base"),
    ],
)
def test_a_failure_is_a_plain_message_and_a_status(make_base, run, arguments, words):
    base = make_base(RULES)
    result = run(*(each.format(kb=base.folder) for each in arguments), base=base)
    assert result.exit_code == 1 and words in result.stderr and result.stdout == ""


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_command_and_option_has_help(name):
    command = cli.get_command(None, name)
    options = (each for each in command.params if each.param_type_name == "option")
    assert command.help and all(option.help or option.hidden for option in options)


def test_the_shell_completes_commands():
    environment = {
        "_ASPECTRY_COMPLETE": "bash_complete",
        "COMP_WORDS": "aspectry ana",
        "COMP_CWORD": "1",
    }
    done = subprocess.run([sys.executable, "-m", "aspectry"], env=environment, capture_output=True)
    assert done.stdout.split() == [b"plain,analyze"]


def test_pack_puts_back_a_deleted_file_that_others_need(make_base, run):
    base = make_base(packs=["opinion"])
    (base.folder / "rules" / "sentiment.rules").unlink()
    assert "unknown lexicon" in run("query", "rules", base=base).stderr
    assert run("pack", "opinion", base=base).exit_code == run("check", base=base).exit_code == 0


def test_stock_phrases_in_different_files_are_different_reviews(make_base):
    base = make_base(RULES)
    base.add(["Great doctor", "Rude nurse", "Great doctor"], name="january")
    assert base.add(["Slow desk", "Great doctor", "Great doctor"], name="february").added == 3


def test_a_triple_of_an_unknown_aspect_is_reported_but_stops_nothing(analysed, run):
    (analysed.folder / "rules" / "later.rules").write_text("triple t { Staff -> Price -> Later }")
    assert 'unknown aspect "Later"' in run("check", base=analysed).stderr
    assert run("analyze", base=analysed).exit_code == 0


def test_the_git_hook_notices_a_deleted_rule_file(make_base, run, tmp_path):
    base = make_base(RULES)
    assert run("check", tmp_path).exit_code == 0
    (base.folder / "rules" / "main.rules").unlink()
    assert run("check", tmp_path).exit_code == 0
    assert "Staff" not in (base.folder / "kb.ttl").read_text("utf-8")


def test_printed_xml_keeps_characters_that_a_terminal_would_obey(make_base, run):
    base = make_base('lexicon a { "b\u202ec" }')
    printed = run("export", "--format", "xml", base=base).stdout
    assert "\u202e" not in printed
    assert "b\u202ec" in {each.text for each in ElementTree.fromstring(printed).iter()}
