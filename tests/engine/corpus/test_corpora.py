import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.corpus import changes, columns
from aspectry.engine.corpus.corpora import Corpora
from aspectry.engine.io.reviews import reading
from aspectry.engine.io.reviews.options import ReadOptions
from aspectry.engine.nlp.parsing import parse_texts

LONG = "The nurse explained every step and the wait was short as well."


def visits(start, stop):
    rows = [
        (f"v{n}", f"d{n % 3}", f"2021-03-{n % 28 + 1:02}", n % 5 + 1, f"Visit {n} was fine.")
        for n in range(start, stop)
    ]
    return pd.DataFrame(rows, columns=["id", "doctor", "date", "rating", "text"])


def texts(corpora):
    corpus = corpora.open()
    return corpus.texts(range(len(corpus)))


@pytest.fixture
def corpora(tmp_path, tiny_model):
    return Corpora(tmp_path / "corpora", "en", tiny_model)


def test_nothing_is_listed_or_opened_at_first(corpora):
    assert (corpora.list(), corpora.digest) == ((), None)
    with pytest.raises(AspectryError, match="no reviews yet"):
        corpora.open()


@pytest.mark.parametrize("held", [0, columns.HELD])
def test_any_reviews_are_read_from_among_many_batches(corpora, monkeypatch, held):
    monkeypatch.setattr(reading, "BATCH", 50)
    monkeypatch.setattr(columns, "HELD", held)
    corpora.add(visits(0, 25), name="first")
    corpora.add(visits(25, 40), name="second")
    corpus, rng, rows = corpora.open(), np.random.default_rng(0), visits(0, 40)
    for size in (0, 1, 7, 60):
        wanted = rng.integers(40, size=size)
        assert corpus.texts(wanted) == rows.text[wanted].tolist()
    kept = np.sort(rng.choice(40, 12, replace=False))
    subset = corpus.subset(kept)
    assert subset.ids_of(range(12)) == rows.id[kept].tolist()
    assert subset.column("doctor").tolist() == rows.doctor[kept].tolist()
    assert subset.ratings.tolist() == rows.rating[kept].tolist()


@pytest.mark.parametrize("name", ["group", "Group", "Rating", "DATE"])
def test_a_column_named_like_a_role_does_not_take_its_place(corpora, name):
    rows = visits(0, 5).rename(columns={"date": "when", "rating": "stars"}).assign(**{name: "x"})
    corpora.add(rows, ReadOptions(text="text", rating="stars", group="doctor", date="when"))
    corpus = corpora.open()
    for role, column in {"group": "doctor", "rating": "stars", "date": "when"}.items():
        assert corpus.column(role).tolist() == rows[column].astype(str).tolist()
    assert corpus.column(f"own_{name}").tolist() == ["x"] * 5


def test_the_digest_of_some_parses_ignores_other_reviews(corpora):
    corpora.add(visits(0, 5), name="first")
    before = corpora.open().tokens_digest
    corpora.add(visits(5, 9), name="second")
    corpus = corpora.open()
    assert corpus.subset(np.arange(5)).tokens_digest == before != corpus.tokens_digest


def test_corpora_open_as_one_with_each_review_beside_its_tokens(corpora, annotations):
    corpora.add(visits(0, 3).assign(Ward=["A", "B", None]), name="first")
    corpora.add(["Visit 1 was fine.", "", "New"], name="second")
    corpus = corpora.open()
    assert corpus.ids_of(range(6)) == ["v0", "v1", "v2", "1", "2", "3"]
    assert corpus.tags.tolist() == [1, 1, 2, 0, 0, 0]
    assert corpus.groups.tolist() == [0, 1, 2, 3, 4, 5]
    assert corpus.dates.astype(str).tolist()[2:4] == ["2021-03-03", "NaT"]
    assert corpus.column("ward").tolist() == ["A", "B", "", "", "", ""]
    assert corpus.column("corpus").tolist() == ["first"] * 3 + ["second"] * 3
    assert corpus.digest == corpora.digest
    assert annotations(corpus.tokens) == annotations(parse_texts(texts(corpora), corpora.model))
    with pytest.raises(AspectryError, match='Did you mean "Ward"'):
        corpus.column("wart")


