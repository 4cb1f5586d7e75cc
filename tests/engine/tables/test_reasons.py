"""Reasons, triples that fire, the figures of rules, and tables of data, on one small base."""

import shutil

import pandas as pd
import pytest

from aspectry import KnowledgeBase
from aspectry.dsl.names import split_name

RULES = """\
lexicon mood { awful: -0.8, filthy: -0.7, dirty: -0.5, clean: 0.5, great: 0.8, soggy: -0.5 }
lexicon negations { not, never }
pattern denied(word) { _[lower in @negations] up to 2 before word }
rule scored { match { word[word in @mood] } opinion word from @mood }
rule negation { match { word[word in @scored] denied(word) } scale word by -1 }
rule subject { match { thing <-nsubj- _ -acomp-> word } opinion word about thing weight 3 }

aspect Food { keywords food, soup, bread, caviar }
aspect ColdFood { parent Food bad cold good hot reason "served hot" positive }
aspect Room { keywords room }
aspect Staff { keywords staff }
aspect Manner { parent Staff complaints rude, surly praise friendly reason "rude staff" }

triple grim {
  complaint Food -> complaint Room <- praise Staff
  expect "The [soup] was [cold]. The [room] was dirty. Everyone was [friendly]."
  reject "The soup was hot. The room was dirty. Everyone was friendly."
}
"""
REVIEWS = [
    ("The soup was cold. The room was filthy. Everyone was friendly.", 1, "Porto"),
    ("The food was awful. The soup was cold.", 1, "Porto"),
    ("The food was awful.", 2, "Faro"),
    ("The bread was soggy. The room was not clean.", 4, "Faro"),
    ("The room was dirty. The staff were surly.", 2, "Porto"),
    ("The soup was hot. The room was great.", 5, "Faro"),
    ("The room was great. The room was dirty.", 5, "Faro"),
]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("reasons"), packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES)
    frame = pd.DataFrame(REVIEWS, columns=["text", "rating", "city"]).assign(room=range(7))
    base.add(frame, name="stays", scale="1..5")
    base.analyze()
    return base


@pytest.fixture
def base(made, tmp_path):
    return KnowledgeBase(shutil.copytree(made.folder, tmp_path / "copy"))


def reasons(base, where="polarity=negative"):
    rows = base.query(f"reasons where {where}")
    return {(row["aspect"], row["reason"]): row["reviews"] for row in rows}


def test_a_reason_is_a_child_or_merged_words_or_a_last_resort(made):
    assert reasons(made) == {
        ("Food", "cold food"): 2,  # the second review's "awful" says nothing more
        ("Food", "poor in general"): 1,
        ("Food", "soggy"): 1,
        ("Room", "dirty"): 4,
        ("Staff", "rude staff"): 1,
    }
    assert reasons(made, "polarity=positive and aspect=Food") == {("Food", "served hot"): 1}


def test_a_word_pinned_in_a_child_does_not_also_give_the_child_s_own_reason(base):
    base.define('aspect Manner { parent Staff complaints rude, surly reason "sullen" { surly } }')
    assert [reason for aspect, reason in reasons(base) if aspect == "Staff"] == ["sullen"]


def test_a_word_that_a_child_lists_gives_that_child_s_reason(base):
    base.define("aspect Sogginess { parent Food bad soggy except soggy }")
    assert reasons(base)["Food", "sogginess"] == 1


def test_a_reason_has_shares_words_and_an_example(made):
    (dirty,) = made.query("reasons where reason=dirty")
    assert (dirty["share"], dirty["negative_share"]) == (1, 0.5)
    assert dirty["words"] == ["dirty", "filthy", "not clean"]
    assert "[room] was dirty" in dirty["example"]


def test_every_count_of_a_reason_can_be_checked(made):
    for row in made.query("reasons"):
        reason = f'reason="{row["reason"]}" and aspect={row["aspect"]}'
        assert len(made.query(f"reviews where {reason}")) == row["reviews"]
        assert len(made.query(f"mentions where {reason} group by review")) == row["reviews"]


def test_a_child_has_its_own_reasons_when_it_is_named(made):
    assert reasons(made, "aspect=coldfood and polarity=negative") == {("ColdFood", "cold food"): 2}
    (row,) = made.within("city=Porto", "reasons where aspect in (Manner) and polarity=negative")
    assert (row["reason"], row["share"]) == ("rude staff", 1)


def test_vague_reasons_come_last_and_rare_ones_only_on_request(base):
    base.add([{"text": "The food was awful.", "stars": 1}] * 20, name="more")
    table = base.query("reasons where aspect=Food and polarity=negative")
    assert [row["reason"] for row in table] == ["cold food", "poor in general"]
    assert "only one review" in table.notes[0]
    assert reasons(base, "reviews>=1")["Food", "soggy"] == 1


