"""Advice, slices and questions, through the commands and the REPL's verbs."""

import csv
import json
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest

from aspectry import KnowledgeBase
from aspectry.kb.rdf.reading import from_turtle
from aspectry.shell.repl.interpreter import run_statement
from aspectry.shell.session import Session


@pytest.fixture
def ask(run):
    def rows(base, *arguments):
        result = run(*arguments, "--format", "json", base=base)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return rows


def test_analyze_ends_by_saying_where_to_look(run, clinic):
    findings, _, method = run("analyze", base=clinic).stdout.partition("\nMethod\n")
    assert "rude" in findings and "odds" not in findings and "odds ratio" in method
    assert method.splitlines()[-1].startswith('Next, "recommend Staff"')
    assert "Constant(1), the log odds that" in run("analyze", "paper", base=clinic).stdout


def test_recommend_ranks_complaints_and_quotes_real_reviews(run, ask, analysed):
    text = run("recommend", base=analysed).stdout
    assert text.index("1. Staff") < text.index("2. Waiting") < text.index("What comes together")
    assert len(text.splitlines()) <= 24
    items = ask(analysed, "recommend")
    texts = analysed.workspace.corpus().texts(range(600))
    parts = [part for item in items for quote in item["quotes"] for part in quote.split(" … ")]
    assert len(parts) >= 4
    assert all(any(part in text for text in texts) for part in parts)
    assert "rude" in items[0]["quotes"][0] and items[0]["reasons"][0] == "rude"
    assert "complain about Waiting rose" in items[1]["detail"]


def test_recommend_for_one_aspect_prints_as_csv(run, analysed):
    printed = run("query", "recommend waiting", "--format", "csv", base=analysed).stdout
    rows = list(csv.DictReader(printed.splitlines()))
    assert (rows[0]["kind"], rows[-1]["kind"]) == ("improve", "rule")
    assert all("Waiting" in row["aspects"] for row in rows)


def test_a_slice_is_stored_beside_the_overall_findings(run, ask, clinic):
    before = clinic.knowledge
    assert run("analyze", "--where", "town=north and date>=2020", base=clinic).exit_code == 0
    assert run("query", 'analyze where TOWN = "north" and date>=2020', base=clinic).exit_code == 0
    after = clinic.knowledge
    assert (after.analysis, after.files) == (before.analysis, before.files)
    assert [row["reviews"] for row in ask(clinic, "query", "slices")] == [150]
    rows = ask(clinic, "query", "within town=north and date>=2020 show aspects where aspect=Staff")
    query = "reviews where town=north and date>=2020 and aspect=Staff"
    assert rows[0]["reviews"] == len(clinic.query(query))
    run("query", "unslice town=north and date>=2020", base=clinic)
    assert clinic.knowledge == before


def test_a_slice_quotes_only_its_own_reviews(clinic):
    quotes = [q for item in clinic.recommend(where="town=south").items for q in item.quotes]
    own = {row["id"] for row in clinic.query("reviews where town=south")}
    assert quotes
    assert {quote.review for quote in quotes} <= own


def test_findings_survive_rdf_and_hold_no_review_text(clinic):
    overall, part = clinic.analyze(), clinic.analyze(where="town=south")
    turtle = (clinic.folder / "kb.ttl").read_text("utf-8")
    read = from_turtle(turtle, "kb.ttl")
    assert (read.analysis.findings, read.slices[0].findings) == (overall, part)
    assert overall.impacts and overall.trends
    assert "to us" not in turtle


def test_two_slices_are_compared(ask, analysed):
    rows = ask(analysed, "query", "compare town=north with town=south")
    higher = {(row["aspect"], row["measure"]): row["higher"] for row in rows}
    assert (higher["Staff", "complaint"], higher["Waiting", "complaint"]) == ("first", "neither")
    assert ask(analysed, "compare", "town=north") == rows
    assert "150 reviews are in both" in analysed.compare("town=north", "date>=2020").notes[1]


def test_a_provider_is_set_against_its_peers(ask, analysed):
    assert int(ask(analysed, "peers")[0]["provider"].split()[1]) % 2 == 0
    rows = ask(analysed, "query", 'peers "Dr 2" where town=north')
    assert {(row["reviews"], row["standing"]) for row in rows} == {(50, "typical")}
    assert ask(analysed, "peers", "--by", "town")[0]["provider"] == "north"


def test_trends_are_queried(analysed):
    rising = analysed.query("trends where direction=rising and measure=complaint")
    assert [row["aspect"] for row in rising] == ["Waiting"]
    years = analysed.query("periods where measure=negative")
    assert [(row["period"], row["reviews"]) for row in years][-1] == ("2021-Q2", 150)


def test_the_network_answers_questions(ask, analysed):
    (row,) = ask(analysed, "query", "probability of staff given Waiting, not preço")
    assert row["given"] == ["Waiting", "not Preço"]
    assert row["overall"] == pytest.approx(
        analysed.query("aspects where aspect=Staff")[0]["frequency"], abs=0.01
    )
    assert ask(analysed, "probability", "Staff", "given", "Waiting", "and", "not", "Preço") == [row]
    assert ask(analysed, "independent", "Staff,", "Preço", "given", "Waiting")[0]["independent"]


