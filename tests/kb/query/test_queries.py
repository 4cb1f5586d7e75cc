import csv
import io
import json

import pytest

from aspectry import AspectryError, Table
from aspectry.dsl.query import parse_query
from aspectry.kb.query.selection import Column, Source, select

RULES = """
aspect Money { }
aspect Price { parent Money keywords cost }
aspect Staff { keywords nurse }
aspect Size { }
lexicon dear { expensive }
rule pricey { match { a[lemma in @dear] } extract a implies Price }
rule nurses { match { a[lemma=nurse] -amod-> b } extract a }
rule nouns { off match { a[pos=NOUN] } extract a }
triple hunch { Price -> Staff <- Size }
"""


@pytest.fixture
def base(make_base):
    return make_base(RULES)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("rules where aspect=Price", "pricey hunch Price.keywords"),
        ("RULES WHERE Aspect = 'staff'", "nurses hunch Staff.keywords"),
        ("rules where aspect=Money and kind=custom", "pricey"),
        ("rules where kind!=triple and not (aspect=Price or off=yes)", "nurses Staff.keywords"),
        ("rules where name=nouns or name=nurses and off=false", "nouns nurses"),
        ('rules where connection="common effect"', "hunch"),
        (
            "rules where name not in (nouns, hunch) order by name desc",
            "Staff.keywords pricey Price.keywords nurses",
        ),
        ("rules where name contains N order by kind desc, name limit 2", "hunch nouns"),
        ("rules where precision<0.5", ""),
        ("rules limit 0", ""),
        ("lexicons where word=expensive", "dear"),
    ],
)
def test_a_query_selects_and_orders(base, query, names):
    assert [row["name"] for row in base.query(query)] == names.split()


def test_groups_count_each_item_of_a_list(base):
    rows = base.query("rules group by aspect order by count desc, aspect limit 2")
    assert list(rows) == [{"aspect": "Price", "count": 3}, {"aspect": "Staff", "count": 3}]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("rules where aspect=Prise", 'query:1:20: unknown aspect "Prise"(.|\n)*"Price"'),
        ("rules where kind=triple and aspect=Prise", "unknown aspect"),
        ("edges where source=Prise", '"Price"'),
        ("rules where knd=triple", '"kind"'),
        ("rules order by shar", '"share"'),
        ("factors where effect=bad", "negative, none, positive"),
        ("rules where share>much", "not a number"),
        ("ruls", '"rules"'),
        ("rules where " + "(" * 99, "nested"),
        ("rules where " + "not " * 999, "nested"),
    ],
)
def test_a_slip_is_an_error_and_not_an_empty_table(base, query, words):
    with pytest.raises(AspectryError, match=words):
        base.query(query)


def test_users_text_stays_text_in_every_format():
    table = Table.of("text score", [["=1+1", -1.5], ["<b>\n", None]])
    assert list(csv.reader(io.StringIO(table.to_csv()))) == [
        ["text", "score"],
        ["'=1+1", "-1.5"],
        ["<b>\n", ""],
    ]
    assert json.loads(table.to_json())[0] == {"text": "=1+1", "score": -1.5}
    assert "&lt;b&gt;" in table._repr_html_() and list(table.to_pandas().text) == ["=1+1", "<b>\n"]


def test_long_ids_do_not_match_their_neighbours():
    source = Source(2, [Column.of("id", "cell", ["1234567890123456789", "1234567890123456790"])])
    assert len(select(parse_query("x where id=1234567890123456789"), source)) == 1


@pytest.mark.parametrize(
    ("query", "cells"),
    [
        ("where a>3", ["10", "4"]),
        ("where a<x", ["10", "n/a", "4", "2"]),
        ('where a=""', [""]),
        ("where a!=n/a order by a desc", ["10", "4", "2", ""]),
        ("order by a", ["2", "4", "10", "n/a", ""]),
    ],
)
def test_cells_with_no_value_are_neither_large_nor_small(query, cells):
    source = Source(5, [Column.of("a", "cell", ["10", "", "n/a", "4", "2"])])
    assert [row["a"] for row in select(parse_query(f"x {query}"), source)] == cells


@pytest.mark.parametrize(("sign", "cells"), [("=", [None, ""]), ("!=", ["b"])])
def test_a_missing_text_is_as_empty_as_a_blank_one(sign, cells):
    source = Source(3, [Column.of("a", "text", [None, "b", ""])])
    assert [row["a"] for row in select(parse_query(f'x where a{sign}""'), source)] == cells


def test_any_line_break_stays_inside_its_csv_cell():
    text = Table.of("a", [["x\ry"], ["x\r\ny"]]).to_csv()
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["a"], ["x\ny"], ["x\ny"]]
