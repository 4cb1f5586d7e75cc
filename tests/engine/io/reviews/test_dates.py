from collections import Counter
from datetime import date

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.io.reviews.dates import read_date, settle_date_order

SPELLINGS = """2021-02-03|2021-02-03T10:00:00Z|03/02/2021|3.2.21 10:00|20210203|3 Feb 2021|03-Feb-21
|February 3, 2021|3 de fevereiro de 2021|44230|1612350000|1612350000000|02 3, 2021
|Reviewed in the United States on February 3, 2021|Avaliado no Brasil em 3 de fevereiro de 2021"""


@pytest.mark.parametrize("cell", SPELLINGS.split("|"))
def test_a_date_is_read_however_it_is_written(cell):
    assert read_date(cell.strip(), "dmy") == date(2021, 2, 3)


@pytest.mark.parametrize(
    "cell", ["", "5", "last week", "31/02/2021", "March", "1970-01-01", "9" * 40]
)
def test_what_names_no_day_is_no_date(cell):
    assert read_date(cell, "dmy") is None


def settled(cells, stated=None, lang="en"):
    return settle_date_order(Counter(cells), stated, lang, "column")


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


@pytest.mark.parametrize("cell", ["Jan-23", "jan/23", "January 2023", "2023-01"])
def test_a_month_stands_for_its_first_day(cell):
    assert read_date(cell, "dmy") == date(2023, 1, 1)


def test_a_two_digit_year_is_where_the_column_varies_least():
    days = range(10, 20)
    assert settled([f"23-01-{day}" for day in days]) == "ymd"
    assert settled([f"{day}-01-23" for day in days]) == "dmy"
    assert read_date("23-01-10", "ymd") == date(2023, 1, 10)
    with pytest.raises(AspectryError, match="year is first or last"):
        settled(["23-01-10"])