def test_a_slice_has_its_own_reasons(made):
    rows = made.within("city=Faro", "reasons where reason=dirty")
    assert [row["reviews"] for row in rows] == [2]


def test_reasons_are_renamed_merged_and_pinned_without_making_findings_stale(base):
    base.define("""aspect Food {
      keywords food, soup, bread, caviar
      reason "badly kept" { "cold food", soggy }
      reason "no caviar" { caviar }
    }
    aspect Room { keywords room reason "grubby" { dirty } }""")
    found = reasons(base)
    assert (found["Food", "badly kept"], found["Food", "no caviar"]) == (3, 0)
    assert found["Room", "grubby"] == 4
    assert base.annotate("The caviar was awful.").mentions[0].reason == "no caviar"
    assert not base.changed_since(base.analysis())


def test_a_base_s_own_synonyms_come_before_the_shipped_ones(base):
    base.define('reasons mine { reason "limp" { soggy, filthy } }')
    assert reasons(base, "reason=limp") == {("Food", "limp"): 1, ("Room", "limp"): 1}


def test_a_mention_shows_the_words_behind_its_score(made):
    (room,) = made.annotate("The room was not clean.").mentions
    assert [(w.start, w.text, w.score, w.weight) for w in room.opinions] == [(17, "clean", -0.5, 3)]
    assert made.query("mentions where opinion=filthy")[0]["text"] == "room"


def test_a_triple_fires_on_texts_and_on_just_the_reviews_that_it_counts(made):
    assert [review.triples for review in made.extract([r[0] for r in REVIEWS[:2]])] == [
        ("grim",),
        (),
    ]
    (row,) = made.query("rules where name=grim")
    assert row["reviews"] == len(made.query("reviews where triple=grim")) == 1
    assert made.find("grim").lines()[0].words == ("soup", "room", "friendly")
    assert "praise Staff in 1" in made.find("grim").note
    (fired,) = made.try_text(REVIEWS[0][0]).triples
    assert (fired.name, fired.polarity, fired.share) == ("grim", "negative", 1)
    assert (made.test().passed, made.test().failures) == (2, ())


def test_why_says_which_part_of_a_triple_is_missing(made):
    steps = made.why("grim", "The soup was cold. The room was great.")
    assert [step.result for step in steps] == ["missed", "missed", "matched"]
    assert steps[0].reason == 'complaint Room is missing: "room" is not negative'
    assert steps[1].reason == "praise Staff is missing: nothing mentions Staff"


def test_why_says_what_a_bad_word_is_said_of(made):
    step = made.why("ColdFood.bad", "The room was cold.")[-1]
    assert step.reason == '"cold" is said of "room", and not of ColdFood or Food'


def test_every_rule_has_figures_without_the_reviews(base):
    shutil.rmtree(base.folder / "corpora")
    rows = {row["name"]: row for row in KnowledgeBase(base.folder).query("rules")}
    names = "reviews", "mentions", "polarity", "negative_share"
    assert [rows["ColdFood.bad"][name] for name in names] == [2, 4, "negative", 1]
    assert [rows["Room.keywords"][name] for name in names] == [5, 6, "negative", 0.4]
    assert [rows["negation"][name] for name in names] == [1, 1, "negative", 0]
    assert all(row["reviews"] and row["polarity"] for row in rows.values())


def test_show_counts_each_word(made):
    counts = {each.word: (each.count, each.negative_share) for each in made.show("Food").words}
    assert counts == {"soup": (3, 2 / 3), "food": (2, 1), "bread": (1, 0), "caviar": (0, None)}


@pytest.mark.parametrize(
    ("name", "users"), [("negations", "negation"), ("mood", "negation scored")]
)
def test_a_lexicon_s_users_are_found_through_patterns(made, name, users):
    assert [row["name"] for row in made.query(f"rules where lexicon={name}")] == users.split()


def test_tables_carry_the_users_columns_and_the_scores(made):
    for source in "reviews", "mentions":
        first = made.query(f"{source} limit 1").to_pandas().iloc[0]
        assert (first["city"], first["rating"]) == ("Porto", 1) and first["score"] < 0
    matrix = made.query("matrix").to_pandas()
    assert matrix["Room"].fillna("").tolist()[:7:3] == ["complaint", "complaint", "mixed"]
    assert (matrix["own_room"][2], matrix["Food"][5]) == ("2", "praise")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("LongWait", "long wait"),
        ("TVRemote", "TV remote"),
        ("NãoChegou", "não chegou"),
        ("a_b", "a b"),
        ("SlowWiFi", "slow WiFi"),
        ("ReadingAndTv", "reading and TV"),
        ("iPhoneApp", "iPhone app"),
    ],
)
def test_an_aspect_s_name_splits_into_words(name, words):
    assert split_name(name) == words
