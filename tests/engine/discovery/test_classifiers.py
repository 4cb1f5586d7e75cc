import random

import pandas as pd
import pytest

from aspectry import AspectryError


def balanced(table):
    return {row["classifier"]: row["balanced_accuracy"] for row in table}


def test_tags_that_follow_the_text_are_learned(garages):
    scores = balanced(garages().check_tags())
    assert min(scores["naive Bayes"], scores["SVM"]) > 0.9
    assert scores["commonest tag"] == 0.5


def test_random_tags_score_near_chance_with_and_without_the_objective_ones(make_base):
    draw, base = random.Random(0), make_base()
    words = [f"w{number}" for number in range(200)]
    rows = [(" ".join(draw.sample(words, 8)), draw.choice([1, 3, 5])) for _ in range(150)]
    base.add(pd.DataFrame(rows, columns=["text", "rating"]), rating="rating", workers=1)
    table = base.check_tags()
    assert [len(row["tags"]) for row in table] == [3, 3, 3, 2, 2, 2]
    assert all(row["accuracy"] < 1 / len(row["tags"]) + 0.15 for row in table)


def test_too_few_reviews_for_ten_folds_are_refused(make_base):
    base = make_base(packs=["opinion"])
    base.add(["Great food.", "Awful food."], workers=1)
    with pytest.raises(AspectryError, match="1 negative, 0 objective, 1 positive"):
        base.check_tags()


@pytest.mark.parametrize("method", ["discover", "check_tags"])
def test_a_seed_out_of_range_is_refused(make_base, method):
    with pytest.raises(AspectryError, match="The seed is -1"):
        getattr(make_base(), method)(seed=-1)
