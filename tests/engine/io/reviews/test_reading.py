import csv
import io
import json
import random
import sys
from random import Random
from unicodedata import normalize
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from aspectry.dsl.diagnostics import AspectryError
from aspectry.dsl.text import decode
from aspectry.engine.io import limits
from aspectry.engine.io.reviews.options import ROLES, ReadOptions, ReviewColumns
from aspectry.engine.io.reviews.reading import ReviewReader

TEXTS = ["Kind, patient; the café is good too.", 'She said "wait" & left.', "", "It’s fine."]
IDS = ["a", "b", "c", "d"]
FRAME = pd.DataFrame({"id": IDS, "rating": [5, 1, None, 3.5], "text": TEXTS})
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def read(source, **options):
    batches = list(ReviewReader(source, ReadOptions(**options)))
    return [pair for batch in batches for pair in zip(batch.ids, batch.texts, strict=True)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


SAVED_FORMS = {
    "clean": CSV,
    "windows-1252": CSV.encode("cp1252"),
    "utf-16": CSV.encode("utf-16"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "crlf": CSV.replace("\n", "\r\n"),
    "semicolons": FRAME.to_csv(index=False, sep=";", decimal=","),
    "separator hint": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "title": "Reviews,,\nExported in May, by the front desk\n\n" + CSV,
    "blank rows": CSV.replace("\n", "\n\n,,\n"),
    "unnamed columns": CSV.replace("\n", ",,\n"),
    "loose header": CSV.replace("id,rating,text", " ID , Rating,TEXT "),
    "totals": CSV + "Total,9.5,\n",
    "markdown": f"```csv\n{CSV}```\n",
    "stray NUL": CSV.replace("fine", "fi\0ne"),
    "decomposed": normalize("NFD", CSV),
    "html": CSV.replace("&", "&amp;").replace("é is", "&eacute; <b>is</b>").replace("’", "&#8217;"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(saved, form):
    assert read(saved(SAVED_FORMS[form])) == list(zip(IDS, TEXTS, strict=True))


WRITERS = {
    "r.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "r.parquet": FRAME.to_parquet,
    "r.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "columns.json": FRAME.to_json,
    "wrapped.json": lambda path: path.write_text(json.dumps({"all": FRAME.to_dict("records")})),
    "r.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "excel.txt": lambda path: FRAME.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "r.csv": lambda path: FRAME.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_the_same_from_a_file_and_a_pipe(tmp_path, monkeypatch, name):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((tmp_path / name).read_bytes())))
    assert read(tmp_path / name) == read("-") == list(zip(IDS, TEXTS, strict=True))


def test_parquet_ids_may_be_uuids(tmp_path):
    ids = [UUID(int=2**128 - 1 - n) for n in range(len(TEXTS))]
    column = pa.array([each.bytes for each in ids], pa.uuid())
    write_table(pa.table({"id": column, "text": TEXTS}), tmp_path / "r.parquet")
    assert read(tmp_path / "r.parquet") == list(zip(map(str, ids), TEXTS, strict=True))


def test_a_damaged_parquet_file_is_refused_with_no_backtrace(tmp_path, capfd):
    whole, rng, refused = FRAME.to_parquet(), Random(0), 0
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[rng.randrange(4, len(whole))] ^= 0x80
        (tmp_path / "r.parquet").write_bytes(damaged)
        try:
            read(tmp_path / "r.parquet")
        except AspectryError:
            refused += 1
    assert refused and not capfd.readouterr().err


def test_folders_frames_and_lists_read_like_files(tmp_path):
    for id, text in zip(IDS, TEXTS, strict=True):
        (tmp_path / f"{id}.txt").write_text(text, encoding="cp1252")
    expected = list(zip(IDS, TEXTS, strict=True))
    assert read(tmp_path) == read(FRAME) == read(FRAME.to_dict("records")) == expected
    assert read(iter(["Good 😀", None, "Bad"])) == [("1", "Good 😀"), ("2", ""), ("3", "Bad")]


@pytest.mark.parametrize("first", ["Great, really", "Nice staff, good rating", '"Wow", I said'])
def test_plain_text_is_a_review_a_line_whatever_its_commas(saved, first):
    path = saved(f"{first}\n\nSlow, rude\n", "r.txt")
    assert read(path) == [("1", first), ("2", "Slow, rude")]


def test_one_column_needs_no_quotes(saved):
    assert read(saved('review\nGood, quick\n""\nSlow, rude\n')) == [
        ("1", "Good, quick"),
        ("2", ""),
        ("3", "Slow, rude"),
    ]


def test_unquoted_tab_separated_text_keeps_its_quotations(saved):
    assert read(saved('id\ttext\n7\t"Best" is too strong\n', "r.tsv"))[0][1].startswith('"Best"')


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("Slow \r\n  rude\r\n\r\n\r\nDear", "Slow\nrude\n\nDear"),
        ("Slow<br />rude<BR>\nDear_x000D_\nCold", "Slow\nrude\nDear\nCold"),
        ('<div class="a"><h3>Slow</h3>Waited <5 min<img src="a.png"></div>', "Slow\nWaited <5 min"),
        ("&lt;p&gt;R&amp;D <name removed>&lt;/p&gt;<script>a()</script>", "R&D <name removed>"),
        ("(Translated by Google) Slow\n\n(Original)\nLento", "Slow"),
    ],
)
def test_markup_goes_and_line_breaks_stay(cell, text):
    assert read([cell]) == [("1", text)]


def test_text_that_only_resembles_html_is_left_alone():
    text = "Waited <5 min & paid >$9, R&D; see ?a=1&copy=2 <name removed>"
    assert read([text]) == [("1", text)]


def test_an_accent_far_into_a_file_decides_its_encoding(saved):
    path = saved(("text\n" + "Plain enough.\n" * 9000 + "Café\n").encode("cp1252"))
    assert read(path)[-1] == ("9001", "Café")


@pytest.mark.parametrize("text", ["", "é", "Ã§ã", "😀" * 50, "±±§§¶¶ ÀÉÎ"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_obvious_columns_are_found():
    frame = pd.DataFrame(
        [["9", "Ótimo", "Chegou antes do prazo", "5", "31/01/2020", "p1"]],
        columns=["reviewId", "Título", "Comentário", "Nota", "Data da compra", "Produto"],
    )
    found = ReviewReader(frame, None, ROLES).columns
    texts = "Título", "Comentário"
    assert found == ReviewColumns(texts[1], "Nota", "Produto", "Data da compra", "reviewId", texts)


def test_doubt_over_ratings_stops_only_a_reader_that_needs_them(saved):
    path = saved("text,staff rating,food rating\nGood food,4,5\n")
    with pytest.raises(AspectryError, match='"staff rating", "food rating"'):
        ReviewReader(path, None, ROLES)
    assert ReviewReader(path, ReadOptions(rating="none"), ROLES).columns == ReviewColumns("text")
    assert read(path, rating="absent") == [("1", "Good food")]


def test_the_columns_of_real_files_are_found_or_asked_for(real_data):
    found = ReviewReader(real_data / "products-pt/reviews.csv", None, ROLES).columns
    assert str(found) == (
        'text: "review_title" + "review_text", rating: "overall_rating", group: "product_id", '
        'date: "submission_date"'
    )
    found = ReviewReader(real_data / "lounges/reviews.csv", None, ROLES).columns
    assert found == ReviewColumns("content", "overall_rating", "airline_name", "date")
    nhs = real_data / "nhs/friends_and_family.csv"
    assert ReviewReader(nhs).columns == ReviewColumns("FFT answer", id="Comment ID")
    with pytest.raises(AspectryError, match="FFT categorical answer"):
        ReviewReader(nhs, None, ROLES)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", "a,b\nVery quick,Too dear\n", 'Candidates: "a", "b"'),
        ("r.csv", "id,doctor\n1,Ames\n", "which column holds the text"),
        ("r.csv", "Kind and quick.,5\nSlow.,1\n", "line 1: this looks like a review"),
        ("r.csv", "Kind and quick\nSlow\n", "line 1: this looks like a review"),
        ("r.csv", 'id,text\n1,ok\n2,"never closed\n3,ok\n', "line 3: a quoted cell"),
        ("r.csv", "id,text\n1,ok\n2,Good, quick\n3,ok\n", "line 3: 3 cells"),
        ("r.csv", b"\x89PNG\r\n\x1a\n\0\0\0\r", "is not text"),
        ("r.txt", "é\n".encode() * 40_000 + b"\xe9\n", "mixes encodings"),
        ("r.jsonl", '{"text": "ok"}\n{"text": }\n', "line 2, column 10"),
        ("r.json", "[" * 100_000, "too deep"),
        ("r.xlsx", b"PK\3\4 cut short", "Excel workbook"),
        ("r.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("r.parquet", b"PAR1 cut short", "Parquet"),
        ("r.txt", "ok\n" + "so " * limits.REVIEW, "line 2: the review is over the limit"),
        ("r.txt", "!" * (limits.WORD + 1), "line 1: a word is over the limit"),
        ("r.txt", "x" * (limits.LINE + 1), "line 1, is over the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_cause(saved, name, content, message):
    with pytest.raises(AspectryError, match=message):
        read(saved(content, name))


def test_a_missing_file_or_column_or_too_large_a_file_is_named(saved, tmp_path, monkeypatch):
    with pytest.raises(AspectryError, match=r"Cannot read .*absent\.csv"):
        read(tmp_path / "absent.csv")
    with pytest.raises(AspectryError, match='Did you mean "text"'):
        read(saved(CSV), text="txet")
    monkeypatch.setattr(limits, "FILE", 10)
    with pytest.raises(AspectryError, match="over the limit of 10 bytes"):
        read(saved(CSV))


def test_two_sheets_of_reviews_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "r.xlsx") as book:
        FRAME[:1].to_excel(book, sheet_name="May", index=False)
        FRAME[3:].to_excel(book, sheet_name="June", index=False)
    with pytest.raises(AspectryError, match="May, June"):
        read(tmp_path / "r.xlsx")
    assert read(tmp_path / "r.xlsx", sheet="june") == [("d", TEXTS[3])]


def test_whatever_a_csv_writer_wrote_comes_back(saved):
    pick = random.Random(0)
    for _ in range(100):
        texts = [f"a{''.join(pick.choices(';,|é 4' + chr(34), k=8))}z" for _ in range(4)]
        out = io.StringIO()
        csv.writer(out, delimiter=pick.choice(",;\t")).writerows(
            [("id", "text"), *enumerate(texts)]
        )
        assert [text for _, text in read(saved(out.getvalue()))] == texts


def test_mangled_files_give_reviews_or_a_message(saved):
    pick, outcomes = random.Random(0), set()
    samples = [CSV, FRAME.to_json(), FRAME.to_json(orient="records", lines=True)]
    for _ in range(400):
        data = bytearray(pick.choice(samples).encode())
        for _ in range(pick.randint(1, 4)):
            at = pick.randrange(len(data) + 1)
            data[at : at + pick.choice([0, 1, 30])] = pick.choices(b'",;\t\r\n{}[]:\\\xe9 1', k=2)
        try:
            read(saved(bytes(data), pick.choice(["r.csv", "r.txt"])))
            outcomes.add("read")
        except AspectryError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