def test_what_could_skew_findings_is_counted_and_masked(corpora):
    french = "Elle est très gentille et ne presse pas ses patients."
    rows = [(LONG, 5), (LONG, 5), ("Great doctor", 5), ("Great doctor", 5), ("", 1), (french, 4)]
    frame = pd.DataFrame([*rows, ("Fine", None), ("Odd", 9)], columns=["text", "rating"])
    report = corpora.add(frame, ReadOptions(scale="1..5"))
    assert (report.added, report.repeated, report.empty, report.other_language) == (8, 1, 1, 1)
    assert (report.unrated, report.off_scale, report.undated) == (1, 1, 8)
    assert corpora.open().usable.tolist() == [1, 0, 1, 1, 0, 0, 1, 1]


def test_a_short_review_is_repeated_only_under_the_same_id(corpora):
    assert corpora.add(pd.DataFrame({"id": [1, 2, 1], "text": "Great doctor"})).repeated == 1


def test_adding_again_doubles_nothing_and_parses_only_new_rows(corpora):
    corpora.add(visits(0, 30))
    digest = corpora.digest
    again = corpora.add(visits(0, 30), name="copy")
    assert (again.added, again.already_there, again.parsed, corpora.digest) == (0, 30, 0, digest)
    more = corpora.add(visits(0, 35))
    assert (more.added, more.already_there, more.parsed) == (5, 30, 5)
    other = corpora.add(visits(33, 37), name="other")
    assert (other.added, other.already_there) == (2, 2)
    assert [(info.name, info.reviews) for info in corpora.list()] == [("reviews", 35), ("other", 2)]


def test_a_later_export_under_the_same_name_loses_no_review(corpora):
    corpora.add(visits(0, 10))
    report = corpora.add(visits(6, 14))
    assert (report.added, report.already_there, report.kept) == (4, 4, 6)
    assert texts(corpora) == list(visits(0, 14).text)


def test_a_file_saved_with_another_column_under_another_name_is_known(corpora):
    corpora.add(visits(0, 30))
    report = corpora.add(visits(0, 30).assign(ward="A")[::-1], name="export")
    assert (report.name, report.added, len(corpora.open())) == ("export", 0, 30)


@pytest.mark.parametrize("ids", [True, False])
def test_two_text_columns_added_under_two_names_are_two_corpora(corpora, ids):
    frame = visits(0, 30).rename(columns={"text": "pros"}).assign(cons=lambda f: "No " + f.pros)
    for column in "pros", "cons":
        corpora.add(frame if ids else frame.drop(columns="id"), ReadOptions(column), column)
    assert [(info.name, info.reviews) for info in corpora.list()] == [("pros", 30), ("cons", 30)]


@pytest.mark.parametrize("name", ["reviews", "corrected"])
def test_a_redacted_review_leaves_no_trace_of_its_earlier_wording(corpora, name):
    frame = visits(0, 6)
    corpora.add(frame.replace("Visit 2 was fine.", "Zanzibar was rude."))
    report = corpora.add(frame, name=name)
    assert (report.added, report.reworded, report.already_there) == (0, 1, 5)
    assert sorted(texts(corpora)) == list(frame.text)
    files = [path for path in corpora.folder.rglob("*") if path.is_file()]
    assert not any(b"Zanzibar" in path.read_bytes() for path in files)


PLAIN = ["Dr Zanzibar was rude.", "Great doctor", "Slow", LONG, "Ask Zanzibar for a refund", "Fine"]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "head", [[], ["A newer visit was the best that we have had in many years."]]
)
@pytest.mark.parametrize("last", ["Ask X for a refund", "[removed]", ""])
def test_without_ids_an_edited_row_replaces_its_earlier_wording(corpora, dated, head, last):
    def frame(rows):
        return pd.DataFrame({"text": rows, "rating": 4} | ({"date": "2021-03-01"} if dated else {}))

    corpora.add(frame(PLAIN))
    edited = [*head, "Dr X was rude.", *PLAIN[1:4], last, "Fine", "New"]
    report = corpora.add(frame(edited))
    assert (report.reworded, report.added, report.kept) == (2, 1 + len(head), 0)
    assert texts(corpora) == edited
    files = [path for path in corpora.folder.rglob("*") if path.is_file()]
    assert not any(b"Zanzibar" in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    "later",
    [
        [f"{text} Again." for text in PLAIN],  # nothing in common
        [*PLAIN[:4], "The parking is dear", "Kind"],  # other reviews in their place
        [LONG, *PLAIN[4:], "Dr Zanzibar was late."],  # a window that has moved on
    ],
)
def test_without_ids_another_review_replaces_none(corpora, later):
    corpora.add(PLAIN)
    assert corpora.add(later).reworded == 0
    assert set(texts(corpora)) == {*PLAIN, *later}


