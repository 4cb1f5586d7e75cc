import json
from itertools import product

import pytest

from aspectry.dsl.examples import unmark
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.learning.parsed import ParsedGold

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
    return LearningTask(ParsedGold.parse(read_gold(cafe_file, "en"), MODEL), Rulebook(), "en", MODEL)
