from collections import Counter

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.io.reviews.ratings import Scale


@pytest.mark.parametrize(
    "cell", ["4", "4.0", "4,0", "4/5", "4 stars", "4 Estrelas", "4.0 out of 5 stars", "★★★★☆"]
)
def test_a_rating_is_read_however_it_is_typed(cell):
    assert Scale.parse("1..5").rating(cell) == 4


@pytest.mark.parametrize("cell", ["", "0", "6", "4/10", "3-4", "inf", "soon"])
def test_what_is_off_the_scale_is_no_rating(cell):
    assert Scale.parse("1..5").rating(cell) is None


@pytest.mark.parametrize(
    ("scale", "cells", "tags"),
    [
        ("1..5", "1 2.49 2.5 3 3.5 3.51 5", "1122233"),
        ("5..1", "1 2 3 4 5 6", "332110"),
        ("0..10", "0 4 5 6 10", "11233"),
        ("1..10", "4 5 6 7", "1223"),
        ("1..4", "1 2 3 4", "1133"),
        ("0..1", "0 1", "13"),
        ("-2..2", "-1 0 +1", "123"),
        ("poor, Fair,good", "POOR fair good other", "1230"),
    ],
)
def test_the_middle_of_a_scale_is_objective(scale, cells, tags):
    scale = Scale.parse(scale)
    assert "".join(str(scale.tag(scale.rating(cell))) for cell in cells.split()) == tags


@pytest.mark.parametrize(
    ("cells", "scale"),
    [("1 4,5 5 n/a", "1..5"), ("0 6 7 9 10", "0..10"), ("2 10", "1..10"), ("3/10 4/10", "1..10")],
)
def test_a_usual_scale_is_recognised_but_not_called_stated(cells, scale):
    inferred = Scale.infer(Counter(cells.split()), "column")
    assert (str(inferred), inferred.stated) == (scale, False)


@pytest.mark.parametrize(
    "cells", ["1 2 5 6 7", "0 1 5", "1 5 9", "1 5 99", "good bad", "1 3 " * 60]
)
def test_an_unclear_scale_is_asked_for(cells):
    with pytest.raises(AspectryError, match="--scale"):
        Scale.infer(Counter(cells.split()), "column")


@pytest.mark.parametrize("text", ["5", "1-5", "3..3", "good,,bad", "good,Good"])
def test_a_malformed_scale_shows_how_to_write_one(text):
    with pytest.raises(AspectryError, match="worst to best"):
        Scale.parse(text)


def test_one_stray_ten_does_not_change_a_small_files_scale():
    with pytest.raises(AspectryError, match="unclear"):
        Scale.infer(Counter(["1", "4", "5", "5", "10"]), "here")