def test_ids_that_merely_number_rows_replace_nothing(corpora):
    corpora.add(visits(0, 6))
    other = visits(0, 6).assign(text=[f"Rude nurse in ward {n}" for n in "abcdef"])
    with pytest.raises(AspectryError, match="other reviews under the same ids"):
        corpora.add(other)
    assert corpora.add(other, name="other").added == 6
    assert len(corpora.open()) == 12


def test_without_ids_a_new_column_doubles_nothing_and_a_new_month_loses_nothing(corpora):
    may = pd.DataFrame({"text": ["Slow", "Great doctor", LONG], "rating": [1, 5, 4]})
    corpora.add(may)
    assert corpora.add(may.assign(ward="A", rating=5)).added == 0
    assert corpora.add(["Kind", "Great doctor"]).added == 2
    assert len(corpora.open()) == 5


def test_a_long_text_counts_once_whatever_its_id_or_corpus(corpora):
    corpora.add(visits(0, 2).assign(text=LONG), name="first")
    assert corpora.add(visits(2, 3).assign(text=LONG.upper()), name="second").repeated == 1
    assert corpora.open().usable.tolist() == [1, 0, 0]
    corpora.remove("first")
    assert corpora.open().usable.tolist() == [1]


def test_another_scale_or_column_changes_ratings_without_parsing(corpora):
    frame = visits(0, 5).assign(staff=5)
    assert not corpora.add(frame).scale.stated
    digest = corpora.digest
    assert corpora.add(frame, ReadOptions(scale="5..1")).parsed == 0
    assert corpora.open().tags.tolist() == [3, 3, 2, 1, 1]
    assert corpora.digest != digest
    assert str(corpora.add(frame).scale) == "5..1"  # what was stated is remembered
    corpora.add(frame, ReadOptions(rating="staff"))
    assert corpora.open().ratings.tolist() == [5] * 5


def test_the_digest_is_of_content_not_of_place_or_format(corpora, tmp_path):
    saved = visits(0, 20).astype({"rating": float}).rename(columns=str.upper)
    saved["DATE"] = pd.to_datetime(saved["DATE"]).dt.strftime("%d/%m/%Y")
    saved.to_csv(tmp_path / "export.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    elsewhere = Corpora(tmp_path / "elsewhere", "en", corpora.model)
    elsewhere.add(tmp_path / "export.csv")
    corpora.add(visits(0, 20))
    assert elsewhere.digest == corpora.digest


def test_listing_and_the_digest_import_nothing_heavy(corpora):
    corpora.add(visits(0, 2))
    script = f"""import sys
from {Corpora.__module__} import Corpora
corpora = Corpora(sys.argv[1], "en", sys.argv[2])
print(corpora.digest, len(corpora.list()), *{{"numpy", "arro3", "spacy"}} & set(sys.modules))
corpora.open().tags
print(*{{"pandas", "spacy"}} & set(sys.modules))"""
    output = subprocess.check_output([sys.executable, "-c", script, corpora.folder, corpora.model])
    assert output.decode().split() == [corpora.digest, "1"]


def test_a_removed_corpus_leaves_no_word_on_disk(corpora):
    corpora.add(["Zanzibar was confidential."], name="../Private")
    corpora.add(visits(0, 2))
    corpora.open()
    (corpora.folder / "matches").mkdir()
    (corpora.folder / "matches" / "kept").touch()
    with pytest.raises(AspectryError, match="Did you mean"):
        corpora.remove("private")
    corpora.remove("../private")
    files = [path for path in corpora.folder.parent.rglob("*") if path.is_file()]
    assert not any(b"Zanzibar" in path.read_bytes() for path in files)
    assert corpora.folder / "matches" / "kept" in files
    assert texts(corpora) == list(visits(0, 2).text)


def test_the_last_corpus_takes_with_it_all_that_was_worked_out(make_base):
    base = make_base("aspect Visit { keywords visit }")
    base.add(visits(0, 3), name="visits", workers=1)
    assert len(base.query("reviews where aspect=Visit")) == 3
    base.remove("visits")
    left = {path.name for path in (base.folder / "corpora").rglob("*") if path.is_file()}
    assert left <= {"index.json", ".aspectry-lock"}


@pytest.mark.parametrize("gathered", [False, True])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-30], lambda data: data.replace(b"fine", b"pine")],
)
def test_damaged_parses_are_made_again(corpora, annotations, monkeypatch, gathered, damage):
    monkeypatch.setattr(changes, "GATHERED_AT_ONCE", 0)
    corpora.add(visits(0, 5))
    if gathered:
        corpora.open()
    (path,) = corpora.folder.glob("parses/*/*")
    path.write_bytes(damage(path.read_bytes()))
    expected = parse_texts(visits(0, 5).text, corpora.model)
    assert annotations(corpora.open().tokens) == annotations(expected)


