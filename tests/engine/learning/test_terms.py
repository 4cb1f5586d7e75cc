import json
import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from itertools import permutations, product

import pytest

from aspectry.dsl.check import check
from aspectry.dsl.examples import unmark
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.learning.default import learn
from aspectry.engine.learning.metrics import evaluate
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.learning.terms.folds import FoldedGold
from aspectry.engine.learning.terms.learner import learn_terms
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.examples import run_examples
from aspectry.engine.nlp.models import DEFAULT_MODELS
from aspectry.engine.nlp.parsing import parse_texts

DISHES = "soup pizza pasta salad steak bread cake rice curry sushi burger pie cheese fish".split()  # noqa: SIM905
THINGS = ["umbrella", "newspaper", "bicycle", "ticket", "jacket", "map", "letter", "sister"]
VIEWS = ["great", "awful", "fine"]


def bistro():
    """Synthetic. A table is an aspect only as a subject, and a compound is one term."""
    lines = [f"The [{dish}] was {view}. # food" for dish, view in product(DISHES, VIEWS)]
    lines += [f"I liked the [tomato {dish}]. # food" for dish in DISHES[:5]]
    lines += [f"I liked the [lemon {dish}]. # food" for dish in DISHES[5:10]]
    lines += [f"The [waiter] was {view}. # service" for view in VIEWS * 3]
    lines += [f"I brought my {thing}." for thing in THINGS * 4]
    lines += [f"The [table] was {view}. # ambience" for view in VIEWS * 4]
    lines += [f"I left my {thing} on a table." for thing in THINGS * 4]
    lines += ["It is overpriced. # price", "So overpriced! # price"] * 4
    lines += ["The [fruit of the day] was fine. # food"] * 3
    random.Random(0).shuffle(lines)
    return lines


@pytest.fixture(scope="module")
def task(task_of):
    return task_of(bistro())


@pytest.fixture(scope="module")
def book(task, written):
    return written(task, learn(task))


def assert_sound(book, task):
    assert check(book) == []
    run = run_examples(
        book, compile_rules(book, task.language), lambda texts: parse_texts(texts, task.model)
    )
    assert run.failures == ()
    assert 0 < len(book.rules) <= min(run.passed, 60)


def test_every_rule_is_measured_and_passes_on_a_gold_sentence(book, task):
    assert_sound(book, task)
    texts = {text.text for text in task.gold.gold.texts}
    for rule in book.rules.values():
        assert re.search(r"\d", rule.comment)
        assert unmark(rule.examples[0].text)[0] in texts


def test_context_decides_a_word_that_is_only_sometimes_an_aspect(book, mentions):
    assert mentions(book, "The table was dirty.")[0][0] == "table"
    assert "table" not in [text for text, *_ in mentions(book, "I left my hat on a table.")]


def test_a_term_grows_over_a_new_compound_and_keeps_its_category(book, mentions):
    assert mentions(book, "I liked the onion soup.") == [("onion soup", "Food", False)]


def test_a_known_phrase_is_found_whole(book, mentions):
    assert mentions(book, "We chose the fruit of the day.")[0][0] == "fruit of the day"


def test_a_plural_that_is_a_term_does_not_make_its_singular_one(task_of, written, mentions):
    task = task_of(["I like the [drinks].", "I like the [drinks].", "I like the drink."] * 8)
    book = written(task, learn(task))
    assert mentions(book, "I like the drinks.") == [("drinks", None, False)]
    assert mentions(book, "I like the drink.") == []


def test_letter_case_is_no_feature(book, mentions):
    assert mentions(book, "The SOUP was great.") == [("SOUP", "Food", False)]
    for rule in book.rules.values():
        assert not re.search(r"\b(text|shape|tag)\b ?(=|!|in|~)|pos!?=(NOUN|PROPN)", rule.source)


def test_a_sentence_with_no_target_gets_its_category_from_a_clue(book, mentions):
    assert mentions(book, "Way too overpriced.") == [("overpriced", "Price", True)]


def test_given_rules_are_kept_and_only_what_they_miss_is_learned(task_of, written, mentions):
    lines = [f"The [{thing}] was {view}." for thing, view in product(["soup", "waiter"], VIEWS * 3)]
    assert learn(task_of(lines, "aspect Meal { keywords soup, waiter }")) == []
    task = task_of(lines, "aspect Meal { keywords soup } lexicon sure_words { other }")
    book = written(task, learn(task))
    assert_sound(book, task)
    found = mentions(book, "The soup and the waiter were slow.")
    assert found == [("soup", "Meal", False), ("waiter", None, False)]


def test_a_clue_is_given_the_defined_aspect_that_it_is_most_like(task_of, written, mentions):
    lines = ["It is [expensive].", "They were [rude].", "I went home."] * 6
    task = task_of(lines, "aspect Price { keywords costly } aspect Manner { keywords impolite }")
    book = written(task, learn(task))
    assert mentions(book, "It was expensive.") == [("expensive", "Price", False)]
    assert mentions(book, "He is rude.") == [("rude", "Manner", False)]


@pytest.fixture(scope="module")
def menu_task(task_of):
    """No dish recurs, so a dictionary finds nothing new."""
    more = "lasagna risotto ravioli gnocchi omelette noodles salmon tacos waffles pancakes".split()  # noqa: SIM905
    lines = [f"We had [{dish}]." for dish in (*DISHES, *more)]
    lines += [f"We had {thing}s." for thing in THINGS * 3]
    random.Random(0).shuffle(lines)
    return task_of(lines)


