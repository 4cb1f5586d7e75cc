"""Exports load with no options. The inline ones are synthetic, in each site's layout."""

import json
from pathlib import Path

import pytest

from aspectry import AspectryError
from aspectry.engine.io.reviews.options import ROLES, ReadOptions
from aspectry.engine.io.reviews.reading import ReviewReader

A, B = "The parcel came late and wet.", "Quick and very kind people."
REPLY = "We are sorry to hear that and will write to you."


def describe(reader):
    found = reader.columns
    roles = (found.rating, found.date, found.group, found.id)
    return "|".join(["+".join(found.texts), *(name or "" for name in roles)]).rstrip("|")


def as_json(*records, **more):
    return json.dumps({"reviews": records, **more})


CASES = {
    "What they wrote|stars|date": f"date,stars,What they wrote,Owner response\n"
    f"2024-01-02,1,{A},{REPLY}\n2024-01-03,5,{B},",
    "text": f"Date of birth,Average rating,text\n1980-02-01,4.2,{A}\n1975-03-04,4.2,{B}",
    "pros+cons+comments": "pros,cons,comments\n" + f"{B},{A},\n" * 9 + f"{B},{A},{A}",
    "Review Title+Review Content|Review Stars|Review Created (UTC)||Review Id": (
        "Review Id,Review Created (UTC),Review Username,Review Title,Review Content,Review Stars,"
        "Source Of Review,Company Response,Review Language,Company Reply Date (UTC),Location Name\n"
        f"a1,2024-01-02 10:00,Ann Lee,Late,{A},1,Organic,{REPLY},en,2024-01-05 10:00,\n"
        f"b2,2024-01-03 10:00,Bo Ray,Kind,{B},5,Basic link,,en,,"
    ),
    "title+text|stars|createdAt||id": as_json(
        {"id": "a", "stars": 1, "title": "Late", "text": A, "updatedAt": "2024-02-02"}
        | {"createdAt": "2024-01-02", "companyReply": {"text": REPLY, "createdAt": "2024-01-05"}},
        links=[{"href": "next", "rel": "next-page"}],
    ),
    "comment|starRating|createTime": as_json(
        {"reviewer": {"displayName": "Ann Lee"}, "starRating": "ONE", "comment": A}
        | {"createTime": "2024-01-02T10:00:00Z", "updateTime": "2024-01-02T10:00:00Z"}
        | {"reviewReply": {"comment": REPLY, "updateTime": "2024-01-05T10:00:00Z"}},
    ),
    "summary+reviewText|overall|unixReviewTime|asin": (
        "reviewerID,asin,reviewerName,helpful,reviewText,overall,summary,unixReviewTime,reviewTime\n"
        f'A1,B00,Ann Lee,"[0, 0]",{A},1.0,Late,1252800000,"09 13, 2009"'
    ),
    "review_headline+review_body|star_rating|review_date|product_id|review_id": (
        "customer_id,review_id,product_id,product_title,star_rating,total_votes,review_headline,"
        f"review_body,review_date\n1,R1,B00,Blue kettle with a long cord,1,0,Late,{A},2015-08-31"
    ),
    "text|stars|date|business_id|review_id": (
        f"review_id,user_id,business_id,stars,useful,text,date\nr,u,b,1,0,{A},2018-07-07 22:09:11"
    ),
    "reviews.text|reviews.rating": f"id,reviews.rating,reviews.text\np1,1,{A}\np1,5,{B}",
    "Q2+Q3|Q1|RecordedDate||ResponseId": (
        "StartDate,EndDate,Status,RecordedDate,ResponseId,Q1_NPS_GROUP,Q1,Q2,Q3\n"
        "Start Date,End Date,Response Type,Recorded Date,Response ID,How likely are you to "
        "recommend us? - Group,How likely are you to recommend us?,What went well?,Tell us more.\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 9)
        + f"\n2024-01-02,2024-01-02,IP Address,2024-01-02,R_1,Detractor,3,{B},{A}"
    ),
    "Q1||RecordedDate": f"RecordedDate,Q1\nRecorded Date,What went wrong?\n2024-01-02,{A}",
    "Why?|Overall, how satisfied are you?|End Date||Respondent ID": (
        'Respondent ID,Collector ID,Start Date,End Date,"Overall, how satisfied are you?",'
        "Which did you use?,,Why?\n,,,,Response,The web shop,The phone line,Open-Ended Response\n"
        f"11,4,2024-01-02,2024-01-02,Very dissatisfied,The web shop,,{A}"
    ),
}
EXPORTS = {
    "app-store-feed.json": "title.label+content.label|im:rating.label|updated.label||id.label",
    "app-store-scraper.csv": "title+review|rating|date",
    "play-console.csv": "Review Text|Star Rating|Review Submit Date and Time",
    "play-scraper.csv": "content|score|at||reviewId",
    "play-scraper-pandas.json": "content|score|at||reviewId",
}


@pytest.mark.parametrize("expected", CASES)
def test_a_sites_columns_are_found_and_no_header_row_is_a_review(tmp_path, expected):
    path = tmp_path / ("r.json" if CASES[expected].startswith("{") else "r.csv")
    path.write_text(CASES[expected])
    reader = ReviewReader(path, None, ROLES)
    assert describe(reader) == expected
    assert A in next(iter(reader)).texts[0]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_app_stores_export_needs_no_options(name):
    reader = ReviewReader(Path(__file__).with_name("exports") / name, None, ROLES)
    assert describe(reader) == EXPORTS[name]
    assert next(iter(reader)).texts[0].endswith("The app crashes at login.")


def test_text_columns_are_joined_and_a_title_alone_is_a_review():
    rows = [("Late", A), ("Never again", ""), ("Five Stars", B), ("Quick and...", B), ("", A)]
    (batch,) = ReviewReader([{"body": body, "title": title} for title, body in rows])
    assert batch.texts == (f"Late\n\n{A}", "Never again", B, B, A)
    assert batch.ends[:2] == ([4, 6 + len(A)], [11, 11])


@pytest.mark.parametrize("text", ["b,a", ["B", "a"]])
def test_the_user_can_name_several_text_columns(text):
    (batch,) = ReviewReader([{"a": A, "b": B, "title": "Late"}], ReadOptions(text))
    assert batch.texts == (f"{B}\n\n{A}",)


def test_the_name_of_what_is_reviewed_is_no_title():
    films = [{"title": f"The Long Road {n // 10}", "review": A} for n in range(30)]
    assert ReviewReader(films).columns.texts == ("review",)


def test_a_date_column_that_names_no_day_is_not_dropped_in_silence(caplog):
    rows = [{"date": f"{n} weeks ago", "text": "The staff were kind."} for n in range(2, 9)]
    assert ReviewReader(rows, ReadOptions(), ROLES).columns.date is None
    assert '"2 weeks ago"' in caplog.text


def test_names_never_stand_in_for_a_text_that_is_empty_or_missing(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,rating,seen by\n,5,Dr Lee\n,1,Dr Ray\n")
    assert ReviewReader(path).columns.text == "text"
    path.write_text("rating,doctor\n5,Dr Lee\n1,Dr Ray\n")
    with pytest.raises(AspectryError, match="cannot tell which column holds the text"):
        ReviewReader(path)
