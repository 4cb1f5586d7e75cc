from collections import Counter

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.io.reviews.ratings import RatingScale, settle_scale


@pytest.mark.parametrize(
    "cell", ["4", "4.0", "4,0", "4/5", "4 stars", "4 Estrelas", "4.0 out of 5 stars", "★★★★☆"]
)
def test_a_rating_is_read_however_it_is_typed(cell):
    assert RatingScale.parse("1..5").rating(cell) == 4


@pytest.mark.parametrize("cell", ["", "0", "6", "4/10", "3-4", "inf", "soon"])
def test_what_is_off_the_scale_is_no_rating(cell):
    assert RatingScale.parse("1..5").rating(cell) is None


@pytest.mark.parametrize(
    ("scale", "cells", "tags"),
    [
        ("1..5", "1 2.49 2.5 3 3.5 3.51 5", "1122233"),
        ("5..1", "1 2 3 4 5 6", "332110"),
        ("0..10", "0 4 5 6 10", "11233"),
        ("1..10", "4 5 6 7", "1223"),
        ("1..4", "1 2 3 4", "1133"),
        ("nps", "0 6 7 8 9 10", "112233"),
        ("1..3,4..5", "3 4", "13"),
        ("5..4,3,2..1", "1 2 3 4 5", "33211"),
        ("0..1", "0 1", "13"),
        ("-2..2", "-1 0 +1", "123"),
        ("poor, Fair,good", "POOR fair good other", "1230"),
    ],
)
def test_the_middle_of_a_scale_is_objective(scale, cells, tags):
    scale = RatingScale.parse(str(RatingScale.parse(scale)))
    assert "".join(str(scale.tag(scale.rating(cell))) for cell in cells.split()) == tags


def infer(cells, name="rating", stated=None):
    return settle_scale(stated, name, Counter((cell, "") for cell in cells.split()), "column")


FIVE = "1 2 3 4 4 5 5 " * 40


@pytest.mark.parametrize(
    ("name", "cells", "scale"),
    [
        ("rating", "1 4,5 5 n/a", "1..5"),
        ("rating", "0 6 7 9 10", "0..10"),
        ("rating", "2 10", "1..10"),
        ("rating", "3/10 4/10", "1..10"),
        ("rating", FIVE + "6 8 9 10", "1..5"),
        ("rating", "ONE FOUR THREE " * 20, "1..5"),
        ("rating", "Satisfied Dissatisfied Neutral", "1..5"),
        ("stars", "1 2 3 " * 9, "1..5"),
        ("Rating (1-3)", "1 2 3 " * 9, "1..3"),
        ("Rating, 1 = best, 5 = worst", "1 2 5", "5..1"),
        ("NPS Score", "2 6 7 8 9 10", "0..6,7..8,9..10"),
        ("How likely are you to recommend us?", "6 7 10", "0..6,7..8,9..10"),
        ("How likely are you to recommend us?", "1 2 5", "1..5"),
    ],
    ids=lambda value: value[:20],
)
def test_a_usual_scale_is_recognised_but_not_called_stated(name, cells, scale):
    inferred = infer(cells, name)
    assert (str(inferred), inferred.stated) == (scale, False)


@pytest.mark.parametrize(
    "cells",
    [
        *("1 2 5 6 7", "0 1 5", "1 5 9", "1 5 99", "meh fab", "1 4 5 5 10", "1 2 3 " * 2),
        *("1 2 3 4 " * 9, FIVE + "6 7", FIVE + "6 7 8 9 10 " * 12),
    ],
    ids=lambda value: value[-20:],
)
def test_an_unclear_scale_is_asked_for(cells):
    with pytest.raises(AspectryError, match="--scale"):
        infer(cells)


def test_a_site_that_changed_to_ten_points_is_read_on_each_scale():
    cells = Counter((cell, "2014-05-01") for cell in FIVE.split())
    cells += Counter((str(mark), "2015-06-09") for mark in range(1, 11))
    scale = settle_scale(None, "rating", cells, "column")
    assert scale.tag(scale.rating("4", "2014-05-01")) == 3
    tags = [scale.tag(scale.rating(str(mark), "2015-06-09")) for mark in range(1, 11)]
    assert tags == [1, 1, 1, 1, 2, 2, 3, 3, 3, 3]


@pytest.mark.parametrize(
    "text", ["5", "1-5", "3..3", "good,,bad", "good,Good", "1..3,2..5", "1..3,3..5", "1..2,x", ".."]
)
def test_a_malformed_scale_shows_how_to_write_one(text):
    with pytest.raises(AspectryError, match="worst to best"):
        RatingScale.parse(text)
