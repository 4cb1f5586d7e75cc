import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.io.gold.texts import GoldCategory, GoldSet, GoldSpan, GoldText
from aspectry.engine.learning.metrics import evaluate, score
from aspectry.engine.learning.mistakes import list_mistakes
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.learning.predictions import pool_folds, predict
from aspectry.kb.scores import PRFScore, Rate, RuleScore

MODEL = "en_core_web_md"
BOOK = Rulebook.parse("""
    rule listed { match { w[lower in (soup, list, hat)] } extract w }
    rule subject { match { w[lower=soup, dep=nsubj] } extract w }
    rule idle { match { w[lower=zebra] } extract w }
""")


@pytest.fixture
def parsed(marked_file):
    path = marked_file(
        "The [soup] was hot.",
        "I ate the [soup] and left my hat.",
        "The [wine list] was in my hat.",
        "The [4]2 and [rice] were cold.",
    )
    return ParsedGold.parse(read_gold(path, "en"), MODEL)


def test_the_three_measures_count_spans_tokens_and_terms(parsed):
    scores = evaluate(BOOK, "en", parsed)
    assert scores.exact == PRFScore(2 / 5, 2 / 5, pytest.approx(2 / 5))
    assert scores.overlap == PRFScore(3 / 5, 3 / 5, pytest.approx(3 / 5))
    assert scores.weighted == PRFScore(2 / 4, 2 / 5, pytest.approx(4 / 9))  # "hat" costs only once
    assert (scores.implicit_recall, scores.polarity_accuracy, scores.categories) == (None,) * 3


def test_each_score_has_a_trivial_baseline(task_of):
    lines = ["The [wine list] was in my hat. # food", "It was slow. # service", "[Good]. # food"]
    scores = evaluate(BOOK, "en", task_of(lines).gold)
    assert scores.exact.baseline == scores.explicit_recall.baseline == 1 / 2
    assert scores.categories.baseline == pytest.approx(2 / 3)
    assert scores.unnamed_recall.baseline == 0


def test_each_rule_has_hits_errors_and_its_own_contribution(parsed):
    assert evaluate(BOOK, "en", parsed).rules == (
        RuleScore("idle", 0, 0, 0, 1 / 2),
        RuleScore("listed", 2, 3, 1, 3 / 7),
        RuleScore("subject", 1, 0, 0, 2 / 3),
    )


def test_mistakes_are_listed_in_context_with_the_unaligned_span(parsed):
    listed = list_mistakes(parsed, predict(BOOK, "en", parsed))
    assert [(m.line, m.kind, m.term) for m in listed] == [
        (2, "false hit", "hat"),
        (3, "miss", "wine list"),
        (3, "false hit", "list"),
        (3, "false hit", "hat"),
        (4, "unaligned", "4"),
        (4, "miss", "rice"),
    ]
    assert (listed[0].context, listed[0].rules) == (
        "I ate the soup and left my [hat].",
        ("listed",),
    )


def test_polarity_aspects_and_categories_are_scored_where_marked():
    book = Rulebook.parse("""
        aspect Food_Quality { keywords food }
        aspect Soup { parent Food_Quality keywords soup }
        aspect Price { clues dear }
        aspect Staff { clues slow }
        rule praise { match { w[lower=good] <-acomp- v -nsubj-> t } opinion w positive about t }
    """)
    food, price = GoldCategory("FOOD#QUALITY"), GoldCategory("price", named=False)
    texts = (
        GoldText("The soup was good.", (GoldSpan(4, 8, food.aspect, False, "positive"),), (food,)),
        GoldText("The rice was good.", (GoldSpan(4, 8, food.aspect, False, "positive"),), (food,)),
        GoldText("It is slow.", (GoldSpan(6, 10, "Speed", True, "negative"),)),
        GoldText("Too dear.", (), (price,)),
    )
    scores = evaluate(book, "en", ParsedGold.parse(GoldSet("made", texts), MODEL))
    assert (scores.explicit_recall, scores.implicit_recall) == (Rate(1, 2), Rate(1, 1))
    assert scores.polarity_accuracy == Rate(2, 3)  # the rice counts, though no rule extracts it
    assert (scores.aspect_accuracy, scores.clue_accuracy) == (Rate(1, 2), Rate(0, 1))
    assert (scores.categories.precision, scores.categories.recall) == (2 / 3, 2 / 3)
    assert scores.unnamed_recall == Rate(1, 1)


def test_a_subset_keeps_its_spans_without_parsing_again(parsed):
    part = parsed.subset(np.array([3, 0]))
    assert part.quote(part.terms) == ["rice", "soup"]
    assert [each.document for each in part.unaligned] == [0]


def test_pooled_folds_score_as_the_whole_but_each_pays_for_its_own_terms(parsed):
    folds = list(parsed.folds(2))
    assert [[t.line for t in part.gold.texts] for part in folds[0]] == [[3, 4], [1, 2]]
    pooled = score(parsed, pool_folds([predict(BOOK, "en", test) for _, test in folds]))
    assert pooled.exact == evaluate(BOOK, "en", parsed).exact
    assert pooled.weighted.precision == 2 / 5
    with pytest.raises(AspectryError, match="5 folds of 4 texts"):
        list(parsed.folds(5))