def test_damaged_reviews_are_named_and_can_be_added_again(corpora):
    corpora.add(visits(0, 5))
    (path,) = corpora.folder.glob("reviews/*")
    path.write_bytes(path.read_bytes().replace(b"fine", b"pine"))
    with pytest.raises(AspectryError, match="Add its file again"):
        corpora.open()
    assert corpora.add(visits(0, 5)).parsed == 0
    assert texts(corpora) == list(visits(0, 5).text)


def test_a_newer_format_is_refused_untouched(corpora):
    corpora.add(visits(0, 2))
    (corpora.folder / "index.json").write_text('{"format": 99}')
    with pytest.raises(AspectryError, match="newer aspectry"):
        corpora.add(visits(2, 4))
    assert len(list(corpora.folder.glob("reviews/*"))) == 1


def test_a_changed_model_changes_the_digest_and_parses_again(corpora, tmp_path):
    corpora.model = shutil.copytree(corpora.model, tmp_path / "model")
    corpora.add(visits(0, 5))
    digest, steps = corpora.digest, []
    meta = json.loads((corpora.model / "meta.json").read_text())
    (corpora.model / "meta.json").write_text(json.dumps(meta | {"version": "2.0.0"}))
    assert corpora.digest != digest
    corpora.open(lambda *step: steps.append(step))
    assert steps == [(0, 5), (5, 5)]
    assert len(list(corpora.folder.glob("parses/*"))) == 1


def test_a_model_for_another_language_is_refused(corpora):
    with pytest.raises(AspectryError, match='is for "en"'):
        Corpora(corpora.folder, "pt", corpora.model).add(["Muito bom"])


KILLED = f"""import os, signal, sys
from {Corpora.__module__} import Corpora
def progress(done, total):
    if done:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
import {reading.__name__} as reading
reading.BATCH = 200
Corpora(sys.argv[1], "en", sys.argv[2]).add(sys.argv[3], progress=progress, workers=1)"""


def test_a_killed_add_changes_nothing_and_resumes(corpora, tmp_path):
    corpora.add(visits(0, 2))
    visits(2, 12).to_csv(tmp_path / "new.csv", index=False)
    command = [sys.executable, "-c", KILLED, corpora.folder, corpora.model, tmp_path / "new.csv"]
    assert subprocess.run(command).returncode
    assert len(corpora.open()) == 2
    report = corpora.add(tmp_path / "new.csv")
    assert (report.added, report.parsed) == (10, 7)
    assert texts(corpora) == list(visits(0, 12).text)


def test_a_full_disk_at_any_write_leaves_the_old_state_or_the_new(corpora, monkeypatch):
    corpora.add(visits(0, 4))
    for failing in count():
        writes = count()

        def replace(path, target, writes=writes, failing=failing):
            if next(writes) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.replace(path, target)  # noqa: PTH105

        try:
            with monkeypatch.context() as patch:
                patch.setattr(Path, "replace", replace)
                corpora.add(visits(2, 6))
            break
        except AspectryError as error:
            assert "No space" in str(error)
            assert texts(corpora) == list(visits(0, 4).text)
    assert failing > 4
    assert texts(corpora) == list(visits(0, 6).text)


def test_adds_at_the_same_time_lose_nothing(corpora):
    def add(n):
        corpora.add(visits(5 * n, 5 * n + 5), name=f"part {n}")
        return len(corpora.open())

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(add, range(4))) == 20
    assert sorted(texts(corpora)) == sorted(visits(0, 20).text)
