"""Segments, rising reasons and sub-ratings, from a file of synthetic reviews to the terminal."""

import random

import pandas as pd
import pytest

from aspectry import AspectryError, KnowledgeBase

RULES = """
aspect Staff { keywords crew  complaints rude  praise friendly }
aspect Food { keywords meal  complaints stale  praise tasty }
aspect Wifi { keywords wifi  complaints offline }
lexicon tone { awful: -0.8, great: 0.8 }
rule judged { match { word[word in @tone] }  opinion word from @tone }
"""


def reviews():
    """One airline has rude staff, the wifi goes offline in 2023, and only staff sways ratings."""
    draw = random.Random(0)
    for number in range(800):
        airline, year = ("[red]Ajet", "Bair", "Cfly", "Dair")[number % 4], 2020 + number // 200
        rude, stale = draw.random() < (0.6 if number % 4 == 0 else 0.2), draw.random() < 0.4
        angry = draw.random() < 0.15 + 0.6 * rude
        words = [
            "We flew." * draw.randint(0, 1) + " And again." * draw.randint(0, 2),
            "Rude." if rude else draw.random() < 0.5 and "Friendly.",
            "Stale." if stale else draw.random() < 0.5 and "Tasty.",
            year == 2023 and draw.random() < 0.15 and "Offline.",
            "It was awful." if angry else "It was great.",
        ]
        yield {
            "text": " ".join([f"Flight {number}.", *filter(None, words)]),
            "rating": draw.randint(1, 2) if angry else draw.randint(4, 5),
            "Air line": airline,
            "date": f"{year}-06-15",
            "cabin": "" if number % 9 else ("first", "coach")[number % 2],
            "age": draw.randint(18, 80),
            "children": draw.randint(0, 3),
            "crew_rating": draw.randint(1, 2) if rude else draw.randint(3, 5),
            "Catering": draw.randint(0, 3) if stale else draw.randint(3, 5),
        }


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("flights"), "en", packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES, "utf-8")
    base.add(pd.DataFrame(reviews()), name="flights", rating="rating", group="Air line", workers=1)
    return base


def test_segments_count_what_a_query_counts_and_lead_with_what_stands_out(base, run):
    first = base.segments("air line")[0]
    assert (first["segment"], first["aspect"], first["verdict"]) == ("[red]Ajet", "Staff", "worse")
    assert first["count"] == len(base.query('reviews where group="[red]Ajet" and complaint=Staff'))
    assert first["peer_share"] < first["share"] < first["raw_share"]
    assert "[red]Ajet has more complaints about Staff" in run("segments", base=base).stdout


def test_the_report_compares_a_mostly_blank_column_only_on_request(base):
    base.analyze()
    for by, compared in ((), {"Air line"}), (["cabin"], {"cabin"}):
        assert base.report(quotes=False, by=by).drilldown.columns.keys() == compared


def test_dates_and_numbers_are_cut_into_segments(base):
    assert {row["segment"] for row in base.segments("year")} == {"2020", "2021", "2022", "2023"}
    ages = base.segments("age")
    assert len({row["segment"] for row in ages}) == 5 and " to " in ages[0]["segment"]
    assert {row["standing"] for row in ages} == {"typical"}
    with pytest.raises(AspectryError, match="its own"):
        base.segments("text")


def test_peers_and_compare_say_only_the_real_differences(base, run):
    for arguments in (("peers", "[red]Ajet"), ("compare", 'group="[red]Ajet"')):
        text = run(*arguments, base=base).stdout
        assert "worse    more complaints about Staff" in text and "Food" not in text
        assert "Food" in run(*arguments, "--all", base=base).stdout


def test_a_new_reason_is_called_out_with_its_period(base):
    (row,) = base.rising()
    assert (row["aspect"], row["status"], row["since"][:4]) == ("Wifi", "new", "2023")
    assert not base.rising("date<2023")


def test_subratings_are_paired_by_name_or_by_hand(base):
    staff, food = base.subratings({"food": "catering"})
    assert (staff["column"], staff["aspect"], staff["agreement"]) == ("crew_rating", "Staff", 1)
    assert (food["column"], food["aspect"]) == ("Catering", "Food")
    assert food["reviews"] < 800 and food["complaint_mark"] == pytest.approx(2, abs=0.2)
    assert food["weight_low"] < 0 < food["weight_high"] < staff["weight_low"]
    for pairs, cause in (({"Fod": "Catering"}, 'mean "Food"'), ({"Food": "age"}, "not hold marks")):
        with pytest.raises(AspectryError, match=cause):
            base.subratings(pairs)


def test_without_ratings_the_words_of_a_complaint_prove_nothing(make_base):
    unrated = make_base(RULES)
    unrated.add(pd.DataFrame(reviews())[["text"]], name="flights", workers=1)
    findings = unrated.analyze()
    assert [each.aspect for each in findings.aspects if each.effect != "none"] == ["Staff"]
    assert [(each.aspect, each.effect) for each in findings.ranking[:2]] == [
        ("Food", "none"),
        ("Staff", "none"),
    ]
