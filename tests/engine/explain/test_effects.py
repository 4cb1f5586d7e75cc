import pytest

from aspectry.engine.matching import changes, claim_store


def compare_mentions(base, edit):
    return [(c.kind, c.aspect, c.mentions) for c in base.effect(edit.before, edit.after).changes]


def test_a_moved_keyword_is_lost_by_one_aspect_and_gained_by_another(base):
    edit = base.move_words(["nurse"], "Price")
    assert compare_mentions(base, edit) == [("gained", "Price", 2), ("lost", "Staff", 2)]
    assert (
        base.effect(edit.before, edit.after).changes[0].examples[0] == "The [nurse] was friendly."
    )


def test_a_change_of_score_shows_as_a_change_of_polarity(base):
    edit = base.define("lexicon praise { friendly: -0.6, great: 0.8 }")
    assert compare_mentions(base, edit) == [("now negative", None, 1)]


def test_a_term_that_takes_an_aspect_is_not_also_lost(base):
    assert compare_mentions(base, base.add_words("Furniture", ["room"])) == [
        ("gained", "Furniture", 1)
    ]
    assert compare_mentions(base, base.undo()) == [("lost", "Furniture", 1)]


def test_renaming_an_aspect_changes_no_mention(base):
    assert compare_mentions(base, base.rename("Staff", "Anyone")) == []


def test_only_the_changed_rule_runs_again(base, monkeypatch):
    base.workspace.annotate_sample().mention_scores  # noqa: B018
    ran, claims_of = [], claim_store.claims_of
    for module in claim_store, changes:
        monkeypatch.setattr(module, "claims_of", lambda r, m: ran.append(r.name) or claims_of(r, m))
    compare_mentions(base, base.add_words("Price", ["parking"]))
    assert ran == ["Price.keywords"]


def test_gold_data_gives_the_change_in_f1(graded):
    edit = graded.add_words("Price", ["parking"])
    effect = graded.effect(edit.before, edit.after)
    assert (effect.f1_before, effect.f1_after) == pytest.approx((2 / 3, 1))
