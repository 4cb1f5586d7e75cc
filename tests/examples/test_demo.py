"""The planted truth, found again from the text alone, and the care of the demo's folder."""

import shlex
import shutil

import pytest
from click.testing import CliRunner

from aspectry import KnowledgeBase
from aspectry.examples.synthetic import Recipe, generate
from aspectry.shell.cli import cli

UNCOVERED = {"en": "Billing", "pt": "Estacionamento"}
TRIPLES = {
    "en": {"Appointment": "negative", "Concern": "positive", "Knowledge": "positive"},
    "pt": {"Banheiro": "negative", "Atendimento": "positive"},
}
both = pytest.mark.parametrize("language", ["en", "pt"])


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Runs the demo once for each language. Gives its knowledge base and what it printed."""
    built = {}

    def build(language):
        if language not in built:
            folder = tmp_path_factory.mktemp("demo") / "my demo"
            arguments = ["demo", str(folder), "--lang", language]
            result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            built[language] = KnowledgeBase(folder), result.stdout
        return built[language]

    return build


@pytest.fixture
def copy(demo, tmp_path):
    return shutil.copytree(demo("pt")[0].folder, tmp_path / "copy")


@both
def test_the_rules_find_the_planted_mentions(demo, language):
    found = {row["id"]: set(row["aspects"]) for row in demo(language)[0].query("reviews")}
    planted = [review.topics - {UNCOVERED[language]} for review in generate(Recipe.of(language))]
    right = sum(found[f"synthetic-{n:04}"] == topics for n, topics in enumerate(planted, 1))
    assert right > 0.97 * len(planted)


@both
def test_the_factors_are_the_planted_ones(demo, language):
    topics = dict(Recipe.of(language).topics)
    del topics[UNCOVERED[language]]
    found = {row["aspect"]: row for row in demo(language)[0].query("aspects")}
    assert {name: row["effect"] for name, row in found.items()} == {
        name: topic.effect for name, topic in topics.items()
    }
    for name, topic in topics.items():
        assert 0.65 < found[name]["odds_ratio"] / topic.odds_ratio < 1.5


@both
def test_the_links_are_the_planted_ones(demo, language):
    planted, edges = Recipe.of(language).links, demo(language)[0].query("edges")
    found = {frozenset((edge["source"], edge["target"])) for edge in edges}
    assert found == set(map(frozenset, planted))
    assert all((edge["source"], edge["target"]) in planted for edge in edges if edge["directed"])


@both
def test_the_triples_have_the_planted_polarity(demo, language):
    triples = demo(language)[0].knowledge.analysis.findings.triples
    assert {(triple.middle, triple.polarity) for triple in triples} >= TRIPLES[language].items()
    assert all(triple.mined for triple in triples)


def test_the_hotel_rules_pass_their_examples(demo):
    base = demo("pt")[0]
    result = base.test()
    assert result.passed and not result.failures and not base.check()


def test_the_demo_says_synthetic_and_its_suggestions_work(demo, run):
    printed = demo("en")[1]
    assert "synthetic" in printed.splitlines()[0]
    assert all(words in printed for words in ("wrong diagnosis", "are negative", "Northgate: "))
    commands = [shlex.split(line)[1:] for line in printed.splitlines() if " --kb " in line]
    queries = [command for command in commands if "query" in command]
    assert queries and all("Diagnosis" in run(*command).stdout for command in queries)


def test_a_second_run_keeps_the_language_and_every_edit(copy, run):
    mine = copy / "rules" / "hotels.rules"
    text = mine.read_text("utf-8") + "\naspect Garagem { keywords estacionamento, garagem }\n"
    mine.write_text(text, "utf-8")
    (copy / "hoteis-sinteticos.csv").write_text("my notes")
    assert run("demo", copy).exit_code == 0
    assert mine.read_text("utf-8") == text
    assert (copy / "hoteis-sinteticos.csv").read_text() == "my notes"
    assert KnowledgeBase(copy).query("factors where aspect=Garagem and effect=negative")


def test_synthetic_reviews_never_join_a_users_own(copy, run):
    base = KnowledgeBase(copy)
    base.remove("hoteis-sinteticos")
    base.add(["O quarto estava limpo.", "O chuveiro é ruim."], name="mine")
    assert "what you added: mine" in run("demo", copy).stdout
    assert [corpus.name for corpus in base.workspace.corpora().list()] == ["mine"]


def test_a_demo_in_another_language_is_refused(copy, run):
    result = run("demo", copy, "--lang", "en")
    assert result.exit_code == 1 and "Name a new folder" in result.stderr


def test_a_users_knowledge_base_is_left_alone(make_base, run):
    folder = make_base().folder
    before = sorted(folder.rglob("*")), (folder / "kb.ttl").read_bytes()
    result = run("demo", folder)
    assert result.exit_code == 1 and "did not make" in result.stderr
    assert (sorted(folder.rglob("*")), (folder / "kb.ttl").read_bytes()) == before
