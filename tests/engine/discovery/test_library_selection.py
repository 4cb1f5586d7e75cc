"""Discovery from the library, on the synthetic garages and on real corpora."""

import random
import re

import huggingface_hub
import pandas as pd
import pytest

from aspectry import AspectryError, KnowledgeBase
from aspectry.engine.discovery import library
from aspectry.engine.discovery.sample import ReviewSample
from aspectry.kb.packs import packs_of


def topics(found):
    return {row["aspect"] for row in found if not row["parent"]}


@pytest.fixture(scope="module")
def lounges(tmp_path_factory, real_data):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("lounges"), packs=["opinion"])
    base.add(list(pd.read_csv(real_data / "lounges/reviews.csv").content[::10]), workers=1)
    return base, base.discover()


def test_the_right_pack_is_chosen_and_what_is_written_holds(lounges):
    base, found = lounges
    assert {row["source"] for row in found} - {"reviews"} == {"airports", "general"}
    assert {"Food", "Staff", "Wifi", "Crowding", "Cleanliness"} <= topics(found)
    assert 10 <= len(topics(found)) <= 25 and all(row["reviews"] >= 3 for row in found)
    assert not base.query("rules where kind=learned")
    assert "lounge" not in base.knowledge.rulebook.owners
    assert not base.check() and not base.test().failures
    assert "rules/discovered.rules" not in base.format(write=False)


@pytest.mark.parametrize(
    ("file", "step", "pack", "absent"),
    [
        ("topics/laptops.csv", 4, "electronics", "AppSpeed"),
        ("topics/food.csv", 12, "groceries", "Produce"),  # of shops, though reviews name a store
        ("doctors/reviews.csv", 400, "hospitals", "Doctors"),  # the thing reviewed
    ],
)
def test_a_small_file_gets_its_pack_and_no_aspect_in_another_sense(
    tmp_path, real_data, monkeypatch, file, step, pack, absent
):
    base = KnowledgeBase.create(tmp_path, packs=())
    base.add(list(pd.read_csv(real_data / file).text[::step]), workers=1)
    sample = ReviewSample(base.workspace.corpus(), base.knowledge)
    choice = library.select_aspects(sample, 22)
    assert choice.packs[0].name == pack
    assert absent not in {definition.name for definition in choice.definitions}
    if pack != "groceries":  # some of which are pet food, which has a pack of its own
        others = {name: each for name, each in packs_of("en").items() if name != pack}
        monkeypatch.setattr(library, "packs_of", lambda _: others)
        assert not library.select_aspects(sample, 22).packs


def test_a_few_short_notes_that_seldom_name_their_subject_get_their_pack(make_base):
    notes = (
        "The room was small, Comfortable bed, No kettle, The bathroom was dated, Lovely balcony, "
        "Weak shower, Check in took ages, Soft pillows, Nice pool and gym, A beautiful lobby, "
        "Thin towels, The carpet is worn, A free upgrade to a suite, Hard mattress, "
        "Housekeeping came early, Good breakfast, An empty minibar, The hotel is charming, "
        "Nice toiletries, A helpful concierge"
    )
    draw, base = random.Random(0), make_base(packs=())
    base.add([". ".join(draw.sample(notes.split(", "), 3)) for _ in range(60)], workers=1)
    choice = library.select_aspects(ReviewSample(base.workspace.corpus(), base.knowledge), 22)
    assert [pack.name for pack in choice.packs] == ["hotels"]


def test_uncovered_lists_the_complaints_that_the_note_counts(lounges):
    base, found = lounges
    rows = base.query("uncovered")
    assert f"({len(rows)} of " in found.notes[0]
    negative, silent = map(int, re.findall(r"\d+", found.notes[0])[-2:])
    assert silent < negative == len(base.query("reviews where polarity=negative"))
    assert all(row["score"] < 0 for row in rows)
    assert rows[0]["text"] in " ".join(
        base.query(f"reviews where id={rows[0]['review']}")[0]["text"].split()
    )


def test_edits_and_deletions_outlast_another_run(lounges):
    base, _ = lounges
    base.merge("Drinks", "Food")
    base.rename("Wifi", "Internet")
    base.drop("Cleanliness")
    base.remove_words("staff")
    base.discover()
    book = base.knowledge.rulebook
    assert not {"Drinks", "Wifi", "Cleanliness", "Dirt"} & book.aspects.keys()
    assert [book.lineage(book.owners[word])[-1] for word in ("wine", "wifi")] == [
        "Food",
        "Internet",
    ]
    assert not {"staff", "clean", "dirty"} & book.owners.keys()
    assert any(aspect.parent == "Staff" for aspect in book.aspects.values())
    assert not base.check()


def test_a_domain_without_a_pack_gets_general_topics_that_defer_to_the_users(garages):
    base = garages(rules := "aspect Money { keywords price, cost }\n")
    found = base.discover()
    assert "Staff" in topics(found) and "Price" not in topics(found)
    assert (base.folder / "rules" / "main.rules").read_text() == rules


def test_without_the_encoder_the_library_still_answers(garages, monkeypatch, caplog):
    def fail(*_):
        raise ConnectionError

    monkeypatch.setenv("ASPECTRY_ENCODER", "nobody/nothing")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    base = garages()
    assert "Staff" in topics(base.discover()) and "library's alone" in caplog.text
    with pytest.raises(AspectryError, match="Could not fetch the encoder"):
        base.discover(library=False)


def test_a_main_reason_is_kept_however_rare_and_so_are_the_domains_rules(make_base, real_data):
    texts = pd.read_csv(real_data / "doctors/reviews.csv", nrows=1000).text
    others = texts[~texts.str.contains("misdiag|undiag|wrong|examin|fail|my head", case=False)]
    base = make_base(packs=["opinion"])
    base.add([*others, *(f"I was misdiagnosed in {year}." for year in (2001, 2002, 2003))])
    base.discover()
    book = base.knowledge.rulebook
    assert book.aspects["Misdiagnosis"].parent == "Diagnosis"
    assert "hospitals_ailment" in book.rules


def test_a_topic_that_only_scattered_words_mention_is_left_out(make_base, monkeypatch):
    dishes = ["egg", "cake", "fish", "ham", "toast", "rice", "soup", "pie", "bacon", "cheese"]
    base = make_base(packs=["opinion"])
    base.add([f"The {dish} was awful." for dish in dishes], workers=1)
    sample = ReviewSample(base.workspace.corpus(), base.knowledge)

    def choose():
        return {each.name for each in library.select_aspects(sample, 22).definitions}

    assert "Food" in choose()
    monkeypatch.setattr(library, "RECURRING", 1)  # as in a file of thousands
    assert "Food" not in choose()
