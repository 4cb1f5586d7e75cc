import csv
import io
from dataclasses import replace

import pytest

from aspectry.examples.synthetic import RECIPES, Recipe, as_csv, generate


@pytest.fixture(params=list(RECIPES))
def recipe(request):
    return replace(Recipe.of(request.param), reviews=400)


def test_the_seed_alone_decides_the_reviews(recipe):
    assert list(generate(recipe, 1)) == list(generate(recipe, 1)) != list(generate(recipe, 2))


def test_reviews_vary_and_show_no_template(recipe):
    texts = [review.text for review in generate(recipe)]
    lengths = sorted(len(text.split()) for text in texts)
    assert len(set(texts)) > 0.98 * len(texts)
    assert lengths[0] > 0 and lengths[-40] > 2 * lengths[40]
    assert not set("".join(texts)) & set("[]{}|*")


def test_every_row_says_that_it_is_synthetic(recipe):
    rows = list(csv.DictReader(io.StringIO(as_csv(recipe, generate(recipe)))))
    assert len(rows) == recipe.reviews
    assert all(row["id"].startswith("synthetic-") for row in rows)


def test_a_topic_follows_only_earlier_ones(recipe):
    order = list(recipe.topics)
    assert all(order.index(source) < order.index(target) for source, target in recipe.links)
