import json
from itertools import product

import pytest

from aspectry.dsl.examples import unmark
from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.io.gold.texts import GoldCategory, GoldSet, GoldSpan, GoldText
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.nlp.parsing import parse_texts

MODEL = "en_core_web_md"


def _write(path, marked):
    records = (
        {"text": text, "spans": [{"start": start, "end": end} for start, end in spans]}
        for text, spans in map(unmark, marked)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


@pytest.fixture
def marked_file(tmp_path):
    """Writes sentences with spans in square brackets as a gold file."""
    return lambda *marked, name="marked.jsonl": _write(tmp_path / name, marked)


@pytest.fixture(scope="session")
def cafe_file(tmp_path_factory):
    """Synthetic gold data: subjects are aspects, and objects are not."""
    things, views = ["soup", "staff", "menu", "coffee", "music"], ["great", "awful", "fine", "bad"]
    others = ["umbrella", "newspaper", "bicycle", "ticket", "jacket", "map", "letter", "hat"]
    marked = []
    for number, (view, thing) in enumerate(product(views, things)):
        marked += [f"The [{thing}] was {view}.", f"I brought my {others[number % 8]}."]
    marked += ["The [wine list] was short.", "It was [dear]."]
    return _write(tmp_path_factory.mktemp("gold") / "cafe.jsonl", marked)


@pytest.fixture(scope="session")
def cafe_task(cafe_file):
    return LearningTask(
        ParsedGold.parse(read_gold(cafe_file, "en"), MODEL), Rulebook(), "en", MODEL
    )


def _text(line):
    """A marked sentence, then "# Category" for its category or "> Aspect" for a clue's aspect."""
    line, _, category = line.partition(" # ")
    line, _, implied = line.partition(" > ")
    text, spans = unmark(line)
    marked = tuple(GoldSpan(*span, implied or None, bool(implied)) for span in spans)
    return GoldText(
        text, marked, tuple(GoldCategory(each, None, bool(spans)) for each in category.split())
    )


@pytest.fixture(scope="session")
def task_of():
    def make(lines, given="", **more):
        gold = ParsedGold.parse(GoldSet("synthetic", tuple(map(_text, lines))), MODEL)
        return LearningTask(gold, Rulebook.parse(given), "en", MODEL, **more)

    return make


@pytest.fixture(scope="session")
def written():
    """The given rules, and the learned ones as read back from their text."""
    return lambda task, learned: Rulebook(
        task.given.files + Rulebook.parse("\n".join(map(print_definition, learned)), "new").files
    )


@pytest.fixture(scope="session")
def mentions():
    def find(book, text):
        annotation = Annotator(parse_texts([text], MODEL)).annotate(compile_rules(book, "en"))
        return [(m.text, m.aspect, m.implicit) for m in annotation.reviews([text], [0])[0].mentions]

    return find
