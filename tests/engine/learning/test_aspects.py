"""Learning aspects from labels that have no spans."""

import csv
import json
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from aspectry import AspectryError
from aspectry.engine.learning import vocabulary
from aspectry.engine.learning.default import learn
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.nlp.embeddings import EncoderUnavailable
from aspectry.engine.nlp.parsing import parse_texts

SYNTHETIC = {
    "Price": ["It was expensive", "The price is high", "It costs too much", "Cheap and a bargain"],
    "Staff": ["The waiter was rude", "A friendly waitress", "The staff ignored us", "Kind people"],
    "": ["We came by bus", "It rained", "My sister chose it", "We went home"],
}
ENDINGS = ["", " on Monday", " today", " again", " this time"]


@pytest.fixture
def table(tmp_path):
    with (path := tmp_path / "topics.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "Price", "Staff"])
        for topic, ending in product(SYNTHETIC, ENDINGS):
            marks = ["mention" * (topic == each) for each in ("Price", "Staff")]
            writer.writerows([f"{text}{ending}. We left.", *marks] for text in SYNTHETIC[topic])
    return path


def aspects(base, text):
    return {mention.aspect for mention in base.annotate(text).mentions}


def test_a_table_of_topics_gives_scorecards_that_reach_new_words(make_base, table, run):
    base = make_base()
    learned = base.learn(table)
    assert (learned.aspects, learned.scores.categories.f1) == (("Price", "Staff"), 1)
    assert aspects(base, "The fee was over my budget.") == {"Price"}
    assert aspects(base, "We left by bus.") == set()
    assert (base.check(), base.format(write=False)) == ([], [])
    shown = run("evaluate", table, base=base).stdout
    assert "baseline" in shown
    assert "exact span" not in shown
    scores = json.loads(run("evaluate", table, "--format", "json", base=base).stdout)
    assert scores["topics"]["Price"] == {"precision": 1, "recall": 1, "f1": 1, "baseline": 0.5}


def test_mistakes_name_the_topic(make_base, table):
    found = make_base("aspect Price { clues expensive, bus }").evaluate(table).mistakes
    assert {(m.kind, m.term) for m in found} == {
        ("false hit", "Price"),
        ("miss", "Price"),
        ("miss", "Staff"),
    }


def test_an_aspect_of_ones_own_gains_a_child_and_a_deleted_one_stays_deleted(make_base, table):
    base = make_base(own := "aspect Price { keywords price }\n")
    assert base.learn(table).aspects == ("PriceClues", "Staff")
    assert (base.folder / "rules" / "main.rules").read_text() == own
    assert aspects(base, "It was expensive.") == {"PriceClues"}
    base.drop("Staff")
    assert base.learn(table).aspects == ("PriceClues",)


def test_an_edited_scorecard_stands(make_base, table):
    base = make_base()
    base.learn(table)
    base.remove_words(["expensive"], "Price")
    edited = base.knowledge.rulebook.aspects["Price"]
    assert base.learn(table).aspects == ("Staff",)
    assert base.knowledge.rulebook.aspects["Price"] == edited


def test_entities_become_parents_even_where_their_labels_are_split(task_of):
    lines = [f"The room was {word}. # ROOM#{word.upper()}" for word in ("big", "hot", "dark")] * 3
    lines += ["It was tasty. # FOOD#QUALITY", "Huge portions. # FOOD#SIZE", "We left."] * 8
    task = task_of(lines)
    book = task.given.plus(learn(task))
    parents = {name: aspect.parent for name, aspect in book.aspects.items()}
    assert parents == {"Food": None, "FoodQuality": "Food", "FoodSize": "Food", "Room": None}
    assert max(book.aspects["Room"].weights, key=lambda entry: entry.score).word == "room"
    assert evaluate(book, "en", task.gold).categories.precision == 1


def test_a_label_of_a_long_text_goes_to_the_sentences_that_earned_it(task_of):
    fillers = SYNTHETIC[""]
    lines = [
        f"{fillers[n % 4]}. {text}{end}. {fillers[n // 4 % 4]}. # {topic}"
        for topic in ("Price", "Staff")
        for n, (text, end) in enumerate(product(SYNTHETIC[topic], ENDINGS))
    ]
    task = task_of(lines)
    book = task.given.plus(learn(task))
    sentences = task_of([f"{text}. # {topic}" for topic in SYNTHETIC for text in SYNTHETIC[topic]])
    assert evaluate(book, "en", sentences.gold).categories.f1 == 1
    clues = {entry.word for aspect in book.aspects.values() for entry in aspect.weights}
    assert clues.isdisjoint({"the", "be", "we", "it", "a", "and", "by"})


def test_a_homonym_brings_no_words_from_the_library_and_no_phrase_is_needless(task_of):
    labelled = ["The keyboard broke # Keyboard", "A fine keyboard # Keyboard", "We went home #"]
    task = task_of([line.replace(" #", f"{end}. #") for line in labelled for end in ENDINGS * 8])
    clues = {entry.word for entry in learn(task)[0].weights}
    assert {word for word in clues if "keyboard" in word or word in ("piano", "guitar")} == {
        "keyboard"
    }


def test_other_is_what_no_aspect_finds_and_needs_no_clues(task_of):
    lines = [(text, topic or "Other") for topic in SYNTHETIC for text in SYNTHETIC[topic]]
    task = task_of([f"{text}{end}. # {topic}" for text, topic in lines for end in ENDINGS])
    book = task.given.plus(learn(task))
    assert not book.aspects["Other"].weights
    new = task_of(["Penguins swim. # Other", "The waiter sighed. # Staff"]).gold
    assert evaluate(book, "en", new).categories.f1 == 1


def test_learning_goes_on_without_the_encoder(make_base, table, monkeypatch, caplog):
    def fail(texts, language):
        raise EncoderUnavailable("Could not fetch the encoder.")

    monkeypatch.setattr(vocabulary, "embed", fail)
    monkeypatch.setattr(vocabulary, "_has_encoder", cache(vocabulary._has_encoder.__wrapped__))
    assert make_base().learn(table).scores.categories.f1 == 1
    assert caplog.text.count("Going on without it") == 1


def test_many_sentences_are_divided_among_teachers(make_base, table, monkeypatch):
    monkeypatch.setattr("aspectry.engine.learning.teacher.MOST_SENTENCES", 50)
    assert make_base().learn(table).scores.categories.f1 == 1


def test_stored_reviews_lend_words_but_no_names(task_of):
    task = task_of(
        [f"{text}{end}. # {t}" for t in SYNTHETIC for text in SYNTHETIC[t] for end in ENDINGS]
    )
    stored = parse_texts(
        ["Our barmaid Gertrude was rude.", "Thanks to the barmaid."] * 9, task.model
    )
    staff = next(each for each in learn(replace(task, unlabelled=stored)) if each.name == "Staff")
    assert {entry.word for entry in staff.weights} & {"barmaid", "gertrude"} == {"barmaid"}


def test_too_few_labels_are_refused(task_of):
    with pytest.raises(AspectryError, match="no topic with 5 texts"):
        learn(task_of(["It was dear. # Price", "We left."]))
