from datetime import date

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.io.reviews.dates import DateOrder, read_date

SPELLINGS = """2021-02-03|2021-02-03T10:00:00Z|03/02/2021|3.2.21 10:00|20210203|3 Feb 2021|03-Feb-21
|February 3, 2021|3 de fevereiro de 2021|44230|1612350000|1612350000000"""


@pytest.mark.parametrize("cell", SPELLINGS.split("|"))
def test_a_date_is_read_however_it_is_written(cell):
    assert read_date(cell.strip(), "dmy") == date(2021, 2, 3)


@pytest.mark.parametrize("cell", ["", "5", "last week", "31/02/2021", "March", "9" * 40])
def test_what_names_no_day_is_no_date(cell):
    assert read_date(cell, "dmy") is None


def settled(cells, stated=None, lang="en"):
    order = DateOrder()
    for cell in cells:
        order.see(cell)
    return order.settle(stated, lang, "column")


def test_the_whole_column_settles_the_order(caplog):
    assert settled(["01/02/2021", "13/02/2021"]) == "dmy"
    assert settled(["01/02/2021", "02/13/2021"]) == "mdy"
    assert settled(["01/02/2021"], lang="pt") == "dmy"
    assert settled(["01/02/2021"], stated="mdy") == "mdy"
    assert not caplog.text
    assert settled(["01/02/2021", "2/13/2021", *["13/02/2021"] * 10]) == "dmy"
    assert "mixes dates" in caplog.text


@pytest.mark.parametrize("others", [[], ["13/02/2021", "02/13/2021"]])
def test_an_order_that_nothing_shows_is_asked_for(others):
    with pytest.raises(AspectryError, match=r"01/02/2021.*\n.*--date-order"):
        settled(["01/02/2021", *others])