def test_the_network_is_written_in_the_format_of_its_file(run, analysed, tmp_path):
    from pgmpy.readwrite import BIFReader

    for name in ("n.svg", "n.dot", "n.bif"):
        assert run("network", "-o", tmp_path / name, base=analysed).exit_code == 0
    assert "Preço" in "".join(ElementTree.parse(tmp_path / "n.svg").getroot().itertext())
    assert (tmp_path / "n.dot").read_text("utf-8").startswith("digraph")
    model = BIFReader(string=(tmp_path / "n.bif").read_text("utf-8")).get_model()
    assert model.check_model()
    assert {"Staff", "Waiting", "Preço"} <= set(model.nodes)


def test_stale_findings_say_so_wherever_they_are_shown(run, ask, clinic, edit):
    clinic.analyze(where="town=south")
    lines = "recommend|priorities|impacts|trends|periods|triples|slices|probability of Staff"
    lines = [*lines.split("|"), "independent Staff, Waiting", "within town=south show factors"]
    assert not any(ask(clinic, "query", line)[0]["stale"] for line in lines)
    edit(clinic)
    assert all(ask(clinic, "query", line)[0]["stale"] for line in lines)
    assert run("recommend", base=clinic).stdout.startswith("Stale: the rules have changed")
    assert not any(item.reasons or item.quotes for item in clinic.recommend().items)
    assert all("Stale" in clinic.network(format) for format in ("svg", "dot", "bif"))
    clinic.analyze()
    assert not clinic.recommend().stale
    assert any(item.reasons for item in clinic.recommend().items)
    assert 'Run "aspectry analyze --where town=south"' in clinic.recommend(where="town=south").stale


def test_a_clone_without_reviews_still_advises(run, ask, clinic):
    clinic.analyze(where="town=south")
    shutil.rmtree(clinic.folder / "corpora")
    result = run("recommend", "--where", "town=south", base=clinic)
    assert "1. " in result.stdout
    assert "no quotes" in result.stderr
    assert not ask(clinic, "probability", "Staff")[0]["stale"]


def test_without_opinion_rules_it_says_how_to_get_them(run, clinic, edit):
    edit(clinic, "opinion word from @tone", "")
    assert "aspectry pack opinion" in run("analyze", base=clinic).output
    assert "aspectry pack opinion" in run("recommend", base=clinic).output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("recommend Staf", 'Did you mean "Staff"'),
        ("analyze where twon=north", 'Did you mean "town"'),
        ("analyze where town=west", "Widen the filter"),
        ("analyze where town=north limit 3", 'unexpected "limit"'),
        ("analyze where", 'must follow "where"'),
        ("within town=north show reviews", 'no "reviews"'),
        ("unslice town=north", "No slice"),
        ("compare town=north with town=north", "0 reviews of its own"),
        ("peers Nobody", "provider"),
        ("probability of Staff given Waiting, not Waiting", "once"),
        ("probability of Staff given waiting, not Waiting", "once"),
        ("independent Staff", "Write: independent ASPECT, ASPECT"),
        ("network picture.png", ".svg, .dot or .bif"),
    ],
)
def test_a_slip_is_explained(run, analysed, line, message):
    result = run("query", line, base=analysed)
    assert result.exit_code == 1
    assert message in result.stderr


def test_advice_needs_an_analysis(run, make_base):
    assert 'Run "aspectry analyze"' in run("recommend", base=make_base()).stderr


def test_staff_complaints_go_with_a_low_staff_score_in_real_reviews(real_data, tmp_path):
    import pandas as pd

    scores = ["staff", "punctuality", "helpfulness", "knowledge"]
    reviews = pd.read_csv(real_data / "doctors" / "reviews.csv").dropna(subset=scores)
    reviews = reviews[reviews[scores].min(axis=1) < 4].sample(400, random_state=0)
    base = KnowledgeBase.create(tmp_path, "en", ["doctors", "opinion"])
    base.add(reviews, name="doctors", id="review_id", workers=1)
    ids = {row["review"] for row in base.query("mentions where aspect=Staff and polarity=negative")}
    complains = reviews.review_id.astype(str).isin(ids)
    gaps = reviews[complains][scores].mean() - reviews[~complains][scores].mean()
    assert gaps.idxmin() == "staff"
    assert gaps["staff"] < -0.5


def test_a_triple_shows_as_a_sentence_with_a_quote(run, analysed):
    shown = run("show", "hunch", base=analysed).stdout
    assert "that mention Staff, Waiting and Preço" in shown and "your own hypothesis" in shown
    assert "The price was fine" in shown


def test_the_rules_of_an_aspect_fit_a_terminal_with_no_blank_column(analysed, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    run_statement(Session(analysed), "rules where aspect=Staff")
    out, err = capsys.readouterr()
    words, triples = re.sub(r"\x1b\[[\d;]*m", "", out).split("\n\n")
    assert max(map(len, (words + "\n" + triples).splitlines())) <= 80
    assert re.search(r"Staff.keywords +(nega|posi)tive \d+%", words) and "lift" not in words
    assert re.search(r"hunch +\w+ \d+%.*\n  Staff -> Waiting -> Preço", triples)
    assert "lift: " in err


def test_advice_is_in_the_language_of_the_base(run, make_base):
    base = make_base("aspect Entrega { keywords entrega }", "pt")
    base.add([{"text": f"A entrega {n}.", "rating": 1 + n % 5} for n in range(20)], workers=1)
    base.analyze()
    assert run("recommend", base=base).stdout.startswith("De 20 avaliações")
    assert run("recommend", "--lang", "en", base=base).stdout.startswith("Of 20 reviews")
