"""Learning and evaluation through the API and the command line."""

import json

import pytest

from aspectry import KnowledgeBase
from aspectry.dsl.diagnostics import AspectryError

SOUP = "rule soup { match { w[lower in (soup, hat)] } extract w }\n"


def files(base):
    paths = [base.folder / "kb.ttl", *(base.folder / "rules").iterdir()]
    return {path.name: path.read_text("utf-8") for path in paths}


def edit(base, name, old, new):
    path = base.folder / "rules" / name
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("method", ["frequency", "frequency-w2v", "poria", "paper"])
def test_a_method_writes_a_sound_and_repeatable_rule_file(make_base, cafe_file, method):
    base = make_base()
    learned = base.learn(cafe_file, method)
    first = files(base)
    assert (base.check(), base.format(write=False), base.test().failures) == ([], [], ())
    rows = [row for row in base.query("rules") if row["name"] in learned.rules]
    assert {(row["file"], row["origin"]) for row in rows} == {(learned.file, f"learn {method}")}
    assert sum(row["support"] for row in rows) > 0
    base.learn(cafe_file, method)
    assert files(base) == first


def test_learning_switches_off_harmful_pack_rules_and_can_be_undone(make_base, cafe_file):
    base, bare = make_base(packs=["poria"]), make_base(name="bare")
    pack = files(base)["poria.rules"]
    learned = base.learn(cafe_file, "frequency")
    assert learned.switched_off == ("poria_03_plain_object",)
    assert learned.scores.exact.f1 >= bare.learn(cafe_file, "frequency").scores.exact.f1
    assert base.format(write=False) == []
    assert base.learn(cafe_file, "frequency") == learned
    base.unlearn()
    assert files(base)["poria.rules"] == pack
    assert "learned.rules" not in files(base)


def test_a_pack_rule_that_a_person_switched_is_left_alone(make_base, cafe_file):
    base = make_base(packs=["poria"])
    base.learn(cafe_file, "frequency")
    edit(base, "poria.rules", "  off  #", "  #")
    edit(base, "poria.rules", "rule poria_13_compound {", "rule poria_13_compound { off")
    base.learn(cafe_file, "frequency")
    off = {row["name"] for row in base.query("rules") if row["off"]}
    assert ("poria_03_plain_object" in off, "poria_13_compound" in off) == (False, True)


def test_learning_again_keeps_an_edited_rule_and_its_lexicon(make_base, cafe_file):
    base = make_base()
    base.learn(cafe_file, "frequency")
    edit(base, "learned.rules", "extract term", "extract term with compound")
    assert base.learn(cafe_file, "frequency").rules == ()
    assert "extract term with compound" in files(base)["learned.rules"]
    assert base.check() == []


def test_evaluation_stores_scores_and_no_gold_text(make_base, cafe_file):
    base = make_base(SOUP)
    base.evaluate(cafe_file)
    (row,) = KnowledgeBase(base.folder).query("rules where precision<0.7")
    assert (row["support"], row["errors"], row["precision"]) == (4, 2, 5 / 8)
    assert "umbrella" not in files(base)["kb.ttl"]


def test_evaluation_shows_what_an_edit_changed(make_base, cafe_file, marked_file, run):
    base = make_base(SOUP)
    assert base.evaluate(cafe_file).previous is None
    edit(base, "main.rules", "hat", "map")
    shown = run("evaluate", cafe_file, base=base).stdout
    fixed, introduced = shown.partition("Mistakes fixed: 2")[2].split("New mistakes: 2")
    assert "my [hat]." in fixed
    assert "my [map]." in introduced
    assert "Nothing has changed" in run("evaluate", cafe_file, base=base).stdout
    assert base.evaluate(marked_file("Good [soup].")).previous is None


def test_the_last_gold_set_is_kept_and_a_damaged_cache_is_made_again(make_base, cafe_file):
    base = make_base(SOUP)
    assert base.gold() is None
    scores = base.evaluate(cafe_file).scores
    later = KnowledgeBase(base.folder)
    assert later.gold() is later.gold()
    assert later.gold().gold == base.gold().gold
    for path in (base.folder / "corpora" / "cache" / "gold").iterdir():
        path.write_bytes(b"[1")
    assert KnowledgeBase(base.folder).gold() is None
    assert KnowledgeBase(base.folder).evaluate(cafe_file).scores == scores


def test_cross_validation_holds_out_each_fold_and_changes_nothing(make_base, marked_file):
    base = make_base()
    gold = marked_file(*["The [soup] was hot."] * 3, *["The [rice] was hot."] * 3)
    before = files(base)
    assert base.cross_validate(gold, "frequency", 2).scores.exact.recall == 0
    assert base.cross_validate(gold, "frequency", 3).scores.exact.recall == 1
    assert files(base) == before


def test_the_commands_print_json(make_base, cafe_file, run):
    base = make_base()

    def printed(*arguments):
        return json.loads(run(*arguments, "--format", "json", base=base).stdout)

    learned = printed("learn", cafe_file, "--method", "frequency")
    scored = printed("evaluate", cafe_file, "--mistakes")
    assert learned["scores"]["exact"] == scored["exact"] == scored["previous"]["exact"]
    assert scored["explicit_recall"] == {
        "right": 20,
        "cases": 22,
        "share": 20 / 22,
        "baseline": 21 / 22,
    }
    assert [each["term"] for each in scored["mistakes"]] == ["wine list", "dear"]
    assert printed("evaluate", cafe_file, "--method", "paper")["exact"]["f1"] > 0.8
    assert printed("common", cafe_file, cafe_file)[0]["rule"].startswith("rule ")


def test_bad_requests_change_nothing(make_base, cafe_file, marked_file):
    base = make_base()
    before = files(base)
    with pytest.raises(AspectryError, match='Did you mean "frequency"'):
        base.learn(cafe_file, "frequenzy")
    with pytest.raises(AspectryError, match="Cannot read"):
        base.evaluate(base.folder / "absent.xml")
    with pytest.raises(AspectryError, match="no whole word"):
        base.learn(marked_file("Good [4]2."), "paper")
    assert files(base) == before


@pytest.mark.parametrize("method", ["default", "paper", "frequency"])
def test_rules_that_were_switched_off_stay_off(make_base, cafe_file, method):
    base = make_base()
    for name in base.learn(cafe_file, method).rules:
        base.disable(name)
    base.learn(cafe_file, method)
    assert base.knowledge.rulebook.rules
    assert all(rule.off for rule in base.knowledge.rulebook.rules.values())