def test_the_library_offers_words_that_are_like_the_terms(menu_task, written):
    book = written(menu_task, learn(menu_task))
    assert "burrito" in {entry.word for entry in book.lexicons["similar_words"].entries}


def test_stored_reviews_offer_words_but_no_names(menu_task, written):
    stored = parse_texts(["Alfredo served some tasty ragout and a hammer."] * 2, menu_task.model)
    book = written(menu_task, learn(replace(menu_task, unlabelled=stored)))
    assert "ragout" in {entry.word for entry in book.lexicons["similar_words"].entries}
    assert "alfredo" not in {e.word for lexicon in book.lexicons.values() for e in lexicon.entries}


def test_two_terms_join_over_a_word_where_the_gold_data_joins_them(task_of, written, mentions):
    pairs = list(permutations(DISHES[:7], 2))
    lines = [f"I liked the [{a} with {b}]." for a, b in pairs[1::2]]
    lines += [f"I had the [{a}] after the [{b}]." for a, b in pairs]
    random.Random(0).shuffle(lines)
    task = task_of(lines)
    book = written(task, learn(task))
    assert mentions(book, "I liked the soup with pizza.")[0][0] == "soup with pizza"
    assert len(mentions(book, "I had the soup after the pizza.")) == 2


def test_a_repeated_text_is_held_out_with_its_twin(task_of):
    lines = [f"We had [{dish}]." for dish in DISHES]
    data = FoldedGold(task_of([*lines, *map(str.upper, lines)]))
    first, second = data.fold[data.tokens.bounds[:-1]].reshape(2, -1).tolist()
    assert first == second
    assert len(set(first)) > 1


def test_a_closed_set_of_terms_gives_the_plain_dictionary(task_of):
    lines = [f"The [{dish}] was {view}." for dish, view in product(DISHES[:4], VIEWS * 3)]
    lines += [f"The {dish} was {view}." for dish, view in product(DISHES[4:], VIEWS)]
    random.Random(0).shuffle(lines)
    rule, lexicon = learn(task_of(lines))
    assert (rule.name, {entry.word for entry in lexicon.entries}) == ("marked_term", {*DISHES[:4]})


def test_gold_data_with_no_implicit_spans_gives_no_implicit_mentions(task_of, written, mentions):
    task = task_of(["It is [cheap].", "It [boots] fast.", "The [screen] is mine."] * 6)
    found = mentions(written(task, learn(task)), "It is cheap, and it boots.")
    assert found == [("cheap", None, False), ("boots", None, False)]


def test_rules_share_their_growth_and_have_short_names_and_a_sentence(book):
    assert book.patterns["whole_term"].growths
    for rule in book.rules.values():
        assert len(rule.name) <= 40
        assert rule.comment.startswith("Finds ")
        assert not rule.actions[0].growths


@pytest.mark.parametrize(
    "lines",
    [
        ["The [soup] was cold."],
        ["[Soup]"],
        ["The [wine list] was short.", "It was [cheap]."],
        ['A "[soup]" [[sic]] \\ # no.', "The [rule] and the [match] were {fine}."],
        ["I went. The [soup] was cold. I left."],
    ],
)
def test_a_tiny_gold_file_gives_rules_that_find_its_terms(lines, task_of, written):
    task = task_of(lines)
    book = written(task, learn(task))
    assert_sound(book, task)
    assert evaluate(book, "en", task.gold).exact.recall == 1


def test_the_rules_are_the_same_under_any_hash_seed(tmp_path):
    path = tmp_path / "gold.jsonl"
    records = (
        (*unmark(line.partition(" # ")[0]), line.partition(" # ")[2]) for line in bistro()[:30]
    )
    path.write_text(
        "\n".join(
            json.dumps(
                {
                    "text": text,
                    "spans": [{"start": a, "end": b, "aspect": aspect} for a, b in spans],
                }
            )
            for text, spans, aspect in records
        )
    )
    script = (
        "import sys, aspectry; base = aspectry.KnowledgeBase.create(sys.argv[1], 'en');"
        "base.learn(sys.argv[2])"
    )
    for seed in "12":
        command = [sys.executable, "-c", script, tmp_path / seed, path]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    first, second = ((tmp_path / seed / "rules" / "learned.rules").read_text() for seed in "12")
    assert "aspect Food" in first
    assert first == second


@pytest.mark.parametrize(
    ("file", "language", "texts", "floor"),
    [
        ("gold-formats/absapt-train.csv", "pt", 90, 0.69),
        ("semeval2014/Restaurants_Train_v2.xml", "en", 450, 0.7),
    ],
)
def test_real_reviews_give_sound_rules_that_carry_over(
    real_data, written, task, file, language, texts, floor
):
    gold, model = read_gold(real_data / file, language), DEFAULT_MODELS[language]
    training, test = next(ParsedGold.parse(replace(gold, texts=gold.texts[:texts]), model).folds(3))
    real = LearningTask(training, task.given, language, model)
    book = written(real, learn_terms(real))
    assert_sound(book, real)
    assert evaluate(book, language, test).exact.f1 > floor
